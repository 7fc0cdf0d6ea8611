"""The lesson that is being played or written."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.resources import RESOURCES
from lcgui.core.project import SUFFIX, Lesson, Step
from lcgui.gui.controllers.state import State


def bundled_lessons() -> dict[str, Path]:
    """Each title and its file. Files are named "01 Title.lcgui", so none is read to list them."""
    files = sorted((RESOURCES / "lessons").glob(f"*{SUFFIX}"))
    return {file.stem.partition(" ")[2]: file for file in files}


class Lessons(QObject):
    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.editing = False
        state.began.connect(partial(self._tell, False))

    @property
    def lesson(self) -> Lesson | None:
        return self._state.work.lesson

    @property
    def index(self) -> int:
        return self._state.work.place

    @property
    def step(self) -> Step | None:
        return self._state.work.step

    def go(self, index: int) -> None:
        if self.lesson is not None and 0 <= index < len(self.lesson.steps):
            self._state.rearrange(partial(self._state.work.go, index))
            self._tell()

    def turn(self, by: int) -> None:
        self.go(self.index + by)

    def restart(self) -> None:
        self._state.rearrange(self._state.work.restart_step)

    def close(self) -> None:
        self._state.look(controls=None)
        self._state.work.close_lesson()
        self._tell(False)

    def edit(self, editing: bool = True) -> None:
        """With no lesson open, begin one whose first step is the window as it is."""
        if editing:
            self._state.work.begin_lesson()
        self._tell(editing)

    def retitle(self, title: str) -> None:
        self._state.work.retitle(title)
        self._tell()

    def caption(self, **texts: str) -> None:
        """Set this step's `say` or `ask`."""
        self._state.work.revise_step(**texts)
        self._tell()

    def limit_controls(self, controls: tuple[str, ...] | None) -> None:
        if step := self.step:
            self._state.look(controls=controls)
            self._state.work.revise_step(view=replace(step.view, controls=controls))
            self._tell()

    def capture(self) -> None:
        self._state.work.capture()
        self._tell()

    def recapture(self) -> None:
        self._state.work.recapture()
        self._tell()

    def remove(self) -> None:
        self._state.rearrange(self._state.work.remove_step)
        self._tell()

    def shift(self, by: int) -> None:
        self._state.work.shift_step(by)
        self._tell()

    def _tell(self, editing: bool | None = None) -> None:
        self.editing = self.editing if editing is None else editing
        self.changed.emit()
