"""Under a drag, a run that cannot end within a frame is drawn where it has got to."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.tasks import Progress, finish
from lcgui.core.learning import registry
from lcgui.gui.controllers import jobs
from lcgui.gui.widgets.plot import marks


@pytest.fixture
def timeless(monkeypatch):
    """A glimpse is due at once, and no other report ever is."""
    monkeypatch.setattr(jobs, "FIRST_SLICE_SECONDS", 0)
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 1000)
    monkeypatch.setattr(jobs, "REPORT_SECONDS", 1000)


def counting(name, steps=10):
    for done in range(steps):
        yield Progress(done, steps, partial=(name, done))
    return name, steps


@pytest.mark.parametrize(("hurried", "steps", "glimpses"), [(1, 10, [2]), (0, 10, []), (1, 1, [])])
def test_a_hurried_job_shows_its_first_fifth_and_goes_on(
    window, timeless, hurried, steps, glimpses
):
    lane, shown = jobs.Lane(window), []
    task = counting("a", steps)
    lane.submit(lambda: task, shown.append, lambda x: shown.append(x.partial), hurried=hurried)
    window.settle()
    assert shown == [("a", done) for done in (*glimpses, steps)]


def test_a_moving_hand_sees_only_glimpses(window, timeless, monkeypatch, qtbot):
    monkeypatch.setattr(jobs, "REST_SECONDS", 1000)
    lane, shown = jobs.Lane(window), []
    for name in "abc":
        task = counting(name)
        lane.submit(task.__iter__, shown.append, lambda x: shown.append(x.partial), hurried=True)
        qtbot.waitUntil(lambda name=name: (name, 2) in shown, timeout=60_000)
    lane.cancel()
    window.settle()
    assert shown == [("a", 2), ("b", 2), ("c", 2)]


@pytest.mark.parametrize("changes", [{"model": "softmax", "solver": "sgd"}, {"model": "boosted"}])
def test_a_drag_ends_on_the_whole_run(window, timeless, changes):
    state, training = window.state, window.training
    state.tune(**changes)
    state.gesture(True)
    for lam in (0.1, 0.01, 0.002):
        state.tune(lam=lam)
        window.settle()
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
    state.tune(model="network", iterations=30)
    state.tune(degree=2)
    window.settle()
    state.undo()
    state.look(step=5)
    window.settle()
    seen = []
    training.run_changed.connect(lambda: seen.append((training.model, training.model_run)))
    state.redo()  # which leaves the scrubber where it is
    window.settle()
    seen.append((training.model, training.model_run))
    degrees = [(model.preprocessor.degree, run.settings.degree) for model, run in seen if run]
    assert set(degrees) == {(1, 1), (2, 2)}
