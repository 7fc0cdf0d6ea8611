"""The Final test page: every final test of the project. Seeing one again is not another look."""

from PySide6.QtWidgets import QStackedWidget

from lcgui.core.comparing import test_sets
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import button, card, column, label, row
from lcgui.gui.workspaces.compare.page import hint
from lcgui.gui.workspaces.compare.results import ResultsPage
from lcgui.gui.workspaces.panels.final_test import TestSheet


class FinalTestPage(ResultsPage):
    file_name, kind = "final test", test_sets.FinalScore

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        super().__init__(state, writes)
        self.sheet, self.hint = TestSheet(), hint()
        tip = "Refit Explore's model on all training rows, and score the test set. It is counted."
        self.go = button("Final test", tip, scoring.final_test, "primary")
        self.again = button("Test Explore's model", tip, scoring.final_test)
        self.note = label(role="warning", wrap=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(card(None, self.hint, row(None, self.go, None), None, spacing=16))
        self._stack.addWidget(card((self.sheet, 1), row((self.note, 1), self.again), margin=16))
        column(self._stack, on=self)
        scoring.tested.connect(lambda _: self.choose(self.outcomes[-1]))

    def _draw(self) -> None:
        self._stack.setCurrentIndex(int(self.has_table))
        testable = test_sets.has_test(self._state.document)
        if outcome := self.outcome:
            self.sheet.show_result(self.result)
            self.note.setText(outcome.request.remark(self._state.document.data))
            self.again.setVisible(testable)
            return
        self.go.setVisible(testable)
        self.hint.setText(
            "No final test has been made yet. Make it last, once the settings are chosen."
            if testable
            else "This data has no test set. Choose one with Data > Choose test set."
        )
