"""What a linear model has learnt, to look at: each row of W as a picture, or as named bars."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from lcgui.core.data.dataset import Dataset
from lcgui.core.features import image
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.models.boosted.model import BoostedModel, contest_classes
from lcgui.core.models.linear.model import LinearModel

MOST_BARS = 30
_PIXELS = 3_000_000
"""About the most that all of the templates together are drawn with."""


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


def pictured(
    model: LinearModel | BoostedModel, data: Dataset, last: LinearModel | BoostedModel
) -> Templates:
    """A picture for each class. They gain contrast as W grows towards that of the `last` model."""
    shape = data.layout.image_shape
    assert shape is not None
    feature = image.feature(data.layout.kind)
    if feature.template is None:
        return Templates([], [], f"Weights on {feature.title} cannot be drawn as a picture.")
    codes, rows = _rows(model)
    growth = np.abs(rows).mean() / (np.abs(_rows(last)[1]).mean() or 1)
    contrast, rows = min(float(growth), 1) ** 0.25, rows[:, : data.features]
    caption = feature.template.caption(shape)
    if len(codes) == 1:
        codes, rows = model.classes.tolist(), np.concatenate([-rows, rows])
        caption += " Two classes share one row, with opposite signs."
    if model.preprocessor.degree > 1:
        caption += " Products of features are not shown."
    pictures = [feature.template.draw(row, shape, contrast, _PIXELS // len(rows)) for row in rows]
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
