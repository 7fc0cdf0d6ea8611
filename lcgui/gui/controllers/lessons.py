"""The lesson that is being played or written."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.resources import RESOURCES
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.project import SUFFIX, Lesson, Step, grading
from lcgui.core.project.goals import Mark
from lcgui.core.project.questions import Question
from lcgui.gui.controllers.state import State


@cache
def bundled_lessons() -> dict[str, Path]:
    """Return each bundled lesson's file, by title.

    The titles come from file names such as "01 Title.lcgui", so no file is read.
    """
    files = sorted((RESOURCES / "lessons").glob(f"*{SUFFIX}"))
    return {file.stem.partition(" ")[2]: file for file in files}


class Lessons(QObject):
    changed = Signal()
    answered = Signal()
    marked = Signal()
    passed_end = Signal(object, bool)
    """Sent when the user steps past either end of a bundled lesson.

    The arguments are the neighbouring lesson's file, and whether that lesson is the previous one.
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.mark: Mark | None = None
        """The mark of the current answer, or None until it has been checked."""
        self._checking = state.new_activity()
        state.project_opened.connect(self._emit_changed)
        state.changed.connect(self._clear_mark)
        state.view_changed.connect(self._on_view_changed)

    @property
    def editing(self) -> bool:
        return self._state.work.steps.editing

    @property
    def lesson(self) -> Lesson | None:
        return self._state.work.lesson

    @property
    def index(self) -> int:
        return self._state.work.steps.place

    @property
    def step(self) -> Step | None:
        return self._state.work.steps.step

    def go_to_step(self, index: int) -> None:
        if self.lesson is not None and 0 <= index < len(self.lesson.steps):
            self._state.change_work(partial(self._state.work.steps.go, index))
            self._emit_changed()

    def neighbouring_lesson(self, by: int) -> Path | None:
        """Return the file of the next bundled lesson for 1, or of the previous one for -1."""
        if not (self.lesson and self._state.work.is_bundled) or self.editing:
            return None
        files = bundled_lessons()
        if self.lesson.title not in files:
            return None
        place = list(files).index(self.lesson.title) + by
        return list(files.values())[place] if 0 <= place < len(files) else None

    def step_by(self, by: int) -> None:
        """Move by a number of steps. Past either end of a bundled lesson, ask for its neighbour."""
        within = self.lesson and 0 <= self.index + by < len(self.lesson.steps)
        if not within and (path := self.neighbouring_lesson(by)):
            self.passed_end.emit(path, by < 0)
        else:
            self.go_to_step(self.index + by)

    def must_close_for(self, document: Document) -> bool:
        """Whether the lesson must close before set-aside work can be restored.

        It must if the work came from none of its steps, unless the lesson is being edited.
        """
        return bool(self.lesson) and not self.editing and self._state.work.step_of(document) is None

    def restore_set_aside(self, document: Document) -> None:
        if self.must_close_for(document):
            self.close()
        elif not self.editing and (place := self._state.work.step_of(document)) is not None:
            self.go_to_step(place)
        self._state.restore_set_aside(document)

    @property
    def question(self) -> Question | None:
        return self.step.question if self.step else None

    @property
    def earlier_question(self) -> Question | None:
        return self._state.work.steps.current.earlier_question

    @property
    def given_answer(self) -> str:
        return self._state.work.steps.answers.get(self.question.key, "") if self.question else ""

    def answer(self, given: str) -> None:
        if self.question:
            self._state.work.steps.answers[self.question.key] = given
            self._clear_mark()
            self.answered.emit()

    def check(self) -> None:
        if self.step and self.question and self.question.checkable:
            work = partial(grading.mark, self.step, self._state.work.project)
            self._checking.start("Checking", work, self._show_mark)

    def _on_view_changed(self, before: View) -> None:
        """A goal is scored at the iteration that is shown, so that is a part of its answer."""
        view = self._state.view
        if self.step and self.step.goal and (view.step, view.batch) != (before.step, before.batch):
            self._clear_mark()
            self.answered.emit()

    def set_question(self, question: Question | None) -> None:
        self._state.work.steps.current.earlier_question = self.question or self.earlier_question
        self._state.work.steps.revise_step(question=question)
        self._emit_changed()

    def _show_mark(self, mark: Mark) -> None:
        self.mark = mark
        self.marked.emit()

    def _clear_mark(self) -> None:
        self._checking.cancel()
        if self.mark is not None:
            self.mark = None
            self.marked.emit()

    def restart(self) -> None:
        self._state.change_work(self._state.work.restart_step)

    def close(self) -> None:
        self._state.set_view(controls=None)
        self._state.work.steps.close_lesson()
        self._emit_changed(False)

    def edit(self, editing: bool = True) -> None:
        """Start or stop editing.

        With no lesson open, this begins one whose first step is the window as it is.
        """
        if editing:
            self._state.work.steps.begin_lesson()
        self._emit_changed(editing)

    def retitle(self, title: str) -> None:
        self._state.work.steps.retitle(title)
        self._emit_changed()

    def set_captions(self, **texts: str) -> None:
        """Set this step's `say` or `ask`."""
        self._state.work.steps.revise_step(**texts)
        self._emit_changed()

    def limit_controls(self, controls: tuple[str, ...] | None) -> None:
        if step := self.step:
            self._state.set_view(controls=controls)
            self._state.work.steps.revise_step(view=replace(step.view, controls=controls))
            self._emit_changed()

    def capture(self) -> None:
        self._state.work.steps.capture()
        self._emit_changed()

    def recapture(self) -> None:
        self._state.work.recapture()
        self._emit_changed()

    def remove(self) -> None:
        self._state.change_work(self._state.work.remove_step)
        self._emit_changed()

    def move_step(self, by: int) -> None:
        self._state.work.steps.shift_step(by)
        self._emit_changed()

    def _emit_changed(self, editing: bool | None = None) -> None:
        if editing is not None and editing != self.editing:
            self._state.work.steps.editing = editing
            self._state.view_changed.emit(self._state.view)  # a goal's controls lock or unlock
        self._clear_mark()
        self.changed.emit()
