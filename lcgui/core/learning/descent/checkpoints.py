"""Checkpoints of a descent, from which any iteration can be replayed exactly."""

from bisect import bisect_right

import numpy as np

from lcgui.core.learning.descent.declaration import Solver
from lcgui.core.learning.descent.stepping import SolverContext, Stepper

POINT_BYTES = 64 << 20
STATE_BYTES = 16 << 20


class Checkpoints:
    """Stores evenly spaced points of a descent.

    If it leaves some out, it also stores the solver's state.
    """

    def __init__(self, solver: Solver, context: SolverContext) -> None:
        self._solver, self._context = solver, context
        iterations, size = context.settings.iterations, context.objective.size
        self._gap = iterations // max(POINT_BYTES // (8 * size), 1) + 1
        self._points = np.empty((iterations // self._gap + 1, size))
        self._states: list[tuple[int, list[np.ndarray]]] = [(0, [])]
        """Saved states, each with its next iteration.

        The first is a new solver's, so it is empty.
        """

    def keep(self, start: int, points: np.ndarray, stepper: Stepper | None) -> None:
        """Record a chunk of points, and the state of their stepper unless the descent has ended."""
        kept = points[-start % self._gap :: self._gap]
        first = -(-start // self._gap)
        self._points[first : first + len(kept)] = kept
        if self._gap == 1 or stepper is None or not (state := stepper.state()):
            return
        capacity = STATE_BYTES // sum(array.nbytes for array in state)
        following = start + len(points)
        if (following - self._states[-1][0]) * capacity > self._context.settings.iterations:
            self._states.append((following, [array.copy() for array in state]))

    def at(self, iteration: int) -> np.ndarray:
        index, beyond = divmod(iteration, self._gap)
        point = self._points[index]
        if not beyond:
            return point
        start = iteration - beyond
        stepper = self._solver.start(self._context, point, start, False)
        if stepper.state():
            place = bisect_right(self._states, iteration, key=lambda each: each[0])
            start, state = self._states[place - 1]
            stepper = self._solver.start(self._context, self._points[0], start, False)
            for array, saved in zip(stepper.state(), state, strict=False):
                array[...] = saved
        for _ in range(iteration - start + 1):
            point = stepper.advance(1).points[0]
        return point
