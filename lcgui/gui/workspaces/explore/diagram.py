"""A network as rows of small maps, from the inputs down to the classes, joined by its weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen

from lcgui.core.explaining.units import Layer
from lcgui.gui.widgets.theme import class_colour, look, rgb

Unit = tuple[int, int]
"""A unit's row in the diagram, and its position in that row."""
Align = Qt.AlignmentFlag

_ABOVE, _BELOW = ("#2b3550", "#dfe5f5"), ("#e8502a", "#ff7043")
_LARGEST, _LEGIBLE, _GAP, _LEAST_ROW_GAP = 52, 32, 6, 28
_FAINTEST = 0.03


def sign_colour(value: float) -> QColor:
    """Return the colour for a value's sign.

    The two colours differ in lightness, and a negative weight is dashed as well.
    """
    dark = QColor(look.colours.surface).lightness() < 128
    return QColor((_ABOVE if value >= 0 else _BELOW)[dark])


@dataclass(frozen=True)
class DiagramRow:
    boxes: list[QRectF]
    top: float
    bottom: float
    """The heights at which the weights' lines end.

    If the boxes are staggered, a short line joins each box to these heights, between its
    neighbours.
    """


class NetworkDiagram:
    def __init__(
        self, layers: Sequence[Layer], codes: Sequence[int], size: QSizeF, font: QFont
    ) -> None:
        """Lay out the layers. `codes` are the codes of the model's classes."""
        self.layers, self._codes, self._font = layers, codes, QFont(font)
        self._font.setPixelSize(look.px(11))
        self._line, self._width = QFontMetrics(self._font).height(), size.width()
        self.rows = self._layout(size.height())

    def _layout(self, height: float) -> list[DiagramRow]:
        gap, counts = look.px(_GAP), [len(layer.units) for layer in self.layers]
        room = height - 2 * self._line - 2
        most = room - look.px(_LEAST_ROW_GAP) * (len(counts) - 1)

        def sides(tiers: list[int]) -> list[float]:
            tall = min(most / sum(tiers) - 1, look.px(_LARGEST))
            across = ((n + t - 1) / t for n, t in zip(counts, tiers, strict=True))
            return [max(min(self._width / each - gap, tall), 6) for each in across]

        choices = [1] * len(counts), [*(1 + (count > 8) for count in counts[:-1]), 1]
        tiers = max(choices, key=lambda each: min(*sides(each), look.px(_LEGIBLE)))
        chosen = sides(tiers)
        row_gap = (room - float(np.dot(chosen, tiers)) - 2 * (sum(tiers) - len(tiers))) / len(
            tiers[1:]
        )
        rows, top = [], self._line + 1.0
        for count, tier, side in zip(counts, tiers, chosen, strict=True):
            pitch = min((self._width - side - 2) / max(count - 1, 1), look.px(110))
            left = (self._width - side - pitch * (count - 1)) / 2
            boxes = [
                QRectF(left + pitch * at, top + at % tier * (side + 2), side, side)
                for at in range(count)
            ]
            rows.append(DiagramRow(boxes, top, top + tier * (side + 2) - 2))
            top = rows[-1].bottom + min(row_gap, look.px(110))
        return rows

    def unit_at(self, point: QPointF) -> Unit | None:
        for depth, row in enumerate(self.rows):
            for place, box in enumerate(row.boxes):
                if box.adjusted(-2, -1, 2, 1).contains(point):
                    return depth, place
        return None

    def draw(self, painter: QPainter, highlighted: Unit | None = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setFont(self._font)
        for depth in range(1, len(self.rows)):
            self._draw_weights(painter, depth, highlighted)
        for depth, (layer, row) in enumerate(zip(self.layers, self.rows, strict=True)):
            for place, box in enumerate(row.boxes):
                painter.setPen(QPen(QColor(look.colours.edge), 1))
                painter.drawLine(QLineF(box.center().x(), row.top, box.center().x(), row.bottom))
                painter.drawImage(box, self._picture(layer, place))
                chosen = (depth, place) == highlighted
                edge = look.colours.ink if chosen else look.colours.edge
                painter.setPen(QPen(QColor(edge), (1 + chosen) * look.scale))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(box)
            if layer.kind != "hidden":
                self._draw_names(painter, layer, row)

    def _draw_names(self, painter: QPainter, layer: Layer, row: DiagramRow) -> None:
        boxes = row.boxes
        room = boxes[1].x() - boxes[0].x() if len(boxes) > 1 else self._width
        top = row.bottom + 1 if layer.kind == "classes" else 0
        painter.setPen(look.colours.ink)
        for name, box in zip(layer.names, boxes, strict=True):
            text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(room))
            place = QRectF(box.center().x() - room / 2, top, room, self._line)
            painter.drawText(place, Align.AlignCenter, text)

    def _draw_weights(self, painter: QPainter, depth: int, highlighted: Unit | None) -> None:
        weights, above, below = self.layers[depth].weights, *self.rows[depth - 1 : depth + 1]
        shares = abs(weights) / (abs(weights).max() or 1)
        boldest = (3.4 if weights.size <= 64 else 2.4) * look.scale
        for flat in shares.argsort(None).tolist():
            end, start = divmod(flat, weights.shape[1])
            share = float(shares[end, start])
            own = highlighted in ((depth, end), (depth - 1, start))
            if share < _FAINTEST:
                continue
            colour = sign_colour(weights[end, start])
            strength = 1 if own else (0.15 + 0.75 * share) * (1 if highlighted is None else 0.2)
            colour.setAlphaF(strength)
            pen = QPen(colour, max(boldest * share, 0.6), c=Qt.PenCapStyle.FlatCap)
            if weights[end, start] < 0:
                pen.setDashPattern([length * look.scale / pen.widthF() for length in (5, 2.5)])
            painter.setPen(pen)
            ends = above.boxes[start].center().x(), below.boxes[end].center().x()
            painter.drawLine(QLineF(ends[0], above.bottom, ends[1], below.top))

    def _picture(self, layer: Layer, place: int) -> QImage:
        values = layer.maps[place][..., None]
        if layer.kind == "classes":
            ink, cover = np.array(rgb(class_colour(self._codes[layer.units[place]]))), values
        else:
            ink = np.where(values < 0, rgb(sign_colour(-1)), rgb(sign_colour(1)))
            cover = abs(values) ** 0.6
        background = np.array(rgb(look.colours.surface))
        pixels = np.rint(background + cover * (ink - background)).astype(np.uint8)
        height, width, _ = pixels.shape
        return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
