"""The dialog that sets a step's question."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.data import scores
from lcgui.core.learning import registry
from lcgui.core.learning.settings import PARAMS
from lcgui.core.project import Step
from lcgui.core.project.questions import Goal, Question, parse_number
from lcgui.gui.widgets.basic import Choice, Segmented, button, column, described, group, label, row
from lcgui.gui.widgets.term_choice import TermChoice
from lcgui.gui.widgets.theme import look

_KINDS = {"": "None", "number": "A number", "choice": "A choice", "goal": "A goal"}


class QuestionEditor(QDialog):
    def __init__(
        self, parent: QWidget, step: Step, on_accept: Callable[[Question | None], object]
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("lcgui: the step's question")
        self._old, self._on_accept = step.question, on_accept
        old = step.question or Question("number")
        goal = old.goal or Goal()
        self.kind = Segmented("question", _KINDS, "What the step asks for.")
        self.kind.show_value(old.kind)
        self.kind.chosen.connect(self._show_kind)
        self.answer = _field("The right number", old.answer if old.kind == "number" else None)
        self.within = _field("The tolerance", old.within)
        self.choices = described(QPlainTextEdit(), "Choices", "One choice on each line.")
        self.choices.setPlaceholderText("One choice on each line")
        self.choices.setPlainText("\n".join(old.choices))
        self.choices.setTabChangesFocus(True)
        self.right = Choice("The right choice", "Which of them is right.")
        self.choices.textChanged.connect(self._offer_choices)
        self._offer_choices()
        self.right.show_value(old.answer if old.kind == "choice" else None)
        self.score = TermChoice(
            "Score", "It is measured on the validation points, if there are any."
        )
        self.score.offer({name: scores.TITLES[name] for name in scores.SCORES})
        self.score.show_value(goal.score)
        self.least = _field("The minimum score", goal.least)
        names = registry.learner(step.document.settings.model).params
        names = tuple(name for name in names if name not in ("seed", "threshold"))
        numbers = {x: PARAMS[x].title for x in names if PARAMS[x].type in (int, float, tuple)}
        self.limited = TermChoice(
            "Limited setting", "A setting to keep small.", {None: "anything", **numbers}
        )
        limited, most = next(iter(goal.most.items()), (None, None))
        self.limited.show_value(limited)
        self.most = _field("Its limit", most)
        self.any_model = _box("any model may be used", goal.any_model)
        self.any_points = _box("the points and the split may be changed", goal.any_points)
        self.checkable = _box("students can check their answer", old.checkable)
        self._parts = {
            "number": group(
                row(label("The answer is"), self.answer, label("plus or minus"), self.within)
            ),
            "choice": group(self.choices, row(label("The right one is"), (self.right, 1))),
            "goal": group(
                row(label("Reach"), (self.score, 1), label("of at least"), (self.least, 1)),
                row(label("with"), (self.limited, 1), label("at most"), (self.most, 1)),
                self.any_model,
                self.any_points,
            ),
        }
        self.error = label(role="warning", wrap=True)
        self.done_button = button("OK", "Set the question.", self._accept, "primary")
        self.done_button.setDefault(True)
        buttons = row(
            None, button("Cancel", "Leave the question as it was.", self.reject), self.done_button
        )
        about = label("Put the question itself in the step's caption.", "muted")
        parts = (self.kind, about, *self._parts.values(), self.checkable, self.error)
        column(*parts, None, buttons, on=self, spacing=10, margin=14)
        self.setMinimumWidth(look.px(460))
        self._show_kind()

    def _show_kind(self) -> None:
        for kind, part in self._parts.items():
            part.setVisible(kind == self.kind.value)
        self.checkable.setVisible(bool(self.kind.value))
        self.error.clear()
        self.adjustSize()

    def _lines(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.choices.toPlainText().splitlines())))

    def _offer_choices(self) -> None:
        right = self.right.value
        self.right.offer(dict(enumerate(self._lines())))
        self.right.show_value(right)

    def _question(self) -> Question | None:
        checkable = self.checkable.isChecked()
        match self.kind.value:
            case "number":
                within = _number(self.within) if self.within.text().strip() else 0
                return Question("number", _number(self.answer), within, checkable=checkable)
            case "choice":
                right = -1 if self.right.value is None else self.right.value
                return Question("choice", right, choices=self._lines(), checkable=checkable)
            case "goal":
                most = {self.limited.value: _number(self.most)} if self.limited.value else {}
                allowed = self.any_model.isChecked(), self.any_points.isChecked()
                goal = Goal(self.score.value, _number(self.least), most, *allowed)
                return Question("goal", goal=goal, checkable=checkable)
        return None

    def _accept(self) -> None:
        try:
            question = self._question()
        except LcguiError as error:
            self.error.setText(str(error))
            return
        # Keep the old key, so that answers to copies already handed out can still be marked.
        self._on_accept(
            replace(question, key=self._old.key) if question and self._old else question
        )
        self.accept()


def _field(name: str, value: float | None) -> QLineEdit:
    return described(QLineEdit("" if value is None else f"{value:.12g}"), name, f"{name}.")


def _box(text: str, checked: bool) -> QCheckBox:
    box = described(QCheckBox(text), text, f"Whether {text}.")
    box.setChecked(checked)
    return box


def _number(field: QLineEdit) -> float:
    if (number := parse_number(field.text())) is None:
        raise LcguiError(f"{field.accessibleName()} is missing, or is not a number.")
    return number
