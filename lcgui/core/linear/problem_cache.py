"""Keeping what was worked out for a problem, while the problem lives and there is room."""

import threading
import weakref
from collections.abc import Hashable
from typing import Generic, TypeVar

from lcgui.core.data.problem import Problem

T = TypeVar("T")
_MOST_KEPT = 12


class Shelf(Generic[T]):
    """What was used longest ago goes first."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self._lock = most_bytes, threading.RLock()
        self._kept: dict[tuple[weakref.ref[Problem], Hashable], tuple[T, int]] = {}

    def get(self, problem: Problem, name: Hashable) -> T | None:
        with self._lock:
            if (found := self._kept.pop((weakref.ref(problem), name), None)) is None:
                return None
            self.put(problem, name, *found)
            return found[0]

    def put(self, problem: Problem, name: Hashable, value: T, size: int) -> None:
        with self._lock:
            self._kept[weakref.ref(problem, self._forget), name] = value, size

    def make_room(self, size: int) -> None:
        """Before so many bytes are taken, so that large data is not held twice."""
        with self._lock:
            for age, (key, (_, held)) in enumerate(reversed(self._kept.copy().items()), 1):
                size += held
                if size > self._most_bytes or age >= _MOST_KEPT:
                    self._kept.pop(key, None)

    def hand_over(self, problem: Problem, successor: Problem) -> None:
        with self._lock:
            for key, found in self._kept.copy().items():
                if key[0]() is problem:
                    self._kept.pop(key, None)
                    self.put(successor, key[1], *found)

    def _forget(self, problem: weakref.ref[Problem]) -> None:
        with self._lock:
            for key in list(self._kept):
                if key[0] is problem:
                    self._kept.pop(key, None)
