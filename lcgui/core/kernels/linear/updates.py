"""How BGD, momentum and Adam move a point, once its gradient is known."""

from typing import NamedTuple

import numpy as np

from lcgui.core.kernels.vector.compiling import FUSED, inline, inner, kernel
from lcgui.core.kernels.vector.instructions import borrow, no_unrolling
from lcgui.core.kernels.vector.rows import add_scaled, dot

_SQUARE_KEPT, _FLOOR = 0.999, 1e-8


class UpdateRule(NamedTuple):
    inertia: float
    """The share of the earlier gradients that each step keeps."""
    steepest: float
    """The greatest length of a gradient. A longer one is clipped."""


@kernel(fastmath=FUSED)
def move(
    rule: UpdateRule,
    point: np.ndarray,
    gradient: np.ndarray,
    memory: np.ndarray,
    step: float,
    iteration: int,
) -> None:
    """Take one step from `point`, in place.

    `memory` has no row for BGD, the velocity for momentum, and the two moments for Adam.
    """
    point, gradient, memory = borrow((point, gradient, memory))
    share = 1.0
    if rule.steepest < np.inf:
        length = np.sqrt(dot(gradient, gradient))
        share = rule.steepest / length if length > rule.steepest else 1.0
    if len(memory) == 0:
        add_scaled(point, -step * share, gradient)
    elif len(memory) == 1:
        velocity = memory[0]
        for j in range(len(point)):
            velocity[j] = _flushed(rule.inertia * velocity[j] + share * gradient[j])
        add_scaled(point, -step, velocity)
    else:
        mean, square = memory[0], memory[1]
        pace = step / (1 - rule.inertia ** (iteration + 1.0))
        unbiased = 1 / (1 - _SQUARE_KEPT ** (iteration + 1.0))
        for j in range(len(point)):
            slope = share * gradient[j]
            mean[j] = _flushed(rule.inertia * mean[j] + (1 - rule.inertia) * slope)
            square[j] = _flushed(_SQUARE_KEPT * square[j] + (1 - _SQUARE_KEPT) * slope * slope)
            point[j] -= pace * mean[j] / (np.sqrt(unbiased * square[j]) + _FLOOR)
    no_unrolling()


@inline
def _flushed(x: float) -> float:
    """Round a tiny number to zero. Otherwise it would decay into subnormals, which are slow."""
    return 0.0 if abs(x) < 1e-200 else x


@inner()
def stop_at_zero(
    penalty: np.ndarray, before: np.ndarray, after: np.ndarray, memory: np.ndarray
) -> None:
    """Set to zero each weight that has crossed it, since the L1 penalty has a corner there."""
    for j in range(len(after)):
        if penalty[j] > 0 and np.sign(before[j]) * after[j] < 0:
            after[j] = 0.0
            if len(memory):
                memory[0, j] = 0.0
    no_unrolling()
