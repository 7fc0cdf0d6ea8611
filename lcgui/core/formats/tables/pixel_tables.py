"""A table with a column for each pixel, as in MNIST's CSV files, read as square pictures."""

import math
import re
from dataclasses import replace

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Column, Dataset, Layout, ReadOptions
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.table import Table

LEAST_SIDE = 8
_WHITES = (1, 16, 255)
"""The values that may stand for white. The 8 x 8 digits of scikit-learn go up to 16."""
_PIXEL_NAME = re.compile(r"(?i)(pixel|pix|px)[\s_.]?\d+([\s_.]\d+)*|\d+x\d+")
_NUMBERED = re.compile(r"(\D*)\d+")
_SAMPLED_VALUES, _LEAST_ROWS = 400_000, 20
_LEAST_LEAD = 0.15
"""By how much the correlation of neighbouring pixels must exceed that of distant ones."""


def shape_of(table: Table, plan: Plan, data: Dataset) -> tuple[int, ...] | None:
    """Return the shape that makes a picture of each sample, or None if they are no pictures.

    The columns must be named as pixels, or else be numbered and have values that look like pixels.
    """
    grey, colour = math.isqrt(data.features), math.isqrt(data.features // 3)
    shapes = [(grey, grey), (colour, colour, 3), (3, colour, colour)]
    shapes = [x for x in shapes if math.prod(x) == data.features and x[1] >= LEAST_SIDE]
    if not shapes or table.schema.all_features or plan.given_numbers:
        return None
    low, high = (bound[plan.used] for bound in table.min_max)
    if len(plan.numeric) < data.features or low.min() < 0 or high.max() > _WHITES[-1]:
        return None
    names = [table.names[at] for at in plan.used]
    named = all(map(_PIXEL_NAME.fullmatch, names))
    prefixes = {match and match[1] for match in map(_NUMBERED.fullmatch, names)}
    if not (named or (len(prefixes) == 1 and None not in prefixes)) or np.isnan(data.X.min()):
        return None
    count = min(data.samples, max(_SAMPLED_VALUES // data.features, _LEAST_ROWS))
    sample = data.X[np.linspace(0, data.samples - 1, count).astype(int)]
    leads = {shape: _lead_of_neighbours(sample, shape) for shape in shapes}
    best = max(shapes, key=leads.__getitem__)
    in_levels = high.max() == 1 or not (sample % 1).any()
    return (
        best
        if named or (in_levels and count >= _LEAST_ROWS and leads[best] > _LEAST_LEAD)
        else None
    )


def _lead_of_neighbours(sample: np.ndarray, shape: tuple[int, ...]) -> float:
    """Measure how much more alike neighbouring pixels are than distant ones, both across and down.

    A signal or a spectrum passes only across.
    """
    pictures = (sample - sample.mean(0)).reshape(len(sample), *shape)
    if shape[0] == 3:
        pictures = np.moveaxis(pictures, 1, -1)

    def correlation(down: int, across: int) -> float:
        one, other = pictures[:, down:, across:], pictures[:, : -down or None, : -across or None]
        return float((one * other).sum() / (np.sqrt((one**2).sum() * (other**2).sum()) or 1))

    near, half = min(correlation(0, 1), correlation(1, 0)), shape[1] // 2
    return near - max(correlation(0, half), correlation(half, 0), 0)


def with_columns(like: Layout) -> Layout:
    """Give the layout of pictures from a table its columns, to match another table to."""
    return replace(like, columns=tuple(map(Column, like.pixel_columns)))


def as_pictures(
    data: Dataset, shape: tuple[int, ...], options: ReadOptions, like: Layout | None
) -> Task[Dataset]:
    """Turn a table's samples into pictures. `like` is the layout of the training pictures."""
    from lcgui.core.features import pictures

    if like is None:
        most = data.X.max()
        scale = 0.0, float(next(white for white in _WHITES if most <= white))
    else:
        scale = like.brightness or (0, _WHITES[-1])
    images, scaled, _ = yield from pictures.eight_bit(data.X.reshape(-1, *shape), scale)
    made = yield from pictures.dataset_from_images(images, data.codes, data.classes, options, like)
    size = pictures.described(pictures.wanted_shape(made.layout))
    note = f"Read each row as a picture of {size}."
    note += " For plain columns, untick “as pictures” or give --pixels columns." * (like is None)
    layout = like or replace(
        data.layout, kind=made.layout.kind, columns=(), image_shape=made.layout.image_shape,
        weights=made.layout.weights, brightness=scale, pixel_shape=shape,
        pixel_columns=tuple(column.name for column in data.layout.columns),
    )  # fmt: skip
    notes = (*data.notes, note, *[scaled] * bool(scaled))
    return replace(
        data, X=made.X, images=made.images, layout=layout, notes=notes, options=made.options
    )
