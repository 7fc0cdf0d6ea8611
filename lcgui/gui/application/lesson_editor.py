"""The bar for making a lesson: it captures the window as a step, and edits the step's captions."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QPlainTextEdit

from lcgui.core.learning.settings import PARAMS
from lcgui.core.project.captions import MOST_LETTERS
from lcgui.gui.application.lesson_bar import StepPager
from lcgui.gui.application.question_editor import QuestionEditor
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import ask, button, column, described, label, row, set_role
from lcgui.gui.widgets.scrolling import stack_if
from lcgui.gui.widgets.theme import look

CONTROLS = {name: param.title for name, param in PARAMS.items() if name != "seed"} | {
    "tools": "drawing tools",
    "classes": "classes",
    "positive": "positive class",
    "examples": "examples",
    "share": "validation share",
    "source": "data and features",
    "rotate": "rotation dial",
    "buttons": "Zoom to fit and Erase all",
    "loss": "upper plot",
    "scores": "lower plot",
    "play": "Play and the iteration slider",
    "batches": "by batch",
    "weights": "check boxes under the weights",
    "racers": "solvers on the loss surface",
    "panels": "panel tabs",
    "advice": "advice",
    "search": "Detect's threshold and overlap",
    "learn": "Learn from these photographs",
    "keep": "Keep for Compare",
    "test": "Final test",
}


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
        self.question = button(
            "Question…", "Ask for a number, a choice or a goal.", self._edit_question
        )
        self.capture = button(
            "Capture as next step",
            "Add the window as it is now, after this step.",
            lessons.capture,
            "primary",
        )
        self.changed_note = label("Not yet captured", "warning")
        self._menu = QMenu(self)
        self._all = self._menu.addAction("All controls")
        self._menu.addSeparator()
        self._choices = {name: self._menu.addAction(title) for name, title in CONTROLS.items()}
        for action in (self._all, *self._choices.values()):
            action.setCheckable(True)
        self._menu.triggered.connect(self._choose_controls)
        controls = button(
            "Controls", "Choose the controls that this step shows while presenting.", lambda: None
        )
        controls.setMenu(self._menu)
        actions = row(
            button(
                "Capture again",
                "Replace this step with the window as it is now.",
                lessons.recapture,
            ),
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
            on=self,
            spacing=6,
            margin=8,
        )
        lessons.changed.connect(self._refresh)
        state.changed.connect(self._refresh)
        self.hide()

    def _edit_question(self) -> None:
        if step := self._lessons.step:
            QuestionEditor(self.window(), step, self._lessons.set_question).open()

    def _delete(self) -> None:
        answers = {"Delete": self._lessons.remove, "Cancel": None}
        step = self._lessons.index + 1
        text = f"Delete step {step}, with its captions and any points that only it has?"
        ask(self.window(), text, answers, safe=True)

    def _choose_controls(self, action: object) -> None:
        chosen = tuple(name for name, each in self._choices.items() if each.isChecked())
        everything = action is self._all and self._all.isChecked()
        self._lessons.limit_controls(None if everything else chosen)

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
        self._all.setChecked(step.view.controls is None)
        for name, action in self._choices.items():
            action.setChecked(name in (step.view.controls or ()))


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
