"""Keeping a run for Compare, the final test, and the count of looks at each test set."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import kept, test_sets
from lcgui.core.comparing.outcomes import Outcome, Request, with_outcome
from lcgui.core.document import Document
from lcgui.gui import preferences
from lcgui.gui.controllers.jobs import Lane, courier
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training


class Scoring(QObject):
    tested = Signal(object)
    """A `test_sets.FinalScore`."""
    looks_changed = Signal()

    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self._tally = test_sets.Tally(preferences.state_folder() / "looks")
        self.looks = 0
        """How often the open document's test set has been scored."""
        self._counting = Lane(self)
        self._testing = state.new_activity()
        self._testing.awaited = "the final test"
        state.changed.connect(self._follow)
        state.outcomes_changed.connect(self._recount)

    def keep(self) -> None:
        """Each run is scored in an activity of its own, so that no click cancels an earlier one."""
        state, run = self._state, self._training.run
        if run is None or not self._training.finished:
            state.noticed.emit("There is no finished run to keep yet.")
            return
        activity = state.new_activity()
        activity.awaited = "a run that is being kept"

        def done(result: kept.Kept) -> None:
            activity.deleteLater()
            state.set_kept((*state.kept, result))
            state.noticed.emit(f"Kept for Compare, as run {len(state.kept)}.")

        def failed(error: Exception) -> None:
            activity.deleteLater()
            courier().unhandled.emit(str(error))

        activity.start("Keeping the run", partial(kept.keep, state.document, run), done, failed)

    def final_test(self, document: Document | None = None) -> None:
        """Of the open document, or of a kept run's."""
        document = document or self._state.document
        if self._testing.busy:
            self._state.noticed.emit("A final test is under way. Wait for it, or cancel it.")
            return

        def done(result: test_sets.FinalScore) -> None:
            outcome = Outcome(Request.of(document.data), result)
            self._state.set_outcomes(with_outcome(self._state.work.outcomes, outcome))
            self.tested.emit(result)

        work = self.as_look(document, partial(test_sets.final_test, document))
        self._testing.start("Final test", work, done)

    def as_look(self, document: Document, job: Callable[[], Task[Any]]) -> Callable[[], Task[Any]]:
        """A job that scores the document's test set, made to count as a look at it."""
        return partial(self._tally.looking, document, self._state.work.looks, job)

    def _follow(self, before: Document) -> None:
        now = self._state.document
        if (now.test, now.data.bundled) != (before.test, before.data.bundled):
            self._recount()

    def _recount(self) -> None:
        document, known = self._state.document, self._state.work.looks
        self._counting.cancel()
        self._show(0)
        if test_sets.has_test(document):
            self._counting.submit(partial(self._tally.looks, document, known), self._show)

    def _show(self, looks: int) -> None:
        self.looks = looks
        self.looks_changed.emit()
