"""Computes the coordinates of the report's line charts. The template turns them into SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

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


def curve(x_title: str, y_title: str, xs: np.ndarray, ys: np.ndarray) -> Chart:
    """Make a chart of one line in the unit square, such as precision against recall."""
    x, y = (LEFT + (RIGHT - LEFT) * xs).round(1), (BOTTOM - (BOTTOM - TOP) * ys).round(1)
    moves = np.diff(x // 0.5, prepend=-1).astype(bool) | np.diff(y // 0.5, prepend=-1).astype(bool)
    marks = [ChartPoint(a, b, b, b, math.nan) for a, b in np.c_[x, y][moves].tolist()]
    fifths = [at / 5 for at in range(6)]
    columns = {LEFT + (RIGHT - LEFT) * at: f"{at:g}" for at in fifths}
    ticks = {f"{at:g}": BOTTOM - (BOTTOM - TOP) * at for at in fifths}
    return Chart(x_title, y_title, columns, ticks, {y_title: marks}, marked=False)


def charts(
    series: Mapping[str, Sequence[Cell]],
    names: Sequence[str],
    axis: str,
    values_tried: Sequence[object],
) -> list[Chart]:
    """Make a chart for each score, all on the same scale.

    The x axis shows `values_tried`, which are values of the parameter `axis`.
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
    columns = [round(LEFT + (RIGHT - LEFT) * (at + 0.5) / count, 1) for at in range(count)]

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
    texts = [value_text(axis, value) for value in values_tried]
    every = math.ceil(count * (max(map(len, texts)) + 1) / _MOST_LETTERS)
    captions = dict(zip(columns[::every], texts[::every], strict=True))
    return [
        Chart(
            PARAMS[axis].title,
            scores.TITLES[name],
            captions,
            ticks,
            {key: marks(cells, name) for key, cells in series.items()},
        )
        for name in names
    ]
