"""What a solver declares."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.descent.step_size import Curvature, Schedule
    from lcgui.core.learning.descent.stepping import SolverContext, Stepper
    from lcgui.core.learning.params import Setting


class Solver:
    """A title and `update` are enough. A compiled solver overrides `start` instead."""

    title: str
    menu_order = 100
    """Solvers are offered in this order."""
    own: ClassVar[Mapping[str, Setting]] = {}
    """The parameters that it brings."""
    shared: tuple[str, ...] = ("step_size",)
    """Those of `params.SHARED` that it reads, beside the iterations and lambda."""
    stochastic = False
    """Whether it steps by batches, so that its loss jitters even at the minimum."""
    isotropic = False
    """Whether it moves alike along any perpendicular axes, and so stays in the span of the rows."""
    weight_copies = 14
    """Of the weights, in a run: beside these, a gradient for each block of a pass."""
    cost: float = 1
    """Of an iteration, in passes of batch gradient descent."""

    @property
    def params(self) -> tuple[str, ...]:
        return (*self.shared, *self.own)

    @property
    def takes_steps(self) -> bool:
        """Whether it follows a step size. If not, it finds its own, on standardised terms."""
        return "step_size" in self.shared

    def likely_passes(self, settings: BaseSettings) -> int:
        """One that finds its own steps soon arrives, on easy data."""
        return settings.iterations if self.takes_steps else min(settings.iterations, 60)

    def supports(self, smooth: bool) -> bool:
        """Whether it can descend a smooth loss, or one with a corner."""
        return True

    def automatic_step(self, curvature: Curvature, settings: BaseSettings) -> Schedule:
        """The step sizes when none is given."""
        from lcgui.core.learning.descent.step_size import stable_schedule

        return stable(curvature, curvature.second_moment, settings.lam)

    def memory(self, point: np.ndarray) -> dict[str, np.ndarray]:
        """All that it carries from step to step beside the point, as it is at the start."""
        return {}

    def update(
        self,
        context: SolverContext,
        point: np.ndarray,
        memory: dict[str, np.ndarray],
        iteration: int,
    ) -> np.ndarray:
        """The next point. It may change `memory`, and must depend on nothing else that changes."""
        raise NotImplementedError

    def start(
        self, context: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        """Set out from `point`, which is that of `iteration`. See `Objective.values`."""
        from lcgui.core.learning.descent.stepping import PlainStepper

        return PlainStepper(context, point, iteration, counting, self.update, self.memory(point))
