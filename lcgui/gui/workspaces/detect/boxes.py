"""The pages of boxes: as they are found, and before and after suppression."""

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from lcgui.core.base.words import counted
from lcgui.core.detection import boxes, scoring
from lcgui.core.detection.detection_view import DetectionView
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.widgets.basic import column, label, row
from lcgui.gui.widgets.theme import class_colour
from lcgui.gui.workspaces.detect.photo import TOO_SMALL, Photo, PhotoOverlay

_MOST_DRAWN = 600
_DRAWN = QColor("#7fe7ff")


def mark_found(
    marks: PhotoOverlay, sight: DetectionView, threshold: float, judged: bool = False
) -> None:
    found, colour = sight.found.above(threshold), class_colour(sight.scan.detector.positive)
    for at in reversed(range(len(found))):
        false = judged and sight.verdicts is not None and sight.verdicts[at] == scoring.FALSE
        marks.box(found.boxes[at], colour, f"{found.scores[at]:.1f}" + " false" * bool(false))


class BoxesPage(QWidget):
    def __init__(self, detecting: Detecting) -> None:
        super().__init__()
        self._detecting = detecting
        tip = "Click a false alarm, or drag a box round what was missed."
        self.photo = Photo("Photograph", tip, self._mark, draws=True)
        self.photo.clicked.connect(detecting.reject)
        self.photo.drawn.connect(detecting.mark)
        self.caption = label(role="muted", wrap=True)
        column((self.photo, 1), self.caption, on=self)

    def show_sight(self, sight: DetectionView) -> None:
        self.photo.show_sight(sight)
        detecting = self._detecting
        count = counted(len(sight.found.above(detecting.threshold)), "box", "boxes")
        words = [f"{count} of “{detecting.name}” with a score above {detecting.threshold:g}."]
        if not sight.scan.maps:
            words.append(TOO_SMALL)
        if sight.truth is not None:
            words.append("True boxes are dashed.")
        if missed := sum(not self._is_found(sight, box) for box in detecting.drawn):
            words.append(
                f"Still missed: {missed} that you drew. Lower Threshold, or draw more like it."
            )
        if sight.trained:
            words.append("This photograph trained the model.")
        if not detecting.opened:
            words.append("Click a false alarm, or drag a box round what was missed.")
        self.caption.setText(" ".join(words))

    def _mark(self, marks: PhotoOverlay, sight: DetectionView) -> None:
        for box in () if sight.truth is None else sight.truth:
            marks.box(box, QColor("white"), dashed=True)
        mark_found(marks, sight, self._detecting.threshold, judged=True)
        for box in self._detecting.drawn:
            text = "drawn" if self._is_found(sight, box) else "drawn, still missed"
            marks.box(box, _DRAWN, text, dashed=True)

    def _is_found(self, sight: DetectionView, box: np.ndarray) -> bool:
        found = sight.found.above(self._detecting.threshold).boxes
        return bool((boxes.overlaps(box[None], found) >= scoring.LEAST_OVERLAP).any())


class SuppressionPage(QWidget):
    def __init__(self, detecting: Detecting) -> None:
        super().__init__()
        self._detecting = detecting
        self.before = Photo("Before suppression", "Every box above the threshold.", self._mark)
        self.after = Photo(
            "After suppression",
            "The boxes that are left.",
            lambda marks, sight: mark_found(marks, sight, detecting.threshold),
        )
        self.titles = label(role="heading"), label(role="heading")
        self.caption = label(role="muted", wrap=True)
        halves = zip(self.titles, (self.before, self.after), strict=True)
        both = row(*((column(title, (photo, 1)), 1) for title, photo in halves))
        column((both, 1), self.caption, on=self)

    def show_sight(self, sight: DetectionView) -> None:
        threshold = self._detecting.threshold
        parts = ("Before", self.before, sight.scan.boxes), ("After", self.after, sight.found)
        for title, (word, photo, found) in zip(self.titles, parts, strict=True):
            title.setText(f"{word}: {counted(len(found.above(threshold)), 'box', 'boxes')}")
            photo.show_sight(sight)
        self.caption.setText(
            f"From the best down, a box goes if it shares more than {sight.search.overlap:.0%} of "
            "the smaller one with a box that stayed."
        )

    def _mark(self, marks: PhotoOverlay, sight: DetectionView) -> None:
        colour = class_colour(sight.scan.detector.positive)
        for box in sight.scan.boxes.above(self._detecting.threshold).boxes[:_MOST_DRAWN]:
            marks.box(box, colour, thin=True)
