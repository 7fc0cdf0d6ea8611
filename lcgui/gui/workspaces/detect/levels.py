"""The image pyramid: the photograph at every size, each with a window of the same fixed size."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.core.base.words import counted
from lcgui.core.detection.detection_view import DetectionView
from lcgui.core.detection.pyramid import FACTOR
from lcgui.gui.widgets.basic import column, described, label
from lcgui.gui.widgets.printing import Figure
from lcgui.gui.widgets.theme import class_colour
from lcgui.gui.workspaces.detect.photo import TOO_SMALL, PhotoOverlay, as_image

_GAP = 6


class PyramidLevels(QWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        described(self, "Pyramid", "Click a level to slide the window over it.")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._view: DetectionView | None = None
        self._image = QImage()

    def show_view(self, view: DetectionView) -> None:
        if self._view is None or self._view.picture is not view.picture:
            whole = as_image(view.picture)
            smooth = Qt.TransformationMode.SmoothTransformation
            self._image = whole.scaled(640, 640, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        self._view = view
        self.update()

    def areas(self) -> list[QRectF]:
        """Lay the levels out in rows, at the largest common scale at which they fit."""
        sizes = [QSizeF(*x.size) for x in self._view.scan.pyramid.levels] if self._view else []
        zoom = self.width() / sizes[0].width() if sizes else 0
        while True:
            areas, x, y, bottom = [], 0.0, 0.0, 0.0
            for size in sizes:
                if x and x + size.width() * zoom > self.width():
                    x, y = 0, bottom + _GAP
                areas.append(QRectF(QPointF(x, y), size * zoom))
                x, bottom = areas[-1].right() + _GAP, max(bottom, areas[-1].bottom())
            if bottom <= self.height() or zoom < 1e-3:
                return areas
            zoom *= 0.96

    def figure(self) -> Figure | None:
        size = self.width(), self.height()
        return Figure(size, lambda painter, _: self._paint(painter), True) if self._view else None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        if (view := self._view) is None:
            return
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for level, area in enumerate(self.areas()):
            painter.save()
            painter.drawImage(area, self._image)
            painter.setClipRect(area)
            best, colour = view.best(level), class_colour(view.scan.detector.positive)
            text = f"{view.scan.maps[level][best]:.1f}"
            overlay = PhotoOverlay(painter, area, view.photograph.size)
            overlay.box(view.window(level, *best), colour, text)
            overlay.write_tags()
            painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for level, area in enumerate(self.areas()):
            if event.button() == Qt.MouseButton.LeftButton and area.contains(event.position()):
                self.picked.emit(level)


class PyramidPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.levels, self.caption = PyramidLevels(), label(role="muted", wrap=True)
        column((self.levels, 1), self.caption, on=self)

    def show_view(self, view: DetectionView) -> None:
        self.levels.show_view(view)
        maps, (height, width, _) = view.scan.maps, view.scan.detector.shape
        if not maps:
            self.caption.setText(TOO_SMALL)
            return
        levels, windows = counted(len(maps), "level"), counted(sum(x.size for x in maps), "window")
        self.caption.setText(
            f"The window is always {width} x {height} pixels. Each level is {FACTOR} times smaller "
            f"than the one before. The pyramid has {levels} and {windows}. Each level shows its "
            "best window."
        )
