"""Computes a value in the background whenever its inputs change, and drops what is stale."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress
from lcgui.gui.controllers.jobs import Lane, executor

T = TypeVar("T")


class Query(QObject, Generic[T]):
    """A view calls `ask` on every refresh, with a key that holds all that the work reads.

    The work runs only when the key changes. Until the new value arrives the old one stays, and a
    quick job for an earlier key may still deliver, so that a drag keeps drawing. Where an old value
    would be wrong and not just late, call `expect` or `clear` first.
    """

    def __init__(
        self, parent: QObject, failed: Callable[[LcguiError], object] | None = None
    ) -> None:
        """With no `failed`, the window shows an error itself."""
        super().__init__(parent)
        self._lane, self._failed = Lane(self), failed
        self.key: object = None
        """The inputs that were last asked for. None if there is no answer and none is coming."""
        self.value: T | None = None
        self.error = ""
        """Why the work for `key` failed, if it did."""
        self.progress: Progress | None = None

    @property
    def busy(self) -> bool:
        return self._lane.busy

    def ask(
        self,
        key: object,
        work: Callable[[], Any],
        done: Callable[[T], object],
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        """Start `work` on a worker, unless the key equals the last one. See `Lane.submit`."""
        if key != self.key:
            self.key, self.error = key, ""
            arrive, advance = partial(self._arrive, done), partial(self._advance, progress)
            self._lane.submit(work, arrive, advance, self._fail)

    def expect(self, key: object) -> None:
        """Drop the value and stop the work, unless they are for this key."""
        if key != self.key:
            self.clear()

    def clear(self) -> None:
        """Drop the value and stop the work. No earlier callback comes after this."""
        self.key, self.value, self.error, self.progress = None, None, "", None
        self._lane.cancel()

    def stop(self) -> None:
        """Stop unfinished work, as when its view is hidden. Asking again then starts it again."""
        if self.busy:
            self.key = self.progress = None
            self._lane.cancel()

    def hold(self, held: bool) -> None:
        """Pause the work, or let it go on."""
        self._lane.hold(held)

    def _advance(self, tell: Callable[[Progress], object] | None, progress: Progress) -> None:
        self.progress = progress
        if tell:
            tell(progress)

    def _arrive(self, done: Callable[[T], object], value: T) -> None:
        self.value, self.progress = value, None
        done(value)

    def _fail(self, error: LcguiError) -> None:
        self.progress = None
        if not self.busy:  # otherwise the failure is that of an earlier key
            self.value, self.error = None, str(error)
            if self._failed:
                self._failed(error)
            else:
                executor().unhandled.emit(self.error)
