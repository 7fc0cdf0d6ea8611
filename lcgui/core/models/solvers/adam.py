"""Adam: momentum, with each weight's step divided by the usual size of its gradient."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lcgui.core.models.solvers.declaration import Solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.models.settings import Settings
    from lcgui.core.models.solvers.step_size import Bending, Schedule
    from lcgui.core.models.solvers.stepping import Course

_LARGEST_STEP = 0.1


class Adam(Solver):
    title = "Adam"
    place = 24
    copies = 18

    def automatic_step(self, bending: Bending, settings: Settings) -> Schedule:
        """Every weight moves by about the step, and that may change a typical score by a half."""
        from lcgui.core.models.solvers.step_size import Schedule, rounded

        step = min(0.5 / (bending.spread * bending.terms) ** 0.5, _LARGEST_STEP)
        return Schedule(rounded(step), shrinks=not bending.smooth)

    def memory(self, point: np.ndarray) -> dict[str, np.ndarray]:
        return {"mean": 0 * point, "square": 0 * point}

    def update(
        self, course: Course, point: np.ndarray, memory: dict[str, np.ndarray], iteration: int
    ) -> np.ndarray:
        gradient, mean, square = course.objective.gradient(point), memory["mean"], memory["square"]
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient * gradient - square)
        size = (square / (1 - 0.999 ** (iteration + 1))) ** 0.5 + 1e-8
        return point - course.step(iteration) / (1 - 0.9 ** (iteration + 1)) * mean / size


SOLVER = Adam()
