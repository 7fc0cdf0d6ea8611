"""Precision-recall and ROC curves, with a threshold to drag along them; and calibration."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QStackedWidget

from lcgui.core.comparing.calibration import why_missing
from lcgui.core.comparing.rankings import Ranking
from lcgui.core.data import scores
from lcgui.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    IconButton,
    Segmented,
    button,
    column,
    group,
    row,
    set_role,
)
from lcgui.gui.widgets.plot import Dot, Dots, Line, Plot
from lcgui.gui.widgets.slider import Slider
from lcgui.gui.workspaces.compare import reliability
from lcgui.gui.workspaces.compare.page import series_colour

_KINDS = {"pr": "Precision-recall", "roc": "ROC", "calibration": "Calibration"}
_TITLES = {"pr": "precision against recall", "roc": "recall against false positive rate"}
_AREAS = {"pr": "AP", "roc": "AUC"}


class _ThresholdPlot(Plot):
    dragged = Signal(float, float)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            at = self.position(event)
            self.dragged.emit(at.x(), at.y())


class ThresholdPanel(QFrame):
    moved = Signal()
    adopted = Signal(float)
    """Sent with a threshold that the user wants the model to use."""

    def __init__(self) -> None:
        super().__init__()
        set_role(self, "card")
        self._rankings: Mapping[int, Ranking | str] = {}
        self.ranking: Ranking | None = None
        """The first run's ranking. The threshold belongs to that run."""
        self.labels: Mapping[int, str] = {}
        """The runs' full names, by index."""
        self.part, self.target_name = "", ""
        """The samples that the first run was scored on, and the class that is ranked."""
        self.index = 0
        tips = {kind: f"Show {title}." for kind, title in _TITLES.items()}
        self.kind = Segmented("curve", _KINDS, tips | {"calibration": reliability.TIP})
        self.kind.show_value("pr")
        self.kind.chosen.connect(self._draw)
        self.target = Choice("Class", "The class that counts as positive. All others are negative.")
        self.plot = _ThresholdPlot("Curves", "Drag the ring along the curve to move the threshold.")
        self.plot.dragged.connect(self._drag)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self._ring = Dots()
        self.plot.item.addItem(self._ring, ignoreBounds=True)
        self.plot.controls.append(self._ring)
        self.slider = Slider("Threshold", "With a higher threshold, fewer samples are positive.")
        self.slider.valueChanged.connect(lambda place: self.move_to(self.slider.maximum() - place))
        self.reset = IconButton(
            "reset",
            "Reset the threshold",
            "Go back to the model's own threshold.",
            lambda: self.move_to(self.ranking.own if self.ranking else 0),
        )
        self.adopt = button(
            "Use threshold", "Give the model this threshold, and go to Explore.", self._adopt
        )
        self.level, self.read_out = ElidedLabel(), ElidedLabel()
        self.diagram, self._figures = reliability.ReliabilityDiagram(), QStackedWidget()
        sliding = row((self.level, 2), (self.slider, 3), self.reset, spacing=4)
        self._figures.addWidget(group((self.plot, 1), sliding, spacing=3))
        self._figures.addWidget(self.diagram)
        column(
            row(self.kind, None, (self.target, 1), self.adopt),
            (self._figures, 1),
            self.read_out,
            on=self,
            margin=10,
            spacing=3,
        )

    @property
    def is_moved(self) -> bool:
        return self.ranking is not None and self.index != self.ranking.own

    def show_rankings(self, rankings: Mapping[int, Ranking | str]) -> None:
        """Show the rankings, which are keyed by the index of their run."""
        self._rankings, before = rankings, self.ranking
        first = next(iter(rankings.values()), "")
        self.ranking = first if isinstance(first, Ranking) else None
        if self.ranking and self.ranking is not before:
            self.index = self.ranking.own
        self.slider.setEnabled(self.ranking is not None)
        self._draw()

    def _draw(self) -> None:
        kind = self.kind.value
        self._figures.setCurrentIndex(kind == "calibration")
        if kind == "calibration":
            self._draw_calibration()
            return
        self.plot.describe(_TITLES[kind])
        self.plot.name_axes(*reversed(_TITLES[kind].split(" against ")))
        self.plot.set_axes((-0.02, 1.02), (0, 1.01))
        self.plot.show_lines(
            [
                Line(
                    *ranking.curve(kind),
                    series_colour(index),
                    f"run {index + 1}: {area}",
                    label=f"{self.labels.get(index, index + 1)}: {area}",
                )
                for index, ranking in sorted(self._rankings.items())
                if isinstance(ranking, Ranking)
                for area in [f"{_AREAS[kind]} {ranking.area(kind):.3f}"]
            ]
        )
        self.move_to(self.index)

    def _draw_calibration(self) -> None:
        series = [
            (ranking.calibration, series_colour(at), f"run {at + 1}", self.labels.get(at, ""))
            for at, ranking in sorted(self._rankings.items())
            if isinstance(ranking, Ranking)
        ]
        self.diagram.show_series(self.part, self.target_name, series)
        left_out = [name for bins, _, name, _ in series if why_missing(bins)]
        notes = [each for each in self._rankings.values() if isinstance(each, str)]
        if 0 < len(left_out) < len(series):
            notes.append(f"There are no probabilities for {', '.join(left_out)}.")
        self.read_out.show_text(" ".join(notes), "muted")
        self.index = self.ranking.own if self.ranking else 0
        self.adopt.setEnabled(False)
        self.moved.emit()

    def _adopt(self) -> None:
        if self.ranking:
            self.adopted.emit(self.ranking.level(self.index))

    def _drag(self, x: float, y: float) -> None:
        if self.ranking:
            self.move_to(self.ranking.nearest(self.kind.value, x, y))

    def move_to(self, index: int) -> None:
        self.index, ranking = index, self.ranking
        self._ring.setVisible(ranking is not None)
        self.reset.setEnabled(self.is_moved)
        self.adopt.setEnabled(self.is_moved and index > 0)
        if ranking is None:
            self.level.show_text("threshold", "faint")
            self.read_out.show_text(str(next(iter(self._rankings.values()), "")), "muted")
        else:
            last, run = len(ranking.thresholds) - 1, next(iter(self._rankings))
            self.slider.show_position(last - index, last)
            self.slider.setPageStep(max(last // 20, 1))
            x, y = ranking.curve(self.kind.value)
            self._ring.show_dots([Dot(x[index], y[index], series_colour(run), 7.5, hollow=True)])
            level = f"{ranking.level(index):.4g}" if index else "above all scores"
            self.level.show_text(f"threshold {level}" if self.is_moved else "model's threshold")
            values = ranking.scores(index)
            parts = (f"{scores.TITLES[n]} {scores.shown(values[n])}" for n in scores.SCORES[1:])
            self.read_out.show_text("    ".join(parts))
        self.moved.emit()
