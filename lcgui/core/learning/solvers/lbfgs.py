"""L-BFGS: it estimates the curvature from its last steps, and stops at the minimum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lcgui.core.learning.descent.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.learning.descent.stepping import SolverContext, Stepper


class Lbfgs(Solver):
    title = "L-BFGS"
    menu_order = 30
    shared = ()
    isotropic = True
    rounds_hinge = True
    weight_copies = 41

    def supports(self, smooth: bool) -> bool:
        return smooth

    def start(
        self, context: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        from lcgui.core.learning.descent.compiled import LbfgsStepper

        return LbfgsStepper(context, point, counting)


SOLVER = Lbfgs()
