"""Drawing over the regions to explain them: neighbours, predictions, lines and losses."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QPolygonF

from lcgui.core.canvas.emphasis import Emphasis
from lcgui.core.canvas.lines import ScoreLine
from lcgui.core.learning.explanation import Explanation, Marks, number
from lcgui.gui.widgets.theme import class_colour
from lcgui.gui.workspaces.canvas.markers import draw_marker
from lcgui.gui.workspaces.canvas.scene import Scene

Align = Qt.AlignmentFlag
MOST_NEIGHBOUR_LINES = 200
MOST_LOSSES_WRITTEN = 12
MOST_HIGHLIGHTED = 1024
HIGHLIGHT = "#ffe14d"
FAR_PIXELS = 20_000
"""The distance beyond which nothing is drawn.

Qt is slow, or wrong, on shapes that reach far outside the canvas.
"""


def _with_alpha(colour: QColor | str, alpha: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(alpha)
    return colour


def small_font(painter: QPainter, scene: Scene) -> QFont:
    font = QFont(painter.font())
    font.setPixelSize(round(11.5 * scene.scale))
    return font


def text_box(
    painter: QPainter,
    scene: Scene,
    at: QPointF,
    text: str,
    anchor: Qt.AlignmentFlag = Align.AlignLeft,
    code: int | None = None,
    max_width: float | None = None,
) -> None:
    """Draw a line of text in a rounded box, inside the pane. `code` adds that class's marker."""
    viewport, metrics = scene.viewport, painter.fontMetrics()
    indent = 7 + (0 if code is None else 17 * scene.scale)
    max_width = min(max_width or viewport.width, viewport.width) - indent - 7
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(max_width))
    width, height = metrics.horizontalAdvance(text) + indent + 7, metrics.height() + 6
    shift = 1 if anchor & Align.AlignRight else 0.5 if anchor & Align.AlignHCenter else 0
    x = min(max(at.x() - shift * width, 0), viewport.width - width)
    y = min(
        max(at.y() - (height if anchor & Align.AlignBottom else 0), 0), viewport.height - height
    )
    x, y = round(x) + 0.5, round(y) + 0.5
    painter.setPen(QPen(QColor(scene.colours.line), 1))
    painter.setBrush(_with_alpha(scene.colours.surface, 0.92))
    painter.drawRoundedRect(QRectF(x, y, width, height), 5, 5)
    if code is not None:
        middle = QPointF(x + 7 + 6 * scene.scale, y + height / 2)
        draw_marker(painter, middle, 4 * code, 5 * scene.scale, scene.colours)
    painter.setPen(QColor(scene.colours.ink))
    painter.drawText(QPointF(x + indent, y + 3 + metrics.ascent()), text)


def notice(painter: QPainter, scene: Scene, top: float, text: str, upwards: bool = False) -> None:
    """Draw wrapped text in a rounded box, centred across the pane, below or above `top`."""
    flags = Align.AlignHCenter | Qt.TextFlag.TextWordWrap
    box = painter.boundingRect(
        QRectF(14, round(top) + 3, scene.viewport.width - 28, 0), flags, text
    )
    box.translate(0, -(box.height() + 6) * upwards)
    painter.setPen(QPen(QColor(scene.colours.line), 1))
    painter.setBrush(_with_alpha(scene.colours.surface, 0.92))
    painter.drawRoundedRect(box.adjusted(-7, -2.5, 7, 3.5), 5, 5)
    painter.setPen(QColor(scene.colours.ink))
    painter.drawText(box.adjusted(-1, 0, 1, 0), flags, text)


def ring(
    painter: QPainter, scene: Scene, pixel: np.ndarray, radius: float, width: float = 1.6
) -> None:
    if np.abs(pixel).max() < FAR_PIXELS:
        painter.setPen(QPen(QColor(scene.colours.ink), width * scene.scale))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(*pixel), radius, radius)


