"""Locks a test share away, runs the final test, and counts how often each test set is scored."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import test_sets
from lcgui.core.document import Document, locking
from lcgui.core.results.declaration import Request, Result, compute
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State


class Scoring(QObject):
    tested = Signal(object)
    """Sent with the `test_sets.FinalScore` of a final test."""
    times_tested_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self._counter = test_sets.TestCounter()
        self._counting: Query[int] = Query(self)
        self._testing, self._locking = state.new_activity(), state.new_activity()
        self._testing.pending_work = "the final test"
        state.data_replaced.connect(self._locking.cancel)
        state.changed.connect(self._recount)
        state.results_changed.connect(self._recount)

    @property
    def times_tested(self) -> int:
        """How often the open document's test set has been scored."""
        return self._counting.value or 0

    def lock_away(
        self, share: float = locking.USUAL_SHARE, then: Callable[[], object] = lambda: None
    ) -> None:
        """Make a share of the open data its test set.

        A share of 0 puts the rows back in the data.
        """
        state, before = self._state, self._state.document

        def done(document: Document) -> None:
            if state.document is not before:
                self.lock_away(share, then)
            elif document is not before:
                state.open(document, replace(state.view, step=None, sample=None))
                message = document.data.notes[0] if share else "The test share is back in the data."
                state.status_message.emit(message)
                then()

        work = partial(locking.with_test_share, before, share)
        self._locking.start("Setting the test share", work, done)

    def final_test(self, document: Document | None = None) -> None:
        """Test the open document, or a kept run's. A test that was made before is shown again."""
        state, document = self._state, document or self._state.document
        if self._testing.busy:
            state.status_message.emit("A final test is running. Wait for it, or cancel it.")
            return

        def done(result: Result) -> None:
            if result in state.work.results:
                state.status_message.emit(
                    "This final test was run before. The test set was not scored again."
                )
            else:
                state.add_result(result)
            self.tested.emit(result.value)

        request = FinalTestRequest.of(document, state.work.choices)
        self._testing.start("Final test", self.job_for(request, document), done)

    def job_for(self, request: Request, document: Document) -> Callable[[], Task[Result]]:
        """Return the job that answers a request. If it scores the test set, it counts that."""
        earlier, add_look = self._state.work.results, self.counter_for(document)

        def work() -> Task[Result]:
            result = yield from compute(request, document, earlier)
            if result in earlier or not request.scores_test_set:
                return result
            return replace(result, value=(yield from add_look(result.value)))

        return work

    def counter_for(self, document: Document) -> Callable[[Any], Task[Any]]:
        """Return `TestCounter.add_look` for the document's test set, for a worker to call."""
        return partial(self._counter.add_look, document, self._state.work.looks)

    def _recount(self) -> None:
        document, known = self._state.document, dict(self._state.work.looks)
        if not test_sets.has_test(document):
            self._counting.clear()
        else:
            key = document.test, document.locked, document.data.bundled, known
            self._counting.clear_unless(key)
            work = partial(self._counter.looks, document, known)
            self._counting.ask(key, work, lambda _: self.times_tested_changed.emit())
        self.times_tested_changed.emit()
