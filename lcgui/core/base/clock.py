"""The clock by which work is timed for the user. It stands still while kernels are compiled."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class _Clock:
    """A clock that any thread can stop, since a job's kernel may be compiled on another."""

    def __init__(self) -> None:
        self._lock, self._stops = threading.Lock(), 0
        self._lost = self._stopped_at = 0.0

    def now(self) -> float:
        """Return the time in seconds. Only the difference between two readings has a meaning."""
        with self._lock:
            return (self._stopped_at if self._stops else perf_counter()) - self._lost

    @contextmanager
    def stopped(self) -> Iterator[None]:
        with self._lock:
            if not self._stops:
                self._stopped_at = perf_counter()
            self._stops += 1
        try:
            yield
        finally:
            with self._lock:
                self._stops -= 1
                if not self._stops:
                    self._lost += perf_counter() - self._stopped_at


_CLOCK = _Clock()
now, stopped = _CLOCK.now, _CLOCK.stopped
