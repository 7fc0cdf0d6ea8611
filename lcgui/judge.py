"""Keeping a run for Compare, and the final test."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from lcgui.core import evaluation, sources
from lcgui.core.comparing import kept
from lcgui.jobs import Lane
from lcgui.session import Session
from lcgui.state import State


class Judge(QObject):
    tested = Signal(object)
    """An `evaluation.FinalTest`."""

    def __init__(self, state: State, session: Session) -> None:
        super().__init__(state)
        self._state, self._session = state, session
        self._testing = state.new_activity()
        state.replaced.connect(self._testing.cancel)

    def keep(self) -> None:
        """Each run is scored in its own lane, so that a second click never cancels the first."""
        run, history = self._session.run, self._state.history
        if run is None or not self._session.finished:
            self._state.noticed.emit("There is no finished run to keep yet.")
            return
        lane = Lane(self)

        def done(result: kept.Kept) -> None:
            lane.deleteLater()
            if history is self._state.history:
                self._state.set_kept((*self._state.kept, result))
                self._state.noticed.emit(f"Kept for Compare, as run {len(self._state.kept)}.")

        lane.submit(partial(kept.keep, self._state.document, run), done)

    def final_test(self) -> None:
        self._testing.start(
            "Final test", partial(sources.final_test, self._state.document), self._tested
        )

    def _tested(self, result: evaluation.FinalTest) -> None:
        self._state.count_test_look()
        self.tested.emit(result)