def neighbourhood(painter: QPainter, scene: Scene, explanation: Explanation) -> None:
    """Draw the diamond or circle that reaches the kth neighbour, and a line to each neighbour."""
    around, viewport = explanation.neighbourhood, scene.viewport
    if around is None:
        return
    centre = viewport.to_pixels(explanation.point)
    across, up = np.abs(around.reach / viewport.unit)
    if not max(across, up, *np.abs(centre)) < FAR_PIXELS:
        return
    middle = QPointF(*centre)
    outline = QPainterPath()
    if around.metric == "l1":
        corners = ((across, 0), (0, up), (-across, 0), (0, -up), (across, 0))
        outline.addPolygon(QPolygonF([middle + QPointF(*corner) for corner in corners]))
    else:
        outline.addEllipse(middle, across, up)
    painter.setPen(QPen(QColor(scene.colours.ink), 1.5 * scene.scale))
    painter.setBrush(_with_alpha(scene.colours.surface, 0.5))
    painter.drawPath(outline)
    if len(around.codes) <= MOST_NEIGHBOUR_LINES:
        places = viewport.to_pixels(around.points)
        for place, code in zip(places.tolist(), around.codes.tolist(), strict=True):
            thickness = (2 if len(places) <= 30 else 1) * scene.scale
            painter.setPen(QPen(class_colour(code, scene.colours), thickness))
            painter.drawLine(middle, QPointF(*place))


def box(painter: QPainter, scene: Scene, ranges: np.ndarray, lit: bool = False) -> None:
    """Outline (2, 2) ranges of x and of y. If they are `lit`, all else is faded."""
    corners = scene.viewport.to_pixels(ranges.T).clip(-9, FAR_PIXELS).tolist()
    shape = QPainterPath()
    shape.addRect(QRectF(QPointF(*corners[0]), QPointF(*corners[1])).normalized())
    if lit:
        outside = QPainterPath(shape)
        outside.addRect(QRectF(0, 0, scene.viewport.width, scene.viewport.height))
        painter.fillPath(outside, _with_alpha(scene.colours.surface, 0.65))
        painter.strokePath(shape, QPen(QColor(HIGHLIGHT), 7 * scene.scale))
    painter.strokePath(shape, QPen(QColor(scene.colours.ink), 2.6 * scene.scale))


def own_lines(painter: QPainter, scene: Scene, marks: Marks) -> None:
    """Draw the lines that a model declares, in a class's colour or thin and grey."""
    for code, pieces in marks.lines:
        if code is None:
            painter.setPen(QPen(_with_alpha(scene.colours.ink, 0.5), scene.scale))
        else:
            painter.setPen(QPen(class_colour(code, scene.colours), 2 * scene.scale))
        painter.drawLines(_visible_lines(scene, pieces))


def _visible_lines(scene: Scene, pieces: np.ndarray) -> list[QLineF]:
    ends = scene.viewport.to_pixels(pieces).reshape(-1, 4)
    return [QLineF(*piece) for piece in ends[(np.abs(ends) < FAR_PIXELS).all(1)].tolist()]


def prediction(painter: QPainter, scene: Scene, explanation: Explanation, pinned: bool) -> None:
    viewport = scene.viewport
    x, y = pixel = viewport.to_pixels(explanation.point)
    if not (0 <= x <= viewport.width and 0 <= y <= viewport.height):
        return
    if pinned:
        size = 6 * scene.scale
        painter.setPen(QPen(QColor(scene.colours.surface), 2))
        painter.setBrush(QColor(scene.colours.ink))
        painter.drawEllipse(QPointF(x, y), size * 0.7, size * 0.7)
        ring(painter, scene, pixel, size * 1.4)
    offset = 14 * scene.scale
    if explanation.neighbourhood is not None:
        reach = abs(explanation.neighbourhood.reach[1] / viewport.unit[1])
        offset = max(offset, reach + 8 * scene.scale) if reach < 150 * scene.scale else offset
    above = y - offset > 2 * painter.fontMetrics().height()
    anchor = Align.AlignHCenter | (Align.AlignBottom if above else Align.AlignTop)
    at = QPointF(x, y - offset if above else y + offset + 8)
    text_box(
        painter, scene, at, explanation.verdict, anchor, explanation.predicted, 260 * scene.scale
    )


def arrow(scene: Scene, line: ScoreLine) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixel positions of the base and the tip of a line's weight arrow."""
    viewport = scene.viewport
    middle = np.array([viewport.width, viewport.height]) / 2
    foot, up = line.on_screen(viewport, middle)
    # Lines tend to cross in the middle, so the arrows stand a little way along them.
    foot = foot + np.array([-up[1], up[0]]) * 0.55 * middle.min()
    return foot, foot + up * 64 * scene.scale


