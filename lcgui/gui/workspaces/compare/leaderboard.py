"""The Leaderboard page: one button tunes every model, and ranks them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from lcgui.core.comparing import test_sets
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.comparing.leaderboard.board import METHOD, SELECTION_BIAS_NOTE, Entry, Leaderboard
from lcgui.core.data import scores
from lcgui.core.document import locking
from lcgui.core.results.leaderboard import LeaderboardRequest
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import (
    ElidedLabel,
    ask,
    button,
    card,
    column,
    label,
    row,
    set_role,
)
from lcgui.gui.widgets.term_choice import TermChoice
from lcgui.gui.workspaces.compare.leaderboard_table import LeaderboardTable
from lcgui.gui.workspaces.compare.page import ExportTable
from lcgui.gui.workspaces.compare.results import JobPage

_IDLE = (
    "Which model is best for this data?\n"
    "The leaderboard finds good settings for each model, and ranks the models by cross-validation."
)


class LeaderboardPage(JobPage):
    file_name, kind = "leaderboard", LeaderboardRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring, datasets: Datasets) -> None:
        tip = "Tune and score every model. If you cancel, the finished rows stay."
        super().__init__(state, writes, scoring, "Run leaderboard", tip)
        self._scoring, self._datasets = scoring, datasets
        self._default_score = ""
        titles = {name: scores.TITLES[name] for name in scores.ALL}
        self.score = TermChoice(
            "Rank by", "The score that the models are tuned for and ranked by.", titles
        )
        self.score.chosen.connect(self.refresh)
        self.table = LeaderboardTable()
        self.table.opened.connect(self.open)
        self._figures = QStackedWidget()
        self._figures.addWidget(self._empty_view)
        self._figures.addWidget(self.table)
        self._heading = ElidedLabel()
        self.note = label(role="warning", wrap=True)
        self.verdict = label(role="title", wrap=True)
        self._caveat = label(f"{SELECTION_BIAS_NOTE} {METHOD}", "muted", wrap=True)
        tip = "Train the top model on all samples outside the test set. Then score the test set."
        self.test = button("Test the winner", tip, self._test_winner)
        content = card(
            row(
                self._run_place,
                label("Rank by", "heading"),
                self.score,
                (self._heading, 1),
                spacing=12,
            ),
            (self._figures, 1),
            self.note,
            row((column(self.verdict, self._caveat, spacing=2), 1), self.test, spacing=16),
            margin=12,
        )
        column(content, on=self)

    def _toggle(self) -> None:
        """Start or cancel the job. Before the first start, offer to lock a test share away.

        It must be offered now, since rows that tuning has seen make a biased test set.
        """
        document = self._state.document
        asked_before = any(each.is_of(document.data) for each in self.results)
        wants_share = test_sets.wants_share(document)
        if self.job.running or asked_before or not wants_share:
            super()._toggle()
            return
        share = f"{locking.USUAL_SHARE:.0%}"
        text = (
            f"This data has no test set. Lock away {share} of it first?\n\n"
            "The leaderboard will not use those rows. They can then show how well the best model "
            "does on new data."
        )
        lock = partial(self._scoring.lock_away, locking.USUAL_SHARE, self.start)
        ask(self, text, {f"Lock away {share}": lock, "Use all rows": self.start, "Cancel": None})

    def tables(self) -> Callable[[], list[ExportTable]] | None:
        board = self.value
        return (lambda: [board.readable()]) if board else None

    def _request(self) -> LeaderboardRequest:
        document = self._state.document
        seed, shuffle = document.settings.seed, not document.data.ordered
        return LeaderboardRequest(self.score.value, document.positive_class, seed, shuffle)

    def _restore_controls(self, result: Leaderboard) -> None:
        self.score.show_value(result.score)

    def _update_controls(self) -> None:
        if (default := scores.main_score(self._state.document.data.counts)) != self._default_score:
            self._default_score = default
            self.score.show_value(default)

    def _show(self, note: str) -> None:
        board: Leaderboard | None = self.value
        document, busy = self._state.document, self.job.busy
        best = board.best if board else None
        self.verdict.setText(board.verdict if board else "")
        self._caveat.setVisible(board is not None)
        of_open_data = self.result is not None and self.result.is_of(document.data)
        self.test.setVisible(best is not None and of_open_data and test_sets.can_test(document))
        wins = board is not None and board.winner is not None
        self.test.setText("Test the winner" if wins else "Test the top model")
        set_role(self.test, "primary" if wins and not (busy or note) else "")
        self._heading.show_text(board.heading if board else "", "muted")
        self._figures.setCurrentWidget(self.table if board else self._empty_view)
        self._show_empty(note or _IDLE)
        if board is None:
            self.note.hide()
            return
        self.note.setText(" ".join(filter(None, (note, *board.folds.notes, *board.notes))))
        self.note.setVisible(bool(self.note.text()))
        self.table.show_board(board)

    def open(self, entry: Entry) -> None:
        self._adopt(entry, partial(self._state.set_view, workspace="explore"))

    def _test_winner(self) -> None:
        def test() -> None:
            self._state.set_view(page="test")
            if test_sets.has_test(self._state.document):
                self._scoring.final_test()

        if self.value and self.value.best:
            self._adopt(self.value.best, test)

    def _adopt(self, entry: Entry, then: Callable[[], None]) -> None:
        state = self._state

        def adopt() -> None:
            state.edit(tuning.with_entry_model(state.document, entry, state.document.data))
            state.status_message.emit(f"The model is now {entry.title}, with its best settings.")
            then()

        self._datasets.switch_features(entry.features or state.document.data.layout.kind, adopt)
