"""Where the marks of the report's line charts go. The template turns them into SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lcgui.core.comparing.cells import Cell

WIDTH, HEIGHT = 300, 200
LEFT, RIGHT, TOP, BOTTOM = 42, 292, 10, 160
_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    high: float
    low: float
    """Where the better and the worse fold lie."""
    value: float


@dataclass(frozen=True)
class Chart:
    score: str
    columns: list[float]
    ticks: dict[str, float]
    """Each caption on the vertical axis, and its height."""
    lines: dict[str, list[Mark]]


def charts(series: Mapping[str, Sequence[Cell]], names: Sequence[str]) -> list[Chart]:
    """One for each score, all on the same scale, so that they can be read across."""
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

    def marks(cells: Sequence[Cell], name: str) -> list[Mark]:
        return [
            Mark(x, y(mean), y(cell.values(name).max()), y(cell.values(name).min()), mean)
            for x, cell in zip(columns, cells, strict=True)
            if not math.isnan(mean := cell.mean(name))
        ]

    digits = 3 if step < 0.01 else 2
    ticks = {f"{at * step:.{digits}f}": y(at * step) for at in range(first, last + 1)}
    return [
        Chart(name, columns, ticks, {key: marks(cells, name) for key, cells in series.items()})
        for name in names
    ]
