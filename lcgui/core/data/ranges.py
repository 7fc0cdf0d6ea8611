"""Finds columns whose new values are far outside the training range, as when units differ."""

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import Dataset

FAR_FOR_ONE, FAR_FOR_MOST = 2.0, 0.25
"""How far outside one value must be, or else most values, in widths of the training range."""
_BLOCK_VALUES, _MOST_NAMED = 2_000_000, 3

Ranges = list[tuple[float, float]]
"""Each feature's lowest and highest value. Pictures have none."""


def of_features(data: Dataset, rows: np.ndarray) -> Task[Ranges]:
    """Find the ranges in some rows. A feature with no value gets (0, 0)."""
    if data.images is not None:
        return []
    low = high = np.full(data.features, np.nan)
    for part in slices(len(rows), _BLOCK_VALUES // data.features + 1):
        yield Progress(part.start, len(rows), "Checking the columns")
        block = data.X[rows[part]]
        low, high = np.fmin(low, np.fmin.reduce(block)), np.fmax(high, np.fmax.reduce(block))
    return list(zip(np.nan_to_num(low).tolist(), np.nan_to_num(high).tolist(), strict=True))


def warnings(trained: Ranges, data: Dataset) -> Task[tuple[str, ...]]:
    """Return a sentence for each of the first few columns that are far outside their range.

    A column that was constant in training is not named, since the model learnt nothing from it.
    """
    if not trained:
        return ()
    low, high = np.array(trained).T
    with np.errstate(over="ignore"):
        width = np.where(high > low, high - low, np.inf)
        limits = [(low - far * width, high + far * width) for far in (FAR_FOR_ONE, FAR_FOR_MOST)]
    outside, present = np.zeros((2, data.features), int), np.zeros(data.features, int)
    for part in slices(data.samples, _BLOCK_VALUES // data.features + 1):
        yield Progress(part.start, data.samples, "Checking the columns")
        block = data.X[part]
        outside += [((block < least) | (block > most)).sum(0) for least, most in limits]
        present += (~np.isnan(block)).sum(0)
    counts = np.where(2 * outside[1] > present, outside[1], outside[0])
    counts[data.layout.word_features] = 0  # a longer text is no cause for alarm
    found = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    dates = {column.name for column in data.layout.columns if column.dates}
    sentences = []
    for at in found[:_MOST_NAMED]:
        name, values = data.feature_names[at], data.X[:, at]
        figures = (
            f". Its values are {np.nanmin(values):.4g} to {np.nanmax(values):.4g} here, "
            f"and were {low[at]:.4g} to {high[at]:.4g} in training"
        )
        sentences.append(
            f"The column “{name}” is far outside the training range in {counts[at]:,} of "
            f"{data.samples:,} rows{figures * (name not in dates)}."
        )
    if others := [f"“{data.feature_names[at]}”" for at in found[_MOST_NAMED:]]:
        more = f" and {len(others) - 10:,} more" * (len(others) > 10)
        sentences.append(f"Also far outside the training range: {', '.join(others[:10])}{more}.")
    return tuple(sentences)
