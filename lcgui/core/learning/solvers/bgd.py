"""Batch gradient descent: one step for each pass over the data."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from lcgui.core.learning.descent.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.kernels.linear.updates import UpdateRule
    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.descent.step_size import Curvature, Schedule
    from lcgui.core.learning.descent.stepping import SolverContext, Stepper, SteppingObjective


class Bgd(Solver):
    """Batch gradient descent. Momentum and Adam share its update: see `kernels.linear.updates`."""

    title = "BGD"
    menu_order = 10
    isotropic = True
    moment_count = 0
    """How many running averages it keeps for each weight."""

    def momentum_factor(self, settings: BaseSettings) -> float:
        """Return the share of the earlier gradients that each step keeps."""
        return 0.0

    def automatic_step(self, curvature: Curvature, settings: BaseSettings) -> Schedule:
        """Choose a stable step. If the loss is not smooth, start very large and clip the gradient.

        The large step helps when few samples are left inside the margin. Clipping keeps a move from
        changing the scores by more than about half the margin.
        """
        from lcgui.core.learning.descent.step_size import safe_step, stable_schedule

        schedule = stable_schedule(
            curvature, curvature.second_moment, settings.lam, initial_factor=300
        )
        if not schedule.shrinks:
            return schedule
        step = safe_step(curvature, curvature.second_moment, settings.lam)
        return replace(schedule, max_gradient_norm=step**0.5 / 2 / schedule.first)

    def memory(self, point: np.ndarray) -> dict[str, np.ndarray]:
        import numpy as np

        return {"moments": np.zeros((self.moment_count, len(point)))} if self.moment_count else {}

    def update(
        self,
        context: SolverContext,
        point: np.ndarray,
        memory: dict[str, np.ndarray],
        iteration: int,
    ) -> np.ndarray:
        import numpy as np

        from lcgui.core.kernels.linear.updates import move
        from lcgui.core.learning.descent.l1_projection import l1_strengths_of

        gradient = np.ascontiguousarray(context.objective.gradient(point), np.float64)
        moved, moments = point.copy(), memory.get("moments", np.empty((0, len(point))))
        move(self._rule(context), moved, gradient, moments, context.step(iteration), iteration)
        if (l1_strengths := l1_strengths_of(context.objective)) is not None:
            crossed = (l1_strengths > 0) & (np.sign(point) * moved < 0)
            moved[crossed] = moments[:1, crossed] = 0
        return moved

    def start(
        self, context: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        import numpy as np

        from lcgui.core.learning.descent.compiled import BatchStepper
        from lcgui.core.learning.descent.l1_projection import l1_strengths_of

        if hasattr(context.objective, "stepper") and l1_strengths_of(context.objective) is None:
            state = np.vstack([point, np.zeros((self.moment_count, len(point)))])
            objective = cast("SteppingObjective", context.objective)
            return objective.stepper(context, state, iteration, counting, self._rule(context))
        if not hasattr(context.objective, "job"):  # it is no `CompiledObjective`
            return super().start(context, point, iteration, counting)
        return BatchStepper(
            context, point, iteration, counting, self._rule(context), self.moment_count
        )

    def _rule(self, context: SolverContext) -> UpdateRule:
        from lcgui.core.kernels.linear.updates import UpdateRule

        assert context.schedule is not None
        return UpdateRule(
            self.momentum_factor(context.settings), context.schedule.max_gradient_norm
        )


SOLVER = Bgd()