def score_lines(painter: QPainter, scene: Scene, emphasis: Emphasis) -> None:
    span = scene.viewport.width + scene.viewport.height
    for line in emphasis.lines:
        foot, tip = arrow(scene, line)
        if not np.abs(foot).max() < FAR_PIXELS:
            continue
        up = (tip - foot) / np.hypot(*(tip - foot))
        along = np.array([-up[1], up[0]])
        colour = class_colour(line.code, scene.colours)
        whole = QLineF(*(foot - along * span), *(foot + along * span))
        painter.setPen(QPen(_with_alpha(scene.colours.surface, 0.8), 4.5 * scene.scale))
        painter.drawLine(whole)
        pen = QPen(colour, 2.4 * scene.scale)
        if not emphasis.editable:
            pen.setDashPattern([3, 2.2])
        painter.setPen(pen)
        painter.drawLine(whole)
        if emphasis.editable:
            head = 13 * scene.scale
            painter.drawLine(QLineF(*foot, *(tip - up * head / 2)))
            corners = (
                tip + up * head / 3,
                *(tip - (up + side * along) * head for side in (0.6, -0.6)),
            )
            painter.setPen(QPen(QColor(scene.colours.surface), 1.2))
            painter.setBrush(colour)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))


def margins(painter: QPainter, scene: Scene, emphasis: Emphasis) -> None:
    for margin in emphasis.margins:
        pen = QPen(class_colour(margin.code, scene.colours), 1.6 * scene.scale)
        pen.setDashPattern([5, 3])
        painter.setPen(pen)
        for ends in margin.segments(scene.viewport.bounds):
            if np.abs(pixels := scene.viewport.to_pixels(ends)).max() < FAR_PIXELS:
                painter.drawLine(QLineF(*pixels.ravel()))


def highlight_batch(painter: QPainter, scene: Scene, rows: np.ndarray) -> None:
    """Draw a bold ring round each point of a batch."""
    places, radius = (
        scene.viewport.to_pixels(scene.plane.points[rows[:MOST_HIGHLIGHTED]]),
        scene.radius,
    )
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((scene.colours.ink, 5), (HIGHLIGHT, 2.6)):
        painter.setPen(QPen(QColor(colour), width * scene.scale))
        for place in places[(np.abs(places) < FAR_PIXELS).all(1)].tolist():
            painter.drawEllipse(QPointF(*place), radius + 6 * scene.scale, radius + 6 * scene.scale)


def line_segments(painter: QPainter, scene: Scene, pieces: np.ndarray) -> None:
    """Draw a line made of short segments, given as a (segments, 2, 2) array."""
    lines = _visible_lines(scene, pieces)
    for colour, width in ((scene.colours.surface, 5.5), (scene.colours.ink, 2.6)):
        painter.setPen(QPen(QColor(colour), width * scene.scale, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines(lines)


def loss_halos(painter: QPainter, scene: Scene, values: np.ndarray) -> None:
    """Draw a halo round each point, with an area that grows with its loss."""
    places = scene.viewport.to_pixels(scene.plane.points)
    radii = scene.radius * np.sqrt(1 + 7 * np.minimum(values, 5))
    halos = QPainterPath()  # one shape, so that overlaps grow no denser
    halos.setFillRule(Qt.FillRule.WindingFill)
    for row in np.flatnonzero((values > 0.02) & (np.abs(places) < FAR_PIXELS).all(1)).tolist():
        halos.addEllipse(QPointF(*places[row]), radii[row], radii[row])
    painter.fillPath(halos, _with_alpha(scene.colours.ink, 0.2))


def loss_numbers(painter: QPainter, scene: Scene, values: np.ndarray) -> None:
    """Write the largest losses beside their points, wherever there is space."""
    places = scene.viewport.to_pixels(scene.plane.points)
    rows = np.flatnonzero((np.abs(places) < FAR_PIXELS).all(1))
    painter.setPen(QColor(scene.colours.ink))
    metrics, size = painter.fontMetrics(), scene.radius
    taken = [QRectF(x - size, y - size, 2 * size, 2 * size) for x, y in places.tolist()]
    largest = rows[np.argsort(-values[rows], kind="stable")[:MOST_LOSSES_WRITTEN]]
    for row in largest[values[largest] >= 0.01].tolist():
        text, (x, y), gap = number(values[row]), places[row], size + 6 * scene.scale
        width, height = metrics.horizontalAdvance(text), metrics.capHeight() + 4
        beside = (
            (x + gap, y - height / 2), (x - gap - width, y - height / 2),
            (x - width / 2, y - gap - height), (x - width / 2, y + gap),
        )  # fmt: skip
        for box in (QRectF(*corner, width, height) for corner in beside):
            if not any(map(box.intersects, taken)):
                taken.append(box)
                painter.drawText(QPointF(box.left(), box.bottom() - 2), text)
                break
