"""The Sliding page: the window moving over one level, beside a map of every window's score."""

import math

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter
from PySide6.QtWidgets import QWidget

from lcgui.core.detection.detection_view import DetectionView
from lcgui.gui.widgets.basic import button, column, label, row
from lcgui.gui.widgets.slider import Slider
from lcgui.gui.widgets.theme import class_colour
from lcgui.gui.workspaces.detect.photo import TOO_SMALL, PhotoOverlay, PhotoView, as_image

_FRAME_MS, _FRAMES = 30, 400


class SlidingPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._view: DetectionView | None = None
        self._level: int | None = None
        """The level that is shown, or None for the level with the best window."""
        self._at: tuple[int, int] | None = None
        self.photo = PhotoView(
            "Sliding window", "Point at a place to put the window there.", self._draw_window
        )
        self.map = PhotoView("Score map", "Each window's score, at its centre.", self._draw_scores)
        for photo in (self.photo, self.map):
            photo.hovered.connect(self._on_hover)
        self.slider = Slider("Level", "Choose the size of the photograph.")
        self.slider.valueChanged.connect(self.show_level)
        self.slide = button("Slide", "Move the window over every place in turn.", self._toggle)
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._step)
        self._level_name, self._map_title = label(), label(role="heading")
        self.caption = label(role="muted", wrap=True)
        self._title = label(role="heading")
        left = column(self._title, (self.photo, 1))
        both = row((left, 1), (column(self._map_title, (self.map, 1)), 1))
        controls = row(self.slide, (self.slider, 1), self._level_name)
        column((both, 1), controls, self.caption, on=self)

    @property
    def level(self) -> int:
        maps = self._view.scan.maps if self._view else []
        if self._level is None:
            return int(np.argmax([each.max() for each in maps] or [0]))
        return max(min(self._level, len(maps) - 1), 0)

    @property
    def place(self) -> tuple[int, int]:
        """The window's row and column."""
        assert self._view is not None
        rows, columns = self._view.scan.maps[self.level].shape
        row, column = self._at or self._view.best(self.level)
        return min(row, rows - 1), min(column, columns - 1)

    def show_level(self, level: int) -> None:
        self._level, self._at = level, None
        self._refresh()

    def show_view(self, view: DetectionView) -> None:
        if self._view is None or self._view.photograph is not view.photograph:
            self._level = self._at = None
        self._view = view
        self._refresh()

    def _refresh(self) -> None:
        if (view := self._view) is None:
            return
        owner = "the linear model's" if view.scan.detector.rescorer else "the"
        self._title.setText(f"The window, and {owner} template")
        self.photo.show_view(view)
        self.map.show_view(view)
        self.slide.setText("Stop" if self._timer.isActive() else "Slide")
        self.slide.setEnabled(bool(maps := view.scan.maps))
        if not maps:
            self.caption.setText(TOO_SMALL)
            return
        level, (low, high) = self.level, view.span
        width, height = view.scan.pyramid.levels[level].size
        self.slider.show_position(level, len(maps) - 1)
        self._level_name.setText(f"Level {level + 1} of {len(maps)}: {width} x {height}")
        self._map_title.setText(f"Scores, from {low:.1f} or less (dark) to {high:.1f}")
        source_note = "The template shows the model's weights."
        if view.scan.detector.rescorer:
            source_note = "The template and the scores are those of the linear model on HOG."
        self.caption.setText(
            f"This window scores {maps[level][self.place]:.2f}. The level has "
            f"{maps[level].size:,} windows. {source_note}"
        )

    def _on_hover(self, x: float, y: float) -> None:
        if self._view and self._view.scan.maps and not self._timer.isActive():
            self._at = None if math.isnan(x) else self._view.nearest(self.level, x, y)
            self._refresh()

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._at = None
        else:
            self._at = 0, 0
            self._timer.start()
        self._refresh()

    def _step(self) -> None:
        scores = self._view.scan.maps[self.level] if self._view and self._view.scan.maps else None
        if scores is not None:
            row, column = self._at or (0, 0)
            at = row * scores.shape[1] + column + scores.size // _FRAMES + 1
            if at < scores.size:
                self._at = divmod(at, scores.shape[1])
                self._refresh()
                return
        self._toggle()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._timer.isActive():
            self._toggle()

    def _draw_window(self, overlay: PhotoOverlay, view: DetectionView) -> None:
        if not view.scan.maps:
            return
        window, painter = view.window(self.level, *self.place), overlay.painter
        if view.template is not None:
            painter.fillRect(overlay.rect(window), QColor(0, 0, 0, 110))
            light = np.broadcast_to(view.template, (*view.template.shape[:2], 4)).copy()
            light[..., :3] = 255
            painter.drawImage(overlay.rect(window), as_image(light))
        score = view.scan.maps[self.level][self.place]
        overlay.box(window, class_colour(view.scan.detector.positive), f"{score:.1f}")

    def _draw_scores(self, overlay: PhotoOverlay, view: DetectionView) -> None:
        if not view.scan.maps:
            return
        level, (row, column) = self.level, self.place
        heat, colour = view.heat(level), class_colour(view.scan.detector.positive)
        ramp = np.array([(0, 0, 0), colour.getRgb()[:3], (255, 255, 255)])  # type: ignore[index]
        table = np.array([np.interp(range(256), (0, 190, 255), part) for part in ramp.T]).T
        pixels = np.dstack([table.astype(np.uint8)[heat], np.full_like(heat, 235)])
        if self._timer.isActive():
            pixels.reshape(-1, 4)[row * heat.shape[1] + column + 1 :] = 0
        overlay.painter.fillRect(overlay.area, QColor(0, 0, 0, 130))
        overlay.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        overlay.painter.drawImage(overlay.rect(view.map_box(level)), as_image(pixels))
        overlay.box(view.window(level, row, column), QColor("white"), thin=True)
