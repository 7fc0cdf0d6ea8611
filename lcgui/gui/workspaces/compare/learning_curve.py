"""The Learning curve page: the score against the number of training samples."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from lcgui.core.comparing.learning_curve import LearningCurve
from lcgui.core.data import scores
from lcgui.core.learning import settings_text
from lcgui.core.results.learning_curve import LearningCurveRequest
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import ElidedLabel, card, column, label, row
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.page import ScoreChoice, score_range
from lcgui.gui.workspaces.compare.parameter_values import model_choice
from lcgui.gui.workspaces.compare.results import JobPage

_IDLE = "Would more data help?\nA learning curve trains the model on more and more of the samples."


class LearningCurvePage(JobPage):
    file_name, kind = "learning curve", LearningCurveRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        tip = "Score the model at each size. If you cancel, the finished sizes stay."
        super().__init__(state, writes, scoring, "Run", tip)
        self.model = model_choice(state)
        self.score = ScoreChoice("Score", "The score to plot.")
        self.score.chosen.connect(self.refresh)
        self.plot = Plot("Learning curve", "The mean score over the folds, at each size.")
        self._figures = QStackedWidget()
        self._figures.addWidget(self._empty_view)
        self._figures.addWidget(self.plot)
        self._heading = ElidedLabel()
        self.note = label(role="warning", wrap=True)
        self.verdict = label(role="title", wrap=True)
        self.baseline = label(role="muted", wrap=True)
        choices = label("Model", "heading"), (self.model, 1), label("Score", "heading"), self.score
        controls = row(*choices, (self._heading, 4), self._run_place, spacing=12)
        texts = column(self.verdict, self.baseline, spacing=0)
        column(card(controls, (self._figures, 1), self.note, texts, margin=12), on=self)

    def _request(self) -> LearningCurveRequest:
        document = self._state.document
        return LearningCurveRequest(document.settings, self.score.value, document.positive_class)

    def _restore_controls(self, result: LearningCurve) -> None:
        self.score.show_value(result.score)

    def _update_controls(self) -> None:
        self.model.show_value(self._state.document.settings.model)
        self.score.follow(self._state.document.data)

    def _show(self, note: str) -> None:
        curve: LearningCurve | None = self.value
        if self.job.preview_value:
            curve, note = self.job.preview_value, ""
        self._show_empty(note or _IDLE)
        self._figures.setCurrentWidget(self.plot if curve else self._empty_view)
        self._heading.show_text(curve.folds.description if curve else "", "muted")
        self.verdict.setText(curve.verdict if curve else "")
        self.baseline.setText(curve.folds.baseline_text(curve.score) if curve else "")
        self.note.setText(" ".join(filter(None, (note, *curve.notes))) if curve else "")
        self.note.setVisible(bool(self.note.text()))
        if curve:
            self._show_curve(curve)

    def _show_curve(self, curve: LearningCurve) -> None:
        x, score, colours = np.array(curve.samples, float), curve.score, look.colours
        lines = [
            Line(
                x, np.array([cell.mean(score) for cell in cells]), colour, name, dots=True,
                dashed=name == "validation",
                spread=np.array([cell.std(score) for cell in cells]),
            )
            for (name, cells), colour in zip(
                curve.series.items(), (colours.muted, colours.accent), strict=True
            )
        ]  # fmt: skip
        across = np.array([0, np.mean(curve.folds.sizes, 0)[0]])
        lines.append(Line(across, np.full(2, curve.baseline), colours.faint, "baseline"))
        title, remark = scores.TITLES[score], "bands: ± one standard deviation over the folds"
        self.plot.describe(
            f"Learning curve of {settings_text.title(curve.settings)}", "training samples", remark
        )
        self.plot.name_axes("training samples", title)
        low, high = score_range(np.concatenate([edge for line in lines for edge in line.band]))
        self.plot.set_axes((0, across[1]), (low, min(high, 1)), whole_x=True)
        self.plot.show_lines(lines)
