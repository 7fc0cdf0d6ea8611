"""Computes the coordinates of the report's line charts. The template turns them into SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lcgui.core.canvas import viewport
from lcgui.core.comparing.calibration import OBSERVED, Calibration
from lcgui.core.comparing.cross_validation import Cell
from lcgui.core.data import scores
from lcgui.core.learning.settings import PARAMS
from lcgui.core.learning.settings_text import value_text

WIDTH, HEIGHT = 300, 200
LEFT, RIGHT, TOP, BOTTOM = 42, 292, 10, 160
MOST_SERIES = 6
"""The number of colours in the style sheet."""
_MOST_LETTERS = 42
"""How many letters fit in the captions along the bottom."""
_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True)
class ChartPoint:
    x: float
    y: float
    high: float
    low: float
    """The y of the best fold, and of the worst."""
    value: float
    note: str = ""
    """A short text that is written beside it."""


@dataclass(frozen=True)
class Chart:
    x_title: str
    y_title: str
    """The titles of the two axes."""
    columns: dict[float, str]
    """The captions along the bottom, by their x."""
    ticks: dict[str, float]
    """Each caption on the vertical axis, and its height."""
    lines: dict[str, list[ChartPoint]]
    marked: bool = True
    diagonal: bool = False


def curve(x_title: str, y_title: str, xs: np.ndarray, ys: np.ndarray) -> Chart:
    """Make a chart of one line in the unit square, such as precision against recall."""
    x, y = (LEFT + (RIGHT - LEFT) * xs).round(1), (BOTTOM - (BOTTOM - TOP) * ys).round(1)
    moves = np.diff(x // 0.5, prepend=-1).astype(bool) | np.diff(y // 0.5, prepend=-1).astype(bool)
    marks = [ChartPoint(a, b, b, b, math.nan) for a, b in np.c_[x, y][moves].tolist()]
    fifths = [at / 5 for at in range(6)]
    columns = {LEFT + (RIGHT - LEFT) * at: f"{at:g}" for at in fifths}
    ticks = {f"{at:g}": BOTTOM - (BOTTOM - TOP) * at for at in fifths}
    return Chart(x_title, y_title, columns, ticks, {y_title: marks}, marked=False)


def reliability(name: str, bins: Calibration) -> Chart:
    """Make a class's reliability diagram. Each dot has its number of samples beside it."""
    marks = [
        ChartPoint(round(LEFT + (RIGHT - LEFT) * across, 1), y, y, y, up, f"{count:,}")
        for across, up, count in zip(bins.predicted, bins.observed, bins.counts, strict=True)
        for y in [round(BOTTOM - (BOTTOM - TOP) * up, 1)]
    ]
    empty = curve(f"{bins.axis} for {name}", OBSERVED, np.empty(0), np.empty(0))
    return replace(empty, lines={OBSERVED: marks}, marked=True, diagonal=True)


def charts(
    series: Mapping[str, Sequence[Cell]],
    names: Sequence[str],
    axis: str,
    values_tried: Sequence[Any],
) -> list[Chart]:
    """Make a chart for each score, all on the same scale.

    The x axis shows `values_tried`, which are values of the parameter `axis`, evenly spaced. If
    `axis` is no parameter, it is a title, and they are counts that are drawn to scale.
    """
    values = [
        value
        for cells in series.values()
        for cell in cells
        for name in names
        for value in cell.values(name).tolist()
        if not math.isnan(value)
    ] or [0, 1]
    step = next(step for step in _STEPS if max(values) - min(values) <= 5 * step)
    last = max(math.ceil(max(values) / step - 1e-9), 1)
    first = min(math.floor(min(values) / step + 1e-9), last - 1)
    count = max(map(len, series.values()))
    if axis in PARAMS:
        columns = [round(LEFT + (RIGHT - LEFT) * (at + 0.5) / count, 1) for at in range(count)]
        texts = [value_text(axis, value) for value in values_tried]
        every = math.ceil(count * (max(map(len, texts)) + 1) / _MOST_LETTERS)
        captions = dict(zip(columns[::every], texts[::every], strict=True))
        axis = PARAMS[axis].title
    else:
        unit = (RIGHT - LEFT) / (most := 1.05 * max(*values_tried, 5))
        columns = [round(LEFT + unit * value, 1) for value in values_tried]
        captions = {round(LEFT + unit * at, 1): text for at, text in viewport.ticks(0, most, 6)}

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value / step - first) / (last - first), 1)

    def marks(cells: Sequence[Cell], name: str) -> list[ChartPoint]:
        return [
            ChartPoint(x, y(mean), y(cell.values(name).max()), y(cell.values(name).min()), mean)
            for x, cell in zip(columns, cells, strict=True)
            if not math.isnan(mean := cell.mean(name))
        ]

    digits = 3 if step < 0.01 else 2
    ticks = {f"{at * step:.{digits}f}": y(at * step) for at in range(first, last + 1)}
    return [
        Chart(
            axis,
            scores.TITLES[name],
            captions,
            ticks,
            {key: marks(cells, name) for key, cells in series.items()},
        )
        for name in names
    ]
