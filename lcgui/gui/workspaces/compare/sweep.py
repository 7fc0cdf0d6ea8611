"""The Sweep page: one setting as a curve with its spread, or two as a heat map."""

from dataclasses import asdict
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLayout, QSpinBox, QStackedWidget

from lcgui.core.comparing import sweep
from lcgui.core.comparing.sweep import Sweep
from lcgui.core.data import scores
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS
from lcgui.core.results.sweep import SweepRequest
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    Segmented,
    button,
    card,
    column,
    described,
    group,
    label,
    row,
    set_role,
)
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.heat_map import HeatMap, HeatMapData
from lcgui.gui.workspaces.compare.page import ScoreChoice, score_range
from lcgui.gui.workspaces.compare.parameter_values import ParameterValues, model_choice
from lcgui.gui.workspaces.compare.results import JobPage

_SPLITS = {"folds": "Cross-validation", "split": "Validation split"}
_SPLIT_TIPS = {
    "folds": "Each fold has about the same mix of classes as the whole data.",
    "split": "Score the validation samples of Explore.",
}


class SweepPage(JobPage):
    file_name, kind = "sweep", SweepRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        super().__init__(
            state,
            writes,
            scoring,
            "Run sweep",
            "Score every value. If you cancel, the finished values stay.",
        )
        self._defaults: tuple[bool, str] | None = None
        self.model = model_choice(state)
        self.first = ParameterValues(self, "Vary")
        self.second = ParameterValues(self, "Also vary", optional=True)
        self.split = Segmented("scored by", _SPLITS, _SPLIT_TIPS)
        self.split.show_value("folds")
        self.folds = described(QSpinBox(), "Folds", "The number of folds.")
        self.folds.setRange(2, 100)
        self.folds.setValue(5)
        self.folds.setSuffix(" folds")
        self.folds.setKeyboardTracking(False)
        self.shuffle = described(
            QCheckBox("shuffled"),
            "Shuffle",
            "Mix the samples before making the folds. Leave it off if rows next to each other are "
            "almost copies, as in folders of pictures and pedestrian files.",
        )
        self.score = ScoreChoice("Score", "The best settings have the highest value of this.")
        for signal in (
            self.first.changed,
            self.second.changed,
            self.split.chosen,
            self.folds.valueChanged,
            self.shuffle.clicked,
            self.score.chosen,
        ):
            signal.connect(self.refresh)
        self._fold_controls = group(row((self.folds, 1), self.shuffle))

        def titled(title: str, choice: Choice) -> QLayout:
            return row((label(title, "heading"), 1), (choice, 3))

        self._controls = card(
            titled("Model", self.model),
            group(titled("Vary", self.first.name), self.first.values),
            group(titled("and", self.second.name), self.second.values),
            group(titled("Score", self.score), self.split, self._fold_controls),
            self._run_place,
            None,
            spacing=16,
            margin=12,
        )

        self.plot = Plot("Sweep", "The mean score, ± one standard deviation over the folds.")
        self.map = HeatMap("Sweep", "The mean score of each cell. The best cell has an outline.")
        self._figures = QStackedWidget()
        for figure in (self._empty_view, self.plot, self.map):
            self._figures.addWidget(figure)
        self._heading = ElidedLabel()
        self.note = label(role="warning", wrap=True)
        self.verdict = label(role="title", wrap=True)
        self.baseline = label(role="muted", wrap=True)
        self.adopt = button("Use the best", "Give the model the best settings.", self._adopt)
        results = card(
            self._heading,
            (self._figures, 1),
            self.note,
            row((column(self.verdict, self.baseline, spacing=0), 1), self.adopt),
            margin=12,
        )
        row(self._controls, (results, 1), on=self)

    def _request(self) -> SweepRequest:
        document, axes = self._state.document, self.first.axis() | self.second.axis()
        count = self.folds.value() if self.split.value == "folds" else None
        return SweepRequest.of(document, axes, self.score.value, count, self.shuffle.isChecked())

    def _commit_text(self) -> None:
        self.first.commit_text()
        self.second.commit_text()
        self.folds.interpretText()

    def _restore_controls(self, result: Sweep) -> None:
        for parameter, axis in zip_longest((self.first, self.second), result.axes.items()):
            parameter.restore(*axis or (None, ()))
        count = len(result.folds.sizes)
        self.split.show_value("folds" if count > 1 else "split")
        if count > 1:
            with QSignalBlocker(self.folds):
                self.folds.setValue(count)
            self.shuffle.setChecked(result.folds.shuffled)
        self.score.show_value(result.score)

    def _update_controls(self) -> None:
        document = self._state.document
        self.model.show_value(document.settings.model)
        self.first.update_for(document, lambda name: name != "seed")
        self.second.update_for(document, lambda name: name not in ("seed", self.first.name.value))
        defaults = (not document.data.ordered, scores.main_score(document.data.counts))
        if defaults != self._defaults:
            self._defaults = defaults
            self.shuffle.setChecked(defaults[0])
            self.score.show_value(defaults[1])
        self._fold_controls.setVisible(self.split.value == "folds")
        self.shuffle.setVisible(not document.data.in_time_order)
        self._controls.setFixedWidth(look.px(268))

    def _show(self, note: str) -> None:
        result: Sweep | None = self.value
        best = result.best if result else None
        wins = result is not None and result.winner is not None
        self.adopt.setVisible(best is not None)
        set_role(self.adopt, "primary" if wins and not (self.job.busy or note) else "")
        self.verdict.setText(result.verdict if result and best else "")
        self.baseline.setText(result.baseline if result and wins else "")
        self._show_empty(note or "A sweep scores the model at each of the values on the left.")
        if result is None:
            self._figures.setCurrentWidget(self._empty_view)
            self._heading.show_text("")
            self.note.hide()
            return
        self._heading.show_text(result.heading, "muted")
        self.note.setText(" ".join(filter(None, (note, *result.folds.notes, result.failure_note))))
        self.note.setVisible(bool(self.note.text()))
        name, values = next(iter(result.axes.items()))
        spacing = sweep.spacing(values) if len(result.axes) == 1 else None
        self._figures.setCurrentWidget(self.plot if spacing else self.map)
        if spacing:
            self._show_curve(result, name, spacing == "log")
        else:
            self.map.show_data(_heat_map_data(result))

    def _show_curve(self, result: Sweep, name: str, log: bool) -> None:
        values = np.array(result.axes[name], float)
        order = np.argsort(values)
        x = values[order]
        means, stds = result.means[order], result.stds[order]
        score, title = scores.TITLES[result.score], PARAMS[name].title
        spread = len(result.folds.sizes) > 1
        self.plot.describe(
            f"{score} against {title}", title, "band: ± one standard deviation" * spread
        )
        caption = "mean over the folds" if spread else "validation"
        line = Line(x, means, look.colours.accent, caption, dots=True, spread=stds)
        ends = score_range(np.concatenate(line.band))
        self.plot.set_axes((x[0], x[-1]), ends, log_x=log, whole_x=PARAMS[name].type is int)
        self.plot.show_lines([line])
        self.plot.mark(result.params(result.winner)[name] if result.winner else None, "best")
        self.plot.name_axes(title, score)

    def _adopt(self) -> None:
        if self.value and (best := self.value.best):
            adopted = settings_text.values_text(self.value.params(best))
            self._state.set_settings(**asdict(best.settings))
            self._state.status_message.emit(f"The model now has {adopted}.")


