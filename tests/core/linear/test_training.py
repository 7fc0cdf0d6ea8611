import gc
import itertools
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from lcgui.core.base import clock, threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.convergence import ending_at
from lcgui.core.learning.descent import checkpoints
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.linear import fitting, prepared, training
from lcgui.core.linear.loss_surface import has_surface, loss_surface
from lcgui.core.linear.losses import LOGISTIC

KINDS = ["logistic", "softmax", "svm"]
SOLVED = [(kind, solver) for kind in KINDS for solver in registry.learner(kind).solvers]


def whole(X, y):
    return Problem.whole(Dataset(X, y.astype(np.int32), list(range(y.max() + 1))))


def clouds(samples=90, features=2, classes=3):
    random, y = np.random.default_rng(0), np.arange(samples) % classes
    centres = random.normal(size=(classes, features)) * 2 / np.sqrt(features)
    return whole(centres[y] + random.normal(size=(samples, features)), y)


def train(problem, curves=False, **settings):
    return finish(registry.train(problem, Settings(**settings), curves))


def last_loss(run):
    return run.curves["loss"][-1, TRAIN]


def slopes(kind, scores, own):
    if kind == "svm":
        inside = (scores - scores[own][:, None] + 1 > 0) & ~own
        return inside - own * inside.sum(1, keepdims=True)
    return (softmax(scores, axis=1) if kind == "softmax" else expit(scores)) - own


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("features", "classes"), [(3, 2), (150, 7)])
@pytest.mark.parametrize(("solver", "batch"), [("bgd", 50), ("sgd", 1), ("sgd", 8), ("sgd", 99)])
def test_descent_equals_plain_numpy(kind, features, classes, solver, batch):
    from lcgui.core.kernels.linear.gradient_descent import shuffle

    weights = np.random.default_rng(1).random(50)
    problem = replace(clouds(50, features, classes), weights=weights)
    run = train(
        problem, model=kind, solver=solver, batch_size=batch, step_size=0.05, lam=0.1,
        iterations=4, standardize=False, seed=3,
    )  # fmt: skip
    X, W = problem.data.X, np.zeros(run.model.weights.shape)
    b, own = np.zeros(len(W)), np.eye(classes, dtype=bool)[problem.data.codes][:, -len(W) :]
    order = np.zeros(50, np.uint32)
    for iteration in range(4):
        shuffle(order, 3, iteration)
        assert sorted(order) == list(range(50))
        for rows in np.split(order, range(batch, 50, batch)):
            shares = weights[rows, None] / weights.mean() / len(rows)
            slope = slopes(kind, X[rows] @ W.T + b, own[rows]) * shares
            W, b = W - 0.05 * (slope.T @ X[rows] + 0.1 * W), b - 0.05 * slope.sum(0)
    np.testing.assert_allclose(run.model.coef, W, atol=1e-11)
    np.testing.assert_allclose(run.model.intercept, b, atol=1e-11)


@pytest.mark.parametrize("kind", ["logistic", "softmax"])
@pytest.mark.parametrize("standardize", [True, False])
def test_lbfgs_finds_the_minimum_of_scikit_learn(kind, standardize):
    X, y = load_wine(return_X_y=True)
    Z = StandardScaler().fit_transform(X) if standardize else X
    peer = LogisticRegression(C=1 / (0.01 * len(X)), solver="newton-cholesky", tol=1e-10)
    peer = (peer if kind == "softmax" else OneVsRestClassifier(peer)).fit(Z, y)
    run = train(whole(X, y), model=kind, lam=0.01, standardize=standardize)
    assert (run.status, run.settings.solver) == ("converged", "lbfgs")
    np.testing.assert_allclose(
        run.model.predict_with_support(X)[1], peer.predict_proba(Z), atol=2e-4
    )
    assert last_loss(run) == pytest.approx(run.model.objective(X, y, 0.01), rel=1e-10)


@pytest.mark.parametrize("solver", ["bgd", "lbfgs"])
def test_the_svm_comes_close_to_liblinear(solver):
    X, y = load_breast_cancer(return_X_y=True)
    run = train(whole(X, y), model="svm", solver=solver, lam=0.01)
    Z = StandardScaler().fit_transform(X)
    peer = LinearSVC(C=2 / (0.01 * len(X)), loss="hinge", intercept_scaling=10, max_iter=10**6)
    hinges = np.maximum(0, 1 - (2 * y - 1) * peer.fit(Z, y).decision_function(Z))
    assert last_loss(run) == pytest.approx(hinges.mean() + 0.0025 * (peer.coef_**2).sum(), rel=0.01)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_digits])
