"""The estimate of the time left, under a clock that the test moves."""

import io
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_digits

from lcgui.cli import output
from lcgui.core.base import clock
from lcgui.core.base.tasks import Progress, finish
from lcgui.core.base.time_left import TimeLeft
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.linear import fitting
from lcgui.gui.controllers import jobs


@pytest.fixture
def time(monkeypatch):
    time = SimpleNamespace(now=0.0)
    monkeypatch.setattr(clock, "now", lambda: time.now)
    return time


def steps(time, seconds, what=""):
    for done, spent in enumerate(seconds, 1):
        time.now += spent
        yield Progress(done, len(seconds), what)


def estimates(task):
    time_left = TimeLeft()
    return np.array([time_left.added_to(progress).seconds_left for progress in task], float)


def test_it_is_steady_and_roughly_right_at_an_uneven_pace(time):
    seconds = np.random.default_rng(0).exponential(0.1, 2000)
    found = estimates(steps(time, seconds))
    assert np.isnan(found[:5]).all() and not np.isnan(found[40:]).any()
    np.testing.assert_allclose(found[100:], 200 - 0.1 * np.arange(100, 2000), rtol=0.2, atol=0.5)
    assert np.diff(found[100:]).max() < 0.01 * seconds.sum()


def test_preparing_and_earlier_stages_do_not_count(time):
    def task():
        yield from steps(time, [1] * 10, "Reading")
        for _ in range(50):
            time.now += 1
            yield Progress(0, 100, "Training")
        yield from steps(time, [3] * 100, "Training")

    found = estimates(task())
    assert found[5] == 4 and np.isnan(found[10:61]).all()
    np.testing.assert_allclose(found[61:], 3 * np.arange(98, -1, -1))


def test_work_that_was_cached_does_not_count(time):
    found = estimates(steps(time, [0.001] * 500 + [0.1] * 500))
    np.testing.assert_allclose(found[600:], 0.1 * np.arange(399, -1, -1), rtol=0.1, atol=0.1)


def test_there_is_none_without_a_total(time):
    assert np.isnan(estimates(Progress(x.done, 0) for x in steps(time, [1] * 9))).all()


def test_a_job_in_the_window_gets_it_and_its_pauses_do_not_count(time, monkeypatch):
    def pause():
        time.now += 1000

    def post(_):
        found.append(job.progress.seconds_left)
        job.progress = None

    monkeypatch.setattr(jobs, "QUICK_JOB_SECONDS", 0)
    monkeypatch.setattr(jobs, "REPORT_SECONDS", 0)
    job, found = jobs._Job(None, unpaused=SimpleNamespace(wait=pause)), []
    jobs._run_task(job, steps(time, [2] * 5), post)
    assert found[2:] == [4, 2, 0]


def test_a_terminal_shows_it(time, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    for name, value in (("TERM", "xterm"), ("COLUMNS", "80")):
        monkeypatch.setenv(name, value)
    with output.progress_bar() as show:
        for _, progress in zip(range(40), steps(time, [3] * 100, "Training"), strict=False):
            show(progress)
    assert "about 3 min left  Training" in terminal.getvalue()


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "5 s"), (21, "25 s"), (52, "60 s"), (61, "1 min"), (1900, "30 min"), (9300, "2.5 h")],
)
def test_it_is_said_in_round_figures(seconds, words):
    assert Progress(1, 2, seconds_left=seconds).time_left == f"about {words} left"


def test_lbfgs_reports_its_likely_end_and_not_the_most_iterations(monkeypatch):
    monkeypatch.setattr(fitting, "_CHUNK_VALUES", 1)
    (X, codes), seen = load_digits(return_X_y=True), []
    problem = Problem.whole(Dataset(X, codes, list(range(10))))
    last = finish(registry.train(problem, Settings("softmax"), False), seen.append).steps[-1]
    totals = [x.total for x in seen if x.what == "Training" and x.done > last / 4]
    assert last < 400 and 0.6 * last < min(totals) <= max(totals) < 1.5 * last
