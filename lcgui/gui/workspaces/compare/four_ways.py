"""The Four ways page: each way's chosen value, its promised score and its score on new data."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QFrame, QStackedWidget, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing import four_ways, sweep
from lcgui.core.comparing.four_ways import FourWays, Way
from lcgui.core.data import scores
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS
from lcgui.core.results.four_ways import FourWaysRequest
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import card, column, described, label, row, set_role
from lcgui.gui.widgets.plot import Dot, Dots, Line, Plot
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.page import score_range
from lcgui.gui.workspaces.compare.parameter_values import ParameterValues, model_choice
from lcgui.gui.workspaces.compare.results import JobPage

_LEGENDS = ("training", "test", "validation", "folds")


class WayCard(QFrame):
    def __init__(self, title: str, legend: str) -> None:
        super().__init__()
        set_role(self, "card")
        self._legend = legend
        self.plot = Plot(title, "The promised score, and the score on the untouched samples.")
        self._dots = Dots()
        self.plot.item.addItem(self._dots, ignoreBounds=True)
        self.pick, self.promised, self.delivered = (label(role="strong") for _ in range(3))
        self.excess = label(role="figure")
        lines = (
            ("chooses", self.pick, "The value that it chooses: the median over the splits."),
            ("promised", self.promised, "The score that you would report after choosing this way."),
            ("untouched", self.delivered, "The score on samples that had no part in the choice."),
            ("too high by", self.excess, "The promised score minus the untouched score."),
        )
        self._summary = label(four_ways.WAYS[title], "muted", wrap=True)
        rows = (
            row(described(label(name, "muted"), name, tip), None, figure)
            for name, figure, tip in lines
        )
        column((self.plot, 1), *rows, self._summary, on=self, margin=10, spacing=2)

    def show_way(self, result: FourWays, way: Way, curves: bool) -> None:
        (self._show_curves if curves else self._show_splits)(result, way)
        self.pick.setText(settings_text.values_text({result.name: result.values[way.pick]}))
        spreads = [f" ± {deviation:.3f}" for deviation in way.deviations] or ["", ""]
        self.promised.setText(scores.shown(way.promised) + spreads[0])
        self.delivered.setText(scores.shown(way.delivered) + spreads[1])
        excess = round(way.promised, 3) - round(way.delivered, 3)
        self.excess.setText(f"{excess:.3f}".replace("-", "−"))
        self._summary.setFixedHeight(2 * self._summary.fontMetrics().lineSpacing() + 2)

    def _show_splits(self, result: FourWays, way: Way) -> None:
        """Plot each split's two scores as dots, and their means as lines."""
        x, colours = np.arange(1.0, len(way.each) + 1), (look.colours.accent, look.colours.muted)
        every = np.concatenate([each.each[:, 1:].ravel() for each in result.ways])
        self.plot.set_axes((0.5, len(x) + 0.5), score_range(every), whole_x=True)
        self.plot.mark(None)
        self.plot.show_lines(
            [
                Line(x, np.full(len(x), way.promised), colours[0], "promised"),
                Line(x, np.full(len(x), way.delivered), colours[1], "untouched", dashed=True),
            ]
        )
        self._dots.show_dots(
            [
                Dot(at, score, colours[side], 2.5, hollow=bool(side))
                for at, both in zip(x, way.each[:, 1:], strict=True)
                for side, score in enumerate(both)
            ]
        )
        self.plot.name_axes("split", scores.TITLES[result.score])

    def _show_curves(self, result: FourWays, way: Way) -> None:
        """Plot the score that the way chooses by in the first split, for each value."""
        name, x = result.name, np.array(result.values, float)
        every = np.concatenate([result.untouched, *(each.seen for each in result.ways)])
        self.plot.set_axes(
            (x[0], x[-1]),
            score_range(every),
            log_x=sweep.spacing(result.values) == "log",
            whole_x=PARAMS[name].type is int,
        )
        self.plot.show_lines(
            [
                Line(x, way.seen, look.colours.accent, self._legend, dots=True),
                Line(x, result.untouched, look.colours.faint, "untouched", dashed=True),
            ]
        )
        self._dots.show_dots([])
        self.plot.mark(x[int(way.each[0, 0])], "its choice")
        self.plot.name_axes(PARAMS[name].title, scores.TITLES[result.score])


class FourWaysPage(JobPage):
    file_name, kind = "four ways", FourWaysRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        super().__init__(
            state, writes, scoring, "Run", "Choose the parameter in each of the four ways."
        )
        self.model, self.parameter = model_choice(state), ParameterValues(self, "Choose")
        self.parameter.changed.connect(self.refresh)
        self.cards = [WayCard(*names) for names in zip(four_ways.WAYS, _LEGENDS, strict=True)]
        self._row, self._figures = QWidget(), QStackedWidget()
        row(*((each, 1) for each in self.cards), on=self._row)
        self._figures.addWidget(self._empty_view)
        self._figures.addWidget(self._row)
        self.note = label(role="muted", wrap=True)
        self.curves = described(
            QCheckBox("how the first split chooses"),
            "Show the first split",
            "Plot the score that each way chooses by, for every value, in the first split.",
        )
        self.curves.clicked.connect(self.refresh)
        controls = row(
            label("Model", "heading"),
            (self.model, 1),
            label("  Choose", "heading"),
            (self.parameter.name, 1),
            label("  among", "heading"),
            (self.parameter.values, 4),
            self._run_place,
        )
        self._controls = card(controls, margin=8)
        below = row((self.note, 1), self.curves)
        column(self._controls, (self._figures, 1), below, on=self, spacing=6)

    def _request(self) -> FourWaysRequest:
        document = self._state.document
        name, values = next(iter(self.parameter.axis().items()), ("", ()))
        if any(type(value) not in (int, float) for value in values) or len(values) < 2:
            raise LcguiError("Give two numbers or more to choose among.")
        values = tuple(sorted(values))
        first = sweep.candidates(document.settings, {name: values})[0]
        return FourWaysRequest(first, name, values, document.positive_class)

    def _commit_text(self) -> None:
        self.parameter.commit_text()

    def _restore_controls(self, result: FourWays) -> None:
        self.parameter.restore(result.name, result.values)

    def _update_controls(self) -> None:
        document = self._state.document
        self.model.show_value(document.settings.model)
        self.parameter.update_for(
            document, lambda name: PARAMS[name].type in (int, float) and name != "seed"
        )

    def _show(self, note: str) -> None:
        result: FourWays | None = self.value
        self._controls.setVisible(not (self._state.limits_controls and result and not note))
        self._figures.setCurrentWidget(self._row if result else self._empty_view)
        many = bool(result and result.ways[0].deviations)
        self.curves.setVisible(many)
        self._show_empty(note or "Choose a value in four ways, and compare their scores.")
        if result is None:
            self.note.clear()
            return
        for each, way in zip(self.cards, result.ways, strict=True):
            each.show_way(result, way, self.curves.isChecked() or not many)
        self.note.setText(note or result.account)
        set_role(self.note, "warning" if note else "muted")
