"""The choices of a question, as rows to edit. Each row keeps its choice's id when it is moved."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QRadioButton, QWidget

from lcgui.core.project import captions
from lcgui.core.project.questions import MOST_CHOICES, Question, new_id
from lcgui.gui.application.caption import LessonCaption
from lcgui.gui.widgets.basic import IconButton, button, column, described, label, row


class ChoiceRow(QWidget):
    def __init__(self, choices: "ChoiceList", key: str, text: str) -> None:
        super().__init__()
        self.key = key
        self.right = described(QRadioButton(), "The right choice", "This choice is the right one.")
        self.field = described(QLineEdit(text), "Choice", "It may have *emphasis* and $formulas$.")
        self.field.setMaxLength(captions.MOST_LETTERS)
        self.field.textChanged.connect(self._preview_text)
        self._preview = LessonCaption("", "ink")
        self.up = IconButton(
            "up", "Move up", "Move this choice up.", partial(choices.move_up, self)
        )
        delete = IconButton("close", "Delete", "Delete this choice.", partial(choices.delete, self))
        row(self.right, (self.field, 1), (self._preview, 1), self.up, delete, on=self, spacing=4)
        self._preview_text()

    def _preview_text(self) -> None:
        text = self.field.text()
        self._preview.show_caption("" if captions.is_plain(text) else text)


class ChoiceList(QWidget):
    resized = Signal()

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.rows: list[ChoiceRow] = []
        self._group, self._column = QButtonGroup(self), column(spacing=2)
        self.add_button = button("Add a choice", "Add a row for another choice.", self.add)
        self.add_button.setAutoDefault(False)
        about = label("Type the choices, and select the right one.")
        column(about, self._column, row(self.add_button, None), on=self, spacing=6)
        for place, (key, text) in enumerate(question.choices_by_id.items()):
            self.add(key, text).right.setChecked(place == question.answer)
        while len(self.rows) < 2:
            self.add()

    def add(self, key: str = "", text: str = "") -> ChoiceRow:
        self.rows.append(new := ChoiceRow(self, key or new_id(), text))
        self._group.addButton(new.right)
        self._arrange()
        new.field.setFocus()
        return new

    def move_up(self, moved: ChoiceRow) -> None:
        place = self.rows.index(moved)
        self.rows.insert(max(place - 1, 0), self.rows.pop(place))
        self._arrange()

    def delete(self, deleted: ChoiceRow) -> None:
        self.rows.remove(deleted)
        deleted.hide()
        deleted.deleteLater()
        self._arrange()

    def _arrange(self) -> None:
        for place, each in enumerate(self.rows):
            self._column.insertWidget(place, each)
            each.up.setEnabled(place > 0)
        self.add_button.setEnabled(len(self.rows) < MOST_CHOICES)
        self.resized.emit()

    def question(self) -> Question:
        filled = [each for each in self.rows if each.field.text().strip()]
        right = next((at for at, each in enumerate(filled) if each.right.isChecked()), -1)
        texts = tuple(each.field.text().strip() for each in filled)
        return Question("choice", right, choices=texts, choice_ids=tuple(x.key for x in filled))
