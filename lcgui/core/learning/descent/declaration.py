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
    """A solver. A subclass needs only `title` and `update`; a compiled one overrides `start`."""

    title: str
    menu_order = 100
    """Solvers are offered in this order."""
    own: ClassVar[Mapping[str, Setting]] = {}
    """The parameters that it adds to the settings."""
    shared: tuple[str, ...] = ("step_size",)
    """The names in `params.SHARED` that it reads, besides the iterations and lambda."""
    stochastic = False
    """Whether it steps by batches, so that its loss is noisy even at the minimum."""
    isotropic = False
    """Whether rotating the axes does not change its path. It then stays in the span of the rows."""
    rounds_hinge = False
    """Whether it rounds the hinge's corner. The SVM then offers it, whatever it `supports`."""
    weight_copies = 14
    """How many copies of the weights a run holds, besides a gradient for each block of a pass."""
    cost: float = 1
    """The work of an iteration, in passes of batch gradient descent."""

    @property
    def params(self) -> tuple[str, ...]:
        return (*self.shared, *self.own)

    @property
    def uses_step_size(self) -> bool:
        """Whether it uses a step size. If not, it finds its own steps, on standardised terms."""
        return "step_size" in self.shared

    def likely_passes(self, settings: BaseSettings) -> int:
        """Estimate a run's passes.

        A solver that finds its own steps converges early on easy data.
        """
        return settings.iterations if self.uses_step_size else min(settings.iterations, 60)

    def supports(self, smooth: bool) -> bool:
        """Return whether it can minimise a smooth loss, or one that is not smooth."""
        return True

    def automatic_step(self, curvature: Curvature, settings: BaseSettings) -> Schedule:
        """Return the step sizes to use when none is given."""
        from lcgui.core.learning.descent.step_size import stable_schedule

        return stable_schedule(curvature, curvature.second_moment, settings.lam)

    def memory(self, point: np.ndarray) -> dict[str, np.ndarray]:
        """Return the starting value of each array that it carries from step to step."""
        return {}

    def update(
        self,
        context: SolverContext,
        point: np.ndarray,
        memory: dict[str, np.ndarray],
        iteration: int,
    ) -> np.ndarray:
        """Return the next point.

        It may change `memory`, and must depend on no other changing state.
        """
        raise NotImplementedError

    def start(
        self, context: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        """Start a descent at `point`, which is that of `iteration`.

        For `counting`, see `Objective.values`.
        """
        from lcgui.core.learning.descent.stepping import PlainStepper

        return PlainStepper(context, point, iteration, counting, self.update, self.memory(point))
