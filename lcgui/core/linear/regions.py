"""Decision regions of models whose scores are sums of terms: linear models and AdaBoost."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import Task
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.features.terms import CURVED, POWERS
from lcgui.core.learning.checks import require_two_features
from lcgui.core.learning.fitted import Editable, Model

_BAND_COST = 1 << 23
_MOST_BAND_PIXELS = 1 << 17
_RECHECKED_TOGETHER = 1 << 15


def factors(model: Editable, grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each score's factors for x**i * y**j and for the curved terms, for the kernels.

    The third array is the largest rounding error of each score on the grid.
    """
    from lcgui.core.kernels.linear.regions import ANGLE_ERROR

    preprocessor, rows = model.preprocessor, len(model.bias)
    require_two_features(preprocessor.features)
    powers = [POWERS.get(term, (0, 0)) for term in preprocessor.chosen]
    i, j = np.array(powers or [(term.count(0), term.count(1)) for term in preprocessor.factors()]).T
    degree = (i + j).max()
    table = np.zeros((rows, degree + 1, degree + 1))
    table[:, i, j] = model.coef
    table[:, 0, 0] = model.intercept
    curved = np.zeros((rows, 0 if (i + j).all() else len(CURVED)))
    x, y = np.abs(np.array(grid.bounds, np.float64)).reshape(2, 2).max(1)
    with np.errstate(all="ignore"):
        largest, error = x**i * y**j, np.zeros(rows)
        for place in np.flatnonzero(i + j == 0):
            term = preprocessor.chosen[place]
            curved[:, CURVED.index(term)] = model.coef[:, place]
            largest[place] = x + y if term == "r" else np.pi
            error += abs(model.coef[:, place]) * ANGLE_ERROR * (term == "theta")
        size = (abs(model.coef) * (largest + abs(preprocessor.mean))).sum(1) + abs(model.bias)
    return table, curved, error + size * np.finfo(float).eps * (preprocessor.terms + 4 * degree + 8)


def paint(
    model: Model, grid: Grid, rows: Callable[..., int], inputs: tuple[Any, ...], cost: int
) -> Task[Regions]:
    """Compute regions by a kernel over bands of rows. `predict` decides the nearly tied pixels.

    `inputs` is the kernel's leading arguments, and `cost` about its operations for one pixel.
    """
    from lcgui.core.kernels.linear.regions import UNSURE

    xs, ys = grid.xs, grid.ys
    codes, shades = np.empty(grid.shape, np.uint16), np.empty(grid.shape, np.uint8)
    height = max(min(_BAND_COST // cost, _MOST_BAND_PIXELS) // max(len(xs), 1), 1)

    def worker(tops: Iterator[int]) -> Iterator[float]:
        for top in tops:
            band = slice(top, top + height)
            if rows(*inputs, xs, ys[band], codes[band], shades[band]):
                found = np.flatnonzero(codes[band] == UNSURE) + top * len(xs)
                for start in range(0, len(found), _RECHECKED_TOGETHER):
                    y, x = np.divmod(found[start : start + _RECHECKED_TOGETHER], len(xs))
                    codes[y, x] = model.predict(np.column_stack([xs[x], ys[y]]))
                    yield 0
            yield 1

    yield from run_workers(worker, range(0, len(ys), height), "Drawing the regions")
    return Regions(grid, codes, shades)
