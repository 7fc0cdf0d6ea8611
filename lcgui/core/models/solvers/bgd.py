"""Batch gradient descent: one step for each pass over the data."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lcgui.core.models.solvers.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.models.settings import Settings
    from lcgui.core.models.solvers.step_size import Bending, Schedule
    from lcgui.core.models.solvers.stepping import Course, Stepper


class Bgd(Solver):
    title = "BGD"
    place = 10

    def automatic_step(self, bending: Bending, settings: Settings) -> Schedule:
        """At a corner it starts very large, for when few samples are left inside the margin.

        But no move may change the scores by more than about half the margin.
        """
        from lcgui.core.models.solvers.step_size import safe_step, stable

        schedule = stable(bending, bending.spread, settings.lam, head_start=300)
        if not schedule.shrinks:
            return schedule
        step = safe_step(bending, bending.spread, settings.lam)
        return replace(schedule, steepest=step**0.5 / 2 / schedule.first)

    def start(self, course: Course, point: np.ndarray, iteration: int, counting: bool) -> Stepper:
        from lcgui.core.models.solvers.compiled import BatchStepper

        return BatchStepper(course, point, iteration, counting)


SOLVER = Bgd()
