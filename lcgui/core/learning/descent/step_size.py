"""Choosing a stable step size from the objective's curvature."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lcgui.core.learning.params import SHARED

_DECAY_ITERATIONS = 200


@dataclass(frozen=True)
class Schedule:
    """The step size of each iteration. It never depends on how many there will be."""

    first: float
    shrinks: bool = False
    max_gradient_norm: float = np.inf
    """The length to which BGD and momentum clip the gradient."""

    def steps(self, iteration: int, count: int) -> np.ndarray:
        if not self.shrinks:
            return np.full(count, self.first)
        age = 1 + np.arange(iteration, iteration + count) / _DECAY_ITERATIONS
        # The first part settles quickly. The second adds up without end, so more passes still help.
        return self.first * (0.98 / (age * age * age) + 0.02 / age)


@dataclass(frozen=True)
class Curvature:
    """What a model tells a solver about its objective, for the choice of a step size."""

    second_moment: float
    """The largest second moment of the terms, in any direction."""
    of_loss: float
    """The largest second derivative of the loss with respect to a score."""
    smooth: bool
    samples: int
    noise: Callable[[int], float]
    """Gives the variance of the gradient, for a batch size."""
    terms: int = 1
    """The number of weights in one score, with the bias."""


def stable_schedule(
    curvature: Curvature, second_moment: float, lam: float, initial_factor: float = 4
) -> Schedule:
    """Return a schedule with half of the largest step that is sure to be stable.

    If the loss is not smooth, the gradient does not shrink near the minimum, so the step must. It
    can then start `initial_factor` times as large.
    """
    step = safe_step(curvature, second_moment, lam)
    if curvature.smooth:
        return Schedule(step)
    return Schedule(1 / max(1 / (step * initial_factor), lam), shrinks=True)


def safe_step(curvature: Curvature, second_moment: float, lam: float) -> float:
    with np.errstate(all="ignore"):
        step = 1 / (curvature.of_loss * second_moment + lam)
    return rounded(step)


def rounded(step: float) -> float:
    """Round a step to two digits, so that it can be typed."""
    least = SHARED["step_size"].least
    return float(f"{step:.2g}") if step > least else least
