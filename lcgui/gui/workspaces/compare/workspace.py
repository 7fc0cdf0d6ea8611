"""Compare's pages, and the bar that turns between them and between their results."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.base.words import counted
from lcgui.core.results.declaration import Result
from lcgui.gui.controllers.assembly import Controllers
from lcgui.gui.widgets.basic import (
    Choice,
    IconButton,
    ask,
    button,
    column,
    label,
    row,
    set_role,
)
from lcgui.gui.widgets.scrolling import show_page
from lcgui.gui.workspaces.compare.final_test import FinalTestPage
from lcgui.gui.workspaces.compare.four_ways import FourWaysPage
from lcgui.gui.workspaces.compare.leaderboard import LeaderboardPage
from lcgui.gui.workspaces.compare.page import Page
from lcgui.gui.workspaces.compare.results import ResultsPage
from lcgui.gui.workspaces.compare.runs import RunsPage
from lcgui.gui.workspaces.compare.study import StudyPage
from lcgui.gui.workspaces.compare.sweep import SweepPage
from lcgui.gui.workspaces.declaration import Tab, tabs


class CompareWorkspace(QWidget):
    def __init__(self, controllers: Controllers, pages: Mapping[str, Tab]) -> None:
        super().__init__()
        state, scoring, writes = controllers.state, controllers.scoring, controllers.writes
        self._state, self._scoring = state, scoring
        self._builders: dict[str, Callable[[], Page]] = {
            "leaderboard": partial(LeaderboardPage, state, writes, scoring, controllers.datasets),
            "runs": partial(RunsPage, state, writes, scoring, controllers.keeping),
            "sweep": partial(SweepPage, state, writes, scoring),
            "four_ways": partial(FourWaysPage, state, writes, scoring),
            "study": partial(StudyPage, state, writes, scoring, controllers.datasets),
            "test": partial(FinalTestPage, state, writes, scoring),
        }
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self.tabs = tabs("page", pages)
        self.tabs.chosen.connect(lambda name: state.look(page=name))
        self.looks = label()
        self.export = button("Export CSV…", "Save this page's table.", lambda: self.page.export())
        self.results = Choice("Result", "Which of this page's results is shown.")
        self.results.chosen.connect(self._choose)
        self.remove = IconButton("close", "Remove this result", "Remove this result.", self._remove)
        bar = row(self.tabs, None, self.looks, (self.results, 4), self.remove, self.export)
        column(bar, (self._stack, 1), on=self, spacing=6)
        state.view_changed.connect(self._switch)
        for signal in (scoring.looks_changed, state.presenting_changed):
            signal.connect(self._refresh)
        self._switch()

    @property
    def page(self) -> Page:
        return self._pages[self.tabs.value]

    def _switch(self) -> None:
        """Only once the view has changed: by then every page has heard of any new data."""
        state = self._state
        # Inspect's pages share `View.page`, so a name that is not ours leaves ours as it was.
        ours = state.view.page in self._builders
        name = state.view.page if ours else self.tabs.value or "leaderboard"
        self.tabs.show_value(name)
        if name not in self._pages:
            self._pages[name] = self._builders[name]()
            self._pages[name].shown.connect(self._offer)
            self._stack.addWidget(self.page)
        show_page(self._stack, self._stack.indexOf(self.page))
        self._refresh()

    def _refresh(self) -> None:
        looks = self._scoring.looks
        self.looks.setText(f"Test set scored {counted(looks, 'time')}" if looks else "")
        set_role(self.looks, "warning" if looks > 1 else "muted")
        self._offer()

    def _offer(self) -> None:
        self.export.setEnabled(self.page.has_table)
        self.export.setVisible(not self._state.presenting)
        page, presenting = self.page, self._state.presenting
        results = page.results if isinstance(page, ResultsPage) else []
        shown = page.result if isinstance(page, ResultsPage) else None
        self.results.offer({each: f"{n}. {each.title}" for n, each in enumerate(results, 1)})
        self.results.show_value(shown)
        self.results.setVisible(len(results) > 1 and not presenting)
        self.results.setEnabled(shown in results)
        self.remove.setVisible(bool(shown and shown.asked) and shown in results and not presenting)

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
