"""The lesson that is being played or written."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.project import SUFFIX, Lesson, Step
from lcgui.core.resources import RESOURCES
from lcgui.state import State


def bundled_lessons() -> dict[str, Path]:
    """Each title and its file. Files are named "01 Title.lcgui", so none is read to list them."""
    files = sorted((RESOURCES / "lessons").glob(f"*{SUFFIX}"))
    return {file.stem.partition(" ")[2]: file for file in files}


class Teacher(QObject):
    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.lesson: Lesson | None = None
        self.index = 0
        self.editing = False

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.index] if self.lesson else None

    def take(self, lesson: Lesson | None) -> None:
        """Start on a lesson's first step, or with None put the lesson away."""
        self.lesson, self.index, self.editing = lesson, 0, False
        if lesson is None:
            self._state.look(controls=None)
            self.changed.emit()
        else:
            self.go(0)

    def go(self, index: int) -> None:
        if self.lesson is not None and 0 <= index < len(self.lesson.steps):
            self.index, step = index, self.lesson.steps[index]
            self._state.gesture(False)
            self._state.pick_class(0)
            self._state.open(step.document, step.view)
            self.changed.emit()

    def turn(self, by: int) -> None:
        self.go(self.index + by)

    def edit(self, editing: bool = True) -> None:
        """With no lesson open, begin one whose first step is the window as it is."""
        if self.lesson is None and editing:
            self.lesson, self.index = Lesson("New lesson", (self._captured(),)), 0
        self.editing = editing
        self.changed.emit()

    def retitle(self, title: str) -> None:
        if self.lesson is not None:
            self.lesson = replace(self.lesson, title=title)
            self.changed.emit()

    def caption(self, **texts: Any) -> None:
        """Set this step's `say` or `ask`."""
        if step := self.step:
            self._splice(self.index, 1, replace(step, **texts))

    def limit_controls(self, controls: tuple[str, ...] | None) -> None:
        if step := self.step:
            self._state.look(controls=controls)
            self._splice(self.index, 1, replace(step, view=replace(step.view, controls=controls)))

    def capture(self) -> None:
        """Add the window as it is now, as a new step after this one."""
        self._splice(self.index + 1, 0, self._captured())

    def recapture(self) -> None:
        if step := self.step:
            self._splice(self.index, 1, replace(self._captured(), say=step.say, ask=step.ask))

    def remove(self) -> None:
        if self.lesson is not None and len(self.lesson.steps) > 1:
            self._splice(self.index, 1)
            self.go(self.index)

    def shift(self, by: int) -> None:
        """Move this step one place earlier or later."""
        first = min(self.index, self.index + by)
        if self.lesson is not None and 0 <= first < len(self.lesson.steps) - 1:
            self._splice(first, 2, *self.lesson.steps[first : first + 2][::-1], at=self.index + by)

    def _captured(self) -> Step:
        return Step(self._state.document, self._state.view)

    def _splice(self, start: int, count: int, *new: Step, at: int | None = None) -> None:
        if self.lesson is not None:
            steps = (*self.lesson.steps[:start], *new, *self.lesson.steps[start + count :])
            self.lesson = replace(self.lesson, steps=steps)
            self.index = min(start if at is None else at, len(steps) - 1)
            self.changed.emit()
