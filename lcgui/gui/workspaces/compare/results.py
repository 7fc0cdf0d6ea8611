"""Pages that show what a long job found. Their results belong to the project, and stay."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import ref

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.comparing.outcomes import Outcome, Request, with_outcome
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import button, set_role
from lcgui.gui.workspaces.compare.page import Page, Table

RECORD_SECONDS = 10
"""How often a result so far goes into the project, and with that into the recovery copy."""


class ResultsPage(Page):
    kind: type
    """Of the results that it shows."""

    def __init__(self, state: State, writes: Writes) -> None:
        super().__init__(state, writes)
        self._chosen: Outcome | None = None
        state.outcomes_changed.connect(self.refresh)

    @property
    def outcomes(self) -> list[Outcome]:
        return self._state.outcomes_of(self.kind)

    @property
    def outcome(self) -> Outcome | None:
        """The one on show: the latest, unless the user has picked another."""
        outcomes = self.outcomes
        return self._chosen if self._chosen in outcomes else next(reversed(outcomes), None)

    @property
    def result(self) -> Any:
        return self.outcome.value if self.outcome else None

    @property
    def has_table(self) -> bool:
        return self.result is not None

    def _table(self) -> Callable[[], Table]:
        return self.result.table

    def choose(self, outcome: Outcome) -> None:
        self._chosen = outcome
        self.refresh()

    def remove(self, outcome: Outcome) -> None:
        self._state.remove_outcome(outcome)


class JobPage(ResultsPage):
    """A page with one long job. What the job has finished stays when it is cancelled."""

    def __init__(self, state: State, writes: Writes, title: str, tip: str) -> None:
        super().__init__(state, writes)
        self._title = title
        self.problem = ""
        """Why the job failed."""
        self._asked: Request | None = None
        """The request that the page last acted on, or that a result was picked in spite of."""
        self._job: _Job | None = None
        self._to_recall = True
        self.activity = state.new_activity()
        self.activity.changed.connect(self._advance)
        self.go = button(title, tip, self._toggle, "primary")
        state.leaving.connect(self._leave)

    def _request(self) -> tuple[Request, Callable[[], Task[Any]], bool]:
        """From the controls: what is asked, the job, and whether that is quick."""
        raise NotImplementedError

    def _offer(self) -> None:
        """Fit the controls to the document."""

    def _take_typing(self) -> None:
        """A click on a button takes no focus, so a field that is being typed in must be told."""

    def _recall(self, result: Any) -> None:
        """Set the controls as they were for a result."""
        raise NotImplementedError

    def _show(self, note: str) -> None:
        """Draw `result`. `note` says what is amiss, if anything is."""
        raise NotImplementedError

    @property
    def outcome(self) -> Outcome | None:
        return self._job.so_far if self._job else super().outcome

    def choose(self, outcome: Outcome) -> None:
        self._chosen, self._to_recall, self.problem = outcome, True, ""
        self.refresh()

    def _toggle(self) -> None:
        if self.activity.busy:
            self.activity.cancel()
            return
        self._take_typing()
        self.start()

    def start(self, asked: bool = True) -> None:
        try:
            self._asked, work, _ = self._request()
        except LcguiError:
            return  # `_draw` shows why
        self._put_away()
        job = _Job(self._asked, asked)
        self.problem, self._chosen = "", None
        self.activity.awaited = f"the {self.file_name}" if asked else ""
        watched = partial(job.watched, work)
        self.activity.start(self._title, watched, partial(self._finish, job), self._fail)
        self._job = job
        self.refresh()

    def _draw(self) -> None:
        document, outcome, note, allowed = self._state.document, self.outcome, self.problem, True
        self._offer()
        recalled, self._to_recall = self._to_recall and outcome is not None, False
        if recalled and outcome and outcome.request.is_of(document.data):
            self._recall(outcome.value)
            self._offer()
        try:
            request, _, quick = self._request()
        except LcguiError as error:
            request, note, allowed = None, str(error), False
        if request and recalled and outcome and (self._chosen or request.same_as(outcome.request)):
            self._asked = request
        elif request and not request.same_as(self._asked) and not self._waited_for:
            known = [each for each in self.outcomes if request.same_as(each.request)]
            if known and self._job is None:
                self._asked, self._chosen, outcome = request, known[-1], known[-1]
            elif quick:
                self.start(asked=False)
                return
        current = outcome is not None and outcome.request.same_as(request)
        if outcome and not outcome.request.is_of(document.data):
            note = f"{outcome.request.remark(document.data)} {note}".strip()
        elif outcome and not current:
            note = note or "The settings have changed since."
        busy = self.activity.busy
        self.go.setText("Cancel" if busy else self._title)
        self.go.setAccessibleName(self.go.text())
        self.go.setEnabled(busy or allowed)
        set_role(self.go, "" if busy or current else "primary")
        self._show(note)

    @property
    def _waited_for(self) -> bool:
        return self._job is not None and self._job.asked

    def _advance(self) -> None:
        if (job := self._job) is None:
            return
        if not self.activity.busy:
            self._put_away()
        elif job.advance() and job.asked and time.monotonic() > job.due:
            job.due = time.monotonic() + RECORD_SECONDS
            self._record(job)
        self.refresh()

    def _put_away(self) -> None:
        job, self._job = self._job, None
        if job is not None and job.asked and job.advance():
            self._record(job)

    def _finish(self, job: "_Job", result: Any) -> None:
        job.latest = result
        job.advance()
        self._record(job)

    def _record(self, job: "_Job") -> None:
        if job.so_far is not None:
            earlier, job.recorded = job.recorded, job.so_far
            self._state.set_outcomes(with_outcome(self._state.work.outcomes, job.so_far, earlier))

    def _fail(self, error: LcguiError) -> None:
        self.problem = str(error)
        self.refresh()

    def _follow(self, before: Document) -> None:
        if self._state.document.data is not before.data:
            self.problem = ""
            if not self._waited_for:
                self.activity.cancel()
        self.refresh()

    def _hand_over(self, old: Dataset, new: Dataset) -> None:
        """The results for one data set hold for another as well."""

        def moved(request: Request) -> Request:
            return replace(request, data=ref(new)) if request.is_of(old) else request

        ours = (each for each in self.outcomes if each.request.is_of(old))
        renewed = {each: replace(each, request=moved(each.request)) for each in ours}
        self._asked = self._asked and moved(self._asked)
        self._chosen = self._chosen and renewed.get(self._chosen, self._chosen)
        if job := self._job:
            job.request = moved(job.request)
            job.recorded = job.recorded and renewed.get(job.recorded, job.recorded)
            job.advance()
        if renewed:
            self._state.set_outcomes(tuple(renewed.get(x, x) for x in self._state.work.outcomes))

    def _leave(self) -> None:
        self._job = None
        self.activity.cancel()
        self._asked, self._chosen, self._to_recall, self.problem = None, None, True, ""


class _Job:
    """One for each start, so that a job that is winding down cannot write into its successor's."""

    def __init__(self, request: Request, asked: bool) -> None:
        self.request, self.asked = request, asked
        self.latest: Any = None
        """The result so far, as the worker last left it."""
        self.so_far: Outcome | None = None
        self.recorded: Outcome | None = None
        self.due = time.monotonic() + RECORD_SECONDS

    def advance(self) -> bool:
        """Take up the latest. False while there is none."""
        if (latest := self.latest) is not None:
            self.so_far = Outcome(self.request, latest, self.asked)
        return latest is not None

    def watched(self, work: Callable[[], Task[Any]]) -> Task[Any]:
        def note(progress: Progress) -> Progress:
            self.latest = progress.partial
            return replace(progress, partial=None)

        return relay(work(), note)
