"""Gradient descent with momentum: each step keeps most of the one before."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from lcgui.core.learning.params import Setting
from lcgui.core.learning.solvers.bgd import Bgd

if TYPE_CHECKING:
    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.descent.step_size import Curvature, Schedule


class Momentum(Bgd):
    title = "Momentum"
    menu_order = 22
    own: ClassVar = {
        "momentum": Setting(
            "momentum", "--momentum", "The share of the last step that is added to the next.",
            float, default=0.9, slider=(0, 0.99), most=0.999, extra=True,
            brief="momentum {}", suggested=(0.0, 0.5, 0.8, 0.9, 0.95, 0.99),
        ),
    }  # fmt: skip
    weight_copies = 16
    moment_count = 1

    def momentum_factor(self, settings: BaseSettings) -> float:
        return float(settings.momentum)

    def automatic_step(self, curvature: Curvature, settings: BaseSettings) -> Schedule:
        """Choose BGD's step.

        A shrinking one is large already, so reduce it to allow for momentum.
        """
        schedule = super().automatic_step(curvature, settings)
        if not schedule.shrinks:
            return schedule
        return replace(schedule, first=schedule.first * (1 - settings.momentum))


SOLVER = Momentum()
