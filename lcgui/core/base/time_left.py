"""Estimates how long a task will still take, from the pace of its progress."""

from collections import deque
from dataclasses import replace

from lcgui.core.base import clock
from lcgui.core.base.tasks import Progress

_MEASURING_SECONDS = 1.5
"""How long the pace is measured before the first estimate."""
_SMOOTHING_SECONDS = 3.0
"""About how long the estimate takes to follow a change of pace."""


class TimeLeft:
    """Follows one task. The estimate is of its present stage, such as reading or training."""

    def __init__(self) -> None:
        self._last, self._time = Progress(0, 0), clock.now()
        self._marks: deque[tuple[float, float]] = deque()
        """The seconds spent and the work done at each report, from the stage's first advance on."""

    def resume(self) -> None:
        """Leave out the time since the last report, during which the task was paused."""
        self._time = clock.now()

    def added_to(self, progress: Progress) -> Progress:
        """Return the task's next report with its `seconds_left`, if that can be estimated."""
        last, now, left = self._last, clock.now(), None
        passed, self._time = now - self._time, now
        if not progress.total or _is_new_stage(last, progress):
            self._marks.clear()
        elif self._marks:
            self._marks.append((self._marks[-1][0] + passed, progress.done))
            left = self._at_recent_pace(max(progress.total - progress.done, 0))
        elif progress.done > last.done:
            self._marks.append((0, progress.done))
        if left is not None and last.seconds_left is not None:
            kept = max(1 - passed / _SMOOTHING_SECONDS, 0)
            left = kept * max(last.seconds_left - passed, 0) + (1 - kept) * left
        self._last = replace(progress, partial=None, seconds_left=left)
        return replace(progress, seconds_left=left)

    def _at_recent_pace(self, work: float) -> float | None:
        """Return the seconds that some work would take.

        The first quarter of the time so far is left out. A stage often starts with its quickest
        work, such as rows that are in a cache.
        """
        spent, done = self._marks[-1]
        while self._marks[1][0] < spent / 4:
            self._marks.popleft()
        then, done_then = self._marks[0]
        if spent < _MEASURING_SECONDS or done <= done_then:
            return None
        return work * (spent - then) / (done - done_then)


def _is_new_stage(last: Progress, now: Progress) -> bool:
    """Whether a report begins a new stage. Any one sign of that also occurs within a stage."""
    return (now.what != last.what) + (now.total != last.total) + (now.done < last.done) > 1
