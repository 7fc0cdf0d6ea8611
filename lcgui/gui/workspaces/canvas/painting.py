"""Paints a scene with any QPainter: on the screen, into a PNG, or as SVG."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from lcgui.core.base.words import shortened
from lcgui.core.canvas.viewport import ticks
from lcgui.core.explaining import phrases
from lcgui.core.learning.explanation import Explanation
from lcgui.gui.workspaces.canvas import overlays
from lcgui.gui.workspaces.canvas.frames import MOST_PAINTED, Frame, FrameLayer
from lcgui.gui.workspaces.canvas.markers import (
    draw_marker,
    draw_stacks,
    marker_kinds,
    sprite,
    sprite_image,
)
from lcgui.gui.workspaces.canvas.scene import Scene

Align = Qt.AlignmentFlag
STRIP_ROWS = 48
_MOST_IN_A_ROW = 5
"""The names of more categories than this take turns on two rows."""


def paint(
    painter: QPainter,
    scene: Scene,
    frame: Frame | None,
    probes: Sequence[Explanation | None] = (),
    hovers: Sequence[Explanation | None] = (),
    exported: bool = False,
) -> None:
    """Paint a scene.

    The frame may be of an earlier scene, and is then moved and scaled to fit this one. An
    `exported` scene is drawn as shapes, and leaves the key to its legend.
    """
    viewport = scene.viewport
    area = QRectF(0, 0, viewport.width, viewport.height)
    if len(scene.models) > 1:
        painter.fillRect(QRectF(0, 0, *scene.size), QColor(scene.colours.window))
    frame = frame if frame and len(frame.layers) == len(scene.models) else None
    for pane in range(len(scene.models)):
        layer = frame.layers[pane] if frame else FrameLayer()
        current = frame is not None and len(frame.scene.plane.points) == len(scene.plane.points)
        painter.save()
        painter.translate(scene.left(pane), 0)
        painter.setClipRect(
            area,
            Qt.ClipOperation.IntersectClip
            if painter.hasClipping()
            else Qt.ClipOperation.ReplaceClip,
        )
        _regions(painter, scene, frame, layer, area, exported)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _axes(painter, scene, area)
        explained = [each[pane] for each in (probes, hovers) if len(each) > pane]
        overlays.own_lines(painter, scene, layer.emphasis.own)
        for explanation in filter(None, explained):
            overlays.neighbourhood(painter, scene, explanation)
            if explanation.box is not None:
                overlays.box(painter, scene, explanation.box)
        losses = layer.emphasis.losses if current else None
        if losses is not None:
            overlays.loss_halos(painter, scene, losses)
        stamped = frame.stamped if frame else len(scene.plane.points) > MOST_PAINTED
        if not stamped and (exported or len(scene.plane.points) <= 2 * MOST_PAINTED):
            _points(painter, scene, pane, layer.emphasis.sizes if current else None, exported)
            draw_stacks(painter, scene)
        overlays.margins(painter, scene, layer.emphasis)
        overlays.score_lines(painter, scene, layer.emphasis)
        if current and layer.emphasis.lit is not None:
            overlays.highlight_batch(painter, scene, layer.emphasis.lit)
        if current and (rows := layer.emphasis.support_vectors) is not None:
            for pixel in viewport.to_pixels(scene.plane.points[rows]):
                overlays.ring(painter, scene, pixel, scene.radius + 4 * scene.scale, 1.1)
        if losses is not None:
            overlays.loss_numbers(painter, scene, losses)
        _axis_titles(painter, scene, area, exported)
        if layer.key and not exported:
            _key(painter, scene, area, layer.key)
        for explanation in filter(None, explained):
            pinned = len(probes) > pane and explanation is probes[pane]
            overlays.prediction(painter, scene, explanation, pinned)
        _caption(painter, scene, frame, pane)
        painter.restore()


def _regions(
    painter: QPainter,
    scene: Scene,
    frame: Frame | None,
    layer: FrameLayer,
    area: QRectF,
    vector: bool,
) -> None:
    image = layer.image()
    if frame and image is not None and layer.drawn and not _moved(frame.scene, scene):
        image.setDevicePixelRatio(scene.ratio)
        # Pixel for pixel, so nothing is resampled. Qt holds the GIL while it packs a picture into
        # SVG, so that goes in strips, which overlap so that a viewer shows no seams.
        rows = STRIP_ROWS if vector else image.height()
        for top in range(0, image.height(), rows):
            height = min(rows + 4, image.height() - top)
            strip = image.copy(0, top, image.width(), height) if vector else image
            painter.drawImage(QPointF(0, top / scene.ratio), strip)
        return
    painter.fillRect(area, QColor(scene.colours.surface))
    if frame and image is not None:
        corners = np.reshape(frame.scene.viewport.bounds, (2, 2)).T
        top_left, bottom_right = scene.viewport.to_pixels(corners)
        if np.abs([top_left, bottom_right]).max() < 1e6:
            painter.drawImage(QRectF(QPointF(*top_left), QPointF(*bottom_right)), image)


def _moved(old: Scene, new: Scene) -> bool:
    return old.viewport != new.viewport or old.ratio != new.ratio


def _points(
    painter: QPainter, scene: Scene, pane: int, sizes: np.ndarray | None, vector: bool
) -> None:
    viewport, ratio, radius = scene.viewport, scene.ratio, scene.radius
    places = viewport.to_pixels(scene.plane.points)
    seen = ((places > -30) & (places < (viewport.width + 30, viewport.height + 30))).all(1)
    seen &= scene.stacks.single
    places, kinds = places[seen], marker_kinds(scene, pane)[seen].tolist()
    radii = np.full(len(places), radius) if sizes is None else radius * sizes[seen]
    order = np.argsort(-radii, kind="stable")
    if vector:
        for row in order.tolist():
            draw_marker(painter, QPointF(*places[row]), kinds[row], radii[row], scene.colours)
        return
    if sizes is not None:  # steps of 6% look smooth, and take few sprites
        radii = radius * 2 ** (np.round(12 * np.log2(sizes[seen])) / 12)
    ringed = scene.wrong is not None
    styles = list(zip(np.take(kinds, order).tolist(), radii[order].tolist(), strict=True))
    sprites = {
        each: sprite_image(sprite(*each, ratio, scene.colours, ringed), ratio)
        for each in set(styles)
    }
    halves = {each: image.width() / 2 for each, image in sprites.items()}
    offsets = np.array([halves[each] for each in styles])[:, None]
    corners, draw = np.floor(places[order] * ratio - offsets + 0.5) / ratio, painter.drawImage
    for (x, y), each in zip(corners.tolist(), styles, strict=True):
        draw(QPointF(x, y), sprites[each])


def _axes(painter: QPainter, scene: Scene, area: QRectF) -> None:
    viewport, scale = scene.viewport, scene.scale
    (left, right, top, bottom), (across, up) = viewport.bounds, scene.plane.categories
    painter.save()
    painter.setFont(overlays.small_font(painter, scene))
    painter.setPen(QPen(QColor(scene.colours.muted), 1))
    metrics = painter.fontMetrics()
    line = metrics.height()
    for value, text in _ticks(across, left, right, area.width() / (90 * scale)):
        x, half = viewport.to_pixels(np.array([value, 0]))[0], metrics.horizontalAdvance(text) / 2
        if 34 * scale < x - half and x + half < area.width() - 2:
            painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() - 4))
            lift = line * (len(across) > _MOST_IN_A_ROW) * (value % 2)
            painter.drawText(QPointF(x - half, area.bottom() - 7 - lift), text)
    for value, text in _ticks(up, bottom, top, area.height() / (70 * scale), upright=True):
        y = viewport.to_pixels(np.array([0, value]))[1]
        if 50 * scale < y < area.bottom() - 1.6 * line:
            # The number stands above its tick, since a tick beside it looks like a minus sign.
            painter.drawLine(QLineF(0, y, 8 * scale, y))
            painter.drawText(QPointF(3 * scale, y - 4 * scale), text)
    painter.restore()


def _ticks(
    categories: Sequence[str], low: float, high: float, room: float, upright: bool = False
) -> Sequence[tuple[float, str]]:
    """Return an axis's ticks. `room` is for about so many numbers."""
    if not categories:
        return ticks(low, high, room)
    each = room / (high - low)
    every = math.ceil(1 / (5 * each)) | 1  # odd, so that the rows still take turns
    rows = 1 + (len(categories) > _MOST_IN_A_ROW)
    letters = 18 if upright else int(np.clip(13 * each * every * rows, 4, 30))
    return [(at, shortened(name, letters)) for at, name in enumerate(categories)][::every]


