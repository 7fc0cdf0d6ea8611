"""The legend of an exported canvas. It is a band below the picture, so it covers no data."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from lcgui.core.canvas import shading, stacks
from lcgui.core.canvas.resampling import LONGEST_KEY
from lcgui.core.learning.explanation import SUPPORT_VECTORS
from lcgui.core.learning.fitted import Editable, InstanceBased, Model
from lcgui.gui.widgets.printing import Figure, Scale
from lcgui.gui.widgets.theme import class_colour, rgb
from lcgui.gui.workspaces.canvas.frames import TIES, Frame
from lcgui.gui.workspaces.canvas.markers import draw_marker
from lcgui.gui.workspaces.canvas.scene import Scene

MOST_CLASSES = 12
_MOST_STRIPS = 8


def legend(scene: Scene, caption: str, frame: Frame | None = None) -> Figure:
    """Lay out the caption, the classes, the colour bars and the kinds of mark in rows.

    With no frame, it has all that the models could need. That gives its height in advance, which is
    then the same for every picture of an animation.
    """
    width, gap = scene.size[0], round(8 * scene.scale)
    placed: list[tuple[int, int, Figure]] = []
    x, y, bottom = gap, gap, gap
    for entry in _entries(scene, caption, frame):
        if placed and x + entry.size[0] > width:
            x, y = gap, bottom + gap // 2
        placed.append((x, y, entry))
        x, bottom = x + entry.size[0] + 2 * gap, max(bottom, y + entry.size[1])

    def draw(painter: QPainter, ratio: float) -> None:
        for left, top, entry in placed:
            painter.save()
            painter.translate(left, top)
            entry.draw(painter, ratio)
            painter.restore()

    return Figure((width, bottom + gap), draw)


def _entries(scene: Scene, caption: str, frame: Frame | None) -> Iterator[Figure]:
    font, data = QFont(), scene.document.data
    font.setPixelSize(round(13 * scene.scale))
    text = partial(_text, scene, font)
    if caption:
        bold = QFont(font)
        bold.setWeight(QFont.Weight.DemiBold)
        entry = _text(scene, bold, caption)  # its width is fixed, so that the rest stays still
        yield Figure((round(120 * scene.scale), entry.size[1]), entry.draw)
    codes = np.flatnonzero(data.counts).tolist()
    yield from (text(data.class_names[code], code) for code in codes[:MOST_CLASSES])
    if len(codes) > MOST_CLASSES:
        yield text(f"and {len(codes) - MOST_CLASSES} more")
    if scene.document.validates.any():
        yield text("hollow: validation")
    if scene.wrong is not None and scene.wrong.any():
        yield text("ringed: a mistake")
    if len(scene.stacks.rows):
        yield text(stacks.KEY)
    shaded: list[Model]
    if frame is None:
        shaded = [x for x in scene.models if x and x.shaded]
        keys = [TIES for x in scene.models if isinstance(x, InstanceBased)]
        keys += [SUPPORT_VECTORS for x in shaded if isinstance(x, Editable) and x.margin]
        if scene.document.planar:
            keys += filter(None, (x.marks((0, 0, 0, 0), scene.tree).key for x in shaded))
            keys += [LONGEST_KEY] * bool(scene.resampled)
    else:
        drawn = (layer.drawn for layer in frame.layers if layer.drawn)
        shaded = [model for model, regions in drawn if regions.certainty is not None]
        keys = [layer.key for layer in frame.layers if layer.key]
    bars = {shading.meaning(model, data.class_names): model for model in shaded}
    for place, (meaning, model) in enumerate(bars.items()):
        side = ("left: ", "right: ")[place] if len(bars) > 1 else ""
        scale = Scale(side + meaning.title, _strips(scene, model, meaning), meaning.ticks)
        length = max(QFontMetrics(font).horizontalAdvance(scale.title), round(240 * scene.scale))
        yield scale.figure(font, min(length + 2, scene.size[0] - 16), scene.colours)
    yield from map(text, dict.fromkeys(keys))  # last, since they come and go in an animation


def _text(scene: Scene, font: QFont, text: str, code: int | None = None) -> Figure:
    """Make an entry of one line. `code` adds that class's marker."""
    metrics, indent = QFontMetrics(font), 0 if code is None else round(17 * scene.scale)
    if code is not None:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, round(200 * scene.scale))
    width, height = indent + metrics.horizontalAdvance(text), metrics.height()

    def draw(painter: QPainter, _: float) -> None:
        if code is not None:
            middle = QPointF(6 * scene.scale, height / 2)
            draw_marker(painter, middle, 4 * code, 5 * scene.scale, scene.colours)
        painter.setFont(font)
        painter.setPen(QColor(scene.colours.ink))
        painter.drawText(QRectF(indent, 0, width, height), Qt.TextFlag.TextDontClip, text)

    return Figure((width, height), draw)


def _strips(scene: Scene, model: Model, meaning: shading.Meaning) -> np.ndarray:
    """Return the (strips, steps, 3) colours of a model's colour bar."""
    hues = [rgb(class_colour(code, scene.colours)) for code in model.classes[:_MOST_STRIPS]]
    table = shading.tint_table(np.array(hues), np.array(rgb(scene.colours.surface)), graded=True)
    tints = table[:, ::4]
    if (place := meaning.positive) is not None:
        tints = np.concatenate([tints[1 - place, ::-1], tints[place]])[None]
    return tints[..., None] >> np.array([16, 8, 0]) & 255
