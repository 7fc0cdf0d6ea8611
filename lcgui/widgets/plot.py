"""A themed line plot whose legend is also its read-out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from lcgui.core.viewport import ticks
from lcgui.theme import look
from lcgui.widgets.basic import column, described

MOST_POINTS = 120
"""Wide, smooth lines are slow to draw, so a longer curve is thinned to about this many points."""


@dataclass(frozen=True, eq=False)
class Line:
    x: np.ndarray
    y: np.ndarray
    colour: QColor | str
    name: str = ""
    """Lines of one name share a legend entry, which lists their values. None is listed without."""
    dashed: bool = False
    faint: bool = False
    dots: bool = False


def thinned(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Which points to draw: each stretch's lowest and highest, so that swings stay in sight."""
    if len(y) <= MOST_POINTS:
        return np.arange(len(y))
    if (np.diff(x) < 0).any():  # a path, not a function of x
        return np.unique(np.linspace(0, len(y) - 1, 8 * MOST_POINTS).astype(int))
    edges = np.searchsorted(x, np.linspace(x[0], x[-1], MOST_POINTS // 2, endpoint=False))
    starts = np.unique(edges).tolist()
    keep = [0, len(y) - 1]
    for start, stop in zip(starts, [*starts[1:], len(y)], strict=True):
        stretch = y[start:stop]
        keep += [start + int(stretch.argmin()), start + int(stretch.argmax())]
    return np.unique(keep)


class _Axis(pg.AxisItem):
    """Few, short, round labels; on a log axis 1, 2, 5, 10."""

    whole = False
    log = False

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Where values lie along the axis. On a log axis of counts, 0 stands just before 1."""
        if not self.log:
            return values.astype(np.float64)
        return np.log10(np.maximum(values, 0.5 if self.whole else 1e-300))

    def boundingRect(self) -> QRectF:
        """With room for the labels at both ends, which pyqtgraph would otherwise leave out."""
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
        return [f"{round(n) if self.whole else n:.5g}".replace("e+0", "e") for n in numbers]


class _Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.remark = "", ""
        self.entries: list[tuple[Line, str]] = []
        self._lines = 1
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, (1 + self._lines) * (self.fontMetrics().height() + 1))

    def refresh(self) -> None:
        lines = 1 + max((line for line, _ in self._places()), default=-1)
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self.refresh()

    def _places(self) -> list[tuple[int, float]]:
        """The line and the left edge of each entry."""
        places, line, x = [], 0, 0.0
        for _, text in self.entries:
            width = look.px(20) + self.fontMetrics().horizontalAdvance(text)
            if x and x + width > self.width():
                line, x = line + 1, 0
            places.append((line, x))
            x += width + look.px(9)
        return places

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        height = metrics.height() + 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (line, text), (number, x) in zip(self.entries, self._places(), strict=True):
                top = (number + 1) * height
                painter.setPen(_pen(line))
                painter.drawLine(QLineF(x + 1, top + height / 2, x + look.px(15), top + height / 2))
                painter.setPen(look.colours.ink)
                painter.drawText(QPointF(x + look.px(20), top + metrics.ascent()), text)
            font = painter.font()
            font.setWeight(font.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(look.colours.ink)
            painter.drawText(QPointF(0, metrics.ascent()), self.title)
            room = self.width() - painter.fontMetrics().horizontalAdvance(self.title) - 10
            painter.setFont(self.font())
            painter.setPen(look.colours.muted)
            remark = metrics.elidedText(self.remark, Qt.TextElideMode.ElideRight, room)
            painter.drawText(
                QRectF(0, 0, self.width(), height), Qt.AlignmentFlag.AlignRight, remark
            )


def _pen(line: Line) -> QPen:
    colour = QColor(line.colour)
    if line.faint:
        colour.setAlphaF(0.3)
    pen = QPen(colour, (1 if line.faint else 2) * look.scale)
    pen.setCosmetic(True)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if line.dashed:
        pen.setDashPattern([2.5, 1.5])
    return pen


class Plot(QWidget):
    """Lines over one axis. The legend gives their values under the pointer, or at the marker.

    Other pyqtgraph items can be added to `item`. Every Plot can be exported from the File menu.
    """

    picked = Signal(float)
    """The user pressed or dragged at this x."""
    gesture = Signal(bool)

    def __init__(self, title: str, tip: str, digits: int = 3) -> None:
        super().__init__()
        described(self, title, tip)
        self._digits = digits
        self._lines: Sequence[Line] = ()
        self._curves: list[pg.PlotCurveItem] = []
        self._mark: float | None = None
        self._hover: float | None = None
        self._pressed = False
        self._x_name, self._remark = "", ""
        self._legend = _Legend()
        self._legend.title = title
        self._axes = {side: _Axis(side, maxTickLength=0) for side in ("left", "bottom")}
        self.item = pg.PlotItem(axisItems=self._axes, enableMenu=False)
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        self.item.disableAutoRange()
        self.item.layout.setContentsMargins(0, 8, 14, 0)
        self.item.showGrid(y=True, alpha=0.14)
        self.view = pg.GraphicsView(background=None)
        self.view.setCentralItem(self.item)
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setStyleSheet("background: transparent")
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.view.setMinimumHeight(44)
        self.view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._marker, self._cursor = pg.InfiniteLine(), pg.InfiniteLine()
        self._dots = pg.ScatterPlotItem(pen=None, antialias=True)
        for item in (self._marker, self._cursor, self._dots):
            self.item.addItem(item, ignoreBounds=True)
        self.setMouseTracking(True)
        column(self._legend, (self.view, 1), on=self, spacing=0)
        look.changed.connect(self._restyle)
        self._restyle()

    @property
    def title(self) -> str:
        return self._legend.title

    @property
    def lines(self) -> Sequence[Line]:
        return self._lines

    @property
    def read_out(self) -> list[str]:
        return [text for _, text in self._legend.entries]

    def describe(self, title: str, x_name: str = "", remark: str = "") -> None:
        """The heading, the name of x in the read-out, and a few more words beside the heading."""
        self._legend.title, self._x_name, self._remark = title, x_name, remark
        self.setAccessibleName(title)
        self._read()

    def set_axes(
        self,
        x: tuple[float, float],
        y: tuple[float, float],
        log_x: bool = False,
        log_y: bool = False,
        whole_x: bool = False,
    ) -> None:
        """Set the ranges, in the data's own units. Call it before `show_lines`."""
        bottom, left = self._axes["bottom"], self._axes["left"]
        if (bottom.log, left.log, bottom.whole) != (log_x, log_y, whole_x):
            bottom.log, left.log, bottom.whole = log_x, log_y, whole_x
            bottom.picture = left.picture = None
        x, y = tuple(bottom.scaled(np.array(x))), tuple(left.scaled(np.array(y)))
        pad_x, pad_y = 0.012 * (x[1] - x[0]) or 0.5, 0.05 * (y[1] - y[0]) or 0.5
        self.item.setRange(
            xRange=(x[0] - pad_x, x[1] + pad_x), yRange=(y[0] - pad_y, y[1] + pad_y), padding=0
        )

    def show_lines(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        while len(self._curves) < len(lines):
            self._curves.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self.item.addItem(self._curves[-1], ignoreBounds=True)
        low, high = self.item.viewRange()[1]
        spots: list[dict] = []
        for curve, line in zip(self._curves, lines, strict=False):
            x = self._axes["bottom"].scaled(line.x)
            keep = thinned(x, line.y)
            x = x[keep]
            # A dashed line that runs far outside the view takes Qt minutes to draw.
            y = self._axes["left"].scaled(line.y[keep]).clip(2 * low - high, 2 * high - low)
            curve.setData(x, y, pen=_pen(line), antialias=True, connect="finite")
            if (line.dots or len(x) == 1) and not line.faint:
                brush = pg.mkBrush(line.colour)
                spots += [{"pos": at, "brush": brush} for at in np.c_[x, y][np.isfinite(x + y)]]
        for index, curve in enumerate(self._curves):
            curve.setVisible(index < len(lines))
        if spots or len(self._dots.data):
            self._dots.setData(spots, size=look.px(7))
        self._read()

    def mark(self, x: float | None) -> None:
        """Put the marker at x, or hide it."""
        if x != self._mark:
            self._mark = x
            self._read()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = True
            self.gesture.emit(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = self.position(event).x()
        self._hover = 10 ** min(x, 300) if self._axes["bottom"].log else x
        self._read()
        if self._pressed:
            self.picked.emit(self._hover)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed:
            self._pressed = False
            self.gesture.emit(False)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None
        self._read()

    def position(self, event: QMouseEvent) -> QPointF:
        """Where the pointer is, in the coordinates of `item`."""
        inside = self.view.mapFrom(self, event.position().toPoint())
        return self.item.vb.mapSceneToView(self.view.mapToScene(inside))

    def _read(self) -> None:
        named = [line for line in self._lines if line.name and len(line.x)]
        at = self._mark if self._hover is None else self._hover
        nearest = [None if at is None else int(np.abs(line.x - at).argmin()) for line in named]
        entries: dict[str, tuple[Line, list[str]]] = {}
        for line, index in zip(named, nearest, strict=True):
            values = entries.setdefault(line.name, (line, []))[1]
            if index is not None:
                values.append(self._number(line.y[index]))
        self._legend.entries = [
            (line, f"{name} {' / '.join(values)}".rstrip())
            for name, (line, values) in entries.items()
        ]
        snapped = named[0].x[nearest[0]] if named and at is not None else None
        where = f"{self._x_name} {snapped:.6g}" if snapped is not None and self._x_name else ""
        self._legend.remark = "  ·  ".join(filter(None, (self._remark, where)))
        self._legend.refresh()
        for item, x in ((self._marker, self._mark), (self._cursor, self._hover and snapped)):
            item.setVisible(x is not None)
            if x is not None:
                item.setPos(float(self._axes["bottom"].scaled(np.array(x))))

    def _number(self, value: float) -> str:
        if np.isnan(value):
            return "undefined"
        fixed = value == 0 or 10**-self._digits <= abs(value) < 1000
        return f"{value:.{self._digits}f}" if fixed else f"{value:.3g}"

    def _restyle(self) -> None:
        font = self.font()
        font.setPixelSize(look.px(11.5))
        for axis in self._axes.values():
            axis.setPen(look.colours.edge)
            axis.setTickPen(look.colours.muted)
            axis.setTextPen(look.colours.muted)
            axis.setStyle(tickFont=font, tickTextOffset=4)
        self._axes["left"].setWidth(look.px(38))
        self._axes["bottom"].setHeight(look.px(19))
        self._marker.setPen(pg.mkPen(look.colours.ink, width=look.scale))
        self._cursor.setPen(pg.mkPen(look.colours.faint))
        self._legend.updateGeometry()
        self.show_lines(self._lines)
