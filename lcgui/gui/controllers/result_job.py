"""Runs the requests of one of Compare's pages, and adds their results to the project."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.errors import LcguiError
from lcgui.core.results.declaration import Request, Result, compute
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State


class ResultJob(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, state: State, scoring: Scoring) -> None:
        super().__init__(parent)
        self._state, self._scoring = state, scoring
        self.running = False
        """Whether a job that the user asked for is running."""
        self.partial_result: Result | None = None
        """That job's partial result. It is in the project, so it stays after a cancel."""
        self.error = ""
        self.activity = state.new_activity()
        self.activity.may_prompt = False
        self.activity.changed.connect(self.changed)
        self.activity.cancelled.connect(self._on_ended)
        self._preview: Query[Result] = Query(self, self._on_ended)
        state.data_replaced.connect(self._preview.clear)
        state.project_closing.connect(self.activity.cancel)

    @property
    def busy(self) -> bool:
        return self.running or self._preview.busy

    @property
    def preview_value(self) -> Any:
        """The value so far of a request that runs unasked, if there is one."""
        progress = self._preview.progress
        return progress.partial.value if progress and progress.partial else None

    def start(self, title: str, name: str, request: Request) -> None:
        """Run a request on the open document. It continues even if other data is opened."""
        document = self._state.document
        self._preview.clear()
        self._state.work.choices.add(document)
        self.running, self.partial_result, self.error = True, None, ""
        self.activity.pending_work = f"the {name}"
        work = self._scoring.job_for(request, document)
        self.activity.start(title, work, self._on_done, self._on_ended, self._add_result)

    def preview(self, request: Request | None) -> None:
        """Run a quick request that the user has not asked for.

        None stops the one that is running. It is no choice until the user changes a setting.
        """
        document = self._state.document
        self._preview.clear_unless(key := request and (request, document.data.identity))

        def done(result: Result) -> None:
            self._preview.clear()
            self._state.add_result(replace(result, asked=False))

        if request:
            self._preview.ask(
                key, partial(compute, request, document), done, lambda _: self.changed.emit()
            )

    def _add_result(self, result: Result) -> None:
        earlier = self.partial_result
        if earlier is None or earlier.value is not result.value:
            self.partial_result = result
            self._state.add_result(result, instead_of=earlier)

    def _on_done(self, result: Result) -> None:
        self._add_result(result)
        self._on_ended()

    def _on_ended(self, error: LcguiError | None = None) -> None:
        self.running, self.partial_result, self.error = False, None, str(error or "")
        self.changed.emit()
