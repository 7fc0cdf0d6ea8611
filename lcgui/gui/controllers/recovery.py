"""Keeps a recovery copy of unsaved work, and finds the copies that crashed windows left."""

import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from lcgui.core import project
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.state import State

RECOVERY_MS = 2000
PARTIAL_RESULT_MS = 10_000
"""The longer delay before a write while a long job keeps changing its result."""


class RecoveryCopy:
    """A recovery file. The window that holds its lock is writing it, or offering to recover it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only once its process is gone

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        if self._lock.isLocked():
            with suppress(OSError):
                self.path.unlink()
            self.release()


class Recovery(QObject):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self._folder = files.state_folder() / "recovery"
        self._copy = RecoveryCopy(self._folder / f"{secrets.token_hex(6)}{project.SUFFIX}")
        self._taken_over: list[RecoveryCopy] = []
        self._written = False
        self._copying = JobRunner(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)
        for signal in (state.changed, state.kept_changed, state.report_changed):
            signal.connect(self.schedule_write)
        state.results_changed.connect(self._on_results_changed)

    def schedule_write(self) -> None:
        """Write the copy soon. Call this when the unsaved work may have changed."""
        self._write_within(RECOVERY_MS)

    def _on_results_changed(self) -> None:
        unfinished = any(activity.pending_work for activity in self._state.activities)
        self._write_within(PARTIAL_RESULT_MS if unfinished else RECOVERY_MS)

    def _write_within(self, milliseconds: int) -> None:
        if not self._timer.isActive() or self._timer.interval() > milliseconds:
            self._timer.start(milliseconds)

    def abandoned(self) -> list[RecoveryCopy]:
        """Return the copies whose windows are gone, newest first.

        They stay locked until released.
        """
        files.remove_abandoned_temporaries(self._folder)
        found = {}
        for path in self._folder.glob(f"*{project.SUFFIX}"):
            if (copy := RecoveryCopy(path)).claim() and (edition := files.file_stamp(path)):
                found[copy] = edition.modified
        return sorted(found, key=lambda copy: -found[copy])

    def take_over(self, copy: RecoveryCopy) -> None:
        """Take over a copy whose work is now open here.

        It is deleted once this window has written its own copy.
        """
        self._taken_over.append(copy)
        self.schedule_write()

    def discard_all(self) -> None:
        """Delete the copies. Call this when the window closes normally, after its jobs stop."""
        self._timer.stop()
        for copy in (self._copy, *self._taken_over):
            copy.discard()

    def _write(self) -> None:
        unsaved, path, outdated = self._state.work.recovery, self._copy.path, self._taken_over[:]

        def work() -> Task[None]:
            if unsaved is None:
                path.unlink(missing_ok=True)
            else:
                yield from project.save(unsaved[0], path, unsaved=unsaved[1])

        def done(_: None) -> None:
            for copy in outdated:
                copy.discard()

        def failed(error: Exception) -> None:
            self._state.status_message.emit(f"There is no recovery copy of your work. {error}")

        dragging = self._state.in_gesture and self._state.document.data.samples > 2000
        if dragging or self._copying.busy:  # a large write would make the drag jerky
            self.schedule_write()
        elif unsaved is not None or self._written or outdated:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            if self._copy.claim():
                self._written = True
                self._copying.submit(work, done, failed=failed)
            else:
                failed(LcguiError(f"Cannot write in {self._folder}."))
