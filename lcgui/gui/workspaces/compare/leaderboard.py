"""The Leaderboard page: one button tunes every model, and ranks them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import folds, test_sets
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.comparing.leaderboard.board import FLATTERY, METHOD, Entry, Leaderboard
from lcgui.core.comparing.outcomes import Request
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, locking
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    ask,
    button,
    card,
    column,
    group,
    label,
    row,
    set_role,
)
from lcgui.gui.workspaces.compare.leaderboard_table import LeaderboardTable
from lcgui.gui.workspaces.compare.page import Table, hint
from lcgui.gui.workspaces.compare.results import JobPage

_FOLDS = 5
_IDLE = (
    "Which model is best? Run leaderboard tunes every model on the same folds,\n"
    "and ranks them beside a baseline and two yardsticks."
)
_NO_TEST = "\n\nThis data has no test set. For an honest final score, lock one away first."


def _leaderboard(document: Document, score: str) -> Task[Leaderboard]:
    seed = document.settings.seed
    splits = yield from folds.cross_validation(document.problem(), _FOLDS, seed=seed)
    return (yield from tuning.leaderboard(splits, score, seed))


class LeaderboardPage(JobPage):
    file_name, kind = "leaderboard", Leaderboard

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        tip = "Tune and score every model. A cancelled leaderboard keeps its rows."
        super().__init__(state, writes, "Run leaderboard", tip)
        self._scoring, self._opening = scoring, state.new_activity()
        state.replaced.connect(self._opening.cancel)
        self._usual = ""
        titles = {name: scores.TITLES[name] for name in scores.ALL}
        self.score = Choice("Score", "What the models are tuned for, and ranked by.", titles)
        self.score.chosen.connect(self.refresh)
        self.table, self.hint = LeaderboardTable(), hint()
        self.table.opened.connect(self.open)
        title = f"Lock away {locking.USUAL_SHARE:.0%} as the test set"
        self.lock = button(title, "The leaderboard will not see those rows.", scoring.lock_away)
        self._idle = group(None, self.hint, row(None, self.lock, None), None, spacing=16)
        self._figures = QStackedWidget()
        self._figures.addWidget(self._idle)
        self._figures.addWidget(self.table)
        self._heading = ElidedLabel()
        self.note = label(role="warning", wrap=True)
        self.verdict = label(role="title", wrap=True)
        self._caveat = label(f"{FLATTERY} {METHOD}", "muted", wrap=True)
        tip = "Take the winner to Explore, refit it on all training rows, and score the test set."
        self.test = button("Test the winner", tip, self._test_winner)
        sheet = card(
            row(self.go, label("Score", "heading"), self.score, (self._heading, 1), spacing=12),
            (self._figures, 1),
            self.note,
            row((column(self.verdict, self._caveat, spacing=2), 1), self.test, spacing=16),
            margin=12,
        )
        column(sheet, on=self)

    def _toggle(self) -> None:
        """Rows that tuning has seen make no honest test set afterwards, so the choice is now."""
        document = self._state.document
        asked_before = any(each.request.is_of(document.data) for each in self.outcomes)
        open_question = test_sets.wants_share(document)
        if self.activity.busy or asked_before or not open_question:
            super()._toggle()
            return
        share = f"{locking.USUAL_SHARE:.0%}"
        text = (
            f"This data has no test set. Lock away {share} of it first?\n\n"
            "Only rows that the leaderboard never saw can give the winner an honest score."
        )
        lock = partial(self._scoring.lock_away, locking.USUAL_SHARE, self.start)
        ask(self, text, {f"Lock away {share}": lock, "Use all rows": self.start, "Cancel": None})

    def tables(self) -> Callable[[], list[Table]] | None:
        board = self.result
        return (lambda: [board.readable()]) if board else None

    def _request(self) -> tuple[Request, Callable[[], Task[Leaderboard]], bool]:
        document, score = self._state.document, self.score.value
        request = Request.of(document.data, document.positive_class, document.settings.seed, score)
        return request, partial(_leaderboard, document, score), False

    def _recall(self, result: Leaderboard) -> None:
        self.score.show_value(result.score)

    def _offer(self) -> None:
        if (usual := scores.main_score(self._state.document.positive_class)) != self._usual:
            self._usual = usual
            self.score.show_value(usual)

    def _follow(self, before: Document) -> None:
        """A leaderboard covers every feature of its pictures, so it stays theirs after a switch."""
        old, new = before.data, self._state.document.data
        switched = new is not old and new.images is not None and new.images is old.images
        if switched and new.codes is old.codes:
            self._hand_over(old, new)
        super()._follow(before)

    def _show(self, note: str) -> None:
        board: Leaderboard | None = self.result
        document, busy = self._state.document, self.activity.busy
        best = board.best if board else None
        self.verdict.setText(board.verdict if board else "")
        self._caveat.setVisible(board is not None)
        self.test.setVisible(board is not None)
        ours = self.outcome is not None and self.outcome.request.is_of(document.data)
        self.test.setEnabled(best is not None and ours)
        set_role(self.test, "" if busy or note else "primary")
        self._heading.show_text(board.heading if board else "", "muted")
        self._figures.setCurrentWidget(self.table if board else self._idle)
        if board is None:
            lockable = test_sets.wants_share(document)
            self.lock.setVisible(lockable and not busy)
            idle = _IDLE + _NO_TEST * lockable
            self.hint.setText(note or ("Working…" if busy else idle))
            self.note.hide()
            return
        self.note.setText(" ".join(filter(None, (note, *board.folds.notes, *board.notes))))
        self.note.setVisible(bool(self.note.text()))
        self.table.show_board(board)

    def open(self, entry: Entry) -> None:
        self._adopt(entry, partial(self._state.look, workspace="explore"))

    def _test_winner(self) -> None:
        def test() -> None:
            self._state.look(page="test")
            if test_sets.has_test(self._state.document):
                self._scoring.final_test()

        if self.result and self.result.best:
            self._adopt(self.result.best, test)

    def _adopt(self, entry: Entry, then: Callable[[], None]) -> None:
        state = self._state

        def done(data: Dataset) -> None:
            document = tuning.adopted(state.document, entry, data)
            (state.edit if data is state.document.data else state.open)(document)
            state.noticed.emit(f"Explore has {entry.title}, as the leaderboard tuned it.")
            then()

        data = state.document.data
        if entry.features in ("", data.layout.kind):
            self._opening.cancel()
            done(data)
        else:
            work = partial(tuning.data_for, entry, data)
            self._opening.start("Computing the features", work, done)
