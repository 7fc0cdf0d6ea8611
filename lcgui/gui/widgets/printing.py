"""Exporting widgets as figures and tables. A figure stands alone, and shows no hover state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from lcgui.gui.widgets.theme import Colours, look

TableData = tuple[Sequence[str], Sequence[Sequence[object]]]
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Figure:
    size: tuple[int, int]
    draw: Callable[[QPainter, float], object]
    """Draws the figure, given a painter and the number of picture pixels per logical pixel."""
    clips: bool = False
    """Whether it relies on clipping."""


@runtime_checkable
class Exportable(Protocol):
    def figure(self) -> Figure | None:
        """Return the figure to export, or None while there is nothing to show."""


@runtime_checkable
class Tabular(Protocol):
    def tables(self) -> Callable[[], Sequence[TableData]] | None:
        """Return a function that builds the tables on a worker, or None while there are none."""


def stacked(*parts: Figure | None) -> Figure:
    figures, gap = list(filter(None, parts)), look.px(8)

    def draw(painter: QPainter, zoom: float) -> None:
        top = 0
        for figure in figures:
            painter.save()
            painter.translate(0, top)
            figure.draw(painter, zoom)
            painter.restore()
            top += figure.size[1] + gap

    widths, heights = zip(*(figure.size for figure in figures), strict=True)
    size = max(widths), sum(heights) + gap * (len(figures) - 1)
    return Figure(size, draw, any(figure.clips for figure in figures))


def paragraph(text: str, font: QFont, width: int, heading: bool = False) -> Figure | None:
    font, width = QFont(font), max(width, look.px(320))
    font.setWeight(QFont.Weight.DemiBold if heading else QFont.Weight.Normal)
    height = QFontMetrics(font).boundingRect(0, 0, width, 0, _WRAPPED, text).height()

    def draw(painter: QPainter, _: float) -> None:
        painter.setFont(font)
        painter.setPen(look.colours.ink if heading else look.colours.muted)
        painter.drawText(QRectF(0, 0, width, height), _WRAPPED | Qt.TextFlag.TextDontClip, text)

    return Figure((width, height), draw) if text else None


@dataclass(frozen=True, eq=False)
class Scale:
    """A colour bar, which shows what each colour means."""

    title: str
    colours: np.ndarray
    """The colours from left to right, as a (strips, steps, 3) array."""
    ticks: Sequence[tuple[float, str]]
    """Positions from 0 to 1, and their captions."""

    def figure(self, font: QFont, width: int, theme: Colours | None = None) -> Figure:
        metrics, (strips, steps, _) = QFontMetrics(font), self.colours.shape
        line, thick = metrics.height() + 3, min(look.px(10) * strips, look.px(24))
        length = min(max(metrics.horizontalAdvance(self.title), look.px(240)), width)
        bar = QRectF((width - length) / 2, line, length, thick)

        def draw(painter: QPainter, _: float) -> None:
            painter.setFont(font)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for strip, step in np.ndindex(strips, steps):
                box = bar.adjusted(length * step / steps, thick * strip / strips, 0, 0)
                painter.fillRect(box, QColor(*self.colours[strip, step, :3].tolist()))
            painter.setPen((theme or look.colours).muted)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(bar)
            painter.drawText(QRectF(0, 0, width, line), Qt.AlignmentFlag.AlignHCenter, self.title)
            for place, text in self.ticks:
                x, text_width = bar.x() + place * length, metrics.horizontalAdvance(text)
                painter.drawLine(QLineF(x, bar.bottom(), x, bar.bottom() + 3))
                left = min(max(x - text_width / 2, 0), width - text_width)
                painter.drawText(QRectF(left, bar.bottom() + 3, text_width + 2, line), 0, text)

        return Figure((width, 2 * line + thick), draw)
