"""The Final test page, which lists every final test of the project.

Viewing one again does not score the test set again.
"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.base.words import counted
from lcgui.core.comparing import test_sets
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.document import locking
from lcgui.core.results.chosen_score import chosen_score
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import button, card, column, label, row
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import class_colour
from lcgui.gui.workspaces.compare.page import hint
from lcgui.gui.workspaces.compare.results import ResultsPage
from lcgui.gui.workspaces.panels.final_test import FinalTestView


class MistakesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        tip = "The test samples that the model was surest of, and wrong about."
        self.heading = label(role="muted")
        self.table, self.gallery = (
            TextTable("Test mistakes", tip),
            Gallery("Test mistakes", tip, 92),
        )
        column(self.heading, (self.table, 1), (self.gallery, 1), on=self, spacing=4)

    def show_result(self, result: FinalScore) -> None:
        names = result.evaluation.class_names
        pictured = [each for each in result.mistakes if each.pixels]
        shown = len(pictured or result.mistakes)
        which = f"The {shown} surest of " * (shown < result.wrong)
        self.heading.setText(which + counted(result.wrong, "mistake"))
        self.table.setVisible(not pictured)
        self.gallery.setVisible(bool(pictured))
        rows = [(x.name, names[x.actual], names[x.predicted]) for x in result.mistakes]
        self.table.show_rows(("sample", "true class", "called"), rows)

        def tile(place: int) -> Tile:
            name, actual, called = rows[place]
            captions = (
                TileCaption(name.rpartition("/")[2], colour="muted"),
                TileCaption(f"is {actual}", pictured[place].actual),
                TileCaption(
                    f"→ {called}", pictured[place].predicted, elide=Qt.TextElideMode.ElideRight
                ),
            )
            return Tile(pictured[place].picture, captions, f"{name} is {actual}, called {called}.")

        self.gallery.show_tiles(len(pictured), tile)


class FinalTestPage(ResultsPage):
    file_name, kind = "final test", FinalTestRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        super().__init__(state, writes)
        self.curve = Plot("Test precision-recall curve", "The test set, at every threshold.")
        self.mistakes = MistakesView()
        self.scores_view, self.hint = FinalTestView(self.curve, self.mistakes), hint()
        tip = "Refit Explore's model on all training rows, and score the test set. It is counted."
        self.run_button = button("Final test", tip, scoring.final_test, "primary")
        self.test_again_button = button("Test Explore's model", tip, scoring.final_test)
        title = f"Lock away {locking.USUAL_SHARE:.0%} as the test set"
        locks = (title, "Only Final test and the study will see those rows.", scoring.lock_away)
        self.lock_button, self.second_lock_button = button(*locks, "primary"), button(*locks)
        self.note = label(role="warning", wrap=True)
        self._stack = QStackedWidget()
        buttons = row(None, self.run_button, self.lock_button, None)
        self._stack.addWidget(card(None, self.hint, buttons, None, spacing=16))
        actions = row((self.note, 1), self.test_again_button, self.second_lock_button)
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
        for test, lock in (
            (self.run_button, self.lock_button),
            (self.test_again_button, self.second_lock_button),
        ):
            test.setVisible(testable)
            lock.setVisible(lockable)
        if shown := self.result:
            score = chosen_score(self._state.work.results, shown.data)
            self.scores_view.show_result(self.value, score)
            self.mistakes.show_result(self.value)
            self._draw_curves(self.value)
            self.note.setText(shown.remark(document.data))
        elif testable:
            self.hint.setText(
                "No final test has been made yet. Make it last, once the settings are chosen."
            )
        else:
            self.hint.setText(
                "This data has no test set. Choose one with Data > Choose test set"
                + ",\nor lock some rows away, best before you choose any settings." * lockable
                + "." * (not lockable)
            )

    def _draw_curves(self, result: FinalScore) -> None:
        names = result.evaluation.class_names
        self.curve.describe("test precision against recall", "recall")
        self.curve.name_axes("recall", "precision")
        self.curve.set_axes((-0.02, 1.02), (0, 1.01))
        self.curve.show_lines(
            [Line(*x.curve("pr"), class_colour(at), names[at]) for at, x in result.curves.items()]
        )
