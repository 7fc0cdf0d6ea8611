"""A plot's axis."""

import math
import re

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from lcgui.core.canvas.viewport import ticks
from lcgui.gui.widgets.theme import look


class PlotAxis(pg.AxisItem):
    """An axis with few, short, round labels. On a log axis they are 1, 2, 5, 10 and so on."""

    whole = False
    log = False

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Convert values to positions on the axis. On a log axis of counts, 0 is just before 1."""
        if not self.log:
            return values.astype(np.float64)
        return np.log10(np.maximum(values, 0.5 if self.whole else 1e-300))

    def boundingRect(self) -> QRectF:
        """Add space for the labels at both ends, which pyqtgraph would otherwise leave out."""
        return super().boundingRect().adjusted(-20, -20, 20, 20)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        most = size / look.px(62 if self.orientation == "bottom" else 24)
        if not self.log:
            values = [value for value, _ in ticks(low, high, max(most, 2))]
            return [(1, [value for value in values if not self.whole or value == round(value)])]
        powers = range(
            max(math.floor(low), 0 if self.whole else -300), min(math.ceil(high), 300) + 1
        )
        digits = (1, 2, 5) if 3 * (high - low) <= min(1.6 * most, 15) else (1,)
        powers = powers[:: max(math.ceil((high - low) / max(most, 1) / 1.3), 1)]
        values = [power + math.log10(digit) for power in powers for digit in digits]
        values += [math.log10(0.499)] * self.whole
        return [(1, [value for value in values if low - 1e-9 <= value <= high + 1e-9])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        numbers = (10**value if self.log else value for value in values)
        texts = [
            f"{round(n) if self.whole else n:.5g}".replace("e+0", "e").replace("+", "")
            for n in numbers
        ]
        if self.orientation == "left" and any(re.fullmatch(r"-?\d\d000", x) for x in texts):
            return [f"{float(x) / 1000:g}k" if float(x) else x for x in texts]  # too wide in full
        return texts

    def paint(self, painter: QPainter, *_: object) -> None:
        """Paint the axis directly. pyqtgraph's recorded picture is clipped wrongly in SVG."""
        painter.setClipping(False)  # in SVG, the curves' clip remains and would hide the labels
        painter.setFont(self.style["tickFont"])
        if (specs := self.generateDrawSpecs(painter)) is None:
            return
        axis, grid, labels = specs
        for pen, start, end in (axis, *grid):
            if start != end:
                painter.setPen(pen)
                painter.drawLine(start, end)
        painter.setPen(self.textPen())
        for box, flags, text in labels:
            painter.drawText(box, flags, text)
