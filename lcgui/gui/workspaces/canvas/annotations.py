"""Text on the canvas: hints, what a projection shows, and the picked sample."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from lcgui.core.base.words import counted
from lcgui.core.canvas import stacks
from lcgui.core.canvas.projection import marks_only_validation
from lcgui.gui.workspaces.canvas import overlays
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.canvas.scene import Scene

Align = Qt.AlignmentFlag


def draw_notes(painter: QPainter, scene: Scene, renderer: CanvasRenderer, hint: str) -> None:
    """Draw the text that says why there are no regions, or what they mean."""
    viewport, document = scene.viewport, scene.document
    line = painter.fontMetrics().height() + 10
    errors = [layer.error for layer in renderer.frame.layers] if renderer.frame else [""]
    hint, one_class = hint or errors[-1], np.count_nonzero(document.data.counts) == 1
    held_hint = renderer.held_hint or errors[0]
    if len(scene.models) > 1 and held_hint not in ("", hint) and not one_class:
        painter.translate(-scene.left(1), 0)
        overlays.notice(painter, scene, line * 2.6, held_hint)
        painter.translate(scene.left(1), 0)
    if renderer.frame and renderer.frame.rough:
        hint = hint or "These regions are approximate: the model is still predicting."
    if document.planar:
        text = "Pick another class, with the keys 1 to 9, and add points." if one_class else hint
        y = line * (0.4 if len(scene.models) == 1 else 2.6)
        if text:
            overlays.notice(
                painter, scene, y if document.data.samples else viewport.height / 2, text
            )
        return
    if hint:
        overlays.notice(painter, scene, viewport.height / 2, hint)
    lines = []
    stacked = scene.stacks if renderer.frame and len(scene.stacks.rows) else None
    if stacked:
        lines.append(stacks.KEY.capitalize())
    if renderer.frame and renderer.frame.layers[-1].drawn:
        lines.append("Regions: predictions on this plane only")
    elif not scene.plane.is_flat:
        lines.append("No regions: an axis has over two categories")
    elif scene.models[-1] is not None and not (renderer.rendering or hint):
        lines.append("No regions: a plane cannot show this model")
    if scene.wrong is not None:
        which = "validation mistake" if marks_only_validation(document) else "mistake"
        mistakes = f"{counted(wrong := int(scene.wrong.sum()), which)}, using all features"
        ringed = int((scene.wrong & stacked.single).sum()) if stacked else wrong
        lines.append(f"Ringed: {f'{ringed:,} of ' * (ringed < wrong)}" * bool(ringed) + mistakes)
    lines = lines[-1:] if len(scene.models) > 1 else lines  # there is little room in a half
    painter.setFont(overlays.small_font(painter, scene))
    line = painter.fontMetrics().height() + 9
    top = 6 + line * (2.6 if len(scene.models) > 1 else viewport.width < 520 * scene.scale)
    for number, text in enumerate(lines):
        at = QPointF(viewport.width - 6, top + number * line)
        overlays.text_box(painter, scene, at, text, Align.AlignRight)


def draw_picked_sample(painter: QPainter, scene: Scene, row: int | None) -> None:
    """Ring the picked sample, and show its class and its picture."""
    if row is None:
        return
    data, viewport = scene.document.data, scene.viewport
    x, y = pixel = viewport.to_pixels(scene.plane.points[row])
    if not (0 <= x <= viewport.width and 0 <= y <= viewport.height):
        return
    overlays.ring(painter, scene, pixel, 2 * scene.radius + 4)
    code = int(data.codes[row])
    text = f"{data.class_names[code]}, {data.sample_name(row)}: double-click to inspect"
    overlays.text_box(painter, scene, QPointF(x, y + 16), text, Align.AlignHCenter, code)
    if data.images is not None:
        picture = np.ascontiguousarray(data.images[row])
        height, width, channels = picture.shape
        form = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_Grayscale8
        zoom = 110 * scene.scale / max(height, width)
        box = QRectF(x - width * zoom / 2, y - 16 - height * zoom, width * zoom, height * zoom)
        if box.top() < 0:
            box.moveTop(y + 28 + painter.fontMetrics().height())
        painter.drawImage(box, QImage(picture.data, width, height, width * channels, form))
