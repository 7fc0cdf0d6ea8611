"""L-BFGS: it learns the curvature from its last steps, and stops at the minimum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lcgui.core.learning.descent.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.learning.descent.stepping import SolverContext, Stepper


class Lbfgs(Solver):
    title = "L-BFGS"
    place = 30
    shared = ()
    isotropic = True
    copies = 41

    def suits(self, smooth: bool) -> bool:
        return smooth

    def start(
        self, course: SolverContext, point: np.ndarray, iteration: int, counting: bool
    ) -> Stepper:
        from lcgui.core.learning.descent.compiled import LbfgsStepper

        return LbfgsStepper(course, point, counting)


SOLVER = Lbfgs()
