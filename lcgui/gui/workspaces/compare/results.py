"""The bases of the pages that show a long job's results. The project keeps those results."""

from collections.abc import Callable
from typing import Any

from lcgui.core.base.errors import LcguiError
from lcgui.core.results.declaration import Request, Result
from lcgui.gui.controllers.result_job import ResultJob
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import button, row, set_role
from lcgui.gui.widgets.empty_page import EmptyPage
from lcgui.gui.workspaces.compare.page import ComparePage, ExportTable
from lcgui.gui.workspaces.panels.data_buttons import NO_SAMPLES, add_points_button


class ResultsPage(ComparePage):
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
        """The result that is shown: the latest, unless another was picked."""
        results = self.results
        return self._chosen if self._chosen in results else next(reversed(results), None)

    @property
    def value(self) -> Any:
        return self.result.value if self.result else None

    @property
    def has_table(self) -> bool:
        return self.result is not None

    def _table(self) -> Callable[[], ExportTable]:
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
        """The request and the data at the last redraw. A picked result stays until they change."""
        self._restore_pending = True
        self.job = ResultJob(self, state, scoring)
        self.job.changed.connect(self.refresh)
        self.run_button = button(title, tip, self._toggle, "primary")
        self._run_place = row()
        """Where the run button is, except on the empty page. `_show_empty` fills it."""
        self._add_points = add_points_button(state)
        self._empty_view = EmptyPage("", self._add_points)
        self.hint = self._empty_view.hint
        state.project_closing.connect(self._on_project_closing)

    def _request(self) -> Request:
        """Read the request from the controls."""
        raise NotImplementedError

    def _update_controls(self) -> None:
        """Update the controls to suit the document."""

    def _commit_text(self) -> None:
        """Accept text that is still being typed. A click on a button does not take the focus."""

    def _restore_controls(self, value: Any) -> None:
        """Set the controls to the values that gave a result."""
        raise NotImplementedError

    def _show(self, note: str) -> None:
        """Draw `value`. `note` says what is wrong, if anything is."""
        raise NotImplementedError

    def _show_empty(self, text: str, covered: bool = False) -> None:
        """Write the empty page's text. While there is no result, put the run button under it.

        It is `covered` if the page shows something else in its place.
        """
        idle = self.result is None and not (self.job.busy or covered)
        has_samples = self._state.document.data.samples > 0
        self.hint.setText("Working…" if self.job.busy else text if has_samples else NO_SAMPLES)
        self._empty_view.place(self.run_button, idle, self._run_place)
        self.run_button.setVisible(has_samples or self.job.running)
        self._add_points.setVisible(not has_samples)

    @property
    def result(self) -> Result | None:
        return self.job.partial_result if self.job.running else super().result

    def choose(self, result: Result) -> None:
        self._restore_pending, self.job.error = True, ""
        super().choose(result)

    def _toggle(self) -> None:
        if self.job.running:
            self.job.activity.cancel()
        else:
            self._commit_text()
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
        self._update_controls()
        if self._restore_pending and self.result and self.result.is_of(data):
            self._restore_controls(self.value)
            self._update_controls()
        try:
            request, note = self._request(), ""
        except LcguiError as error:
            request, note = None, str(error)
        answers = [each for each in self.results if request and each.answers(request, data)]
        self._follow_request(request, answers)
        result, note = self.result, note or job.error
        if result and not result.is_of(data):
            note = f"{result.remark(data)} {note}".strip()
        elif result and result not in answers:
            note = note or "This result is for earlier settings."
        self.run_button.setText("Cancel" if job.running else self._title)
        self.run_button.setAccessibleName(self.run_button.text())
        self.run_button.setEnabled(job.running or request is not None)
        set_role(self.run_button, "" if job.busy or result in answers else "primary")
        self._show(note)

    def _follow_request(self, request: Request | None, answers: list[Result]) -> None:
        """Show the latest of the results that answer the request, or else run it if it is quick."""
        data, job = self._state.document.data, self.job
        if (request, data.identity) != self._drawn_for and not self._restore_pending:
            self._chosen, job.error = None, ""
        self._drawn_for, self._restore_pending = (request, data.identity), False
        unanswered = not (job.running or self._chosen in self.results)
        if unanswered and answers:
            self._chosen, unanswered = answers[-1], False
        quick = request and unanswered and not job.error and request.is_quick(data)
        job.preview(request if quick else None)

    def _on_project_closing(self) -> None:
        self._chosen, self._restore_pending, self.job.error = None, True, ""
