"""Opens and saves projects. `core.project.save_state` decides what is unsaved."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from lcgui.core import project
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.resources import RESOURCES
from lcgui.core.project import Project, Relink, Stored
from lcgui.core.project.work import Work
from lcgui.gui import preferences
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes

OnFailed = Callable[[LcguiError], object]


class Projects(QObject):
    saved = Signal()

    def __init__(self, state: State, writes: Writes) -> None:
        super().__init__(state)
        self._state, self._writes = state, writes
        self._opening = state.new_activity()

    def load(
        self,
        path: Path,
        relinks: Mapping[str, Relink],
        done: Callable[[Stored], object],
        failed: OnFailed,
    ) -> None:
        """Read a project. The open project stays until `begin` is called."""
        work = partial(project.load, path, relinks)
        start = partial(self._opening.start, f"Opening {path.name}", work, done, failed)
        self._writes.after(start, project.SUFFIX)

    def begin(self, stored: Stored, relinks: Mapping[str, Relink]) -> None:
        if stored.path.is_relative_to(RESOURCES):
            self._state.begin(Work.given(stored.project))
            return
        whole = all(relink.path for relink in relinks.values())
        self._state.begin(Work.opened(stored, whole, relinked=bool(relinks)))
        preferences.remember(stored.path)

    def save(
        self, path: Path, expected: files.FileStamp | None = None, failed: OnFailed | None = None
    ) -> None:
        """Save the project. If `expected` is given, the file must still have that stamp."""
        self._write(self._state.work.project, path, expected, failed)

    def save_handout(self, path: Path, practice: bool = False) -> None:
        if lesson := self._state.work.lesson:
            self._write(Project.handout(lesson, practice), path, None, None)

    def _write(
        self,
        contents: Project,
        path: Path,
        expected: files.FileStamp | None,
        failed: OnFailed | None,
    ) -> None:
        save_state = self._state.work.save_state

        def done(stored: Stored) -> None:
            save_state.wrote(stored)
            preferences.remember(path)
            self.saved.emit()
            self._state.status_message.emit(f"Saved {path.name}.")

        work = partial(project.save, contents, path, expected)
        self._writes.start(path, work, done, failed, is_project=True)