def _axis_titles(painter: QPainter, scene: Scene, area: QRectF, exported: bool) -> None:
    """Name the axes. In a split view the vertical one is named only for export, which has room."""
    painter.save()
    painter.setFont(overlays.small_font(painter, scene))
    line, split = painter.fontMetrics().height() + 8, len(scene.models) > 1
    across, up = scene.plane.titles
    box = partial(overlays.text_box, painter, scene, max_width=area.width() - 12)
    rows = 1.6 if len(scene.plane.categories[0]) > _MOST_IN_A_ROW else 1
    corner = QPointF(area.right() - 6, area.bottom() - rows * line)
    box(corner, f"{across} →", Align.AlignRight | Align.AlignBottom)
    if exported or not split:
        box(QPointF(6, 6 + 2.6 * line * split), f"↑ {up}")
    painter.restore()


def _key(painter: QPainter, scene: Scene, area: QRectF, text: str) -> None:
    painter.save()
    painter.setFont(overlays.small_font(painter, scene))
    line = painter.fontMetrics().height() + 8
    is_wide = painter.fontMetrics().horizontalAdvance(text) + 130 * scene.scale > area.width()
    lines = 2 if is_wide or area.width() < 520 * scene.scale else 1  # to clear the axis's title
    overlays.notice(painter, scene, area.bottom() - line * lines, text, upwards=True)
    painter.restore()


def _caption(painter: QPainter, scene: Scene, frame: Frame | None, pane: int) -> None:
    document, width = scene.document, scene.viewport.width
    line = painter.fontMetrics().height()
    if len(scene.models) == 2 and document.held is not None:
        both = (document.held, document.settings)
        text = ("" if pane else "Held: ") + phrases.contrast(both[pane], both[1 - pane])
        overlays.text_box(
            painter, scene, QPointF(width / 2, 8), text, Align.AlignHCenter, max_width=width - 16
        )
        if pane and frame and frame.disagreement is not None:
            share = "under 0.1%" if frame.disagreement < 0.001 else f"{frame.disagreement:.1%}"
            text = f"striped: they differ on {share}" if frame.disagreement else "they agree"
            if both[0] == both[1]:
                text = "now change a setting"
            at = QPointF(width / 2, line + 20)
            overlays.text_box(painter, scene, at, text, Align.AlignHCenter, max_width=width - 16)
