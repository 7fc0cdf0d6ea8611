"""Gradient descent with momentum: each step keeps most of the one before."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from lcgui.core.models.params import Setting
from lcgui.core.models.solvers import bgd
from lcgui.core.models.solvers.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.models.settings import Settings
    from lcgui.core.models.solvers.step_size import Bending, Schedule
    from lcgui.core.models.solvers.stepping import Course


class Momentum(Solver):
    title = "Momentum"
    place = 22
    own: ClassVar = {
        "momentum": Setting(
            "momentum", "--momentum", "The share of its last move that each step keeps.",
            float, default=0.9, slider=(0, 0.99), most=0.999, extra=True,
            brief="β {}", suggested=(0.0, 0.5, 0.8, 0.9, 0.95, 0.99),
        ),
    }  # fmt: skip
    copies = 16

    def automatic_step(self, bending: Bending, settings: Settings) -> Schedule:
        """BGD's. At a corner that is bold already, so here it is the speed that builds up."""
        schedule = bgd.SOLVER.automatic_step(bending, settings)
        if not schedule.shrinks:
            return schedule
        return replace(schedule, first=schedule.first * (1 - settings.momentum))

    def memory(self, point: np.ndarray) -> dict[str, np.ndarray]:
        return {"velocity": 0 * point}

    def update(
        self, course: Course, point: np.ndarray, memory: dict[str, np.ndarray], iteration: int
    ) -> np.ndarray:
        memory["velocity"] *= course.settings.momentum
        memory["velocity"] += course.objective.gradient(point)
        return point - course.step(iteration) * memory["velocity"]


SOLVER = Momentum()
