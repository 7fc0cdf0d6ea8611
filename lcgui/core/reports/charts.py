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


def lines(
    x_title: str,
    y_title: str,
    series: Mapping[str, tuple[np.ndarray, np.ndarray]],
    log_x: bool = False,
    y_range: tuple[float, float] | None = None,
) -> Chart:
    """Make a chart of lines, each given by its x and its y. A line with no value is left out.

    A logarithmic axis has no place for an x of 0. It is used only if x spans a factor of 30.
    """
    finite = {name: np.c_[xy][np.isfinite(xy[1])].astype(float) for name, xy in series.items()}
    xs = np.concatenate([np.empty(0), *(points[:, 0] for points in finite.values())])
    if log_x := bool(log_x and xs.max(initial=0) >= 30 * xs[xs > 0].min(initial=np.inf)):
        finite = {name: points[points[:, 0] > 0] for name, points in finite.items()}
        for points in finite.values():
            points[:, 0] = np.log10(points[:, 0])
    finite = {name: points.clip(-1e300, 1e300) for name, points in finite.items() if len(points)}
    if not finite:
        return Chart(x_title, y_title, {}, {}, {})
    every = np.concatenate(list(finite.values()))
    (left, low), (right, high) = every.min(0).tolist(), every.max(0).tolist()
    margin = max(0.06 * (high - low), 0.005, 1e-6 * abs(high))
    low, high = y_range or (low - margin, high + margin)
    left, right = (left, right) if left < right else (left - 1, right + 1)

    def place(points: np.ndarray) -> np.ndarray:
        shares = (points - (left, low)) / (right - left, high - low)
        return (shares * (RIGHT - LEFT, TOP - BOTTOM) + (LEFT, BOTTOM)).round(1)

    if log_x:
        powers = range(math.floor(left), math.floor(right) + 1)
        factors = (1, 2, 5) if right - left < 2.1 else (1,)
        values = (factor * 10.0**power for power in powers for factor in factors)
        across = [(math.log10(x), f"{x:,g}") for x in values if left <= math.log10(x) <= right]
    else:
        whole = (every[:, 0] % 1 == 0).all()
        across = [x for x in viewport.ticks(left, right, 6) if not (whole and x[0] % 1)]
    drawn = {}
    for name, points in finite.items():
        placed = place(points)
        moves = np.diff(placed // 0.5, axis=0, prepend=-1).any(1)
        drawn[name] = [ChartPoint(x, y, y, y, math.nan) for x, y in placed[moves].tolist()]
    return Chart(
        x_title + " (log scale)" * log_x,
        y_title,
        {place(np.array([x, low]))[0]: text for x, text in across},
        {text: place(np.array([left, y]))[1] for y, text in viewport.ticks(low, high, 6)},
        drawn,
        marked=False,
    )


def bars(means: Sequence[float], spreads: Sequence[float]) -> list[list[float]]:
    """Place bars that start at zero, as percentages of their width.

    Each has the two ends of the bar, and then the two ends of its spread.
    """
    mean, spread = np.nan_to_num(means), np.nan_to_num(spreads)
    ends = np.c_[np.minimum(mean, 0), np.maximum(mean, 0), mean - spread, mean + spread]
    low, high = ends.min(), ends.max()
    return (100 * (ends - low) / (high - low or 1)).round(2).tolist()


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
