"""What a linear model has learnt, to look at: each row of W as a picture, or as named bars."""

import math
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from lcgui.core.data.dataset import Dataset
from lcgui.core.features import hog
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.models.boosted.model import BoostedModel, contest_classes
from lcgui.core.models.linear.model import LinearModel

MOST_BARS = 30
_STROKE_PIXELS = 3_000_000
"""All of the HOG templates together are drawn at about this size, or smaller."""
_OUTLIERS = 0.003
"""The share of weights that may lie beyond the colour scale, so that a few do not dim the rest."""


@dataclass(frozen=True, eq=False)
class Templates:
    codes: list[int]
    pictures: list[np.ndarray]
    """(height, width, channels) uint8, one for each of `codes`."""
    caption: str


@dataclass(frozen=True, eq=False)
class NamedWeights:
    codes: list[int]
    names: list[str]
    weights: np.ndarray
    """(len(names), len(codes))"""
    caption: str


def _rows(model: LinearModel | BoostedModel) -> tuple[list[int], np.ndarray]:
    """Each row's class, and the rows of W. AdaBoost's sum its members' directions by vote."""
    if isinstance(model, LinearModel):
        return model.classes[-len(model.weights) :].tolist(), model.weights
    rows = []
    for members, votes in zip(model.members, model.votes, strict=True):
        weights = np.concatenate([member.weights for member in members])
        lengths = np.linalg.norm(weights, axis=1).clip(1e-300)
        rows.append(votes @ (weights / lengths[:, None]))
    return contest_classes(model.classes).tolist(), np.array(rows)


def _remarks(model: LinearModel | BoostedModel) -> str:
    if isinstance(model, BoostedModel):
        return " AdaBoost has no single W: this sums its rounds, each by its vote."
    return ""


def _reach(values: np.ndarray) -> float:
    sizes = np.abs(values).ravel()
    sizes = sizes[:: len(sizes) // 50_000 + 1]
    return float(np.quantile(sizes, 1 - _OUTLIERS) or sizes.max() or 1)


@cache
def _strokes(size: int) -> np.ndarray:
    """(orientations, size, size) a line along the edge that each orientation answers to."""
    down, across = np.mgrid[:size, :size] - (size - 1) / 2
    angles = (np.pi * (np.arange(hog.ORIENTATIONS) + 0.5) / hog.ORIENTATIONS)[:, None, None]
    aside = np.abs(across * np.cos(angles) + down * np.sin(angles))
    line = (size / 16 + 0.5 - aside).clip(0, 1) * (size / 2 - np.hypot(down, across)).clip(0, 1)
    return line.astype(np.float32)


def cell_weights(row: np.ndarray, height: int, width: int) -> np.ndarray:
    """(cell rows, cell columns, orientations) HOG weights, summed over the blocks of each cell."""
    blocks = row.reshape(hog.feature_shape(height, width))
    rows, columns = blocks.shape[:2]
    cells = np.zeros((rows + 1, columns + 1, hog.ORIENTATIONS))
    for down, across in np.ndindex(2, 2):
        cells[down : down + rows, across : across + columns] += blocks[:, :, down, across]
    return cells


def _stroked(
    row: np.ndarray, shape: tuple[int, int, int], contrast: float, room: int
) -> np.ndarray:
    cells = cell_weights(row, *shape[:2])
    rows, columns, _ = cells.shape
    size = min(max(math.isqrt(room // (rows * columns)), 7), 64, 640 // max(rows, columns) + 7)
    light = (1.15 * cells / _reach(cells)).clip(0, 1) ** 1.2 * contrast * 255
    picture = np.zeros((rows, size, columns, size), np.float32)
    for stroke, levels in zip(
        _strokes(size), light.astype(np.float32).transpose(2, 0, 1), strict=True
    ):
        np.maximum(picture, levels[:, None, :, None] * stroke[:, None], out=picture)
    return picture.reshape(rows * size, columns * size, 1).astype(np.uint8)


def _shaded(row: np.ndarray, shape: tuple[int, int, int], contrast: float) -> np.ndarray:
    levels = (row / _reach(row)).clip(-1, 1) * contrast
    return np.rint(127.5 + 127.5 * levels).astype(np.uint8).reshape(shape)


def pictured(
    model: LinearModel | BoostedModel, data: Dataset, last: LinearModel | BoostedModel
) -> Templates:
    """A picture for each class. They gain contrast as W grows towards that of the `last` model."""
    shape = data.layout.image_shape
    assert shape is not None
    codes, rows = _rows(model)
    growth = np.abs(rows).mean() / (np.abs(_rows(last)[1]).mean() or 1)
    contrast, rows = min(float(growth), 1) ** 0.25, rows[:, : data.features]
    if data.layout.kind == "hog":
        caption = "Each stroke is an edge that speaks for the class: the brighter, the more."
    elif shape[2] == 1:
        caption = "Each row of W as a picture: light speaks for the class, and dark against it."
    else:
        caption = "Each row of W as a picture: a class scores high on pictures that look like it."
    if len(codes) == 1:
        codes, rows = model.classes.tolist(), np.concatenate([-rows, rows])
        caption += " Two classes share one row, with opposite signs."
    if model.preprocessor.degree > 1:
        caption += " Products of features are not shown."
    if data.layout.kind == "hog":
        pictures = [_stroked(row, shape, contrast, _STROKE_PIXELS // len(rows)) for row in rows]
    else:
        pictures = [_shaded(row, shape, contrast) for row in rows]
    return Templates(codes, pictures, caption + _remarks(model))


@lru_cache(1)
def _term_names(features: tuple[str, ...], degree: int) -> list[str]:
    return replace(Preprocessor.plain(len(features)), degree=degree).term_names(features)


def named(model: LinearModel | BoostedModel, data: Dataset) -> NamedWeights:
    """The weights of each term; of many terms, those of the strongest."""
    codes, rows = _rows(model)
    names = _term_names(tuple(data.feature_names), model.preprocessor.degree)
    caption = "A bar to the right speaks for the class, and one to the left against it."
    chosen = np.arange(len(names))
    if len(names) > MOST_BARS:
        chosen = np.argsort(-np.abs(rows).max(0), kind="stable")[:MOST_BARS]
        caption += f" These are the {MOST_BARS} strongest of {len(names):,}."
    if (model.preprocessor.scale != 1).any():
        caption += " Weights are per standard deviation."
    return NamedWeights(
        codes, [names[term] for term in chosen], rows.T[chosen], caption + _remarks(model)
    )
