"""File dialogs that never block the event loop."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListView, QWidget

from lcgui.gui import preferences

PathCallback = Callable[[Path], object]
_FORBIDDEN_IN_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]+')


def _dialog(parent: QWidget, title: str, chosen: PathCallback, kinds: str) -> QFileDialog:
    recent = preferences.recent()
    dialog = QFileDialog(parent.window(), title, str(recent[0].parent) if recent else "", kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    return dialog


def _open(dialog: QFileDialog) -> None:
    """Show a dialog in which a typed path replaces the selection.

    Qt's own dialog selects each folder of a path as it is typed, and may then return one of those.
    """
    dialog.open()
    for name_box in dialog.findChildren(QLineEdit, "fileNameEdit"):
        for view in dialog.findChildren(QListView, "listView"):
            name_box.textEdited.connect(view.selectionModel().reset)


def choose_file(parent: QWidget, title: str, chosen: PathCallback) -> None:
    dialog = _dialog(parent, title, chosen, "All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open(dialog)


def choose_folder(parent: QWidget, title: str, chosen: PathCallback) -> None:
    dialog = _dialog(parent, title, chosen, "")
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _open(dialog)


def choose_target(
    parent: QWidget, title: str, name: str, kinds: dict[str, str], chosen: PathCallback
) -> None:
    """Ask where to save. `kinds` maps each suffix, such as "png", to its description."""
    suffixes = {f"{text} (*.{suffix})": suffix for suffix, text in kinds.items()}
    dialog = _dialog(parent, title, chosen, ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(suffixes[text]))
    dialog.selectFile(f"{_FORBIDDEN_IN_NAMES.sub(' ', name).strip(' .')}.{next(iter(kinds))}")
    _open(dialog)
