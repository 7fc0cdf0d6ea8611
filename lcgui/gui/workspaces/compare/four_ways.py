"""The Four ways page: each way's chosen value, its estimated score and its true score."""

import numpy as np
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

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
from lcgui.gui.widgets.basic import card, column, label, row, set_role
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.page import hint, score_range
from lcgui.gui.workspaces.compare.parameter_values import ParameterValues, model_choice
from lcgui.gui.workspaces.compare.results import JobPage

_LEGENDS = ("training", "test", "validation", "folds")


class WayCard(QFrame):
    def __init__(self, title: str, legend: str) -> None:
        super().__init__()
        set_role(self, "card")
        self._legend = legend
        self.plot = Plot(title, "The score that this way chooses by. The line marks its choice.")
        self.pick, self.promised, self.delivered = (
            label(role=role) for role in ("title", "figure", "figure")
        )
        self._summary = label(four_ways.WAYS[title], "muted", wrap=True)
        figures = (
            (column(label(name, "muted"), figure, spacing=0), 1)
            for name, figure in (("promises", self.promised), ("delivers", self.delivered))
        )
        column(
            (self.plot, 1),
            row(label("picks", "muted"), (self.pick, 1)),
            row(*figures),
            self._summary,
            on=self,
            margin=10,
            spacing=4,
        )

    def show_way(self, result: FourWays, way: Way) -> None:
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
        self.plot.mark(x[way.pick], "its choice")
        self.plot.name_axes(PARAMS[name].title, scores.TITLES[result.score])
        self.pick.setText(settings_text.values_text({name: result.values[way.pick]}))
        self.promised.setText(scores.shown(way.promised))
        self.delivered.setText(scores.shown(way.delivered))
        self._summary.setFixedHeight(2 * self._summary.fontMetrics().lineSpacing() + 2)


class FourWaysPage(JobPage):
    file_name, kind = "four ways", FourWaysRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        super().__init__(
            state, writes, scoring, "Run", "Choose the parameter in each of the four ways."
        )
        self.model, self.parameter = model_choice(state), ParameterValues(self, "Choose")
        self.parameter.changed.connect(self.refresh)
        self.cards = [WayCard(*names) for names in zip(four_ways.WAYS, _LEGENDS, strict=True)]
        self.hint, self._row, self._figures = hint(), QWidget(), QStackedWidget()
        row(*((each, 1) for each in self.cards), on=self._row)
        self._figures.addWidget(self.hint)
        self._figures.addWidget(self._row)
        self.note = label(role="muted", wrap=True)
        controls = row(
            label("Model", "heading"),
            (self.model, 1),
            label("  Choose", "heading"),
            (self.parameter.name, 1),
            label("  among", "heading"),
            (self.parameter.values, 4),
            self.run_button,
        )
        self._controls = card(controls, margin=8)
        column(self._controls, (self._figures, 1), self.note, on=self, spacing=6)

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
        in_lesson = self._state.presenting and self._state.view.controls is not None
        self._controls.setVisible(not (in_lesson and result and not note))
        self._figures.setCurrentWidget(self._row if result else self.hint)
        if result is None:
            idle = "Press Run to choose a value in four ways, and see what each choice is worth."
            self.hint.setText(note or ("Working…" if self.job.busy else idle))
            self.note.clear()
            return
        for each, way in zip(self.cards, result.ways, strict=True):
            each.show_way(result, way)
        self.note.setText(note or result.account)
        set_role(self.note, "warning" if note else "muted")
