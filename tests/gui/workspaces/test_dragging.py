"""During a drag, a run that cannot end within a frame is drawn from its partial result."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.tasks import Progress, finish
from lcgui.core.learning import registry
from lcgui.gui.controllers import jobs
from lcgui.gui.widgets.plot import marks


@pytest.fixture
def only_early_reports(monkeypatch):
    """Make an early report due at once, and no other report ever."""
    monkeypatch.setattr(jobs, "FIRST_SLICE_SECONDS", 0)
    monkeypatch.setattr(jobs, "QUICK_JOB_SECONDS", 1000)
    monkeypatch.setattr(jobs, "REPORT_SECONDS", 1000)


def counting(name, steps=10):
    for done in range(steps):
        yield Progress(done, steps, partial=(name, done))
    return name, steps


@pytest.mark.parametrize(
    ("report_early", "steps", "reports"), [(1, 10, [2]), (0, 10, []), (1, 1, [])]
)
def test_a_job_reports_early_after_its_first_fifth_and_goes_on(
    window, only_early_reports, report_early, steps, reports
):
    runner, shown = jobs.JobRunner(window), []
    task = counting("a", steps)
    runner.submit(
        lambda: task, shown.append, lambda x: shown.append(x.partial), report_early=report_early
    )
    window.wait_until_idle()
    assert shown == [("a", done) for done in (*reports, steps)]


def test_a_continuing_drag_shows_only_early_reports(window, only_early_reports, monkeypatch, qtbot):
    monkeypatch.setattr(jobs, "EARLY_REPORT_WAIT_SECONDS", 1000)
    runner, shown = jobs.JobRunner(window), []
    for name in "abc":
        task = counting(name)
        runner.submit(
            task.__iter__, shown.append, lambda x: shown.append(x.partial), report_early=True
        )
        qtbot.waitUntil(lambda name=name: (name, 2) in shown, timeout=60_000)
    runner.cancel()
    window.wait_until_idle()
    assert shown == [("a", 2), ("b", 2), ("c", 2)]


@pytest.mark.parametrize("changes", [{"model": "softmax", "solver": "sgd"}, {"model": "boosted"}])
def test_a_drag_ends_on_the_whole_run(window, only_early_reports, changes):
    state, training = window.state, window.training
    state.set_settings(**changes)
    state.set_gesture_active(True)
    for lam in (0.1, 0.01, 0.002):
        state.set_settings(lam=lam)
        window.wait_until_idle()
    document = state.document
    fresh = finish(registry.train(document.problem(), document.settings, curves=False))
    assert training.finished and training.progress is None
    shown, whole = (x.predict_with_support(document.data.X) for x in (training.model, fresh.model))
    assert np.array_equal(shown[1], whole[1])


@given(st.integers(0, 99), st.integers(marks.MOST_POINTS + 1, 3000))
def test_a_thinned_curve_keeps_its_ends_and_extremes(seed, count):
    y = np.random.default_rng(seed).normal(size=count)
    kept = marks.thinned(np.log1p(np.arange(count)), y)
    assert {0, count - 1, y.argmin(), y.argmax()} <= set(kept)
    assert len(kept) <= marks.MOST_POINTS + 2 and (np.diff(kept) > 0).all()
    y[count // 2 :] = np.nan
    assert np.isnan(y[marks.thinned(np.arange(count), y)]).any()


def test_a_replayed_model_is_never_paired_with_the_next_run(window):
    state, training = window.state, window.training
    state.set_settings(model="network", iterations=30)
    state.set_settings(degree=2)
    window.wait_until_idle()
    state.undo()
    state.set_view(step=5)
    window.wait_until_idle()
    seen = []
    training.run_changed.connect(lambda: seen.append((training.model, training.model_run)))
    state.redo()  # which leaves the scrubber where it is
    window.wait_until_idle()
    seen.append((training.model, training.model_run))
    degrees = [(model.preprocessor.degree, run.settings.degree) for model, run in seen if run]
    assert set(degrees) == {(1, 1), (2, 2)}
