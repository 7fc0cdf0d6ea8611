"""What a plot draws: lines and dots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from lcgui.gui.widgets.theme import class_shape, look

MOST_POINTS = 120
"""About how many points of a curve are drawn. Wide, smooth lines are slow to draw."""


@dataclass(frozen=True, eq=False)
class Line:
    x: np.ndarray
    y: np.ndarray
    colour: QColor | str
    name: str = ""
    """Its name in the legend, or empty to leave it out.

    Lines of one name share an entry, which lists their values.
    """
    dashed: bool = False
    faint: bool = False
    dots: bool = False
    label: str = ""
    """Its full name, for the legend of a figure.

    A line with neither name is left out of a figure.
    """
    ringed: np.ndarray | None = None
    """Which of its points are drawn as rings. The legend marks their values with a ring too."""
    spread: np.ndarray | None = None
    """For a line of scores, how far a band reaches above and below each point."""
    counts: np.ndarray | None = None
    """How many samples each point stands for. It is then a dot that grows with that number."""
    filled: bool = False
    """Whether the area under it is tinted."""

    @property
    def band(self) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper edge of its band, within 0 to 1."""
        if self.filled:
            return np.zeros(len(self.y)), self.y
        spread = 0 if self.spread is None else self.spread
        return (self.y - spread).clip(0), (self.y + spread).clip(max=1)

    def pen(self, zoom: float = 1) -> QPen:
        """Return the line's pen.

        Its width is in device pixels, so an enlarged picture gives its `zoom`.
        """
        colour = QColor(self.colour)
        if self.faint:
            colour.setAlphaF(0.3)
        pen = QPen(colour, (1 if self.faint else 2) * look.scale * zoom)
        pen.setCosmetic(True)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if self.dashed:
            pen.setDashPattern([2.5, 1.5])
        return pen


def thinned(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the indices of the points to draw.

    They are the lowest and the highest in each interval of x, so that spikes stay visible.
    """
    if len(y) <= MOST_POINTS:
        return np.arange(len(y))
    if (np.diff(x) <= 0).any():  # a path, not a function of x
        return np.unique(np.linspace(0, len(y) - 1, 8 * MOST_POINTS).astype(int))
    edges = np.searchsorted(x, np.linspace(x[0], x[-1], MOST_POINTS // 2, endpoint=False))
    starts, keep = np.unique(edges), [np.array([0, len(y) - 1])]
    for extreme in (np.minimum, np.maximum):
        ends = extreme.reduceat(y, starts).repeat(np.diff(starts, append=len(y)))
        places = np.flatnonzero((y == ends) | np.isnan(y))
        keep.append(places[np.searchsorted(places, starts)])
    return np.unique(np.concatenate(keep))


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    colour: QColor | str
    radius: float = 3.5
    shape: int = 0
    """The marker's shape, as `theme.class_shape` numbers them."""
    hollow: bool = False
    text: str = ""
    below: bool = False
    """Whether its text is below it, and not above."""


def _draw_text(painter: QPainter, dot: Dot) -> None:
    font = painter.font()
    font.setPixelSize(look.px(10.5))
    painter.setFont(font)
    box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(dot.text) + 2, look.px(11))
    box.moveCenter(QPointF(0, look.px(dot.radius + 7) * (1 if dot.below else -1)))
    painter.fillRect(box, QColor(look.colours.surface))
    painter.setPen(look.colours.ink)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, dot.text)


class Dots(pg.GraphicsObject):
    """Markers of a fixed size. pyqtgraph's own are bitmaps, which do not survive export."""

    def __init__(self) -> None:
        super().__init__()
        self._dots: Sequence[Dot] = ()
        self.setZValue(10)

    def show_dots(self, dots: Sequence[Dot]) -> None:
        if dots or self._dots:
            self._dots = dots
            self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        to_scene = self.sceneTransform()
        upright = to_scene.inverted()[0] * painter.worldTransform()
        background = QColor(look.colours.surface)
        for dot in self._dots:
            painter.setWorldTransform(upright)
            painter.translate(to_scene.map(QPointF(dot.x, dot.y)))
            if dot.text:
                _draw_text(painter, dot)
            painter.scale(dot.radius * look.scale, dot.radius * look.scale)
            painter.setPen(QPen(QColor(dot.colour), 0.4) if dot.hollow else QPen(background, 0.12))
            painter.setBrush(background if dot.hollow else QColor(dot.colour))
            painter.drawPath(class_shape(dot.shape))