def test_the_defaults_converge(kind, load):
    assert train(whole(*load(return_X_y=True)), model=kind).status == "converged"


@pytest.mark.parametrize(("kind", "solver"), SOLVED)
@pytest.mark.parametrize("standardize", [True, False])
def test_the_automatic_step_is_stable(kind, solver, standardize):
    for problem in (whole(*load_wine(return_X_y=True)), clouds(), clouds(60, 300, 5)):
        run = train(problem, model=kind, solver=solver, standardize=standardize, iterations=200)
        assert run.status in ("converged", "unconverged")
        assert last_loss(run) < run.curves["loss"][0, TRAIN]


@pytest.mark.parametrize(("kind", "solver"), SOLVED)
def test_replay_between_checkpoints_is_exact(kind, solver, monkeypatch):
    monkeypatch.setattr(checkpoints, "POINT_BYTES", 1000)
    monkeypatch.setattr(fitting, "_CHUNK_VALUES", 100)
    problem, settings = clouds(), {"model": kind, "solver": solver, "degree": 3}
    run = train(problem, True, iterations=40, **settings)
    assert not run.model_at(0).weights.any()
    for step in (1, 10, 11, 12, 27, 40):
        short = train(problem, iterations=step, **settings)
        assert np.array_equal(run.model_at(step).weights, short.model.weights)
        assert ending_at(run, step) == (short.status, short.message)


@pytest.mark.parametrize("solver", ["bgd", "sgd", "lbfgs"])
@pytest.mark.parametrize("shape", [(2500, 500, 3), (120_000, 10, 2)])
def test_large_data_in_float32_on_any_number_of_cores(solver, shape, monkeypatch):
    problem, settings = clouds(*shape), {"model": "softmax", "solver": solver, "iterations": 5}
    shared = train(problem, **settings)
    assert finish(prepared.prepare(problem, 1, True)).train.array.dtype == np.float32
    monkeypatch.setattr(threads, "CORES", 1)
    assert np.array_equal(train(replace(problem), **settings).model.weights, shared.model.weights)
    exact = shared.model.objective(problem.data.X, problem.data.codes, 1e-3)
    assert last_loss(shared) == pytest.approx(exact, rel=1e-5)


def test_sgd_on_many_rows_of_noise_does_not_jitter():
    random = np.random.default_rng(0)
    run = train(
        whole(random.normal(size=(50_000, 3)), np.arange(50_000) % 2), solver="sgd", iterations=20
    )
    assert run.curves["loss"][:, TRAIN] == pytest.approx(np.log(2), rel=0.01)


def test_large_unscaled_data_keeps_its_differences():
    y = np.arange(600_000) % 2
    problem = whole(np.column_stack([1e9 + y, 0 * y]), y)
    assert finish(prepared.prepare(problem, 1, False)).train.array.dtype == np.float64


def test_the_prepared_matrix_is_shared_and_freed_with_its_problem():
    problem = clouds()
    kept = weakref.ref(finish(prepared.prepare(problem, 1, True)))
    assert finish(prepared.prepare(problem, 1, True)) is kept()
    del problem
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize(("kind", "solver"), [*SOLVED, ("boosted", "bgd")])
def test_every_slider_at_either_end(kind, solver):
    problem = replace(clouds(30), train=np.arange(24), validation=np.arange(24, 30))
    ends = {name: PARAMS[name].slider for name in ("step_size", "batch_size", "degree")}
    ends |= {"lam": (0, 10, 1e300), "iterations": (1, 150), "standardize": (True, False)}
    ends["step_size"] += (None, 1e300)
    for values in itertools.product(*ends.values()):
        settings = dict(zip(ends, values, strict=True))
        run = train(problem, True, model=kind, solver=solver, rounds=2, **settings)
        assert np.isfinite(run.model.predict_with_support(problem.data.X)[1]).all()
        assert np.isfinite(run.curves["accuracy"]).all()
        assert np.isfinite(run.curves["vote" if kind == "boosted" else "loss"][:, TRAIN]).all()
        assert "nan" not in run.message


@pytest.mark.parametrize("solver", ["bgd", "sgd"])
def test_divergence_stops_and_names_the_cause(solver):
    run = train(clouds(), solver=solver, step_size=100, lam=10)
    assert run.status == "diverged"
    assert "lambda (10)" in run.message
    assert "step size (100)" in run.message
    assert run.steps[-1] < 100
    assert np.isfinite(run.model.weights).all()
    assert ending_at(run, 200).status == "diverged"


