"""A cache of values computed for a problem. They are dropped when the problem is freed."""

import threading
import weakref
from collections.abc import Hashable
from typing import Generic, TypeVar

from lcgui.core.data.problem import Problem

T = TypeVar("T")
_MOST_ENTRIES = 12


class ProblemCache(Generic[T]):
    """A cache with a limit in bytes. The least recently used entries go first."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self._lock = most_bytes, threading.RLock()
        self._entries: dict[tuple[weakref.ref[Problem], Hashable], tuple[T, int]] = {}

    def get(self, problem: Problem, name: Hashable) -> T | None:
        with self._lock:
            if (found := self._entries.pop((weakref.ref(problem), name), None)) is None:
                return None
            self.put(problem, name, *found)
            return found[0]

    def put(self, problem: Problem, name: Hashable, value: T, size: int) -> None:
        with self._lock:
            self._entries[weakref.ref(problem, self._drop), name] = value, size

    def evict_for(self, size: int) -> None:
        """Drop entries before so many bytes are allocated, so that large data is not held twice."""
        with self._lock:
            for age, (key, (_, held)) in enumerate(reversed(self._entries.copy().items()), 1):
                size += held
                if size > self._most_bytes or age >= _MOST_ENTRIES:
                    self._entries.pop(key, None)

    def transfer(self, problem: Problem, successor: Problem) -> None:
        with self._lock:
            for key, found in self._entries.copy().items():
                if key[0]() is problem:
                    self._entries.pop(key, None)
                    self.put(successor, key[1], *found)

    def _drop(self, problem: weakref.ref[Problem]) -> None:
        with self._lock:
            for key in list(self._entries):
                if key[0] is problem:
                    self._entries.pop(key, None)
