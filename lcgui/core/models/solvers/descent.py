"""The solvers. Each moves a point over an `Objective`, a stretch of iterations at a time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from lcgui.core.models.linear.objective import Objective
from lcgui.core.models.linear.prepared import aligned
from lcgui.core.models.settings import Settings

if TYPE_CHECKING:
    from lcgui.core.kernels.linear.objective import Job

_SHRINKING_ITERATIONS = 200


class Stretch(NamedTuple):
    """Consecutive iterations. A solver's first stretch begins with the point that it was given."""

    points: np.ndarray
    losses: np.ndarray
    counts: np.ndarray
    """(iterations, 2, classes) as from `Objective.values`."""

    @classmethod
    def empty(cls, objective: Objective, length: int, counting: bool) -> "Stretch":
        counts = np.empty((length, 2, objective.classes * counting), np.int64)
        return cls(np.empty((length, objective.size)), np.empty(length), counts)

    def part(self, start: int, stop: int | None = None) -> "Stretch":
        return Stretch(*(array[start:stop] for array in self))


@dataclass(frozen=True)
class Schedule:
    """The step size of each iteration. It never depends on how many there will be."""

    first: float
    shrinks: bool = False
    steepest: float = np.inf
    """BGD shortens a gradient that is longer than this."""

    def steps(self, iteration: int, count: int) -> np.ndarray:
        if not self.shrinks:
            return np.full(count, self.first)
        age = 1 + np.arange(iteration, iteration + count) / _SHRINKING_ITERATIONS
        # The first part settles quickly. The second adds up without end, so more passes still help.
        return self.first * (0.98 / (age * age * age) + 0.02 / age)


class Solver(Protocol):
    @property
    def arrived(self) -> bool:
        """Whether it has stopped by itself, at the minimum."""

    def advance(self, count: int) -> Stretch:
        """The next `count` iterations, or fewer if it arrives."""


class BatchDescent:
    arrived = False

    def __init__(
        self,
        objective: Objective,
        schedule: Schedule,
        point: np.ndarray,
        iteration: int,
        counting: bool,
    ) -> None:
        self._objective, self._schedule = objective, schedule
        self._iteration, self._counting = iteration, counting
        self._state = np.stack([point, point])
        self._job = objective.job(self._state[:1], counting, gradient=True)

    def advance(self, count: int) -> Stretch:
        from lcgui.core.kernels.linear.gradient_descent import batch_descent

        stretch = Stretch.empty(self._objective, count, self._counting)
        steps = self._schedule.steps(self._iteration, count)
        steepest = self._schedule.steepest
        self._iteration += count
        done = 0
        while done < count:
            scored = _score_if_large(self._objective, self._job)
            part = steps[done : done + 1] if scored else steps
            batch_descent(self._job, scored, self._state, part, steepest, *stretch.part(done))
            done += len(part)
        return stretch


class StochasticDescent:
    arrived = False

    def __init__(
        self,
        objective: Objective,
        schedule: Schedule,
        point: np.ndarray,
        iteration: int,
        counting: bool,
        settings: Settings,
    ) -> None:
        from lcgui.core.kernels.linear.gradient_descent import Shuffled

        self._objective, self._schedule, self._point = objective, schedule, point.copy()
        self._iteration, self._counting, self._fresh = iteration, counting, True
        terms, samples, rows = objective.tiles.by_row, objective.tiles.samples, objective.rows
        batch = min(settings.batch_size, samples)
        self._job = Shuffled(
            terms,
            objective.targets.ravel(),
            objective.shares.ravel(),
            objective.loss.code,
            settings.lam,
            batch,
            settings.seed,
            order=np.zeros(samples, np.uint32),
            weights=aligned((rows, terms.shape[1]), terms.dtype),
            column=np.empty((rows, 1), terms.dtype),
            bias=np.empty(rows),
            slopes=np.empty((batch, rows)),
        )

    def advance(self, count: int) -> Stretch:
        points = np.empty((count, self._objective.size))
        points[0] = self._point
        self.move(points[int(self._fresh) :], self._objective.tiles.samples)
        self._fresh = False
        return Stretch(points, *self._objective.values(points, self._counting))

    def move(self, points: np.ndarray, samples: int) -> None:
        """Fill `points` with the ends of the next passes, each cut short after `samples`."""
        from lcgui.core.kernels.linear.gradient_descent import stochastic_descent

        steps = self._schedule.steps(self._iteration, len(points))
        stochastic_descent(self._job, self._point, self._iteration, samples, steps, points)
        self._iteration += len(points)


class Lbfgs:
    """For standardised terms, where only the penalty makes one direction steeper than another."""

    def __init__(self, objective: Objective, point: np.ndarray, counting: bool) -> None:
        from lcgui.core.kernels.linear.lbfgs import STATE, Search

        self._objective, self._counting = objective, counting
        size = objective.size
        history = 30 if size <= 4096 else 10
        self._search = Search(
            np.zeros(1, STATE),
            tolerance=1e-7 if objective.tiles.array.dtype == np.float32 else 1e-10,
            scaling=1 / (objective.loss.curvature + objective.penalty),
            vectors=np.tile(point, (5, 1)),
            moves=np.empty((history, size)),
            changes=np.empty((history, size)),
            numbers=np.empty((2, history)),
        )
        self._job = objective.job(point[None], counting, gradient=True)

    @property
    def arrived(self) -> bool:
        from lcgui.core.kernels.linear.lbfgs import CALM_STEPS

        return bool(self._search.state[0]["calm"] >= CALM_STEPS)

    def advance(self, count: int) -> Stretch:
        from lcgui.core.kernels.linear.lbfgs import minimise

        stretch = Stretch.empty(self._objective, count, self._counting)
        done = 0
        while done < count and not self.arrived:
            scored = _score_if_large(self._objective, self._job)
            done += minimise(self._job, scored, self._search, *stretch.part(done))
        return stretch.part(0, done)


def _score_if_large(objective: Objective, job: "Job") -> bool:
    """Share a large pass among the cores. Small ones are left to run on within the kernel."""
    if objective.blocks > 1:
        objective.score(job)
    return objective.blocks > 1


def solver(
    objective: Objective,
    settings: Settings,
    schedule: Schedule | None,
    point: np.ndarray,
    iteration: int = 0,
    counting: bool = False,
) -> Solver:
    """The solver that `settings` names. L-BFGS has no schedule, and starts only at iteration 0."""
    if schedule is None:
        return Lbfgs(objective, point, counting)
    if settings.solver == "sgd":
        return StochasticDescent(objective, schedule, point, iteration, counting, settings)
    return BatchDescent(objective, schedule, point, iteration, counting)
