"""Adam: momentum, with each weight's step divided by the usual size of its gradient."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lcgui.core.learning.solvers.bgd import Bgd

if TYPE_CHECKING:
    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.descent.step_size import Curvature, Schedule

_LARGEST_STEP = 0.1


class Adam(Bgd):
    title = "Adam"
    menu_order = 24
    isotropic = False
    weight_copies = 18
    moment_count = 2

    def momentum_factor(self, settings: BaseSettings) -> float:
        return 0.9

    def automatic_step(self, curvature: Curvature, settings: BaseSettings) -> Schedule:
        """Choose a step that changes a typical score by about 1, as each weight moves by about it.

        If the loss is not smooth, the step must shrink, and can start larger.
        """
        from lcgui.core.learning.descent.step_size import Schedule, rounded

        step = min(1 / (curvature.second_moment * curvature.terms) ** 0.5, _LARGEST_STEP)
        return Schedule(
            rounded(step * (1 if curvature.smooth else 5)), shrinks=not curvature.smooth
        )


SOLVER = Adam()
