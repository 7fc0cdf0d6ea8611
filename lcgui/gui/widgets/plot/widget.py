"""A line plot whose legend also shows the lines' values."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QMargins, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsScene,
    QSizePolicy,
    QWidget,
)

from lcgui.core.base.glossary import explained
from lcgui.gui.widgets.basic import column, described, plain_tip, row
from lcgui.gui.widgets.gallery import TileCaption, draw_caption
from lcgui.gui.widgets.plot.axis import PlotAxis
from lcgui.gui.widgets.plot.legend import Legend, legend_figure
from lcgui.gui.widgets.plot.marks import Dot, Dots, Line, thinned
from lcgui.gui.widgets.printing import Figure, Scale, paragraph, stacked
from lcgui.gui.widgets.theme import look

_TICKS_HEIGHT, _NAME_HEIGHT = 17, 14


def _axis_font(font: QFont) -> QFont:
    font.setPixelSize(look.px(11.5))
    return font


def _counted_dots(lines: Sequence[Line]) -> list[Dot]:
    """Return the dots of the lines that have counts. Up to two lines have room for the numbers."""
    counted = [(line, line.counts) for line in lines if line.counts is not None]
    most = max((counts.max() for _, counts in counted), default=1)
    return [
        Dot(x, y, line.colour, 2 + 5 * (count / most) ** 0.5, text=text, below=at == 1)
        for at, (line, counts) in enumerate(counted)
        for x, y, count in zip(line.x, line.y, counts, strict=True)
        for text in [f"{count:,}" * (len(counted) <= 2)]
    ]


class Plot(QWidget):
    """Lines over one axis. The legend gives their values under the pointer, or at the marker.

    Other pyqtgraph items can be added to `item`. Every Plot can be exported from the File menu.
    """

    picked = Signal(float)
    """Sent with the x at which the user pressed or dragged."""
    gesture = Signal(bool)
    axis_clicked = Signal()
    """Sent in place of `picked` for a click below the lines, if `switches_axis` is true."""
    switches_axis = False
    fades_ahead = False
    """Whether the lines are paler to the right of the marker, which training has yet to reach."""

    def __init__(self, title: str, tip: str, digits: int = 3) -> None:
        super().__init__()
        described(self, title, tip)
        self._tip, self._digits = tip, digits
        self._lines: Sequence[Line] = ()
        self._curves: list[pg.PlotCurveItem] = []
        self._bands: list[QGraphicsPathItem] = []
        self._mark: float | None = None
        self._exact: tuple[float, float] | None = None
        self._hover: float | None = None
        self._pressed = False
        self._zoom = 1.0
        self._x_name, self._remark = "", ""
        self._axis_names, self._mark_name = ("", ""), ""
        self.controls: list[QGraphicsItem] = []
        """The items that the user drags. They are hidden in an exported figure."""
        self.scale: Scale | None = None
        """The colour bar for a picture behind the lines."""
        self._legend = Legend()
        self._legend.title = title
        self._axes = {side: PlotAxis(side, maxTickLength=0) for side in ("left", "bottom")}
        self.item = pg.PlotItem(axisItems=self._axes, enableMenu=False)
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        self.item.disableAutoRange()
        self.item.layout.setContentsMargins(0, 6, 14, 0)
        self.item.showGrid(y=True, alpha=0.14)
        self.view = pg.GraphicsView(background=None)
        # Qt's index of items trusts their bounds to stay put, and pyqtgraph's follow the view.
        self.view.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.view.setCentralItem(self.item)
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setStyleSheet("background: transparent")
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.view.setMinimumHeight(44)
        self.view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._marker, self._cursor = pg.InfiniteLine(), pg.InfiniteLine()
        self._dots = Dots()
        self._ahead = pg.LinearRegionItem(movable=False, pen=pg.mkPen(None))
        self._ahead.setZValue(1)
        self._marker.setZValue(2)
        for item in (self._marker, self._cursor, self._dots, self._ahead):
            self.item.addItem(item, ignoreBounds=True)
        self.setMouseTracking(True)
        self._around_view = row(self.view)
        column(self._legend, (self._around_view, 1), on=self, spacing=0)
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
        """Set the heading, the name of x in the legend, and a remark beside the heading."""
        if (title, x_name) != (self.title, self._x_name):
            self.update()
        self._legend.title, self._x_name, self._remark = title, x_name, remark
        self.setAccessibleName(title)
        self._update_legend()

    def name_axes(self, x: str, y: str) -> None:
        """Name the axes. By default their names are the name of x and the heading."""
        if (x, y) != self._axis_names:
            self._axis_names = x, y
            self.update()

    def add_to_heading(self, widget: QWidget) -> None:
        """Put a control at the right of the heading, in place of a remark."""
        row(None, widget, on=self._legend).setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self._legend.control = widget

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
            self.item.update()
            self.update()
        x, y = tuple(bottom.scaled(np.array(x))), tuple(left.scaled(np.array(y)))
        pad_x, pad_y = 0.012 * (x[1] - x[0]) or 0.5, 0.05 * (y[1] - y[0]) or 0.5
        self.item.setRange(
            xRange=(x[0] - pad_x, x[1] + pad_x), yRange=(y[0] - pad_y, y[1] + pad_y), padding=0
        )

    def show_lines(self, lines: Sequence[Line]) -> None:
        if bool(lines) != bool(self._lines):
            self.update()  # the names of the axes
        self._lines = lines
        while len(self._curves) < len(lines):
            self._curves.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self.item.addItem(self._curves[-1], ignoreBounds=True)
        low, high = self.item.viewRange()[1]
        dots: list[Dot] = []
        for curve, line in zip(self._curves, lines, strict=False):
            x = self._axes["bottom"].scaled(line.x)
            keep = thinned(x, line.y)
            x = x[keep]
            # A dashed line that runs far outside the view takes Qt minutes to draw.
            y = self._axes["left"].scaled(line.y[keep]).clip(2 * low - high, 2 * high - low)
            curve.setData(
                x,
                y,
                pen=line.pen(self._zoom * self.devicePixelRatioF()),
                antialias=True,
                connect="finite",
            )
            if (line.dots or len(x) == 1) and not line.faint:
                dots += [Dot(a, b, line.colour) for a, b in np.c_[x, y][np.isfinite(x + y)]]
            if line.ringed is not None:
                dots += self._rings(line)
        for index, curve in enumerate(self._curves):
            curve.setVisible(index < len(lines))
        self._dots.show_dots(dots + _counted_dots(lines))
        self._show_bands([line for line in lines if line.filled or line.spread is not None])
        self._update_legend()

    def _show_bands(self, lines: Sequence[Line]) -> None:
        while self._bands:
            self.item.removeItem(self._bands.pop())
        for line in lines:
            seen, colour = np.isfinite(line.y), QColor(line.colour)
            x, (low, high) = self._axes["bottom"].scaled(line.x[seen]), line.band
            outline = pg.arrayToQPath(np.r_[x, x[::-1]], np.r_[low[seen], high[seen][::-1]])
            self._bands.append(band := QGraphicsPathItem(outline))
            colour.setAlphaF(0.16)
            band.setBrush(colour)
            band.setPen(pg.mkPen(None))
            band.setZValue(-1)
            self.item.addItem(band, ignoreBounds=True)

    def _rings(self, line: Line) -> list[Dot]:
        """Return a line's rings, without those that are too close together to tell apart."""
        x = self._axes["bottom"].scaled(line.x[line.ringed])
        y = self._axes["left"].scaled(line.y[line.ringed])
        _, apart = np.unique(x * 40 // np.ptp(self.item.viewRange()[0]), return_index=True)
        return [Dot(x[at], y[at], line.colour, hollow=True) for at in apart]

    def mark(
        self, x: float | None, name: str = "", exact: tuple[float, float] | None = None
    ) -> None:
        """Put the marker at x, or hide it. A figure shows it only if it has a name.

        `exact` is the x and the first line's y to read out, in place of the nearest points.
        """
        if (x, name, exact) != (self._mark, self._mark_name, self._exact):
            self._mark, self._mark_name, self._exact = x, name, exact
            self._update_legend()

    @property
    def axis_names(self) -> tuple[str, str]:
        x, y = self._axis_names
        return x or self._x_name, y or self.title

    @property
    def key(self) -> list[tuple[Line, str]]:
        """The legend of a figure."""
        named = {line.label or line.name: line for line in self._lines if len(line.x)}
        if self._mark is not None:
            named[self._mark_name] = Line(np.empty(0), np.empty(0), look.colours.ink)
        return [(line, name) for name, line in named.items() if name]

    def figure(self) -> Figure | None:
        if not self._lines:
            return None
        font, width = self.font(), look.px(560)
        return stacked(
            paragraph(self.title, font, width, heading=True),
            Figure((width, look.px(340)), self._draw, clips=True),
            legend_figure(self.key, font, width),
            self.scale.figure(font, width) if self.scale else None,
            paragraph(self._remark, font, width),
        )

    def _draw(self, painter: QPainter, zoom: float) -> None:
        """Draw the plot area at the size of a figure, with a title along each axis."""
        line = self.fontMetrics().height() + look.px(8)
        area = QRectF(line, 0, look.px(560) - line, look.px(340) - line)
        size, lines, self._hover = self.view.size(), self._lines, None
        hidden = [item for item in self.controls if item.isVisible()]
        for item in hidden:
            item.hide()
        self.view.resize(area.size().toSize())
        self._zoom = zoom / self.devicePixelRatioF()
        self._lines = [each for each in lines if each.name or each.label]
        self._restyle()
        self._marker.setVisible(self._mark is not None and bool(self._mark_name))
        self._ahead.hide()
        self.item.layout.activate()
        self.view.scene().render(painter, area, QRectF(self.view.rect()))
        inner = self.item.vb.sceneBoundingRect().translated(line, 0)
        self._zoom, self._lines = 1.0, lines
        self.view.resize(size)
        self._restyle()
        for item in hidden:
            item.show()
        painter.setFont(self.font())
        self._draw_axis_names(painter, inner, area.bottom(), line)

    def _draw_axis_names(self, painter: QPainter, inner: QRectF, bottom: float, line: int) -> None:
        """Centre the names on the `inner` area, in bands `line` high: at the left, and below."""
        x_caption, y_caption = (
            TileCaption(name + " (log scale)" * (self._axes[side].log and bool(name)))
            for name, side in zip(self.axis_names, ("bottom", "left"), strict=True)
        )
        draw_caption(painter, x_caption, QRectF(inner.x(), bottom, inner.width(), line).toRect())
        painter.rotate(-90)
        draw_caption(painter, y_caption, QRectF(-inner.bottom(), 0, inner.height(), line).toRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self.view.geometry()
        if self._lines and not view.contains(event.rect()):
            ticks = QMargins(int(self._axes["left"].width()), 0, 0, look.px(_TICKS_HEIGHT))
            with QPainter(self) as painter:
                painter.setFont(_axis_font(self.font()))
                inner = QRectF(view.marginsRemoved(ticks))
                self._draw_axis_names(painter, inner, view.bottom(), look.px(_NAME_HEIGHT))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self.setToolTip(plain_tip(self._tip_at(event.pos()) or self._tip))
        return super().event(event)

    def _tip_at(self, point: QPoint) -> str:
        """Define the terms that are under a point: in the legend, or in an axis's name."""
        view, (x_name, y_name) = self.view.geometry(), self.axis_names
        if point.y() < view.top():
            return explained(self._legend.text_at(point))
        if point.y() > view.bottom():
            return explained(x_name + " log scale" * self._axes["bottom"].log)
        return explained(y_name) if point.x() < view.left() else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.switches_axis and self.position(event).y() < self.item.viewRange()[1][0]:
            self.axis_clicked.emit()
        else:
            self._pressed = True
            self.gesture.emit(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = self.position(event).x()
        self._hover = 10 ** min(x, 300) if self._axes["bottom"].log else x
        self._update_legend()
        if self._pressed:
            self.picked.emit(self._hover)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed:
            self._pressed = False
            self.gesture.emit(False)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None
        self._update_legend()

    def position(self, event: QMouseEvent) -> QPointF:
        """Return the pointer's position in the coordinates of `item`."""
        inside = self.view.mapFrom(self, event.position().toPoint())
        return self.item.vb.mapSceneToView(self.view.mapToScene(inside))

    def _update_legend(self) -> None:
        named = [line for line in self._lines if line.name and len(line.x)]
        exact = self._exact if self._hover is None else None
        at = self._mark if self._hover is None and exact is None else self._hover
        nearest = [None if at is None else int(np.abs(line.x - at).argmin()) for line in named]
        entries: dict[str, tuple[Line, list[str]]] = {}
        for line, index in zip(named, nearest, strict=True):
            values = entries.setdefault(line.name, (line, []))[1]
            if index is not None:
                ringed = line.ringed is not None and line.ringed[index]
                values.append(self._number(line.y[index]) + " ○" * bool(ringed))
                if line.counts is not None:
                    values[-1] += f" of {line.counts[index]:,}"
            elif exact and line is self._lines[0]:
                values.append(self._number(exact[1]))
        self._legend.entries = [
            (line, f"{name} {' / '.join(values)}".rstrip())
            for name, (line, values) in entries.items()
        ]
        snapped = named[0].x[nearest[0]] if named and at is not None else None
        shown_x = exact[0] if exact else snapped
        where = f"{self._x_name} = {shown_x:.6g}" if shown_x is not None and self._x_name else ""
        self._legend.remark = "  ·  ".join(filter(None, (self._remark, where)))
        self._legend.refresh()
        for item, x in ((self._marker, self._mark), (self._cursor, self._hover and snapped)):
            item.setVisible(x is not None)
            if x is not None:
                item.setPos(float(self._axes["bottom"].scaled(np.array(x))))
        self._ahead.setVisible(self.fades_ahead and self._mark is not None)
        if self.fades_ahead:
            self._ahead.setRegion((self._marker.value(), self.item.viewRange()[0][1]))

    def _number(self, value: float) -> str:
        if np.isnan(value):
            return "undefined"
        fixed = value == 0 or 10**-self._digits <= abs(value) < 1000
        return f"{value:.{self._digits}f}" if fixed else f"{value:.3g}"

    def _restyle(self) -> None:
        font = _axis_font(self.font())
        self._around_view.setContentsMargins(look.px(_NAME_HEIGHT), 0, 0, look.px(_NAME_HEIGHT))
        for axis in self._axes.values():
            axis.setPen(look.colours.edge, width=self._zoom)
            axis.setTickPen(look.colours.muted, width=self._zoom)
            axis.setTextPen(look.colours.muted)
            axis.setStyle(tickFont=font, tickTextOffset=4)
        self._axes["left"].setWidth(look.px(38))
        self._axes["bottom"].setHeight(look.px(_TICKS_HEIGHT))
        self._marker.setPen(pg.mkPen(look.colours.ink, width=look.scale * self._zoom))
        self._cursor.setPen(pg.mkPen(look.colours.faint))
        self._ahead.setBrush(look.colours.surface + "a0")
        self._legend.updateGeometry()
        self.show_lines(self._lines)