def test_swings_and_stalls_are_flagged():
    wine = whole(*load_wine(return_X_y=True))
    swinging = train(wine, step_size=0.01, standardize=False)
    assert swinging.status == "unstable"
    assert "Standardise" in swinging.message
    assert train(clouds(), step_size=100).status == "unstable"
    assert train(clouds(), step_size=1e-7).status == "unconverged"
    assert train(wine, solver="bgd", standardize=False).status == "unconverged"


@pytest.mark.parametrize("solver", ["bgd", "sgd", "lbfgs"])
@pytest.mark.parametrize("standardize", [True, False])
def test_training_goes_on_from_given_weights(solver, standardize):
    start = (np.arange(6.0).reshape(3, 2), np.array([1.0, 0, -1]))
    run = train(replace(clouds(), start=start), solver=solver, standardize=standardize)
    np.testing.assert_allclose(run.model_at(0).coef, start[0])
    np.testing.assert_allclose(run.model_at(0).intercept, start[1], atol=1e-12)
    assert not train(replace(clouds(), start=start), degree=2).model_at(0).weights.any()


def test_the_validation_loss_is_the_objective_there():
    problem = replace(clouds(), train=np.arange(60), validation=np.arange(60, 90))
    run, data = train(problem, True, solver="bgd", iterations=9), problem.data
    expected = [run.model_at(step).objective(data.X[60:], data.codes[60:], 1e-3) for step in (0, 9)]
    assert run.curves["loss"][[0, 9], VALIDATION] == pytest.approx(expected)


def test_progress_carries_the_run_so_far_and_pauses_are_not_timed(monkeypatch):
    monkeypatch.setattr(fitting, "_CHUNK_VALUES", 90)
    seen, now = [], [0.0]

    def tick():
        now[0] += 1e-6
        return now[0]

    def pause(progress):
        seen.append(progress.partial)
        now[0] += 100

    monkeypatch.setattr(clock, "now", tick)
    monkeypatch.setattr(fitting, "perf_counter", tick)  # it sizes the chunks

    run = finish(registry.train(clouds(), Settings(solver="bgd", iterations=45)), pause)
    assert [(part.status, len(part.steps)) for part in seen[:2]] == [
        ("running", 10),
        ("running", 20),
    ]
    assert np.array_equal(seen[0].model.weights, run.model_at(9).weights)
    assert 0 < seen[0].seconds < seen[1].seconds < run.seconds < 1


def test_sgd_stopped_after_single_updates():
    problem, settings = clouds(classes=2), Settings(step_size=0.1, lam=0)
    two_passes, one = finish(training.after_updates(LOGISTIC, problem, settings, [180, 1]))
    expected = train(problem, solver="sgd", step_size=0.1, lam=0, iterations=2).model
    assert np.array_equal(two_passes.weights, expected.weights)
    moves = 0.1 * (problem.data.codes - 0.5)[:, None] * one.preprocessor.apply(problem.data.X)
    assert np.isclose(moves, one.weights).all(1).sum() == 1


@pytest.mark.parametrize("kind", KINDS)
def test_the_loss_surface(kind):
    problem = clouds(classes=2)
    run = train(problem, model=kind, solver="bgd", step_size=0.1, iterations=30)
    surface = finish(loss_surface(run, 0.1, pixels=121))
    np.testing.assert_allclose(surface.paths["bgd"].points[-1], run.model.weights[-1])
    assert list(surface.paths) == ["bgd", "sgd", "momentum", "adam"]
    assert surface.values.min() == pytest.approx(last_loss(train(problem, model=kind)), rel=0.01)
    assert not has_surface(train(clouds()))
    one_feature = Dataset(np.arange(8.0)[:, None], np.arange(8, dtype=np.int32) % 2, [0, 1])
    assert not has_surface(finish(registry.train(Problem.whole(one_feature), Settings(degree=2))))


def test_impossible_requests():
    with pytest.raises(LcguiError, match="only one class"):
        train(replace(clouds(), train=np.array([0, 3])))
    with pytest.raises(LcguiError, match="no samples"):
        train(replace(clouds(), train=np.arange(0)))
    with pytest.raises(LcguiError, match="not negative"):
        train(replace(clouds(), weights=np.linspace(-1, 1, 90)))
