"""The ways of descending an objective. Each is a file here, named as in `Settings.solver`.

Solvers know no model, only an `Objective`. Like models, they import NumPy when put to work.
"""

from functools import cache

from lcgui.core.learning.discovery import declared, named
from lcgui.core.learning.solvers.declaration import Solver

AUTO = "auto"
_MACHINERY = (
    "checkpoints",
    "compiled",
    "l1_projection",
    "declaration",
    "objective",
    "step_size",
    "stepping",
)


@cache
def solvers() -> dict[str, Solver]:
    return declared(__name__, "SOLVER", _MACHINERY)


def solver(name: str) -> Solver:
    return named(solvers(), name, "solver")
