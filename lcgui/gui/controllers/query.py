"""Computes a value in the background whenever its inputs change, and drops what is stale."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress
from lcgui.gui.controllers.jobs import JobRunner, executor

T = TypeVar("T")


class Query(QObject, Generic[T]):
    """A value that is computed in the background, and computed again when its inputs change.

    A view calls `ask` on every refresh, with a key that holds everything that the work reads. The
    work runs only when the key changes.

    The old value stays until the new one is ready. A quick job for an earlier key may still
    deliver, so that a drag keeps drawing. Where an old value would be wrong and not just late, call
    `clear_unless` or `clear` first.
    """

    def __init__(
        self, parent: QObject, failed: Callable[[LcguiError], object] | None = None
    ) -> None:
        """Make a query. `failed` is called with each error; without it, the window shows them."""
        super().__init__(parent)
        self._runner, self._failed = JobRunner(self), failed
        self.key: object = None
        """The inputs that were last asked for, or None if there is no answer and none is coming."""
        self.value: T | None = None
        self.error = ""
        """Why the work for `key` failed, if it did."""
        self.progress: Progress | None = None

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def ask(
        self,
        key: object,
        work: Callable[[], Any],
        done: Callable[[T], object],
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        """Start `work` on a worker, unless the key equals the last one. See `JobRunner.submit`."""
        if key != self.key:
            self.key, self.error = key, ""
            on_done = partial(self._on_done, done)
            on_progress = partial(self._on_progress, progress)
            self._runner.submit(work, on_done, on_progress, self._on_failed)

    def clear_unless(self, key: object) -> None:
        """Drop the value and stop the work, unless they are for this key."""
        if key != self.key:
            self.clear()

    def clear(self) -> None:
        """Drop the value and stop the work. No earlier callback comes after this."""
        self.key, self.value, self.error, self.progress = None, None, "", None
        self._runner.cancel()

    def stop(self) -> None:
        """Stop unfinished work, as when its view is hidden. Asking again then starts it again."""
        if self.busy:
            self.key = self.progress = None
            self._runner.cancel()

    def set_paused(self, paused: bool) -> None:
        """Pause the work, or resume it."""
        self._runner.set_paused(paused)

    def _on_progress(
        self, callback: Callable[[Progress], object] | None, progress: Progress
    ) -> None:
        self.progress = progress
        if callback:
            callback(progress)

    def _on_done(self, done: Callable[[T], object], value: T) -> None:
        self.value, self.progress = value, None
        done(value)

    def _on_failed(self, error: LcguiError) -> None:
        self.progress = None
        if not self.busy:  # otherwise the failure is that of an earlier key
            self.value, self.error = None, str(error)
            if self._failed:
                self._failed(error)
            else:
                executor().unhandled_error.emit(self.error)
