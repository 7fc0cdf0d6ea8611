"""Stochastic gradient descent: one step for each batch of shuffled samples."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from lcgui.core.learning.descent.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.descent.objective import BatchedObjective
    from lcgui.core.learning.descent.step_size import Bending, Schedule
    from lcgui.core.learning.descent.stepping import SolverContext, Stepper

_NOISE = 0.04
"""The jitter adds about a quarter of this, at most, to the loss."""
_MOST_STEPS_A_PASS = 50
"""A pass goes no further than so many steps of BGD: more would only add jitter."""


class Sgd(Solver):
    title = "SGD"
    place = 20
    shared = ("step_size", "batch_size", "seed")
    stochastic = isotropic = True
    copies = 12
    cost = 1.5

    def automatic_step(self, bending: Bending, settings: BaseSettings) -> Schedule:
        import numpy as np

        from lcgui.core.learning.descent.step_size import stable

        with np.errstate(all="ignore"):
            noise = bending.noise(settings.batch_size) / _NOISE
            batches = bending.samples / settings.batch_size
            spread = max(bending.spread + noise, bending.spread * batches / _MOST_STEPS_A_PASS)
        return stable(bending, spread, settings.lam)

    def update(
        self,
        course: SolverContext,
        point: np.ndarray,
        memory: dict[str, np.ndarray],
        iteration: int,
    ) -> np.ndarray:
        import numpy as np

        from lcgui.core.kernels.linear.gradient_descent import shuffle
        from lcgui.core.learning.descent.l1_projection import corners_of, shrunk

        objective, batch = cast("BatchedObjective", course.objective), course.settings.batch_size
        order, step = np.zeros(objective.samples, np.uint32), course.step(iteration)
        shuffle(order, course.settings.seed, iteration)
        corners, sums = corners_of(objective), point
        for done, start in enumerate(range(0, len(order), batch), 1):
            gradient = objective.batch_gradient(point, order[start : start + batch])
            if corners is None:
                point = point - step * gradient
            else:  # as in the kernel, the penalty comes off the sum of the pass's steps
                sums = sums - step * (gradient - corners * np.sign(point))
                point = shrunk(sums, done * step * corners)
        return point

    def start(
        self, course: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        from lcgui.core.learning.descent.compiled import StochasticStepper

        if not hasattr(course.objective, "job"):  # it is no `CompiledObjective`
            return super().start(course, point, iteration, counting)
        return StochasticStepper(course, point, iteration, counting)


SOLVER = Sgd()
