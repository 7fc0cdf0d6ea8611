"""Recording a run's curves step by step, and timing the run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lcgui.core.base import clock
from lcgui.core.base.tasks import Task
from lcgui.core.data import scores
from lcgui.core.data.problem import Problem
from lcgui.core.learning.run import TRAIN, VALIDATION, Run


class Curves:
    """The curves of a run in progress. Rows are only added, so partial runs can share them."""

    def __init__(self, problem: Problem, most: int, names: Sequence[str], scored: bool) -> None:
        self._problem = problem
        names = [*names, *scores.SCORES] if scored else names
        self.lines = {name: np.full((most, 2), np.nan) for name in names}
        self.rows = {TRAIN: problem.train, VALIDATION: problem.validation} if scored else {}
        """The data's rows for each column that is scored."""
        self.rows = {column: rows for column, rows in self.rows.items() if len(rows)}
        self._actual = {
            column: np.bincount(problem.data.codes[rows], minlength=len(problem.data.classes))
            for column, rows in self.rows.items()
        }

    def score(self, column: int, start: int, counts: np.ndarray) -> None:
        """Record scores from (steps, 2, classes) hits and predictions, from row `start` on."""
        actual = self._actual[column]
        every = np.zeros((2, len(counts), len(actual)), np.int64)
        every[..., self._problem.classes] = counts.swapaxes(0, 1)
        found = scores.from_counts(every[0], every[1], actual, self._problem.positive)
        for name, values in found.items():
            self.lines[name][start : start + len(counts), column] = values

    def first(self, count: int) -> dict[str, np.ndarray]:
        return {name: line[:count] for name, line in self.lines.items()}


def timed(task: Task[Run]) -> Task[Run]:
    """Fill in `Run.seconds`, leaving out compiles and the time for which the task is paused."""
    spent, resumed = 0.0, clock.now()
    try:
        while True:
            progress = next(task)
            spent += clock.now() - resumed
            if progress.partial is not None:
                progress = replace(progress, partial=replace(progress.partial, seconds=spent))
            yield progress
            resumed = clock.now()
    except StopIteration as end:
        return replace(end.value, seconds=spent + clock.now() - resumed)
    finally:
        task.close()
