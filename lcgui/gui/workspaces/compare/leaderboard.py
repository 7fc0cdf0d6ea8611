"""The Leaderboard page: one button tunes every model, and ranks them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from lcgui.core.comparing import test_sets
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.comparing.leaderboard.board import METHOD, SELECTION_BIAS_NOTE, Entry, Leaderboard
from lcgui.core.document import Document, locking
from lcgui.core.results.declaration import Result
from lcgui.core.results.leaderboard import LeaderboardRequest
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import (
    ElidedLabel,
    Segmented,
    ask,
    button,
    card,
    column,
    label,
    row,
    set_role,
)
from lcgui.gui.workspaces.compare.leaderboard_table import LeaderboardTable
from lcgui.gui.workspaces.compare.page import ExportTable, ScoreChoice
from lcgui.gui.workspaces.compare.results import JobPage
from lcgui.gui.workspaces.compare.wall import Wall

_IDLE = (
    "Which model is best for this data?\n"
    "The leaderboard finds good settings for each model, and ranks the models by cross-validation."
)
_VIEWS = {"wall": "Regions", "table": "Table"}
_VIEW_TIPS = {"wall": "Show every model's regions side by side.", "table": "Show the ranking."}


class LeaderboardPage(JobPage):
    file_name, kind = "leaderboard", LeaderboardRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring, datasets: Datasets) -> None:
        tip = "Tune and score every model. If you cancel, the finished rows stay."
        super().__init__(state, writes, scoring, "Run leaderboard", tip)
        self._scoring, self._datasets = scoring, datasets
        self.score = ScoreChoice(
            "Rank by", "The score that the models are tuned for and ranked by."
        )
        self.score.chosen.connect(self.refresh)
        self.table = LeaderboardTable()
        self.table.opened.connect(self.open)
        self.wall = Wall(state)
        self.wall.opened.connect(self._open_document)
        self.view = Segmented("view", _VIEWS, _VIEW_TIPS)
        self.view.chosen.connect(self.refresh)
        self._origin: object = None
        self._figures = QStackedWidget()
        for figure in (self._empty_view, self.table, self.wall):
            self._figures.addWidget(figure)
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
                self.wall.draw_slow,
                self.view,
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

    def start(self) -> None:
        self.view.show_value("table")
        super().start()

    def choose(self, result: Result) -> None:
        self.view.show_value("table")
        super().choose(result)

    @property
    def _related_board(self) -> Leaderboard | None:
        """The shown or else the latest leaderboard of this data, perhaps from before an edit."""
        identity = self._state.document.data.identity
        results = filter(None, (self.result, *reversed(self.results)))
        return next((each.value for each in results if each.data.is_related(identity)), None)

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
        document = self._state.document
        self.score.follow(document.data)
        if document.origin is not self._origin:
            self._origin = document.origin
            self.view.show_value("table" if self._related_board else "wall")

    def _show(self, note: str) -> None:
        board: Leaderboard | None = self.value
        document, busy = self._state.document, self.job.busy
        has_wall = document.planar and document.data.samples > 0
        on_wall = has_wall and (self.view.value == "wall" or not (board or busy))
        self.view.setVisible(has_wall and board is not None)
        if on_wall:
            board, note = None, self.job.error
        best = board.best if board else None
        self.verdict.setText(board.verdict if board else "")
        self.verdict.setVisible(board is not None)
        self._caveat.setVisible(board is not None)
        of_open_data = self.result is not None and self.result.is_of(document.data)
        self.test.setVisible(best is not None and of_open_data and test_sets.can_test(document))
        wins = board is not None and board.winner is not None
        self.test.setText("Test the winner" if wins else "Test the top model")
        set_role(self.test, "primary" if wins and not (busy or note) else "")
        self._heading.show_text(board.heading if board else "", "muted")
        self._figures.setCurrentWidget(
            self.wall if on_wall else self.table if board else self._empty_view
        )
        self._show_empty(note or _IDLE, covered=on_wall)
        if on_wall:
            self.wall.show_models(self._related_board, self.score.value)
            self._heading.show_text(
                f"{self.wall.note} Click one to open it, or drag a point.", "muted"
            )
            self.note.setText(note)
            self.note.setVisible(bool(note))
            return
        self.wall.draw_slow.hide()
        if board is None:
            self.note.hide()
            return
        self.note.setText(" ".join(filter(None, (note, *board.folds.notes, *board.notes))))
        self.note.setVisible(bool(self.note.text()))
        self.table.show_board(board)

    def open(self, entry: Entry) -> None:
        self._adopt(entry, partial(self._state.set_view, workspace="explore"))

    def _open_document(self, document: Document) -> None:
        if not document.same_run(self._state.document):
            self._state.edit(document)
        self._state.set_view(workspace="explore")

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
