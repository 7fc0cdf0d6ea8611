"""A point's marker: its class's colour and shape, hollow for validation, ringed for a mistake."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from lcgui.gui.widgets.theme import Colours, class_colour, class_shape
from lcgui.gui.workspaces.canvas.scene import Scene

HOLLOW, WRONG = 1, 2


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
