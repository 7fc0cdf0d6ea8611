"""A photograph with boxes drawn over it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.core.detection.detection_view import DetectionView
from lcgui.gui.widgets.basic import described
from lcgui.gui.widgets.printing import Figure
from lcgui.gui.widgets.theme import look

TOO_SMALL = "The photograph is smaller than the window. Lower the Smallest slider."
_LEAST_DRAG = 8


def as_image(picture: np.ndarray) -> QImage:
    """Convert a (height, width, 1, 3 or 4) uint8 array to an image."""
    picture = np.ascontiguousarray(picture)
    height, width, channels = picture.shape
    kinds = QImage.Format
    kind = {1: kinds.Format_Grayscale8, 3: kinds.Format_RGB888, 4: kinds.Format_RGBA8888}[channels]
    return QImage(picture.data, width, height, width * channels, kind).copy()


class PhotoOverlay:
    """Draws boxes given in a photograph's pixels. Lines and text keep their size on screen."""

    def __init__(self, painter: QPainter, area: QRectF, size: tuple[int, int]) -> None:
        self.painter, self.area, self._zoom = painter, area, area.width() / size[0]
        self._tags: list[tuple[QRectF, QColor, str]] = []

    def rect(self, box: np.ndarray) -> QRectF:
        left, top, right, bottom = (box * self._zoom).tolist()
        return QRectF(left, top, right - left, bottom - top).translated(self.area.topLeft())

    def box(
        self,
        box: np.ndarray,
        colour: QColor,
        text: str = "",
        thin: bool = False,
        dashed: bool = False,
    ) -> None:
        painter, rect, width = (
            self.painter,
            self.rect(box),
            (1 if thin else 2 if dashed else 3) * look.scale,
        )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if not thin:  # a dark edge, so that it shows on any photograph
            painter.setPen(QPen(QColor(0, 0, 0, 150), width + 2))
            painter.drawRect(rect)
        painter.setPen(
            QPen(colour, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        )
        painter.drawRect(rect)
        if text:
            self._tags.append((rect, colour, text))

    def write_tags(self) -> list[QRectF]:
        """Draw the boxes' tags on top of all boxes, inside the picture, and return their places.

        The last box's tag is placed first. A tag with no free space along its box is left out.
        """
        painter, area, metrics = self.painter, self.area, self.painter.fontMetrics()
        taken: list[QRectF] = []
        for rect, colour, text in reversed(self._tags):
            width, height = metrics.horizontalAdvance(text) + 6, metrics.height()
            left = max(min(rect.x(), area.right() - width), area.x())
            top = max(rect.y() - height, area.y())
            last = max(min(rect.bottom(), area.bottom()) - height, top)
            places = (QRectF(left, y, width, height) for y in np.arange(top, last + 1, height + 1))
            tag = next((x for x in places if not any(map(x.intersects, taken))), None)
            if tag is None:
                continue
            taken.append(tag)
            painter.fillRect(tag, colour)
            painter.setPen(QColor("black" if colour.lightnessF() > 0.44 else "white"))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
        return taken


class PhotoView(QWidget):
    """Shows a photograph. Its signals give positions in the photograph's pixels."""

    clicked = Signal(float, float)
    hovered = Signal(float, float)
    drawn = Signal(object)

    def __init__(
        self,
        name: str,
        tip: str,
        draw_overlay: Callable[[PhotoOverlay, DetectionView], object],
        user_draws: bool = False,
    ) -> None:
        super().__init__()
        described(self, name, tip)
        self._draw_overlay, self._user_draws = draw_overlay, user_draws
        self._view: DetectionView | None = None
        self._image, self._scaled = QImage(), QImage()
        self._drag: tuple[QPointF, QPointF] | None = None
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        if user_draws:
            self.setCursor(Qt.CursorShape.CrossCursor)

    def show_view(self, view: DetectionView) -> None:
        if self._view is None or self._view.picture is not view.picture:
            self._image, self._scaled = as_image(view.picture), QImage()
        self._view = view
        self.update()

    @property
    def area(self) -> QRectF:
        size = QSizeF(*self._view.photograph.size) if self._view else QSizeF(1, 1)
        size.scale(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(QPointF(), size)
        area.moveCenter(QRectF(self.rect()).center())
        return area

    def figure(self) -> Figure | None:
        area = QRectF(QPointF(), self.area.size())
        size = round(area.width()), round(area.height())
        draw = lambda painter, _: self._paint(painter, area, self._image)  # noqa: E731
        return Figure(size, draw, clips=True) if self._view else None

    def _paint(self, painter: QPainter, area: QRectF, image: QImage) -> None:
        assert self._view is not None
        painter.save()
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, image)
        painter.setClipRect(area)
        overlay = PhotoOverlay(painter, area, self._view.photograph.size)
        self._draw_overlay(overlay, self._view)
        overlay.write_tags()
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._view is None or self.area.isEmpty():
            return
        pixels = (self.area.size() * self.devicePixelRatioF()).toSize().expandedTo(QSize(1, 1))
        if self._scaled.size() != pixels:
            self._scaled = self._image.scaled(
                pixels, mode=Qt.TransformationMode.SmoothTransformation
            )
        with QPainter(self) as painter:
            self._paint(painter, self.area, self._scaled)
            if self._drag:
                painter.setPen(QPen(QColor("white"), 2, Qt.PenStyle.DashLine))
                painter.drawRect(QRectF(*self._drag).normalized())

    def _to_photograph(self, point: QPointF) -> tuple[float, float]:
        assert self._view is not None
        at = (point - self.area.topLeft()) * (self._view.photograph.size[0] / self.area.width())
        return at.x(), at.y()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._view and self._user_draws and event.button() == Qt.MouseButton.LeftButton:
            self._drag = event.position(), event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, since the first has already been handled."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
            self.update()
        elif self._view:
            self.hovered.emit(*self._to_photograph(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            return
        rect, self._drag = QRectF(self._drag[0], event.position()).normalized(), None
        inside = rect.intersected(self.area)
        if max(rect.width(), rect.height()) < _LEAST_DRAG:
            self.clicked.emit(*self._to_photograph(event.position()))
        elif min(inside.width(), inside.height()) >= _LEAST_DRAG:
            self.drawn.emit(
                np.r_[
                    self._to_photograph(inside.topLeft()), self._to_photograph(inside.bottomRight())
                ]
            )
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(np.nan, np.nan)
