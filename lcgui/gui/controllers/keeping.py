"""Keeps runs for Compare, one at a time and each only once."""

from functools import partial

from PySide6.QtCore import QObject

from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing import kept
from lcgui.core.document import Document
from lcgui.core.learning.run import Run
from lcgui.gui.controllers.jobs import executor
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training


class Keeping(QObject):
    """Adds Explore's runs to the kept runs.

    A run that is still training is trained here as well, since Explore drops it on any change.
    """

    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self._queue: dict[Document, Run | None] = {}
        """The documents to keep, each with its run if Explore has finished training it.

        The first one is being kept now.
        """
        self._activity = state.new_activity()
        self._activity.pending_work = "a run that is being kept"
        self._activity.cancelled.connect(self._start_next)
        training.run_changed.connect(self._use_finished_run)

    def keep(self) -> None:
        state, training, document = self._state, self._training, self._state.document
        if not (training.finished or training.busy):
            state.status_message.emit("There is no run to keep yet.")
        elif same := [run.title(at) for at, run in enumerate(state.kept) if run.is_of(document)]:
            state.status_message.emit(f"This run is already kept, as {same[0]}.")
        elif not any(map(document.same_run, self._queue)):
            state.work.choices.add(document)
            self._queue[document] = training.run if training.finished else None
            if len(self._queue) == 1:
                self._start()

    def _start(self) -> None:
        document, run = next(iter(self._queue.items()))
        if run is None:
            title, work = (
                "Keeping the run when training ends",
                partial(kept.train_and_keep, document),
            )
        else:
            title, work = "Keeping the run", partial(kept.keep, document, run)
        self._activity.start(title, work, self._on_done, self._on_failed)

    def _use_finished_run(self) -> None:
        for place, (document, run) in enumerate(self._queue.items()):
            if run is None and self._training.finished and document.same_run(self._state.document):
                self._queue[document] = self._training.run
                if place == 0:
                    self._start()

    def _on_done(self, run: kept.KeptRun) -> None:
        self._start_next()
        self._state.set_kept((*self._state.kept, run))
        self._state.status_message.emit(f"Kept for Compare, as run {len(self._state.kept)}.")

    def _on_failed(self, error: LcguiError) -> None:
        self._start_next()
        executor().unhandled_error.emit(str(error))

    def _start_next(self) -> None:
        del self._queue[next(iter(self._queue))]
        if self._queue:
            self._start()
