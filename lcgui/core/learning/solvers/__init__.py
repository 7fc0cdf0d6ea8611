"""The solvers. Each is a file here, named as in `Settings.solver`, which defines `SOLVER`.

They build on `learning/descent`, and know no model. They import NumPy only when they are used.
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
