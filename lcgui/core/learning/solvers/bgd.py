"""Batch gradient descent: one step for each pass over the data."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from lcgui.core.learning.descent.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.kernels.linear.updates import Rule
    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.descent.step_size import Bending, Schedule
    from lcgui.core.learning.descent.stepping import SolverContext, Stepper, SteppingObjective


class Bgd(Solver):
    """Momentum and Adam differ from it only in what they remember: see `kernels.linear.updates`."""

    title = "BGD"
    place = 10
    isotropic = True
    memories = 0
    """How many numbers it remembers for each weight."""

    def inertia(self, settings: BaseSettings) -> float:
        """The share of the earlier gradients that each step keeps."""
        return 0.0

    def automatic_step(self, bending: Bending, settings: BaseSettings) -> Schedule:
        """At a corner it starts very large, for when few samples are left inside the margin.

        But no move may change the scores by more than about half the margin.
        """
        from lcgui.core.learning.descent.step_size import safe_step, stable

        schedule = stable(bending, bending.spread, settings.lam, head_start=300)
        if not schedule.shrinks:
            return schedule
        step = safe_step(bending, bending.spread, settings.lam)
        return replace(schedule, steepest=step**0.5 / 2 / schedule.first)

    def memory(self, point: np.ndarray) -> dict[str, np.ndarray]:
        import numpy as np

        return {"moments": np.zeros((self.memories, len(point)))} if self.memories else {}

    def update(
        self,
        course: SolverContext,
        point: np.ndarray,
        memory: dict[str, np.ndarray],
        iteration: int,
    ) -> np.ndarray:
        import numpy as np

        from lcgui.core.kernels.linear.updates import move
        from lcgui.core.learning.descent.l1_projection import corners_of

        gradient = np.ascontiguousarray(course.objective.gradient(point), np.float64)
        moved, moments = point.copy(), memory.get("moments", np.empty((0, len(point))))
        move(self._rule(course), moved, gradient, moments, course.step(iteration), iteration)
        if (corners := corners_of(course.objective)) is not None:
            crossed = (corners > 0) & (np.sign(point) * moved < 0)
            moved[crossed] = moments[:1, crossed] = 0
        return moved

    def start(
        self, course: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        import numpy as np

        from lcgui.core.learning.descent.compiled import BatchStepper
        from lcgui.core.learning.descent.l1_projection import corners_of

        if hasattr(course.objective, "stepper") and corners_of(course.objective) is None:
            state = np.vstack([point, np.zeros((self.memories, len(point)))])
            objective = cast("SteppingObjective", course.objective)
            return objective.stepper(course, state, iteration, counting, self._rule(course))
        if not hasattr(course.objective, "job"):  # it is no `CompiledObjective`
            return super().start(course, point, iteration, counting)
        return BatchStepper(course, point, iteration, counting, self._rule(course), self.memories)

    def _rule(self, course: SolverContext) -> Rule:
        from lcgui.core.kernels.linear.updates import Rule

        assert course.schedule is not None
        return Rule(self.inertia(course.settings), course.schedule.steepest)


SOLVER = Bgd()
