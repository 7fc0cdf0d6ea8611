import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QWidget

from lcgui.gui.widgets.files import choose_folder


@pytest.mark.parametrize("typed", ["pets", "pets/cats"])
def test_a_typed_folder_is_chosen_and_not_its_parent(qtbot, tmp_path, typed):
    (tmp_path / "pets" / "cats").mkdir(parents=True)
    qtbot.addWidget(window := QWidget())
    chosen = []
    choose_folder(window, "Open", chosen.append)
    dialog = window.findChild(QFileDialog)
    dialog.setDirectory(str(tmp_path))
    dialog.activateWindow()
    qtbot.waitUntil((name_box := dialog.findChild(QLineEdit)).hasFocus)
    for key in [*(tmp_path / typed).as_posix(), Qt.Key.Key_Return]:
        qtbot.keyClick(QApplication.activePopupWidget() or name_box, key)
    assert chosen == [tmp_path / typed]
