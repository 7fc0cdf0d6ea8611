"""Measuring the curvature of a linear model's objective, which limits the step size."""

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.learning.descent.step_size import Curvature
from lcgui.core.linear.losses import SQUARES, Loss
from lcgui.core.linear.objective import LinearObjective
from lcgui.core.linear.prepared import PreparedTerms

_POWER_ITERATIONS = 8


def measure_curvature(
    prepared: PreparedTerms,
    weights: np.ndarray | None,
    balanced: bool,
    loss: Loss,
    unevenness: float,
) -> Task[Curvature]:
    """Measure what a solver needs to choose its step.

    `unevenness` multiplies the variance of a batch, for weights that will become more uneven.
    """
    if balanced not in prepared.second_moments:
        prepared.second_moments[balanced] = yield from _largest_second_moment(prepared, weights)

    def noise(batch: int) -> float:
        return _noise(prepared, weights, batch) * unevenness

    second_moment, tiles = prepared.second_moments[balanced], prepared.train
    return Curvature(
        second_moment, loss.curvature, loss.smooth, tiles.samples, noise, tiles.terms + 1
    )


def _largest_second_moment(prepared: PreparedTerms, weights: np.ndarray | None) -> Task[float]:
    """Estimate the largest eigenvalue of the terms' second moments, with a 1 for the bias."""
    tiles = prepared.train
    moments = LinearObjective(tiles, SQUARES, 1, np.zeros(tiles.samples, np.int32), weights, 0.0)
    point, length = np.random.default_rng(0).normal(size=moments.size), 1.0
    for done in range(_POWER_ITERATIONS):
        if done and moments.is_large:
            yield Progress(done, _POWER_ITERATIONS, "Choosing a step size")
        with np.errstate(all="ignore"):
            point = moments.gradient(point / np.hypot.reduce(point))
            length = float(np.hypot.reduce(point))
    return max(length, 1.0)


def _noise(prepared: PreparedTerms, weights: np.ndarray | None, batch: int) -> float:
    """Estimate a batch gradient's variance: a sample's mean squared length, over the batch size."""
    data, used, samples = prepared.standardizer, prepared.preprocessor, prepared.train.samples
    squares = ((data.mean - used.mean) ** 2 + data.scale**2) / used.scale**2
    uneven = 1.0 if weights is None else np.mean((weights / weights.mean()) ** 2)
    return (squares.sum() + 1) * uneven * max(1 / batch - 1 / samples, 0)
