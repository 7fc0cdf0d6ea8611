"""The lesson that is being played or written."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.resources import RESOURCES
from lcgui.core.document import Document
from lcgui.core.project import SUFFIX, Lesson, Step
from lcgui.core.project.questions import Mark, Question
from lcgui.gui.controllers.state import State


@cache
def bundled_lessons() -> dict[str, Path]:
    """Each title and its file. Files are named "01 Title.lcgui", so none is read to list them."""
    files = sorted((RESOURCES / "lessons").glob(f"*{SUFFIX}"))
    return {file.stem.partition(" ")[2]: file for file in files}


class Lessons(QObject):
    changed = Signal()
    answered = Signal()
    marked = Signal()
    ran_out = Signal(object, bool)
    """The user went past an end of a bundled lesson: the neighbour's file, and if it is earlier."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.editing = False
        self.mark: Mark | None = None
        """Of the answer as it stands, once it has been checked."""
        self._checking = state.new_activity()
        state.began.connect(partial(self._tell, False))
        state.changed.connect(self._unmark)

    @property
    def lesson(self) -> Lesson | None:
        return self._state.work.lesson

    @property
    def index(self) -> int:
        return self._state.work.steps.place

    @property
    def step(self) -> Step | None:
        return self._state.work.steps.step

    def go(self, index: int) -> None:
        if self.lesson is not None and 0 <= index < len(self.lesson.steps):
            self._state.rearrange(partial(self._state.work.steps.go, index))
            self._tell()

    def beyond(self, by: int) -> Path | None:
        """The bundled lesson after this one with 1, or before it with -1."""
        if not (self.lesson and self._state.work.is_bundled) or self.editing:
            return None
        files = bundled_lessons()
        if self.lesson.title not in files:
            return None
        place = list(files).index(self.lesson.title) + by
        return list(files.values())[place] if 0 <= place < len(files) else None

    def turn(self, by: int) -> None:
        within = self.lesson and 0 <= self.index + by < len(self.lesson.steps)
        if not within and (path := self.beyond(by)):
            self.ran_out.emit(path, by < 0)
        else:
            self.go(self.index + by)

    def must_close_for(self, document: Document) -> bool:
        """Whether work that was set aside has no place in the lesson. An editor may want it."""
        return bool(self.lesson) and not self.editing and self._state.work.step_of(document) is None

    def bring_back(self, document: Document) -> None:
        if self.must_close_for(document):
            self.close()
        elif not self.editing and (place := self._state.work.step_of(document)) is not None:
            self.go(place)
        self._state.bring_back(document)

    @property
    def question(self) -> Question | None:
        return self.step.question if self.step else None

    @property
    def given(self) -> str:
        return self._state.work.steps.answers.get(self.question.key, "") if self.question else ""

    def answer(self, given: str) -> None:
        if self.question:
            self._state.work.steps.answers[self.question.key] = given
            self._unmark()
            self.answered.emit()

    def check(self) -> None:
        step, question, state = self.step, self.question, self._state
        if step is None or question is None or not question.checkable:
            return
        if question.goal is None:
            self._show_mark(question.mark(self.given))
            return
        work = partial(question.goal.reached, step.document, state.document, state.view.step)
        self._checking.start("Checking", work, self._show_mark)

    def set_question(self, question: Question | None) -> None:
        self._state.work.steps.revise_step(question=question)
        self._tell()

    def _show_mark(self, mark: Mark) -> None:
        self.mark = mark
        self.marked.emit()

    def _unmark(self) -> None:
        self._checking.cancel()
        if self.mark is not None:
            self.mark = None
            self.marked.emit()

    def restart(self) -> None:
        self._state.rearrange(self._state.work.restart_step)

    def close(self) -> None:
        self._state.look(controls=None)
        self._state.work.steps.close_lesson()
        self._tell(False)

    def edit(self, editing: bool = True) -> None:
        """With no lesson open, begin one whose first step is the window as it is."""
        if editing:
            self._state.work.steps.begin_lesson()
        self._tell(editing)

    def retitle(self, title: str) -> None:
        self._state.work.steps.retitle(title)
        self._tell()

    def caption(self, **texts: str) -> None:
        """Set this step's `say` or `ask`."""
        self._state.work.steps.revise_step(**texts)
        self._tell()

    def limit_controls(self, controls: tuple[str, ...] | None) -> None:
        if step := self.step:
            self._state.look(controls=controls)
            self._state.work.steps.revise_step(view=replace(step.view, controls=controls))
            self._tell()

    def capture(self) -> None:
        self._state.work.steps.capture()
        self._tell()

    def recapture(self) -> None:
        self._state.work.recapture()
        self._tell()

    def remove(self) -> None:
        self._state.rearrange(self._state.work.remove_step)
        self._tell()

    def shift(self, by: int) -> None:
        self._state.work.steps.shift_step(by)
        self._tell()

    def _tell(self, editing: bool | None = None) -> None:
        self.editing = self.editing if editing is None else editing
        self._unmark()
        self.changed.emit()
