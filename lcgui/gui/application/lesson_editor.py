"""The bar for making a lesson: it captures the window as a step, and edits the step's captions."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QFrame, QLineEdit, QPlainTextEdit

from lcgui.core.project.captions import MOST_LETTERS, is_plain
from lcgui.gui.application.caption import LessonCaption
from lcgui.gui.application.controls_menu import ControlsMenu
from lcgui.gui.application.lesson_bar import StepPager
from lcgui.gui.application.question_editor import QuestionEditor
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import ask, button, column, described, label, row, set_role
from lcgui.gui.widgets.scrolling import stack_if
from lcgui.gui.widgets.theme import look


class LessonEditor(QFrame):
    def __init__(self, state: State, lessons: Lessons, save: Callable[[], object]) -> None:
        super().__init__()
        self._state, self._lessons = state, lessons
        set_role(self, "card")
        self.title = _field("Title", "The lesson's title", lessons.retitle)
        self.say_field = _text(
            "Caption", "What this step says", lambda text: lessons.set_captions(say=text)
        )
        self.ask_field = _text(
            "Action", "The one thing to try", lambda text: lessons.set_captions(ask=text)
        )
        self.say_preview = LessonCaption("caption", "ink")
        self.ask_preview = LessonCaption("ask", "accent")
        self.question = button(
            "Question…", "Ask for a number, a choice or a goal.", self._edit_question
        )
        self.capture = button(
            "Capture as next step",
            "Add the window as it is now, after this step.",
            lessons.capture,
            "primary",
        )
        tip = "Replace this step with the window as it is now."
        self.recapture = button("Capture again", tip, self._recapture)
        self.changed_note = label("Not yet captured", "warning")
        self.controls_menu = ControlsMenu(self, lessons)
        controls = button(
            "Controls", "Choose the controls that this step shows while presenting.", lambda: None
        )
        controls.setMenu(self.controls_menu)
        actions = row(
            self.recapture,
            controls,
            button("Earlier", "Move this step one place earlier.", lambda: lessons.move_step(-1)),
            button("Later", "Move this step one place later.", lambda: lessons.move_step(1)),
            button("Delete", "Delete this step.", self._delete),
            button("Hand out…", "Save only the steps, as one file for students.", save),
            button("Done", "Stop editing, and play the lesson.", lambda: lessons.edit(False)),
            spacing=6,
        )
        self._bar = row(
            (row((self.title, 1), StepPager(lessons), self.capture, spacing=6), 1),
            actions,
            spacing=6,
        )
        column(
            self._bar,
            row(
                (self.say_field, 3),
                (self.ask_field, 2),
                column(self.question, self.changed_note, None),
                spacing=6,
            ),
            self.say_preview,
            self.ask_preview,
            on=self,
            spacing=6,
            margin=8,
        )
        for signal in (lessons.changed, lessons.answered, state.changed):
            signal.connect(self._refresh)
        self.hide()

    def _edit_question(self) -> None:
        if step := self._lessons.step:
            step = replace(step, question=step.question or self._lessons.earlier_question)
            QuestionEditor(self.window(), step, self._lessons.set_question).open()

    def _recapture(self) -> None:
        step, now = self._lessons.step, self._state.document
        if step and step.goal and (rule := step.goal.broken_rule(step.document, now)):
            text = (
                f"This changes what the goal holds fixed. {rule}\n\nIf you have already handed out "
                "the lesson, those students would get 0 for this step."
            )
            answers = {"Capture anyway": self._lessons.recapture, "Cancel": None}
            ask(self.window(), text, answers, safe=True)
        else:
            self._lessons.recapture()

    def _delete(self) -> None:
        answers = {"Delete": self._lessons.remove, "Cancel": None}
        step = self._lessons.index + 1
        text = f"Delete step {step}, with its captions and any points that only it has?"
        ask(self.window(), text, answers, safe=True)

    def resizeEvent(self, event: object) -> None:
        stack_if(self._bar, self.width() < look.px(1000))

    def _refresh(self) -> None:
        lesson, step = self._lessons.lesson, self._lessons.step
        self.setVisible(self._lessons.editing)
        if lesson is None or step is None:
            return
        if self.title.text() != lesson.title:
            self.title.setText(lesson.title)
        for field, text in ((self.say_field, step.say), (self.ask_field, step.ask)):
            field.setFixedHeight(look.px(62))
            if field.toPlainText() != text:
                field.blockSignals(True)
                field.setPlainText(text)
                field.blockSignals(False)
        self.question.setText("Change the question…" if step.question else "Add a question…")
        self.changed_note.setVisible(self._state.work.steps.step_changed)
        for preview, text in ((self.say_preview, step.say), (self.ask_preview, step.ask)):
            preview.show_caption("" if is_plain(text) or not self._lessons.editing else text)


def _field(name: str, hint: str, edited: Callable[[str], object]) -> QLineEdit:
    field = described(QLineEdit(), name, f"{hint}.")
    field.setPlaceholderText(hint)
    field.setMaxLength(MOST_LETTERS)
    field.textEdited.connect(edited)
    return field


def _text(name: str, hint: str, edited: Callable[[str], object]) -> QPlainTextEdit:
    tip = f"{hint}. It may have several lines, *emphasis*, **strong** words and $formulas$."
    field = described(QPlainTextEdit(), name, tip)
    field.setPlaceholderText(f"{hint}: *emphasis*, $x^2$")
    field.setTabChangesFocus(True)
    field.textChanged.connect(lambda: edited(field.toPlainText()[:MOST_LETTERS]))
    return field
