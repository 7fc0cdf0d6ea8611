"""Detect's pages of boxes: the boxes found, and those before and after suppression."""

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from lcgui.core.base.words import counted
from lcgui.core.detection import scoring
from lcgui.core.detection.detection_view import DetectionView
from lcgui.core.formats.boxes import geometry
from lcgui.gui.controllers.crop_adding import CropAdding
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.widgets.basic import column, label, row
from lcgui.gui.widgets.theme import class_colour
from lcgui.gui.workspaces.detect.photo import TOO_SMALL, PhotoOverlay, PhotoView

_MOST_DRAWN = 600
_DRAWN_COLOUR = QColor("#7fe7ff")


def draw_found_boxes(
    overlay: PhotoOverlay, view: DetectionView, threshold: float, label_false_alarms: bool = False
) -> None:
    found, colour = view.found.above(threshold), class_colour(view.scan.detector.positive)
    for at in reversed(range(len(found))):
        false = (
            label_false_alarms and view.verdicts is not None and view.verdicts[at] == scoring.FALSE
        )
        overlay.box(found.boxes[at], colour, f"{found.scores[at]:.1f}" + " false" * bool(false))


class BoxesPage(QWidget):
    def __init__(self, detecting: Detecting, adding: CropAdding) -> None:
        super().__init__()
        self._detecting, self._adding = detecting, adding
        tip = "Click a false alarm, or drag a box around a missed object."
        self.photo = PhotoView("Photograph", tip, self._draw_overlay, user_draws=True)
        self.photo.clicked.connect(adding.add_false_alarm)
        self.photo.drawn.connect(adding.add_missed)
        self.caption = label(role="muted", wrap=True)
        column((self.photo, 1), self.caption, on=self)

    def show_view(self, view: DetectionView) -> None:
        self.photo.show_view(view)
        detecting = self._detecting
        count = counted(len(view.found.above(detecting.threshold)), "box", "boxes")
        words = [f"{count} of “{detecting.class_name}” with a score above {detecting.threshold:g}."]
        if not view.scan.maps:
            words.append(TOO_SMALL)
        if view.truth is not None:
            words.append("True boxes are dashed.")
        if missed := sum(not self._is_found(view, box) for box in self._adding.drawn_boxes):
            words.append(
                f"Still missed: {missed} that you drew. Lower Threshold, or draw more like it."
            )
        if view.trained:
            words.append("This photograph trained the model.")
        if not detecting.saved_model:
            words.append("Click a false alarm, or drag a box around a missed object.")
        self.caption.setText(" ".join(words))

    def _draw_overlay(self, overlay: PhotoOverlay, view: DetectionView) -> None:
        for box in () if view.truth is None else view.truth:
            overlay.box(box, QColor("white"), dashed=True)
        draw_found_boxes(overlay, view, self._detecting.threshold, label_false_alarms=True)
        for box in self._adding.drawn_boxes:
            text = "drawn" if self._is_found(view, box) else "drawn, still missed"
            overlay.box(box, _DRAWN_COLOUR, text, dashed=True)

    def _is_found(self, view: DetectionView, box: np.ndarray) -> bool:
        found = view.found.above(self._detecting.threshold).boxes
        return bool((geometry.overlaps(box[None], found) >= scoring.LEAST_OVERLAP).any())


class SuppressionPage(QWidget):
    def __init__(self, detecting: Detecting) -> None:
        super().__init__()
        self._detecting = detecting
        self.before = PhotoView(
            "Before suppression", "Every box above the threshold.", self._draw_overlay
        )
        self.after = PhotoView(
            "After suppression",
            "The boxes that are left.",
            lambda overlay, view: draw_found_boxes(overlay, view, detecting.threshold),
        )
        self.titles = label(role="heading"), label(role="heading")
        self.caption = label(role="muted", wrap=True)
        halves = zip(self.titles, (self.before, self.after), strict=True)
        both = row(*((column(title, (photo, 1)), 1) for title, photo in halves))
        column((both, 1), self.caption, on=self)

    def show_view(self, view: DetectionView) -> None:
        threshold = self._detecting.threshold
        parts = ("Before", self.before, view.scan.boxes), ("After", self.after, view.found)
        for title, (word, photo, found) in zip(self.titles, parts, strict=True):
            title.setText(f"{word}: {counted(len(found.above(threshold)), 'box', 'boxes')}")
            photo.show_view(view)
        self.caption.setText(
            "Boxes are checked from the highest score down. A box is removed if its Overlap with "
            f"a kept box is above {view.search.overlap:g}."
        )

    def _draw_overlay(self, overlay: PhotoOverlay, view: DetectionView) -> None:
        colour = class_colour(view.scan.detector.positive)
        for box in view.scan.boxes.above(self._detecting.threshold).boxes[:_MOST_DRAWN]:
            overlay.box(box, colour, thin=True)
