"""The dialog that sets a step's question."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.data import scores
from lcgui.core.learning import registry
from lcgui.core.learning.settings import PARAMS
from lcgui.core.project import Step
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question
from lcgui.gui.application.choice_list import ChoiceList
from lcgui.gui.widgets.basic import Segmented, button, column, described, group, label, row
from lcgui.gui.widgets.number_field import NumberField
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
        number = old.answer if old.kind == "number" else None
        self.answer = NumberField("The right number", value=number)
        self.within = NumberField("The tolerance", value=old.within)
        self.choices = ChoiceList(old)
        self.choices.resized.connect(self._show_kind, Qt.ConnectionType.QueuedConnection)
        self.score = TermChoice(
            "Score", "It is measured on the validation points, if there are any."
        )
        self.score.offer({name: scores.TITLES[name] for name in scores.SCORES})
        self.score.show_value(goal.score)
        self.least = NumberField("The minimum score", value=goal.least)
        names = registry.learner(step.document.settings.model).params
        names = tuple(name for name in names if name not in ("seed", "threshold"))
        numbers = {x: PARAMS[x].title for x in names if PARAMS[x].type in (int, float, tuple)}
        self.limited = TermChoice(
            "Limited setting",
            "A setting to keep small.",
            {None: "no limit on a setting", **numbers},
        )
        limited, most = next(iter(goal.most.items()), (None, None))
        self.limited.show_value(limited)
        self.most = NumberField("The limit", value=most)
        self.limited.currentIndexChanged.connect(lambda at: self.most.setEnabled(at > 0))
        self.most.setEnabled(self.limited.value is not None)
        self.any_model = _box("any model may be used", goal.any_model)
        self.any_points = _box("the points and the split may be changed", goal.any_points)
        self.points = NumberField("The number of points", "What a right answer earns.", old.points)
        self._parts = {
            "number": group(_form(("The answer is", self.answer), ("plus or minus", self.within))),
            "choice": self.choices,
            "goal": group(
                _form(
                    ("Reach", self.score), ("of at least", self.least),
                    ("with", self.limited), ("at most", self.most),
                ),
                self.any_model,
                self.any_points,
            ),
        }  # fmt: skip
        self._worth = group(_form(("Points", self.points)))
        self.error = label(role="warning", wrap=True)
        self.done_button = button("OK", "Set the question.", self._accept, "primary")
        self.done_button.setDefault(True)
        buttons = row(
            None, button("Cancel", "Leave the question as it was.", self.reject), self.done_button
        )
        about = label("Put the question itself in the step's caption.", "muted")
        parts = (self.kind, about, *self._parts.values(), self._worth, self.error)
        column(*parts, None, buttons, on=self, spacing=10, margin=14)
        self.setMinimumWidth(look.px(600))
        self._show_kind()

    def _show_kind(self) -> None:
        for kind, part in self._parts.items():
            part.setVisible(kind == self.kind.value)
        self._worth.setVisible(bool(self.kind.value))
        self.error.clear()
        self.adjustSize()

    def _question(self) -> Question | None:
        match self.kind.value:
            case "number":
                within = self.within.value() if self.within.field.text().strip() else 0
                question = Question("number", self.answer.value(), within)
            case "choice":
                question = self.choices.question()
            case "goal":
                most = {self.limited.value: self.most.value()} if self.limited.value else {}
                allowed = self.any_model.isChecked(), self.any_points.isChecked()
                goal = Goal(self.score.value, self.least.value(), most, *allowed)
                question = Question("goal", goal=goal)
            case _:
                return None
        # Keep the old key, so that answers to copies already handed out can still be marked.
        return replace(question, points=self.points.value(), key=(self._old or question).key)

    def _accept(self) -> None:
        try:
            question = self._question()
        except LcguiError as error:
            self.error.setText(str(error))
            return
        self._on_accept(question)
        self.accept()


def _form(*rows: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout()
    for text, field in rows:
        form.addRow(title := label(text), field)
        title.setMinimumWidth(look.px(96))
    return form


def _box(text: str, checked: bool) -> QCheckBox:
    box = described(QCheckBox(text), text, f"Whether {text}.")
    box.setChecked(checked)
    return box
