"""A point's marker: its class's colour and shape, hollow for validation, ringed for a mistake."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from lcgui.gui.widgets.theme import Colours, class_colour, class_shape
from lcgui.gui.workspaces.canvas.scene import Scene

HOLLOW, WRONG = 1, 2
_MOST_NUMBERS = 80
_CIRCLE = 360 * 16
"""A whole turn, in the units of `drawPie`."""


def marker_kinds(scene: Scene, pane: int) -> np.ndarray:
    """Return each sample's kind of marker: four times its class code, plus `HOLLOW` and `WRONG`."""
    kinds = scene.document.data.codes * 4 + scene.document.validates
    if scene.wrong is not None and pane == len(scene.models) - 1:
        kinds += scene.wrong * np.int32(WRONG)
    return kinds


def draw_marker(painter: QPainter, at: QPointF, kind: int, radius: float, colours: Colours) -> None:
    colour, background = class_colour(kind // 4, colours), QColor(colours.surface)
    painter.save()
    painter.translate(at)
    if kind & WRONG:
        painter.setPen(QPen(QColor(colours.ink), max(radius / 4, 0.9)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(), 1.5 * radius + 1, 1.5 * radius + 1)
    if kind & HOLLOW:
        radius *= 0.86
        pen = QPen(colour, 0.42)
    else:
        pen = QPen(background, min(1 / radius, 0.2)) if radius > 2 else QPen(Qt.PenStyle.NoPen)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.scale(radius, radius)
    painter.setPen(pen)
    painter.setBrush(background if kind & HOLLOW else colour)
    painter.drawPath(class_shape(kind // 4))
    painter.restore()


def draw_stacks(painter: QPainter, scene: Scene) -> None:
    """Draw the points at one place as a pie of their classes, and their number if it fits."""
    stacks, viewport, colours = scene.stacks, scene.viewport, scene.colours
    places, sizes = viewport.to_pixels(scene.plane.points[stacks.rows]), stacks.counts.sum(1)
    seen = ((places > -40) & (places < (viewport.width + 40, viewport.height + 40))).all(1)
    if not seen.any():
        return
    room = 0.3 * (viewport.width * viewport.height / seen.sum()) ** 0.5
    least = max(1.25 * scene.radius, 2.5 * scene.scale)
    most = min(room, 34 * scene.scale, least * sizes[0] ** 0.5)
    radii = np.maximum(most * (sizes / sizes[0]) ** 0.5, least)[seen]
    boxes = [
        QRectF(x - r, y - r, 2 * r, 2 * r) for (x, y), r in zip(places[seen], radii, strict=True)
    ]
    painter.save()
    for box, counts in zip(boxes, stacks.counts[seen], strict=True):
        codes = np.flatnonzero(counts).tolist()
        if len(codes) == 1:
            draw_marker(painter, box.center(), 4 * codes[0], box.width() / 2, colours)
            continue
        painter.setPen(QPen(QColor(colours.surface), min(box.width() / 25, 1)))
        ends = (_CIRCLE * np.cumsum([0, *counts[codes]]) // counts.sum()).tolist()
        for code, (start, end) in zip(codes, pairwise(ends), strict=True):
            painter.setBrush(class_colour(code, colours))
            painter.drawPie(box, _CIRCLE // 4 - start, start - end)
    font = painter.font()
    font.setPixelSize(round(11.5 * scene.scale))
    painter.setFont(font)
    painter.setPen(QColor(colours.ink))
    metrics, taken = painter.fontMetrics(), boxes[: 4 * _MOST_NUMBERS]
    for box, size in zip(boxes[:_MOST_NUMBERS], sizes[seen].tolist(), strict=False):
        text = QRectF(0, 0, metrics.horizontalAdvance(f"{size:,}"), metrics.capHeight() + 2)
        text.moveCenter(QPointF(box.right() + 2 + text.width() / 2, box.center().y()))
        if not any(map(text.intersects, taken)):
            taken.append(text)
            painter.drawText(text.bottomLeft() - QPointF(0, 1), f"{size:,}")
    painter.restore()


@lru_cache(4096)
def sprite(kind: int, radius: float, ratio: float, colours: Colours, ringed: bool) -> np.ndarray:
    """Render a marker as a square array of pixels.

    `ringed` leaves space for a mistake's ring. Workers share the array with the GUI thread, so it
    is not a Qt object.
    """
    side = math.ceil(2 * (1.65 * radius + 1.5 if ringed else 1.55 * radius) * ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    image.setDevicePixelRatio(ratio)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_marker(painter, QPointF(side, side) / (2 * ratio), kind, radius, colours)
    return np.frombuffer(bytes(image.constBits()), np.uint32).reshape(side, side)


def sprite_image(pixels: np.ndarray, ratio: float) -> QImage:
    side = len(pixels)
    image = QImage(pixels.data, side, side, QImage.Format.Format_ARGB32_Premultiplied).copy()
    image.setDevicePixelRatio(ratio)
    return image
