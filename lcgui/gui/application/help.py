"""The Help menu's dialogs: the list of shortcuts, and About."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QWidget

from lcgui import __version__
from lcgui.core.base import platforms
from lcgui.gui.widgets.basic import ask, button, column, row
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look

_CANVAS = (
    ("Pick a class", "1 to 9, 0"),
    ("Add a point", "click, or Enter"),
    ("Move a point", "drag, or Shift+arrows"),
    ("Delete a point", "right-click, or Delete"),
    ("Move the pointer", "arrows"),
    ("Zoom", "wheel, or pinch"),
    ("Pan", "middle-drag, Ctrl+arrows"),
    ("Pan on a trackpad", "Shift+two fingers" if platforms.WINDOWS else "two fingers"),
    ("Rename a class", "double-click, or F2"),
    ("Next control", "Tab"),
)


class ShortcutsDialog(QDialog):
    def __init__(self, parent: QWidget, commands: Mapping[str, QAction]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("lcgui: shortcuts")
        rows = [*_CANVAS] + [
            (title, action.shortcut().toString())
            for title, action in commands.items()
            if action.shortcuts() and not title.startswith("Class ")
        ]
        self.rows = [(title, platforms.key_names(keys)) for title, keys in rows]
        length = -(-len(self.rows) // 3)
        tables = [TextTable("Shortcuts", "What each key does.") for _ in range(3)]
        for number, table in enumerate(tables):
            table.horizontalHeader().hide()
            table.show_rows(("command", "keys"), self.rows[number * length :][:length])
        close = button("Close", "Back to the window.", self.accept, "primary")
        wide = row((tables[0], 4), (tables[1], 3), (tables[2], 3))
        column(wide, row(None, close), on=self, margin=14)
        self.resize(
            min(look.px(900), parent.width()),
            min(look.px(23) * length + look.px(80), parent.height()),
        )


def about(parent: QWidget) -> None:
    text = (
        f"lcgui {__version__}\n\nSee how classifiers work. Free software under the MIT licence.\n\n"
        "The iris, wine, breast cancer and digits data come with scikit-learn, from the UCI "
        "Machine Learning Repository. The examples and the bundled pedestrians are synthetic."
    )
    ask(parent, text, {"Close": None})
