"""Predicting a chunk of samples at a time, so that a slow model can report and be cancelled."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from lcgui.core.base import clock
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import SLICE_SECONDS, Progress, Task
from lcgui.core.data.grid import Grid, Regions

T = TypeVar("T")

_FIRST_CHUNK = 128
_CHUNK_VALUES = 4_000_000
_STRIDES = 32, 16, 8, 4, 2, 1


class Predictor(Protocol):
    """Any object that predicts one of its classes for each sample."""

    classes: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray: ...


def in_chunks(
    method: Callable[[np.ndarray], T],
    X: np.ndarray,
    rows: np.ndarray | None = None,
    classes: int = 1,
) -> Task[list[T]]:
    """Apply a model's method to some rows, or to all, a chunk at a time."""
    total = len(X if rows is None else rows)
    most = max(_CHUNK_VALUES // max(X.shape[1], classes), 1)
    results, done, size = [], 0, min(_FIRST_CHUNK, most)
    while done < total:
        yield Progress(done, total, "Predicting")
        part = slice(done, done + size)
        start = clock.now()
        results.append(method(X[part] if rows is None else X[rows[part]]))
        done += size
        # Chunks never shrink: a model's fixed cost for each call would then dominate.
        if clock.now() - start < 2 * SLICE_SECONDS:
            size = min(2 * size, most)
    return results


def predict(model: Predictor, X: np.ndarray, rows: np.ndarray | None = None) -> Task[np.ndarray]:
    """Return the predicted codes of some rows, or of all."""
    parts = yield from in_chunks(model.predict, X, rows, len(model.classes))
    return np.concatenate([np.empty(0, np.int32), *parts])


def regions(model: Predictor, grid: Grid, shaded: bool = False) -> Task[Regions]:
    """Predict at each pixel, from coarse to fine. Progress reports hold the picture so far.

    If `shaded`, the model is a `Model` with probabilities, and they give the certainty.
    """
    pixels, done, shown = np.zeros((*grid.shape, 2), np.uint16), np.zeros(grid.shape, bool), None
    method = partial(_with_certainty, model) if shaded else lambda X: model.predict(X)[:, None]
    for stride in _STRIDES:
        rows, columns = (stride * at for at in np.nonzero(~done[::stride, ::stride]))
        points = np.column_stack([grid.xs[columns], grid.ys[rows]])
        span = (before := int(done.sum())), before + len(rows), done.size
        predicting = in_chunks(method, points, classes=len(model.classes))
        if parts := (yield from scale_progress(predicting, *span, "Drawing the regions", shown)):
            pixels[rows, columns] = np.concatenate(parts)
        done[::stride, ::stride] = True
        enlarged = pixels[::stride, ::stride].repeat(stride, 0).repeat(stride, 1)
        codes, certainty = np.moveaxis(enlarged[: len(done), : done.shape[1]], 2, 0)
        shades = certainty.astype(np.uint8) if shaded else None
        shown = Regions(grid, codes.copy(), shades, rough=stride > 1)
    assert shown is not None
    return shown


def _with_certainty(model: Any, X: np.ndarray) -> np.ndarray:
    """Return (samples, 2) each predicted code, and its certainty as `Regions` has it."""
    codes, support = model.predict_with_support(X)
    if model.cutoff:
        support = support * model.cutoff.odds
    own, count = support[np.arange(len(X)), model.classes.searchsorted(codes)], support.shape[1]
    lead = (count * own / support.sum(1).clip(1e-300) - 1) / (count - 1)
    return np.column_stack([codes, np.rint(255 * lead.clip(0, 1))])
