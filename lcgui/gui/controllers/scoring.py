"""Keeping a run for Compare, the final test, and the count of looks at each test set."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import kept, test_sets
from lcgui.core.comparing.outcomes import Outcome, Request, with_outcome
from lcgui.core.document import Document, locking
from lcgui.gui import preferences
from lcgui.gui.controllers.jobs import Activity, Lane, courier
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training


class Scoring(QObject):
    tested = Signal(object)
    """A `test_sets.FinalScore`."""
    looks_changed = Signal()

    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self._tally = test_sets.TestCounter(preferences.state_folder() / "looks")
        self.looks = 0
        """How often the open document's test set has been scored."""
        self._counting = Lane(self)
        self._testing = state.new_activity()
        self._testing.awaited = "the final test"
        self._locking = state.new_activity()
        self._racing: dict[Activity, tuple[Document, Callable[[], None]]] = {}
        """Runs that were kept while training, and how each takes up Explore's once it ends."""
        training.run_changed.connect(self._take_over)
        state.replaced.connect(self._locking.cancel)
        state.changed.connect(self._follow)
        state.outcomes_changed.connect(self._recount)

    @property
    def finals(self) -> list[test_sets.FinalScore]:
        values = (outcome.value for outcome in self._state.work.outcomes)
        return [value for value in values if isinstance(value, test_sets.FinalScore)]

    def keep(self) -> None:
        """Each run is scored in an activity of its own, so that no click cancels an earlier one.

        One that is still training is trained there too, since Explore drops its run on any change.
        """
        state, training, document = self._state, self._training, self._state.document
        if not (training.finished or training.busy):
            state.noticed.emit("There is no run to keep yet.")
            return
        activity = state.new_activity()
        activity.awaited = "a run that is being kept"

        def end() -> None:
            self._racing.pop(activity, None)
            activity.deleteLater()

        def done(result: kept.KeptRun) -> None:
            end()
            state.set_kept((*state.kept, result))
            state.noticed.emit(f"Kept for Compare, as run {len(state.kept)}.")

        def failed(error: Exception) -> None:
            end()
            courier().unhandled.emit(str(error))

        def score() -> None:
            assert training.run is not None
            work = partial(kept.keep, document, training.run)
            activity.start("Keeping the run", work, done, failed)

        activity.cancelled.connect(end)
        if training.finished:
            score()
        else:
            self._racing[activity] = document, score
            work = partial(kept.train_and_keep, document)
            activity.start("Keeping the run once it ends", work, done, failed)

    def _take_over(self) -> None:
        for activity, (document, score) in list(self._racing.items()):
            if self._training.finished and document is self._state.document:
                del self._racing[activity]
                score()

    def lock_away(
        self, share: float = locking.USUAL_SHARE, then: Callable[[], object] = lambda: None
    ) -> None:
        """Make a share of the open data its test set. With 0, give the rows back."""
        state, before = self._state, self._state.document

        def done(document: Document) -> None:
            if state.document is not before:
                self.lock_away(share, then)
            elif document is not before:
                state.open(document, replace(state.view, step=None, sample=None))
                said = document.data.notes[0] if share else "The test share is back in the data."
                state.noticed.emit(said)
                then()

        names = [run.document.data.name for run in state.kept]
        names += [outcome.request.data_name for outcome in state.work.outcomes]
        work = partial(locking.with_test_share, before, share, None, before.data.name in names)
        self._locking.start("Setting the test share", work, done)

    def final_test(self, document: Document | None = None) -> None:
        """Of the open document, or of a kept run's. One that was made before is shown again."""
        state, document = self._state, document or self._state.document
        if self._testing.busy:
            state.noticed.emit("A final test is under way. Wait for it, or cancel it.")
            return

        def done(result: test_sets.FinalScore) -> None:
            if result in self.finals:
                state.noticed.emit("This final test was made before, so it is not another look.")
            else:
                outcome = Outcome(Request.of(document.data), result)
                state.set_outcomes(with_outcome(state.work.outcomes, outcome))
            self.tested.emit(result)

        work = partial(self._tally.final_test, document, state.work.looks, self.finals)
        self._testing.start("Final test", work, done)

    def as_look(self, document: Document, job: Callable[[], Task[Any]]) -> Callable[[], Task[Any]]:
        """A job that scores the document's test set, made to count as a look at it."""
        return partial(self._tally.looking, document, self._state.work.looks, job)

    def _follow(self, before: Document) -> None:
        now = self._state.document
        test_set = attrgetter("test", "locked", "data.bundled")
        if test_set(now) != test_set(before):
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
