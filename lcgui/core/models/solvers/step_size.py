"""A stable step size, derived from how sharply the objective can bend."""

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.models.linear.losses import SQUARES, Loss
from lcgui.core.models.linear.objective import Objective
from lcgui.core.models.linear.prepared import Prepared
from lcgui.core.models.settings import PARAMS, Settings
from lcgui.core.models.solvers.descent import Schedule

_POWER_ITERATIONS = 8
_SGD_NOISE = 0.04
"""SGD's jitter adds about a quarter of this, at most, to the loss."""
_MOST_STEPS_A_PASS = 50
"""A pass of SGD goes no further than so many steps of BGD: more would only add jitter."""
_BOOSTED_UNEVENNESS = 8
"""About how much more it jitters once AdaBoost has made the sample weights uneven."""


def schedule(
    prepared: Prepared, weights: np.ndarray | None, settings: Settings, loss: Loss
) -> Task[Schedule]:
    """The step size that was given, or else half of the largest that is sure to be stable."""
    if settings.step_size is not None:
        return Schedule(settings.step_size)
    if prepared.spread is None:
        prepared.spread = yield from _spread(prepared, weights)
    spread = prepared.spread
    with np.errstate(all="ignore"):
        if settings.solver == "sgd":
            noise = _noise(prepared, weights, settings.batch_size) / _SGD_NOISE
            noise *= _BOOSTED_UNEVENNESS if settings.model == "boosted" else 1
            batches = prepared.train.samples / settings.batch_size
            spread = max(spread + noise, spread * batches / _MOST_STEPS_A_PASS)
        step = 1 / (loss.curvature * spread + settings.lam)
    least = PARAMS["step_size"].least
    step = float(f"{step:.2g}") if step > least else least
    return Schedule(step) if loss.smooth else _shrinking(step, settings)


def _shrinking(step: float, settings: Settings) -> Schedule:
    """The hinge's gradient does not fade near the minimum, so the step must; it can start larger.

    BGD's is very large, for when few samples are left inside the margin, but no move may change
    the scores by more than about half the margin.
    """
    sgd = settings.solver == "sgd"
    first = 1 / max(1 / (step * (4 if sgd else 300)), settings.lam)
    return Schedule(first, shrinks=True, steepest=np.inf if sgd else step**0.5 / 2 / first)


def _spread(prepared: Prepared, weights: np.ndarray | None) -> Task[float]:
    """The largest eigenvalue of the terms' second moments, with a 1 for the bias."""
    tiles = prepared.train
    moments = Objective(tiles, SQUARES, 1, np.zeros(tiles.samples, np.int32), weights, 0.0)
    point, length = np.random.default_rng(0).normal(size=moments.size), 1.0
    for done in range(_POWER_ITERATIONS):
        if done and moments.blocks > 1:
            yield Progress(done, _POWER_ITERATIONS, "Choosing a step size")
        with np.errstate(all="ignore"):
            point = moments.gradient(point / np.hypot.reduce(point))
            length = float(np.hypot.reduce(point))
    return max(length, 1.0)


def _noise(prepared: Prepared, weights: np.ndarray | None, batch: int) -> float:
    """How much a batch's gradient varies: a sample's mean squared length, over the batch size."""
    standard, space, samples = prepared.standard, prepared.space, prepared.train.samples
    squares = ((standard.mean - space.mean) ** 2 + standard.scale**2) / space.scale**2
    uneven = 1.0 if weights is None else np.mean((weights / weights.mean()) ** 2)
    return (squares.sum() + 1) * uneven * max(1 / batch - 1 / samples, 0)
