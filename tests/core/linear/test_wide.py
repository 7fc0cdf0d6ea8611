"""Descent in the span of the rows gives what descent on the terms gives."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from lcgui.core import SoftmaxClassifier
from lcgui.core.base import threads
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.learning import registry
from lcgui.core.learning.convergence import ending_at
from lcgui.core.learning.descent import checkpoints
from lcgui.core.learning.settings import Settings
from lcgui.core.linear import prepared, span, updates, wide


@pytest.fixture
def found(monkeypatch):
    """The spans that are found. Small data is made to use one, and is cut into several parts."""
    spans = []

    def span_of(train):
        spans.append((yield from span.span_of(train)))
        return spans[-1]

    monkeypatch.setattr(wide, "span_of", span_of)
    monkeypatch.setattr(wide, "_LEAST_COST", 0)
    for name, size in (("_ROWS", 16), ("_PIVOTS", 7), ("_TERMS", 40)):
        monkeypatch.setattr(span, name, size)
    return spans


def awkward(classes=3, features=200):
    """It has a gap, a constant, uneven weights, and equal rows of different classes."""
    random, y = np.random.default_rng(0), np.arange(50, dtype=np.int32) % classes
    X = random.normal(size=(50, features)) + random.normal(size=(classes, features))[y] / 3
    X[1], X[5, 0], X[:, 1] = X[0], np.nan, 4
    data = Dataset(X, y, list(range(classes)))
    return Problem(data, np.arange(40), np.arange(40, 50), weights=random.random(40).round(1))


def train(problem, **chosen):
    return finish(registry.train(problem, Settings(**{"iterations": 25, **chosen})))


def on_terms(problem, **chosen):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wide, "_MOST_SAMPLES", 0)
        return train(problem, **chosen)


@pytest.mark.parametrize(
    "chosen",
    [
        *(
            {"model": model, "solver": solver}
            for model in ("logistic", "softmax", "svm", "boosted")
            for solver in registry.learner(model).solvers
            if solver != "adam"
        ),
        {"solver": "bgd", "standardize": False, "lam": 0},
        {"solver": "sgd", "batch_size": 7, "balance": True, "threshold": 0.3},
        {"solver": "bgd", "step_size": 100, "lam": 10, "iterations": 99},
    ],
    ids=str,
)
def test_a_run_is_the_same_in_the_span(chosen, found):
    problem = replace(awkward(2 if "threshold" in chosen else 3), runs=2)
    chosen = {"rounds": 2, **chosen}
    run, usual = train(problem, **chosen), on_terms(problem, **chosen)
    assert len(found) == 1 and found[0] is not None
    assert (run.settings, run.status, run.message) == (usual.settings, usual.status, usual.message)
    for name, curve in usual.curves.items():
        np.testing.assert_allclose(run.curves[name], curve, rtol=1e-5)
    for step in (1, run.steps[-1]):
        ours = run.model_at(step).arrays()
        for name, array in usual.model_at(step).arrays().items():
            np.testing.assert_allclose(ours[name], array, atol=1e-5 * abs(array).max())


@pytest.mark.parametrize(
    "chosen",
    [
        {"solver": "adam"},
        {"penalty": "l1"},
        {"solver": "lbfgs", "standardize": False},
        {"solver": "lbfgs", "lam": 0},
        {"solver": "lbfgs", "model": "boosted"},
        {"solver": "bgd", "iterations": 1},
    ],
    ids=str,
)
def test_what_leaves_the_span_or_gains_nothing_is_trained_on_the_terms(chosen, found):
    train(awkward(), **chosen)
    assert not found


def test_only_weights_of_zero_start_in_the_span(found):
    start = np.ones((3, 200)), np.arange(3.0)
    assert np.allclose(train(replace(awkward(), start=start)).model_at(0).coef, 1) and not found
    run = train(replace(awkward(), start=(0 * start[0], start[1])))
    assert np.allclose(run.model_at(0).intercept, start[1]) and found


@pytest.mark.parametrize("solver", ["sgd", "momentum", "lbfgs"])
def test_runs_share_a_span_and_replay_in_it(solver, found, monkeypatch):
    monkeypatch.setattr(checkpoints, "POINT_BYTES", 3000)
    problem = awkward()
    run, short = train(problem, solver=solver), train(problem, solver=solver, iterations=17)
    assert np.array_equal(run.model_at(17).weights, short.model.weights) and len(found) == 1
    assert ending_at(run, 17) == (short.status, short.message)


def test_one_step_is_explained_on_the_terms_in_float32(found, monkeypatch):
    monkeypatch.setattr(prepared, "LARGE_VALUES", 0)
    update = finish(updates.update_at(train(awkward(), solver="bgd"), 9))
    assert found and update.direction is None and update.gradient.shape == (3, 201)


@settings(max_examples=15)
@given(st.integers(1, 150), st.integers(1, 150), st.sampled_from([np.float32, np.float64]))
def test_coordinates_score_as_their_weights_do_at_any_rank(samples, rank, dtype):
    random = np.random.default_rng([samples, rank])
    X = random.normal(size=(samples + 5, rank)) @ random.normal(size=(rank, 160)) / rank**0.5
    X[1] = 0
    terms, others = (
        finish(prepared.lay_out(X, rows, Preprocessor.plain(160), dtype))
        for rows in np.split(np.arange(len(X)), [samples])
    )
    made = finish(span.span_of(terms))
    parts = made.tiles, finish(made.project(others, terms))
    coordinates = np.vstack([part.by_row[: part.samples, :samples] for part in parts])
    shares = random.normal(size=(2, samples))
    weights, slack = shares @ X[:samples], 2e-5 if dtype is np.float32 else 1e-10
    point = shares @ coordinates[:samples]
    np.testing.assert_allclose(made.on_terms(point, terms), weights, atol=slack * samples)
    np.testing.assert_allclose(coordinates @ point.T, X @ weights.T, atol=slack * samples * 160)


def test_rows_that_are_all_alike_have_no_span(found):
    data = Dataset(np.ones((6, 200)), np.arange(6, dtype=np.int32) % 2, [0, 1])
    assert not train(Problem.whole(data), solver="bgd").model.weights.any() and found == [None]


def test_an_estimator_finds_scikit_learns_minimum_on_any_number_of_cores(monkeypatch):
    random, y = np.random.default_rng(0), np.arange(140) % 7
    X = scale(random.normal(size=(140, 4000)) + random.normal(size=(7, 4000))[y] / 9)
    monkeypatch.setattr(span, "_ROWS", 50)
    ours = SoftmaxClassifier(lam=1).fit(X, y)
    axes = np.linalg.qr(X.T)[0]
    peer = LogisticRegression(C=1 / 140, tol=1e-9).fit(X @ axes, y)
    np.testing.assert_allclose(ours.coef_, peer.coef_ @ axes.T, atol=1e-5)
    monkeypatch.setattr(threads, "CORES", 1)
    assert np.array_equal(SoftmaxClassifier(lam=1).fit(X, y).coef_, ours.coef_)
