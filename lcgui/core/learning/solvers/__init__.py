"""The ways of descending an objective. Each is a file here, named as in `Settings.solver`.

Solvers know no model, only an `Objective`. Like models, they import NumPy when put to work.
"""

from functools import cache

from lcgui.core.learning.descent.declaration import Solver
from lcgui.core.learning.discovery import declared, named

AUTO = "auto"


@cache
def solvers() -> dict[str, Solver]:
    return declared(__name__, "SOLVER")


def solver(name: str) -> Solver:
    return named(solvers(), name, "solver")
