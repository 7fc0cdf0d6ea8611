"""The Final test page, which lists every final test of the project.

Viewing one again does not score the test set again.
"""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from lcgui.core.comparing import test_sets
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.document import locking
from lcgui.core.results.chosen_score import chosen_score
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import Segmented, button, card, column, group, label, row, set_role
from lcgui.gui.widgets.empty_page import EmptyPage
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.theme import class_colour
from lcgui.gui.workspaces.compare import reliability
from lcgui.gui.workspaces.compare.final_test_mistakes import MistakesView
from lcgui.gui.workspaces.compare.results import ResultsPage
from lcgui.gui.workspaces.panels.data_buttons import choose_test
from lcgui.gui.workspaces.panels.final_test import FinalTestView

_UNTESTED = (
    "A final test shows how well the model does on new data.\n"
    "Run it last, after you have chosen the settings."
)
_NO_TEST_SET = "This data has no test set.\nIt is best to make one before you choose any settings."


class FinalTestPage(ResultsPage):
    file_name, kind = "final test", FinalTestRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring, datasets: Datasets) -> None:
        super().__init__(state, writes)
        self.curve = Plot("Test precision-recall curve", "The test set, at every threshold.")
        self.mistakes = MistakesView(state)
        self.diagram, figures = reliability.ReliabilityDiagram(), QStackedWidget()
        figures.addWidget(self.curve)
        figures.addWidget(self.diagram)
        tips = {"pr": "Show precision against recall.", "calibration": reliability.TIP}
        self.view = Segmented(
            "curve", {"pr": "Precision-recall", "calibration": "Calibration"}, tips
        )
        self.view.show_value("pr")
        self.view.chosen.connect(lambda name: figures.setCurrentIndex(list(tips).index(name)))
        self.scores_view = FinalTestView(group(row(self.view, None), (figures, 1)), self.mistakes)
        tip = "Train the model on all samples outside the test set. Then score the test set."
        self.run_button = button("Test the current model", tip, scoring.final_test, "primary")
        title = f"Lock away {locking.USUAL_SHARE:.0%} as the test set"
        tip = "Only Final test and the study will use those rows."
        self.lock_button = button(title, tip, scoring.lock_away, "primary")
        choose = partial(choose_test, self, state, datasets)
        self.choose_button = button("Choose test set…", "Use other data as the test set.", choose)
        self._buttons = group(row(self.run_button, self.lock_button, self.choose_button))
        self._empty_view, self._button_place = EmptyPage(), row()
        self.hint, self.note = self._empty_view.hint, label(role="warning", wrap=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(card(self._empty_view))
        actions = row((self.note, 1), self._button_place)
        self._stack.addWidget(card((self.scores_view, 1), actions, margin=16))
        column(self._stack, on=self)
        scoring.tested.connect(self._show_tested)

    def _show_tested(self, result: FinalScore) -> None:
        self.choose(next(each for each in self.results if each.value is result))

    def _draw(self) -> None:
        self._stack.setCurrentIndex(int(self.has_table))
        document = self._state.document
        testable = test_sets.has_test(document)
        lockable = test_sets.wants_share(document)
        self._empty_view.place(self._buttons, not self.has_table, self._button_place)
        self.run_button.setVisible(testable)
        set_role(self.run_button, "" if self.has_table else "primary")
        for each in (self.lock_button, self.choose_button):
            each.setVisible(lockable)
        if shown := self.result:
            score = chosen_score(self._state.work.results, shown.data)
            self.scores_view.show_result(self.value, score)
            self.mistakes.show_result(shown)
            self._draw_curves(self.value)
            self.note.setText(shown.remark(document.data))
        else:
            self.hint.setText(_UNTESTED if testable else _NO_TEST_SET)

    def _draw_curves(self, result: FinalScore) -> None:
        names = result.evaluation.class_names
        self.curve.describe("Precision against recall", "recall")
        self.curve.name_axes("recall", "precision")
        self.curve.set_axes((-0.02, 1.02), (0, 1.01))
        self.curve.show_lines(
            [Line(*x.curve("pr"), class_colour(at), names[at]) for at, x in result.curves.items()]
        )
        self.diagram.show_series(
            "Test",
            "the class",
            [(x.calibration, class_colour(at), names[at], "") for at, x in result.curves.items()],
        )
