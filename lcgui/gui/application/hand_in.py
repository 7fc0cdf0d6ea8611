"""The dialog in which a student gives their name and id, and sees what is still unanswered."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from lcgui.core.project import Student, grading
from lcgui.gui.application.saving import bullet_list
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import button, column, described, label, row, set_role
from lcgui.gui.widgets.theme import look

_MOST_LETTERS = 60


class HandInDialog(QDialog):
    def __init__(self, window: QWidget, state: State, save: Callable[[Student], object]) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Hand in")
        self._save, self._earlier = save, state.work.steps.student
        known = self._earlier or Student("", "")
        self.name = described(QLineEdit(known.name), "Your name", "Your full name.")
        tip = "The id that your university or school gave you."
        self.id = described(QLineEdit(known.id), "Your student id", tip)
        self.left_to_do = label("Looking at your answers…", "muted", wrap=True)
        tip = "Choose where to save the file that you hand in."
        self.save = button("Save the file…", tip, self._accept, "primary")
        self.save.setDefault(True)
        form = QFormLayout()
        for field in (self.name, self.id):
            field.setMaxLength(_MOST_LETTERS)
            field.textChanged.connect(self._refresh)
            form.addRow(label(field.accessibleName()), field)
        buttons = row(None, button("Go back", "Go on with the questions.", self.reject), self.save)
        column(form, self.left_to_do, None, buttons, on=self, spacing=12, margin=14)
        self.setMinimumWidth(look.px(520))
        self._refresh()
        checking = JobRunner(self)
        checking.submit(partial(grading.left_to_do, state.work.project), self._show_left_to_do)
        self.finished.connect(checking.cancel)

    def _refresh(self) -> None:
        self.save.setEnabled(bool(self.name.text().strip()))

    def _show_left_to_do(self, found: list[str]) -> None:
        text = f"You can hand in now, but this is not finished:\n\n{bullet_list(found)}"
        self.left_to_do.setText(text if found else "Every question has an answer.")
        set_role(self.left_to_do, "warning" if found else "")
        self.adjustSize()

    def _accept(self) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        student = Student(" ".join(self.name.text().split()), self.id.text().strip(), now)
        self.accept()
        self._save(student.after(self._earlier))
