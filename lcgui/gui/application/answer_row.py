"""The row under a step's caption that takes the student's answer and says whether it is right."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from lcgui.gui.application.caption import LessonCaption
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.widgets.basic import button, column, described, label, row, set_role
from lcgui.gui.widgets.number_field import NumberField
from lcgui.gui.widgets.theme import look

_LETTERS_IN_A_LINE = 100


class _ChoiceText(LessonCaption):
    """A choice's words, which select it when they are clicked. A radio button shows no formula."""

    def __init__(self, text: str, choice: QRadioButton) -> None:
        super().__init__("", "ink")
        self._choice = choice
        self.setParent(choice.parentWidget())  # or it would be shown as a window
        self.show_caption(text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choice.click()


class Choices(QWidget):
    """All the choices in full, in as many columns as their length allows."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QRadioButton] = []
        self._choices: dict[str, str] = {}
        self._content, self._column = QWidget(), column(on=self)
        self._group = QButtonGroup(self)

    def show_choices(self, choices: dict[str, str], given: str) -> None:
        if list(choices.items()) != list(self._choices.items()):
            self._build(choices)
        self._group.setExclusive(False)  # or the last one could not be cleared
        for key, each in zip(choices, self.buttons, strict=True):
            each.setChecked(key == given)
        self._group.setExclusive(True)

    def _build(self, choices: dict[str, str]) -> None:
        self._content.hide()
        self._content.deleteLater()
        self._choices, self._content, self.buttons = choices, QWidget(self), []
        grid = QGridLayout(self._content)
        grid.setContentsMargins(0, 2, 0, 2)
        grid.setVerticalSpacing(2)
        longest = max(map(len, choices.values()), default=0)
        across = min(max(_LETTERS_IN_A_LINE // (longest + 5), 1), 4)
        for place, (key, text) in enumerate(choices.items()):
            self.buttons.append(
                choice := described(QRadioButton(self._content), text, "Give this answer.")
            )
            choice.clicked.connect(partial(self._choose, key))
            self._group.addButton(choice)
            grid.addLayout(
                row(choice, (_ChoiceText(text, choice), 1), spacing=4), *divmod(place, across)
            )
            grid.setColumnStretch(place % across, 1)
        self._column.addWidget(self._content)
        self._content.show()

    def _choose(self, key: str, _: bool = False) -> None:
        self.chosen.emit(key)


class AnswerRow(QWidget):
    def __init__(self, lessons: Lessons) -> None:
        super().__init__()
        self._lessons = lessons
        self.number = NumberField("Your answer", "A number, such as 0.85, 85% or 17/20.")
        self.number.field.setPlaceholderText("Your answer")
        self.number.edited.connect(lessons.answer)
        self.choices = Choices()
        self.choices.chosen.connect(lessons.answer)
        self.goal, self.verdict = label(role="strong"), label(wrap=True)
        self.points = label(role="muted")
        self.check = button("Check", "Check your answer.", lessons.check, "primary")
        self.number.field.returnPressed.connect(self.check.click)
        answer = row(self.number, self.goal, self.check, (self.verdict, 1), self.points)
        column(self.choices, answer, on=self, spacing=2)
        for signal in (lessons.changed, lessons.answered, lessons.marked, look.changed):
            signal.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        lessons, step = self._lessons, self._lessons.step
        question = step.question if step else None
        self.setVisible(question is not None)
        if lessons.lesson is None or step is None or question is None:
            return
        for kind, part in (("number", self.number), ("choice", self.choices), ("goal", self.goal)):
            part.setVisible(question.kind == kind)
        self.number.show_text(lessons.given_answer if question.kind == "number" else "")
        self.choices.show_choices(question.choices_by_id, lessons.given_answer)
        self.goal.setText(question.goal.text(step.document) if question.goal else "")
        self.points.setText(f"{question.points:g} point{'s' * (question.points != 1)}")
        self.points.setVisible(any(x.points != 1 for x in lessons.lesson.questions.values()))
        self.check.setVisible(question.checkable)
        self.check.setEnabled(not self.number.is_ambiguous)
        mark, text = (
            lessons.mark,
            "Your answer is marked after you hand it in." * (not question.checkable),
        )
        if mark is not None:
            verdict = "Right" if mark.right else "Not yet"
            text = f"{verdict}: {mark.given}" if question.goal else f"{verdict}."
        self.verdict.setText(text)
        set_role(self.verdict, "muted" if mark is None else "strong" if mark.right else "warning")
