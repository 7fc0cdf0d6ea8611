"""The Importance page: which columns the model needs, and how its prediction depends on one."""

from dataclasses import replace
from functools import partial

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.glossary import explained
from lcgui.core.base.tasks import Progress
from lcgui.core.comparing.importance import Importance
from lcgui.core.explaining.dependence import Dependence, dependence
from lcgui.core.results.declaration import Result
from lcgui.core.results.importance import ImportanceRequest, of_run
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.bars import BarColumn, Bars
from lcgui.gui.widgets.basic import Choice, column, label, row
from lcgui.gui.widgets.gallery import TileCaption
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.inspect.column_plot import ColumnPlot
from lcgui.gui.workspaces.panels.model_panel import ModelPanel


class ImportancePanel(ModelPanel):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state, training)
        self.found: Importance | None = None
        tip = "The longer a bar, the more the model needs that column. Click one to plot it."
        self.bars = Bars("Permutation importance", tip)
        self.bars.picked.connect(self._pick)
        self.column = Choice("Column", "The column to plot the prediction against.")
        self.column.chosen.connect(self.refresh_soon)
        tip = explained("partial dependence", "How the prediction follows one column.")
        self.figure_view = ColumnPlot("Prediction against a column", tip)
        self.remark = label(role="muted", wrap=True)
        self._varying: Query[Dependence] = Query(self, self._show_no_plot)
        self._queries.append(self._varying)
        chooser = row(label("Prediction against", "heading"), (self.column, 1))
        left = column((self.bars, 1), self.caption)
        row(
            (left, 1), (column(chooser, (self.figure_view, 1), self.remark), 1), on=self, spacing=16
        )
        for signal in (state.results_changed, look.changed):
            signal.connect(self.refresh_soon)

    def clear(self) -> None:
        self.found = None
        self.bars.show_bars()
        self._show_no_plot("")

    def refresh(self) -> None:
        document, run = self.state.document, self.training.run
        request = ImportanceRequest.of(document)
        known = (x for x in self.state.work.results if x.answers(request, document.data))
        result, ready = next(known, None), run if self.training.finished else None
        self.query.clear_unless(key := None if result else (request, document.data))
        if result is not None:
            self._show(result.value)
        elif ready is None:
            self.wait_for_model()
        elif self.query.key is None:
            self.clear()
            self.set_caption("Shuffling the columns…")
            self.query.ask(key, partial(of_run, ready, document), self._keep, self._on_progress)
        if result is None or ready is None:
            self._varying.clear()
            self._show_no_plot("")
        else:
            work = partial(dependence, ready.model, ready.problem, self.column.value)
            self._varying.ask((ready, self.column.value), work, self._show_plot)
            if self._varying.value and not self._varying.busy:  # the theme may have changed
                self._show_plot(self._varying.value)

    def _on_progress(self, progress: Progress) -> None:
        self.set_caption(f"Shuffling the columns… {progress.summary}")

    def _keep(self, result: Result) -> None:
        """Add the result to the project. One that was quick is replaced by the next."""
        self.state.add_result(replace(result, asked=not result.request.is_quick(self.data)))

    def _show(self, found: Importance) -> None:
        if found is not self.found:
            self.found, picked = found, self.column.value
            self.column.offer({fall.name: fall.name for fall in found.columns})
            self.column.setCurrentIndex(max(self.column.findText(picked or ""), 0))
        means, spreads = np.array([(fall.mean, fall.std) for fall in found.ranked]).T
        span = (means - spreads).min(initial=0), (means + spreads).max(initial=0)
        heading, texts = TileCaption(found.heading, colour="muted"), [x.text for x in found.ranked]
        names = [TileCaption(fall.name) for fall in found.ranked]
        self.bars.show_bars(names, [BarColumn(heading, means, texts, span, spreads)])
        self.bars.note = found.sentence
        self.set_caption(found.sentence)

    def _pick(self, place: int) -> None:
        if self.found is not None:
            self.column.show_value(self.found.ranked[place].names[0])
            self.refresh_soon()

    def _show_plot(self, found: Dependence) -> None:
        self.figure_view.show_dependence(found, self.state.document)
        self.figure_view.bars.note = found.caption
        self.remark.setText(found.caption)

    def _show_no_plot(self, reason: LcguiError | str) -> None:
        self.figure_view.clear()
        self.remark.setText(str(reason))
