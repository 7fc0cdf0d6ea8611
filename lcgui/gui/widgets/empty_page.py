"""What a page shows while it has no content: the reason, and the buttons that fill it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from lcgui.gui.widgets.basic import column, label, row
from lcgui.gui.widgets.scrolling import move_to


class EmptyPage(QWidget):
    def __init__(self, text: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self.hint = label(text, "caption", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = row(*buttons)
        text_row = row(None, (self.hint, 6), None)
        column(None, text_row, row(None, self._buttons, None), None, on=self, spacing=16)

    def place(self, buttons: QWidget, here: bool, otherwise: QBoxLayout) -> None:
        """Put a page's main buttons under the text, or back in their usual layout."""
        move_to(self._buttons if here else otherwise, buttons)
