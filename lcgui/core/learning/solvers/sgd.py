"""Stochastic gradient descent: one step for each batch of shuffled samples."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from lcgui.core.learning.descent.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.descent.objective import BatchedObjective
    from lcgui.core.learning.descent.step_size import Curvature, Schedule
    from lcgui.core.learning.descent.stepping import SolverContext, Stepper

_NOISE = 0.04
"""The noise that is allowed. It adds at most about a quarter of this to the loss."""
_MOST_STEPS_A_PASS = 50
"""A pass goes no further than so many steps of BGD. More would only add noise."""


class Sgd(Solver):
    title = "SGD"
    menu_order = 20
    shared = ("step_size", "batch_size", "seed")
    stochastic = isotropic = True
    weight_copies = 12
    cost = 1.5

    def automatic_step(self, curvature: Curvature, settings: BaseSettings) -> Schedule:
        import numpy as np

        from lcgui.core.learning.descent.step_size import stable_schedule

        with np.errstate(all="ignore"):
            noise = curvature.noise(settings.batch_size) / _NOISE
            batches = curvature.samples / settings.batch_size
            exact = curvature.second_moment
            second_moment = max(exact + noise, exact * batches / _MOST_STEPS_A_PASS)
        return stable_schedule(curvature, second_moment, settings.lam)

    def update(
        self,
        context: SolverContext,
        point: np.ndarray,
        memory: dict[str, np.ndarray],
        iteration: int,
    ) -> np.ndarray:
        import numpy as np

        from lcgui.core.kernels.linear.gradient_descent import shuffle
        from lcgui.core.learning.descent.l1_projection import l1_strengths_of, soft_threshold

        objective, batch = cast("BatchedObjective", context.objective), context.settings.batch_size
        order, step = np.zeros(objective.samples, np.uint32), context.step(iteration)
        shuffle(order, context.settings.seed, iteration)
        l1_strengths, sums = l1_strengths_of(objective), point
        for done, start in enumerate(range(0, len(order), batch), 1):
            gradient = objective.batch_gradient(point, order[start : start + batch])
            if l1_strengths is None:
                point = point - step * gradient
            else:  # as in the kernel, the penalty comes off the sum of the pass's steps
                sums = sums - step * (gradient - l1_strengths * np.sign(point))
                point = soft_threshold(sums, done * step * l1_strengths)
        return point

    def start(
        self, context: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        from lcgui.core.learning.descent.compiled import StochasticStepper

        if not hasattr(context.objective, "job"):  # it is no `CompiledObjective`
            return super().start(context, point, iteration, counting)
        return StochasticStepper(context, point, iteration, counting)


SOLVER = Sgd()
