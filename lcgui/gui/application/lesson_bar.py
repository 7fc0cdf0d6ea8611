"""The bar above the workspace that shows a lesson's captions and its controls."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from lcgui.gui.application.answer_row import AnswerRow
from lcgui.gui.application.caption import LessonCaption
from lcgui.gui.application.hand_in import HandInDialog
from lcgui.gui.application.saving import Saving
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import ElidedLabel, IconButton, button, column, label, row, set_role


class StepPager(QFrame):
    """Buttons for the previous and the next step, with the position between them: "2 / 5"."""

    def __init__(self, lessons: Lessons) -> None:
        super().__init__()
        self._lessons = lessons
        self.back = IconButton("previous", "Previous step", "Page Up", lambda: lessons.step_by(-1))
        self.forward = IconButton("next", "Next step", "Page Down", lambda: lessons.step_by(1))
        self.position = label(role="muted")
        row(self.back, self.position, self.forward, on=self, spacing=2)
        lessons.changed.connect(self._refresh)

    def _refresh(self) -> None:
        lesson, index = self._lessons.lesson, self._lessons.index
        if lesson is not None:
            self.position.setText(f"{index + 1} / {len(lesson.steps)}")
            self.back.setEnabled(index > 0 or bool(self._lessons.neighbouring_lesson(-1)))
            self.forward.setEnabled(
                index < len(lesson.steps) - 1 or bool(self._lessons.neighbouring_lesson(1))
            )


class LessonBar(QFrame):
    def __init__(self, state: State, lessons: Lessons, saving: Saving) -> None:
        super().__init__()
        self._state, self._lessons = state, lessons
        set_role(self, "card")
        self.say_caption = LessonCaption("caption", "ink")
        self.ask_caption = LessonCaption("ask", "accent")
        self.answer_row = AnswerRow(lessons)
        self.pager = StepPager(lessons)
        close_button = IconButton(
            "close", "Close the lesson", "Close the lesson.", saving.close_lesson
        )
        texts = column(self.say_caption, self.ask_caption, self.answer_row, spacing=2)
        self.restart_button = IconButton(
            "again",
            "Start this step again",
            "Undo all your changes to this step.",
            lessons.restart,
        )
        self.title = ElidedLabel(Qt.AlignmentFlag.AlignHCenter)
        self.hand_in = button(
            "Hand in…",
            "Save your answers under your name, in one file for your lecturer.",
            lambda: HandInDialog(self.window(), state, saving.hand_in).open(),
        )
        self.draft_note = label("Draft, with answers", "warning")
        self.draft_note.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        steps = row(self.restart_button, self.pager, close_button)
        controls = column(self.title, steps, self.hand_in, self.draft_note, spacing=0)
        controls.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        row((texts, 1), controls, on=self, margin=6).setContentsMargins(14, 6, 6, 6)
        for signal in (state.changed, state.presenting_changed, lessons.changed, lessons.answered):
            signal.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        lesson, step = self._lessons.lesson, self._lessons.step
        self.setVisible(step is not None and not self._lessons.editing)
        self.restart_button.setEnabled(self._state.work.steps.step_changed)
        if lesson is not None and step is not None:
            asks = bool(lesson.questions) and not self._state.presenting
            self.hand_in.setVisible(asks and not lesson.has_answers)
            self.draft_note.setVisible(asks and lesson.has_answers)
            self.title.show_text(lesson.title, "muted")
            self.say_caption.show_caption(step.say)
            self.ask_caption.show_caption(step.ask)
