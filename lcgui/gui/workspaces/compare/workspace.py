"""Compare's layout: its pages, and the bar that switches between pages and between results."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.base.words import counted
from lcgui.core.comparing import test_sets
from lcgui.core.data.dataset import Dataset
from lcgui.core.results.declaration import Result
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.study import StudyRequest
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import (
    ask,
    button,
    column,
    label,
    row,
    set_role,
)
from lcgui.gui.widgets.scrolling import show_page
from lcgui.gui.widgets.term_choice import TermChoice
from lcgui.gui.workspaces.compare.final_test import FinalTestPage
from lcgui.gui.workspaces.compare.four_ways import FourWaysPage
from lcgui.gui.workspaces.compare.leaderboard import LeaderboardPage
from lcgui.gui.workspaces.compare.learning_curve import LearningCurvePage
from lcgui.gui.workspaces.compare.page import ComparePage
from lcgui.gui.workspaces.compare.results import JobPage, ResultsPage
from lcgui.gui.workspaces.compare.runs import RunsPage
from lcgui.gui.workspaces.compare.study import StudyPage
from lcgui.gui.workspaces.compare.sweep import SweepPage
from lcgui.gui.workspaces.declaration import Tab, hide_tabs, tabs


def _title(result: Result, data: Dataset) -> str:
    """Name a result. Say so if its data only has the same name as the open data."""
    if result.data_name != data.name or result.data.samples == data.identity.samples:
        return result.title
    return f"{result.title} ({'older' if result.data.is_related(data.identity) else 'other'} data)"


class CompareWorkspace(QWidget):
    def __init__(self, controllers: Controllers, pages: Mapping[str, Tab]) -> None:
        super().__init__()
        state, scoring, writes = controllers.state, controllers.scoring, controllers.writes
        self._state, self._scoring, datasets = state, scoring, controllers.datasets
        self._builders: dict[str, Callable[[], ComparePage]] = {
            "leaderboard": partial(LeaderboardPage, state, writes, scoring, datasets),
            "runs": partial(RunsPage, state, writes, scoring, controllers.keeping),
            "sweep": partial(SweepPage, state, writes, scoring),
            "learning_curve": partial(LearningCurvePage, state, writes, scoring),
            "four_ways": partial(FourWaysPage, state, writes, scoring),
            "study": partial(StudyPage, state, writes, scoring),
            "test": partial(FinalTestPage, state, writes, scoring, datasets),
        }
        self._pages: dict[str, ComparePage] = {}
        self._stack = QStackedWidget()
        self.tabs = tabs("page", pages)
        self.tabs.chosen.connect(lambda name: state.set_view(page=name))
        self.times_tested = label()
        self.export = button(
            "Export CSV…", "Save this page's results as a table.", lambda: self.page.export()
        )
        self.results = TermChoice("Result", "Choose the result to show.")
        self.results.chosen.connect(self._choose)
        self.remove = button("Remove…", "Take this result out of the project.", self._remove)
        bar = row(self.tabs, None, self.times_tested, (self.results, 4), self.remove, self.export)
        column(bar, (self._stack, 1), on=self, spacing=6)
        for signal in (state.view_changed, state.results_changed):
            signal.connect(self._show_page)
        state.changed.connect(self._on_document_changed)
        for signal in (scoring.times_tested_changed, state.presenting_changed):
            signal.connect(self._refresh)
        self._show_page()

    @property
    def page(self) -> ComparePage:
        return self._pages[self.tabs.value]

    def _unavailable(self) -> set[str]:
        """Name the pages that have no results, and cannot get any from this data."""
        document, results_of = self._state.document, self._state.results_of
        applies = {
            "study": np.count_nonzero(document.data.counts) == 2 or results_of(StudyRequest),
            "test": test_sets.can_test(document) or results_of(FinalTestRequest),
        }
        return {name for name in applies if not applies[name]}

    def _on_document_changed(self) -> None:
        if self._unavailable() != self._hidden:
            self._show_page()

    def _show_page(self) -> None:
        """Show the view's page, or the leaderboard while that page does not apply.

        This runs on `view_changed`, since by then every page knows of any new data.
        """
        state = self._state
        # Other workspaces use `View.page` too. One of their names leaves Compare's page as it was.
        is_own_page = state.view.page in self._builders
        name = state.view.page if is_own_page else self.tabs.value or "leaderboard"
        self._hidden = self._unavailable()
        hide_tabs(self.tabs, self._hidden)
        name = "leaderboard" if name in self._hidden else name
        self.tabs.show_value(name)
        if name not in self._pages:
            self._pages[name] = self._builders[name]()
            self._pages[name].redrawn.connect(self._refresh_bar)
            self._stack.addWidget(self.page)
        show_page(self._stack, self._stack.indexOf(self.page))
        self._refresh()

    def _refresh(self) -> None:
        count = self._scoring.times_tested
        self.times_tested.setText(f"Test set scored {counted(count, 'time')}" if count else "")
        set_role(self.times_tested, "warning" if count > 1 else "muted")
        self._refresh_bar()

    def _refresh_bar(self) -> None:
        page, presenting = self.page, self._state.presenting
        self.export.setVisible(page.has_table and not presenting)
        results = page.results if isinstance(page, ResultsPage) else []
        shown = page.result if isinstance(page, ResultsPage) else None
        data = self._state.document.data
        self.results.offer({x: f"{n}. {_title(x, data)}" for n, x in enumerate(results, 1)})
        self.results.show_value(shown)
        self.results.setVisible(len(results) > 1 and not presenting)
        running = isinstance(page, JobPage) and page.job.running
        self.results.setEnabled(not running)
        self.remove.setVisible(bool(shown and shown.asked) and not (running or presenting))

    def _choose(self, result: Result) -> None:
        if isinstance(self.page, ResultsPage):
            self.page.choose(result)

    def _remove(self) -> None:
        if isinstance(page := self.page, ResultsPage) and (result := page.result):
            answers = {"Remove": partial(self._state.remove_result, result), "Cancel": None}
            ask(
                self,
                f"Remove the {result.title}? Undo does not bring it back.",
                answers,
                safe=True,
            )
