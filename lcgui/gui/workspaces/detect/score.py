"""The Score page, which compares the boxes found with the true ones."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from lcgui.core.detection.detection_view import DetectionView
from lcgui.core.detection.scoring import Curve
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.widgets.basic import column, label, row
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.printing import TableData
from lcgui.gui.widgets.theme import class_colour, look

_FALSE_ALARMS = np.unique(np.geomspace(0.01, 10, 100).round(2))


class ScorePage(QWidget):
    def __init__(self, detecting: Detecting) -> None:
        super().__init__()
        self._detecting = detecting
        self._curve: Curve | None = None
        self.precision = Plot("Precision against recall", "The marker is at the threshold.", 2)
        self.precision.name_axes("recall", "precision")
        self.precision.set_axes((0, 1), (0, 1))
        self.misses = Plot("Miss rate against false alarms", "The marker is at the threshold.", 2)
        self.misses.name_axes("false alarms per photograph", "miss rate")
        self.misses.set_axes((0.01, 10), (0, 1), log_x=True)
        self.summary, self.caption = label(role="strong", wrap=True), label(role="muted", wrap=True)
        plots = row((self.precision, 1), (self.misses, 1), spacing=28)
        column(self.summary, (plots, 1), self.caption, on=self)

    def tables(self) -> Callable[[], Sequence[TableData]] | None:
        curve = self._curve
        return (lambda: [curve.table()]) if curve else None

    def show_view(self, view: DetectionView) -> None:
        detecting = self._detecting
        result, threshold = detecting.score.value, detecting.threshold
        curve = self._curve = result.curve if result else None
        if result is None:
            done = detecting.score.progress.summary if detecting.score.progress else ""
            summary = detecting.score.error or f"Scoring… {done}"
        else:
            summary = result.summary(threshold) or "No true boxes are left to score on."
        self.summary.setText(summary)
        notes, earlier = list(result.notes) if result else [], detecting.earlier_curve
        if curve and earlier:
            was = f"{earlier.average_precision:.3f}"
            notes.insert(0, f"Before learning, on the same photographs: average precision {was}.")
        self.caption.setText(" ".join(notes))
        if curve is None:
            for plot in (self.precision, self.misses):
                plot.show_lines([])
                plot.mark(None)
            return
        colour, (right, false) = class_colour(view.scan.detector.positive), curve.at(threshold)
        recall, rate = right / curve.objects, false / curve.photographs
        precision = right / (right + false) if right + false else np.nan
        self.precision.describe("Precision", "recall")
        self.misses.describe("Miss rate", "false alarms per photograph")
        for plot, name, trace, x, y, shown in (
            (self.precision, "precision", _precisions, recall, precision, recall),
            (self.misses, "miss rate", _miss_rates, rate, 1 - recall, max(rate, _FALSE_ALARMS[0])),
        ):
            lines = [Line(*trace(curve), colour, name), Line(np.r_[shown], np.r_[y], colour)]
            if earlier:
                lines.append(Line(*trace(earlier), look.colours.muted, "before learning"))
            plot.show_lines(lines)
            plot.mark(shown if x <= _FALSE_ALARMS[-1] else None, "the threshold", (round(x, 3), y))


def _precisions(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    return curve.steps


def _miss_rates(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    return _FALSE_ALARMS, np.array([curve.miss_rate(most) for most in _FALSE_ALARMS])
