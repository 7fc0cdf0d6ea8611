"""Long work is a generator: it yields progress, returns its result, and is cancelled by closing."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")

SLICE_SECONDS = 0.04
"""About how long a task works between two yields."""
FIRST_SLICE_SECONDS = 0.003
"""How long a run with live curves works before it first yields.

It is short, so that the window can draw a result within one frame of a drag.
"""


@dataclass(frozen=True)
class Progress:
    """How far a task has come. A total of 0 means that the end is not known."""

    done: float
    total: float
    what: str = ""
    partial: Any = None
    """The result so far, of the type that the task returns, if there is one worth showing."""
    seconds_left: float | None = None
    """An estimate, which whoever runs the task adds: see `time_left.TimeLeft`."""
    preview: bool = False
    """Whether `partial` is worth showing during a drag, however little of the work is done."""

    @property
    def fraction(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 0.0

    @property
    def summary(self) -> str:
        """The share that is done and the time left, such as "40%, about 3 min left"."""
        return ", ".join(filter(None, (f"{self.fraction:.0%}", self.time_left)))

    @property
    def time_left(self) -> str:
        """The time left in round figures, such as "about 3 min left", or "" if it is not known."""
        if (seconds := self.seconds_left) is None:
            return ""
        if seconds <= 60:
            step = 5 if seconds <= 30 else 10
            return f"about {step * max(math.ceil(seconds / step), 1)} s left"
        if seconds < 5400:
            step = 1 if seconds < 1200 else 5
            return f"about {step * round(seconds / 60 / step)} min left"
        return f"about {round(seconds / 1800) / 2:g} h left"


Task = Generator[Progress, None, T]


def finish(task: Task[T], report: Callable[[Progress], object] = lambda _: None) -> T:
    """Run a task to its end on this thread."""
    try:
        while True:
            report(next(task))
    except StopIteration as end:
        return end.value
    finally:
        task.close()


def relay(task: Task[T], restate: Callable[[Progress], Progress]) -> Task[T]:
    """Run a task as a part of a larger one, restating its progress in the larger one's terms."""
    try:
        while True:
            yield restate(next(task))
    except StopIteration as end:
        return end.value
    finally:
        task.close()
