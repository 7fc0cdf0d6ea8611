"""Steppers: a solver in progress, which moves a point by a chunk of iterations at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from lcgui.core.learning.base_settings import BaseSettings
from lcgui.core.learning.descent.objective import Objective
from lcgui.core.learning.descent.step_size import Schedule

if TYPE_CHECKING:
    from lcgui.core.kernels.linear.updates import UpdateRule


@dataclass(frozen=True, eq=False)
class SolverContext:
    """Everything that stays the same throughout a descent."""

    objective: Objective
    settings: BaseSettings
    schedule: Schedule | None
    """The step sizes, or None for a solver that finds its own."""

    def steps(self, iteration: int, count: int) -> np.ndarray:
        """Return `count` step sizes, from an iteration on."""
        assert self.schedule is not None
        return self.schedule.steps(iteration, count)

    def step(self, iteration: int) -> float:
        return float(self.steps(iteration, 1)[0])


class Iterations(NamedTuple):
    """A chunk of consecutive iterations. A stepper's first chunk begins with its starting point."""

    points: np.ndarray
    losses: np.ndarray
    counts: np.ndarray
    """(iterations, 2, classes) hits and predictions, as from `Objective.values`."""

    @classmethod
    def empty(cls, objective: Objective, length: int, counting: bool) -> "Iterations":
        counts = np.empty((length, 2, objective.classes * counting), np.int64)
        return cls(np.empty((length, objective.size)), np.empty(length), counts)

    def part(self, start: int, stop: int | None = None) -> "Iterations":
        return Iterations(*(array[start:stop] for array in self))


class Stepper:
    """One descent in progress. `Solver.start` makes it."""

    @property
    def at_minimum(self) -> bool:
        """Whether it has stopped by itself, at the minimum."""
        return False

    def advance(self, count: int) -> Iterations:
        """Run the next `count` iterations, or fewer if it reaches the minimum."""
        raise NotImplementedError

    def state(self) -> Sequence[np.ndarray]:
        """Return the arrays that decide its next iterations, or none if the point alone does.

        Copy them into a stepper that starts at the next iteration, and it goes on in the same way.
        """
        return ()


class SteppingObjective(Objective, Protocol):
    """An objective that runs BGD, momentum and Adam in its own kernels, except under L1."""

    def stepper(
        self,
        context: SolverContext,
        state: np.ndarray,
        iteration: int,
        counting: bool,
        rule: "UpdateRule",
    ) -> Stepper:
        """Start a descent. `state` holds the point, and then a row for each of the moments."""


class PlainStepper(Stepper):
    """Calls a solver's `update` for each iteration."""

    def __init__(
        self,
        context: SolverContext,
        point: np.ndarray,
        iteration: int,
        counting: bool,
        update: Callable[[SolverContext, np.ndarray, Any, int], np.ndarray],
        memory: dict[str, np.ndarray],
    ) -> None:
        self._context, self._point, self._iteration = context, point.copy(), iteration
        self._counting, self._update = counting, update
        self._memory = memory

    def advance(self, count: int) -> Iterations:
        points = np.empty((count, len(self._point)))
        with np.errstate(all="ignore"):  # a run that overflows is reported as diverged
            for row in points:
                row[:] = self._point
                self._point = self._update(
                    self._context, self._point, self._memory, self._iteration
                )
                self._iteration += 1
        return Iterations(points, *self._context.objective.values(points, self._counting))

    def state(self) -> Sequence[np.ndarray]:
        return (self._point, *self._memory.values()) if self._memory else ()
