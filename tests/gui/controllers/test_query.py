"""The keyed query, under every order of asking, running, failing, delivering and cancelling."""

import itertools
from functools import partial

import pytest
from PySide6.QtCore import QObject

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress
from lcgui.gui.controllers import jobs
from lcgui.gui.controllers.query import Query
from tests.controlled_jobs import ControlledJobs

ASKS = ("a", "b", "fails")
EVENTS = (*ASKS, "only b", "clear", "stop", "run", "deliver")
LENGTH = 5


class QueryUser:
    """Uses a query as a page does, and checks each callback against what it asked."""

    def __init__(self, control):
        self.control, self.parent = control, QObject()
        self.query = Query(self.parent, self.fail)
        self.wanted, self.allowed = None, []
        """The latest key, and the keys asked for since the last cancel that may still deliver."""
        self.runs, self.changes, self.failures = 0, 0, 0
        self.during_run = None

    def work(self, key):
        self.runs += 1
        yield Progress(1, 2, partial=key)
        if event := self.during_run:
            self.during_run = None
            self.do(event)
        yield Progress(2, 2, partial=key)
        if key == "fails":
            raise LcguiError("It failed.")
        return key

    def show(self, key):
        assert key in self.allowed
        del self.allowed[: self.allowed.index(key)]  # nothing older may follow

    def fail(self, error):
        assert (self.wanted, str(error)) == ("fails", "It failed.")
        self.failures += 1

    def do(self, event):
        query, control = self.query, self.control
        if event == "run":
            for job in control.waiting[:1]:
                control.run_here(job)
        elif event == "deliver":
            for job, _, _ in control.messages[:1]:
                control.deliver(job)
        elif event in ("clear", "stop"):
            if event == "clear" or query.busy:
                self.wanted, self.allowed = None, []
            getattr(query, event)()
            assert event == "stop" or query.value is None
        else:
            self.ask(event)
        assert len(control.waiting) <= 1

    def ask(self, event):
        key = event.removeprefix("only ")
        if key != event:
            self.query.clear_unless(key)
            assert self.query.value is None or self.wanted == key
            self.allowed = self.allowed if self.wanted == key else []
        if key != self.wanted:
            self.wanted, self.changes = key, self.changes + 1
            self.allowed.append(key)
        self.query.ask(key, partial(self.work, key), self.show, lambda x: self.show(x.partial))

    def finish(self):
        while self.control.waiting or self.control.messages:
            self.do("run")
            self.do("deliver")
        query = self.query
        assert (query.busy, query.progress, query.key) == (False, None, self.wanted)
        assert self.runs <= self.changes
        if self.wanted == "fails":
            assert (query.value, query.error) == (None, "It failed.") and self.failures
        elif self.wanted:
            assert (query.value, query.error) == (self.wanted, "")


@pytest.fixture
def control(qapp, monkeypatch):
    return ControlledJobs(monkeypatch)


@pytest.mark.parametrize("first", ["a", "fails"])
@pytest.mark.parametrize("quick_seconds", [0, 1000], ids=["slow jobs", "quick jobs"])
def test_the_last_key_wins_in_every_order(control, monkeypatch, first, quick_seconds):
    monkeypatch.setattr(jobs, "QUICK_JOB_SECONDS", quick_seconds)
    for events in itertools.product(EVENTS, repeat=LENGTH - 1):
        for during_run in (None, "b", "only b", "clear", "stop") if "run" in events else (None,):
            view = QueryUser(control)
            view.during_run = during_run
            try:
                for event in (first, *events):
                    view.do(event)
                view.finish()
            except AssertionError as error:
                error.add_note(f"After {first}, {events}, with {during_run} during the first run")
                raise


def test_a_quick_job_delivers_although_a_newer_one_waits(control):
    view = QueryUser(control)
    for event in ("a", "b", "run", "deliver"):
        view.do(event)
    assert (view.query.value, view.query.busy) == ("a", True)
    view.finish()


def test_an_equal_key_starts_no_job_unless_the_last_was_stopped(control):
    view = QueryUser(control)
    for event in ("a", "a", "run", "a", "deliver", "stop", "a"):
        view.do(event)
    assert (view.runs, control.waiting) == (1, [])
    for event in ("b", "stop", "b"):
        view.do(event)
    view.finish()
    assert view.query.value == "b"
