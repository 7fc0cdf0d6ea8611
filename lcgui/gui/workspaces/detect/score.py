"""The Score page, which compares the boxes found with the true ones."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from lcgui.core.detection.detection_view import DetectionView
from lcgui.core.detection.scoring import FALSE_ALARMS, RECALLS, Curve
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import button, column, label, row
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.printing import TableData
from lcgui.gui.widgets.theme import class_colour, look
from lcgui.gui.workspaces.detect.kept_scores import KeptScores


class ScorePage(QWidget):
    def __init__(self, controllers: Controllers) -> None:
        super().__init__()
        self.setAccessibleName("Precision and recall at each threshold")
        self._detecting, self._keeping = controllers.detecting, controllers.score_keeping
        self._state = controllers.state
        self._curve: Curve | None = None
        self.precision = Plot("Precision against recall", "The marker is at the threshold.", 2)
        self.precision.name_axes("recall", "precision")
        self.precision.set_axes((0, 1), (0, 1))
        self.precision.describe("Precision", "recall")
        self.misses = Plot("Miss rate against false alarms", "The marker is at the threshold.", 2)
        self.misses.name_axes("false alarms per photograph", "miss rate")
        self.misses.set_axes((0.01, 10), (0, 1), log_x=True)
        self.misses.describe("Miss rate", "false alarms per photograph")
        self.summary, self.caption = label(role="strong", wrap=True), label(role="muted", wrap=True)
        tip = "Save this score in the project, to compare it with others and to report it."
        self.keep = button("Keep this score", tip, self._keeping.keep)
        self.kept = KeptScores(controllers.state, controllers.writes)
        self.kept.picked.connect(self._draw)
        plots = row((self.precision, 1), (self.misses, 1), spacing=28)
        column(row((self.summary, 1), self.keep), (plots, 1), self.caption, self.kept, on=self)

    def tables(self) -> Callable[[], Sequence[TableData]] | None:
        curve = self._curve
        return (lambda: [curve.table()]) if curve else None

    def show_view(self, view: DetectionView | None) -> None:
        """Show the score of the detector on screen. With no view, show only the kept scores."""
        detecting, album = self._detecting, self._detecting.photographs.album
        result = detecting.score.value if view else None
        curve = self._curve = result.curve if result else None
        if not (view and album and album.annotated):
            summary = "To score a detector, open photographs that have true boxes."
        elif result is None:
            done = detecting.score.progress.summary if detecting.score.progress else ""
            summary = detecting.score.error or f"Scoring… {done}"
        else:
            summary = result.summary(detecting.threshold) or "No true boxes are left to score on."
        self.summary.setText(summary)
        notes, earlier = list(result.notes) if result else [], detecting.earlier_curve
        if curve and earlier:
            was = f"{earlier.average_precision:.3f}"
            notes.insert(0, f"Before learning, on the same photographs: average precision {was}.")
        self.caption.setText(" ".join(notes))
        is_own = view is not None and detecting.saved_model is None
        self.keep.setVisible(is_own and self._state.shows_control("keep"))
        self.keep.setEnabled(self._keeping.can_keep)
        self._draw()

    def _draw(self) -> None:
        detecting, curve = self._detecting, self._curve
        precisions, misses = [], []
        if curve and detecting.detector:
            colour = class_colour(detecting.detector.positive)
            right, false = curve.at(detecting.threshold)
            recall, rate = right / curve.objects, false / curve.photographs
            precision = right / (right + false) if right + false else np.nan
            shown = max(rate, FALSE_ALARMS[0])
            precisions.append(Line(*curve.steps, colour, "precision"))
            precisions.append(Line(np.r_[recall], np.r_[precision], colour))
            misses.append(Line(FALSE_ALARMS, curve.miss_rates, colour, "miss rate"))
            misses.append(Line(np.r_[shown], np.r_[1 - recall], colour))
            if earlier := detecting.earlier_curve:
                muted = look.colours.muted
                precisions.append(Line(*earlier.steps, muted, "before learning"))
                misses.append(Line(FALSE_ALARMS, earlier.miss_rates, muted, "before learning"))
        for at, result in enumerate(self.kept.chosen):
            kept, style = result.value.now, (class_colour(2 + at), result.value.name, True)
            precisions.append(Line(RECALLS, np.array(kept.precisions), *style))
            misses.append(Line(FALSE_ALARMS, np.array(kept.miss_rates), *style))
        self.precision.show_lines(precisions)
        self.misses.show_lines(misses)
        if curve and detecting.detector:
            self.precision.mark(recall, "the threshold", (round(recall, 3), precision))
            place = shown if rate <= FALSE_ALARMS[-1] else None
            self.misses.mark(place, "the threshold", (round(rate, 3), 1 - recall))
        else:
            self.precision.mark(None)
            self.misses.mark(None)
