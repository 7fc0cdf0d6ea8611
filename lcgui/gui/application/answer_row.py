"""The row under a step's caption that takes the student's answer and says whether it is right."""

from string import ascii_uppercase

from PySide6.QtWidgets import QWidget

from lcgui.core.project import captions
from lcgui.gui.application.caption import LessonCaption
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.widgets.basic import Choice, button, column, label, row, set_role
from lcgui.gui.widgets.number_field import NumberField
from lcgui.gui.widgets.theme import look


class AnswerRow(QWidget):
    def __init__(self, lessons: Lessons) -> None:
        super().__init__()
        self._lessons = lessons
        self.number = NumberField("Your answer", "A number, such as 0.85, 85% or 17/20.")
        self.number.field.setPlaceholderText("Your answer")
        self.number.edited.connect(lessons.answer)
        self.choice = Choice("Your answer", "Pick one.")
        self.choice.setPlaceholderText("Your answer…")
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.choice.chosen.connect(lessons.answer)
        self.goal, self.verdict = label(role="strong"), label(wrap=True)
        self.check = button("Check", "Check your answer.", lessons.check, "primary")
        self.number.field.returnPressed.connect(self.check.click)
        self.lettered_choices = LessonCaption("caption", "ink")
        answer = row(self.number, self.choice, self.goal, self.check, (self.verdict, 1))
        column(self.lettered_choices, answer, on=self, spacing=2)
        for signal in (lessons.changed, lessons.answered, lessons.marked, look.changed):
            signal.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        lessons, step = self._lessons, self._lessons.step
        question = step.question if step else None
        self.setVisible(question is not None)
        if step is None or question is None:
            return
        for kind, part in (("number", self.number), ("choice", self.choice), ("goal", self.goal)):
            part.setVisible(question.kind == kind)
        self.choice.setMaximumWidth(look.px(560))
        self.number.show_text(lessons.given_answer if question.kind == "number" else "")
        texts, lettered_choices = list(question.choices), ""
        if not all(map(captions.is_plain, texts)):  # a drop-down list shows only plain text
            lettered = dict(zip(ascii_uppercase, texts, strict=False))
            lettered_choices = " \u2003 ".join(
                f"**{key}:**\u00a0{text}" for key, text in lettered.items()
            )
            texts = list(lettered)
        self.lettered_choices.show_caption(lettered_choices)
        self.choice.offer(dict(zip(question.choices_by_id, texts, strict=True)))
        self.choice.show_value(lessons.given_answer)
        self.goal.setText(question.goal.text(step.document) if question.goal else "")
        self.check.setVisible(question.checkable)
        self.check.setEnabled(not self.number.is_ambiguous)
        mark, text = (
            lessons.mark,
            "" if question.checkable else "Your answer is marked after you hand it in.",
        )
        if mark is not None:
            verdict = "Right" if mark.right else "Not yet"
            text = f"{verdict}: {mark.given}" if question.goal else f"{verdict}."
        self.verdict.setText(text)
        set_role(self.verdict, "muted" if mark is None else "strong" if mark.right else "warning")
