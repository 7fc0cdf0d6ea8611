"""Saving and opening projects, and the recovery copy of unsaved work."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from lcgui import preferences
from lcgui.core import project
from lcgui.core.document import Document
from lcgui.core.errors import LcguiError
from lcgui.core.project import Project, Relink
from lcgui.core.resources import RESOURCES
from lcgui.core.tasks import Task
from lcgui.jobs import Lane
from lcgui.state import State
from lcgui.teacher import Teacher

RECOVERY_MS = 2000


class Keeper(QObject):
    changed = Signal()
    """`path` or `unsaved` may have changed."""
    failed = Signal(str)
    data_moved = Signal(object, object, object)
    """Ask the user for linked data: the project's path, the error, and their answers so far."""

    def __init__(self, state: State, teacher: Teacher) -> None:
        super().__init__(state)
        self._state, self._teacher = state, teacher
        self.path: Path | None = None
        self.displaced: Document | None = None
        """Unsaved work that other data took the place of."""
        self._saved: Project | None = self.project
        self._opening, self._saving = state.new_activity(), state.new_activity()
        self._folder = preferences.state_folder() / "recovery"
        self._copy = self._folder / f"{secrets.token_hex(6)}{project.SUFFIX}"
        self._lock = _lock(self._copy)
        self._copying = Lane(self)
        self._timer = QTimer(self, singleShot=True, interval=RECOVERY_MS)
        self._timer.timeout.connect(self._write_copy)
        state.changed.connect(self._notice_other_data)
        for signal in (state.changed, state.kept_changed, state.test_counted, teacher.changed):
            signal.connect(self._touch)

    @property
    def project(self) -> Project:
        state = self._state
        return Project(
            state.document, state.view, state.kept, state.test_looks, self._teacher.lesson
        )

    @property
    def unsaved(self) -> bool:
        """Whether what is open would be lost."""
        now, saved = self.project, self._saved
        if saved is None or now.kept != saved.kept:
            return True
        if now.lesson is not None:
            return now.lesson is not saved.lesson
        return self._is_work(now.document)

    def open(self, path: Path, relinks: Mapping[str, Relink] | None = None) -> None:
        def done(opened: Project) -> None:
            recovered = path.parent == self._folder
            own = not recovered and not path.is_relative_to(RESOURCES)
            self.begin(opened, path if own else None)
            if own:
                preferences.remember(path)
            if recovered or relinks:
                self._saved = None
                self._touch()
            if recovered and self._claim():
                path.replace(self._copy)

        def failed(error: LcguiError) -> None:
            if isinstance(error, project.MovedDataError):
                self.data_moved.emit(path, error, dict(relinks or {}))
            else:
                self.failed.emit(str(error))

        self._opening.start(
            f"Opening {path.name}", partial(project.load, path, relinks), done, failed
        )

    def begin(self, opened: Project, path: Path | None = None) -> None:
        self._state.begin(opened.document, opened.view, opened.kept, opened.test_looks)
        self._teacher.take(opened.lesson)
        self.path, self._saved, self.displaced = path, self.project, None
        self._touch()

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        snapshot, history = self.project, self._state.history

        def done(_: Path) -> None:
            if history is self._state.history:  # else another project was opened meanwhile
                self.path, self._saved = path, snapshot
            self._announce(path)
            then()

        self._saving.start(f"Saving {path.name}", partial(project.save, snapshot, path), done)

    def save_lesson(self, path: Path) -> None:
        """Only the steps, to hand out: none of the lecturer's other work goes with them."""
        lesson, history = self._teacher.lesson, self._state.history
        if lesson is None:
            return
        alone = Project(lesson.steps[0].document, lesson.steps[0].view, lesson=lesson)

        def done(_: Path) -> None:
            if history is self._state.history and self._saved is not None:
                self._saved = replace(self._saved, lesson=lesson)
            self._announce(path)

        self._saving.start(f"Saving {path.name}", partial(project.save, alone, path), done)

    def _announce(self, path: Path) -> None:
        preferences.remember(path)
        self._touch()
        self._state.noticed.emit(f"Saved {path.name}.")

    def close_lesson(self) -> None:
        """The window no longer holds what the lesson's file does, so Save must not overwrite it."""
        self._teacher.take(None)
        self.path, self._saved = None, Project(self._state.document)
        self._touch()

    def abandoned(self) -> list[Path]:
        """Recovery copies whose windows are gone, newest first."""
        found = []
        for copy in self._folder.glob(f"*{project.SUFFIX}"):
            lock = _lock(copy)
            if copy != self._copy and lock.tryLock(0):
                lock.unlock()
                found.append(copy)
        return sorted(found, key=lambda copy: -copy.stat().st_mtime)

    def finish(self) -> None:
        """The window is closing in good order, and its jobs have stopped."""
        self._timer.stop()
        if self._lock.isLocked():
            self._copy.unlink(missing_ok=True)
            self._lock.unlock()

    def _notice_other_data(self, before: Document) -> None:
        """Other data is another project: Save must not write it over this one's file."""
        old, new = before.data, self._state.document.data
        if self.displaced is not None and new is self.displaced.data:
            self.displaced = None
        opened = new.layout.kind != "drawn" and (new.name, new.path) != (old.name, old.path)
        edited = new.name == old.name and new.path is None
        if opened and not edited and self._teacher.lesson is None:
            if self._is_work(before):
                self.displaced = before
            self.path = None

    def _is_work(self, document: Document) -> bool:
        """Trying settings on an example or a file is not work, unless it is in a saved project."""
        if self._saved is not None and document is self._saved.document:
            return False
        data = document.data
        made_here = document.recipe is None and data.path is None and data.bundled is None
        return self.path is not None or (made_here and data.samples > 0)

    def _touch(self) -> None:
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _claim(self) -> bool:
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError:
            return False
        return self._lock.isLocked() or self._lock.tryLock(0)

    def _write_copy(self) -> None:
        snapshot, copy = self.project if self.unsaved else None, self._copy

        def work() -> Task[None]:
            if snapshot is None:
                copy.unlink(missing_ok=True)
            else:
                yield from project.save(snapshot, copy)

        def failed(error: LcguiError) -> None:
            self._state.noticed.emit(f"There is no recovery copy of your work. {error}")

        if self._state.in_gesture and snapshot and snapshot.document.data.samples > 2000:
            self._timer.start()  # writing much would stutter the drag
        elif self._lock.isLocked() or (snapshot is not None and self._claim()):
            self._copying.submit(work, lambda _: None, failed=failed)


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock
