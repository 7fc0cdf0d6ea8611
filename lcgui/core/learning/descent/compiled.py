"""The steppers whose iterations run within a kernel."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from lcgui.core.kernels.linear.gradient_descent import batch_descent, stochastic_descent
from lcgui.core.kernels.linear.lbfgs import (
    CONVERGED_STEPS,
    FIRST_ROUNDING,
    STATE,
    LbfgsState,
    minimise,
)
from lcgui.core.kernels.linear.updates import UpdateRule
from lcgui.core.learning.descent.objective import CompiledObjective
from lcgui.core.learning.descent.stepping import Iterations, SolverContext, Stepper


class BatchStepper(Stepper):
    """Runs BGD, momentum or Adam in a kernel."""

    def __init__(
        self,
        context: SolverContext,
        point: np.ndarray,
        iteration: int,
        counting: bool,
        rule: UpdateRule,
        moment_count: int,
    ) -> None:
        assert context.schedule is not None
        self._objective = cast(CompiledObjective, context.objective)
        self._schedule = context.schedule
        self._iteration, self._counting, self._rule = iteration, counting, rule
        self._state = np.zeros((2 + moment_count, len(point)))
        self._state[0] = point
        self._job = self._objective.job(self._state[:1], counting, gradient=True)

    def advance(self, count: int) -> Iterations:
        chunk = Iterations.empty(self._objective, count, self._counting)
        if not self._objective.is_large:
            self._descend(chunk, count, scored=False)
            return chunk
        for done in range(count):
            self._objective.score(self._job)
            self._descend(chunk.part(done), 1, scored=True)
        return chunk

    def _descend(self, out: Iterations, count: int, scored: bool) -> None:
        steps = self._schedule.steps(self._iteration, count)
        batch_descent(self._job, scored, self._rule, self._state, self._iteration, steps, *out)
        self._iteration += count

    def state(self) -> Sequence[np.ndarray]:
        """Return the point and moments, and the kernel's packed copy of the next point."""
        job = self._job
        return (
            (self._state, job.weights, job.bias, job.penalty_values) if len(self._state) > 2 else ()
        )


class StochasticStepper(Stepper):
    """Runs SGD in a kernel."""

    def __init__(
        self, context: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> None:
        self._context, self._point = context, point.copy()
        self._iteration, self._counting, self._fresh = iteration, counting, True
        objective = cast(CompiledObjective, context.objective)
        self._job = objective.shuffled(context.settings.batch_size, context.settings.seed)

    def advance(self, count: int) -> Iterations:
        points = np.empty((count, len(self._point)))
        points[0] = self._point
        self.move(points[int(self._fresh) :], len(self._job.order))
        self._fresh = False
        return Iterations(points, *self._context.objective.values(points, self._counting))

    def move(self, points: np.ndarray, samples: int) -> None:
        """Fill `points` with the ends of the next passes, each cut short after `samples`."""
        steps = self._context.steps(self._iteration, len(points))
        stochastic_descent(self._job, self._point, self._iteration, samples, steps, points)
        self._iteration += len(points)


class LbfgsStepper(Stepper):
    """Runs L-BFGS on standardised terms.

    There only the penalty makes one direction steeper than another.
    """

    def __init__(self, context: SolverContext, point: np.ndarray, counting: bool) -> None:
        objective = self._objective = cast(CompiledObjective, context.objective)
        self._counting, size = counting, objective.size
        history = 30 if objective.model_size <= 4096 else 10
        self._search = LbfgsState(
            np.zeros(1, STATE),
            tolerance=objective.tolerance,
            scaling=1 / objective.curvatures,
            vectors=np.tile(point, (5, 1)),
            moves=np.empty((history, size)),
            changes=np.empty((history, size)),
            numbers=np.empty((2, history)),
        )
        self._job = objective.job(point[None], counting, gradient=True)
        self._job.rounding[0] = FIRST_ROUNDING

    @property
    def at_minimum(self) -> bool:
        return bool(self._search.state[0]["calm"] >= CONVERGED_STEPS)

    def advance(self, count: int) -> Iterations:
        chunk = Iterations.empty(self._objective, count, self._counting)
        done = 0
        while done < count and not self.at_minimum:
            if large := self._objective.is_large:
                self._objective.score(self._job)
            done += minimise(self._job, large, self._search, *chunk.part(done))
        return chunk.part(0, done)

    def state(self) -> Sequence[np.ndarray]:
        """Return the search's history, the hinge's rounding, and the packed next trial point."""
        search, job = self._search, self._job
        remembered = search.state, search.vectors, search.moves, search.changes, search.numbers
        return (*remembered, job.rounding, job.weights, job.bias, job.penalty_values)
