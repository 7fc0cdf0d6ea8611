"""Pages that show what a long job found. Their results belong to the project, and stay."""

from collections.abc import Callable
from typing import Any

from lcgui.core.base.errors import LcguiError
from lcgui.core.results.declaration import Request, Result
from lcgui.gui.controllers.result_job import ResultJob
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import button, set_role
from lcgui.gui.workspaces.compare.page import Page, Table


class ResultsPage(Page):
    kind: type[Request]

    def __init__(self, state: State, writes: Writes) -> None:
        super().__init__(state, writes)
        self._chosen: Result | None = None
        state.results_changed.connect(self.refresh)

    @property
    def results(self) -> list[Result]:
        return self._state.results_of(self.kind)

    @property
    def result(self) -> Result | None:
        """The result on show: the latest, unless another was picked."""
        results = self.results
        return self._chosen if self._chosen in results else next(reversed(results), None)

    @property
    def value(self) -> Any:
        return self.result.value if self.result else None

    @property
    def has_table(self) -> bool:
        return self.result is not None

    def _table(self) -> Callable[[], Table]:
        return self.value.table

    def choose(self, result: Result) -> None:
        self._chosen = result
        self.refresh()


class JobPage(ResultsPage):
    """A page whose controls make a request. It shows the result that answers it, if one does."""

    def __init__(
        self, state: State, writes: Writes, scoring: Scoring, title: str, tip: str
    ) -> None:
        super().__init__(state, writes)
        self._title = title
        self._drawn_for: object = None
        """The request and the data of the last drawing. A picked result stays until they change."""
        self._to_recall = True
        self.job = ResultJob(self, state, scoring)
        self.job.changed.connect(self.refresh)
        self.go = button(title, tip, self._toggle, "primary")
        state.leaving.connect(self._leave)

    def _request(self) -> Request:
        """Read the request from the controls."""
        raise NotImplementedError

    def _offer(self) -> None:
        """Fit the controls to the document."""

    def _take_typing(self) -> None:
        """Accept what is still being typed, since a click on a button takes no focus."""

    def _recall(self, value: Any) -> None:
        """Set the controls as they were for a result."""
        raise NotImplementedError

    def _show(self, note: str) -> None:
        """Draw `value`. `note` says what is wrong, if anything is."""
        raise NotImplementedError

    @property
    def result(self) -> Result | None:
        return self.job.so_far if self.job.running else super().result

    def choose(self, result: Result) -> None:
        self._to_recall, self.job.error = True, ""
        super().choose(result)

    def _toggle(self) -> None:
        if self.job.running:
            self.job.activity.cancel()
        else:
            self._take_typing()
            self.start()

    def start(self) -> None:
        try:
            request = self._request()
        except LcguiError:
            return  # `_draw` shows why
        self._chosen = None
        self.job.start(self._title, self.file_name, request)

    def _draw(self) -> None:
        data, job = self._state.document.data, self.job
        self._offer()
        if self._to_recall and self.result and self.result.is_of(data):
            self._recall(self.value)
            self._offer()
        try:
            request, note = self._request(), ""
        except LcguiError as error:
            request, note = None, str(error)
        if (request, data.identity) != self._drawn_for and not self._to_recall:
            self._chosen, job.error = None, ""
        self._drawn_for, self._to_recall = (request, data.identity), False
        answers = [each for each in self.results if request and each.answers(request, data)]
        unanswered = not (job.running or self._chosen in self.results)
        if unanswered and answers:
            self._chosen, unanswered = answers[-1], False
        quick = request and unanswered and not job.error and request.is_quick(data)
        job.preview(request if quick else None)

        result, note = self.result, note or job.error
        if result and not result.is_of(data):
            note = f"{result.remark(data)} {note}".strip()
        elif result and result not in answers:
            note = note or "The settings have changed since."
        self.go.setText("Cancel" if job.running else self._title)
        self.go.setAccessibleName(self.go.text())
        self.go.setEnabled(job.running or request is not None)
        set_role(self.go, "" if job.busy or result in answers else "primary")
        self._show(note)

    def _leave(self) -> None:
        self._chosen, self._to_recall, self.job.error = None, True, ""