def _heat_map_data(result: Sweep) -> HeatMapData:
    """Make the heat map's data. The first setting goes across, and any second one down."""
    names = [
        (PARAMS[name].title, [settings_text.value_text(name, value) for value in values])
        for name, values in result.axes.items()
    ]
    (column_title, columns), (row_title, rows) = (*names, ("", [""]))[:2]
    means = result.means.reshape(len(columns), len(rows)).T

    def caption(row: int, column: int) -> str:
        cell = result.cells[column * len(rows) + row]
        if cell.failed or not cell.folds:
            return cell.remark
        spread = f"± {cell.std(result.score):.3f}" if len(cell.folds) > 1 else ""
        return f"{scores.shown(means[row, column])}\n{cell.remark or spread}".strip()

    def detail(row: int, column: int) -> str:
        cell = result.cells[column * len(rows) + row]
        where = settings_text.values_text(result.params(cell))
        return f"{where}: {' '.join(caption(row, column).split())}\n{cell.message}".strip()

    strength, ringed, ends = means, None, (0.0, 1.0)
    if result.best:
        # One very low score must not hide the differences among the others.
        low, high = np.nanpercentile(means, [15, 100])
        ends = min(low, high - 0.03), high
        strength = ((means - ends[0]) / (high - ends[0])).clip(0)
    if result.winner:
        ringed = divmod(result.cells.index(result.winner), len(rows))[::-1]
    legend = result.heading, f"mean {scores.TITLES[result.score]}", ends
    return HeatMapData(
        strength, rows, columns, row_title, column_title, caption, detail, ringed, *legend
    )
