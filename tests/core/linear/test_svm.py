"""The SVM by L-BFGS, which rounds the hinge's corner, against exact solvers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from lcgui.core.base import threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry, solvers
from lcgui.core.learning.run import TRAIN
from lcgui.core.learning.settings import Settings


def whole(X, y):
    return Problem.whole(Dataset(X, y.astype(np.int32), list(range(y.max() + 1))))


def clouds(samples, features, classes):
    random, y = np.random.default_rng(0), np.arange(samples) % classes
    X = random.normal(size=(classes, features))[y] + random.normal(size=(samples, 1))
    return scale(X + random.normal(size=X.shape)), y


def train(problem, solver="lbfgs", **settings):
    return finish(registry.train(problem, Settings("svm", solver=solver, **settings), False))


def losses(run):
    return run.curves["loss"][:, TRAIN]


def objective(W, b, X, y, lam, weights=None):
    scores = X @ W.T + b
    hinges = np.maximum(scores - scores[np.arange(len(y)), y][:, None] + 1, 0).sum(1) - 1
    return np.average(hinges, weights=weights) + lam / 2 * (W**2).sum()


@pytest.mark.parametrize("lam", [1, 0.01])
@pytest.mark.parametrize("weighted", [False, True])
def test_two_classes_reach_the_minimum_of_libsvm(lam, weighted):
    X, y = load_breast_cancer(return_X_y=True)
    X, weights = scale(X), np.random.default_rng(0).uniform(0.1, 3, len(y)) ** weighted
    peer = SVC(kernel="linear", C=2 / (lam * weights.sum()), tol=1e-8).fit(X, y, weights)
    W, b = (np.r_[-part, part] / 2 for part in (peer.coef_, peer.intercept_))
    run = train(replace(whole(X, y), weights=weights), lam=lam, standardize=False)
    assert run.status == "converged"
    assert losses(run)[-1] == pytest.approx(objective(W, b, X, y, lam, weights), rel=2e-3)
    np.testing.assert_allclose(run.model.coef, W, atol=0.05)


@pytest.mark.parametrize("lam", [1, 0.01])
def test_four_classes_reach_the_minimum_of_the_quadratic_programme(lam):
    X, y = clouds(32, 3, 4)
    unit, terms = np.eye(4), np.c_[X, np.ones(32)]
    leads = [np.kron(unit[y[i]] - unit[j], terms[i]) for i, j in np.argwhere(unit[y] == 0)]
    squares = np.r_[np.tile([lam, lam, lam, 0], 4), np.zeros(96)]
    slack = np.r_[np.zeros(16), np.full(96, 1 / 32)]
    least = minimize(
        lambda v: (v @ (squares * v / 2 + slack), squares * v + slack),
        np.r_[np.zeros(16), np.ones(96)],
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * 16 + [(0, None)] * 96,
        constraints=LinearConstraint(np.c_[leads, np.eye(96)], 1),
        options={"ftol": 1e-10, "maxiter": 1000},
    )
    assert least.success
    assert losses(train(whole(X, y), lam=lam))[-1] == pytest.approx(least.fun, rel=2e-3)


def test_the_curve_shows_the_true_hinge_loss_of_each_iteration():
    X, y = clouds(200, 4, 5)
    run = train(whole(X, y))
    models = [run.model_at(step) for step in run.steps]
    expected = [objective(model.coef, model.intercept, X, y, 1e-3) for model in models]
    np.testing.assert_allclose(losses(run), expected, rtol=1e-10)
    assert np.diff([model.coef for model in models], axis=0).any((1, 2)).all()


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_digits])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_it_ends_below_bgd(load, penalty):
    problem = whole(*load(return_X_y=True))
    ours, bgd = (train(problem, penalty=penalty, solver=solver) for solver in ("lbfgs", "bgd"))
    assert losses(ours)[-1] < losses(bgd)[-1]


@pytest.mark.parametrize("shape", [(6000, 16, 26), (20_000, 60, 3)], ids=["float64", "float32"])
def test_large_data_stops_early_and_alike_on_any_number_of_cores(shape, monkeypatch):
    X, y = clouds(*shape)
    monkeypatch.setattr(threads, "CORES", 3)
    shared = train(whole(X, y), lam=0.1)
    assert shared.status == "converged" and shared.steps[-1] < 400
    monkeypatch.setattr(threads, "CORES", 1)
    assert np.array_equal(losses(train(whole(X, y), lam=0.1)), losses(shared))


def test_a_grid_starts_each_run_afresh():
    problem = whole(*clouds(90, 2, 3))
    run = train(problem)
    assert run.status == "converged"
    assert registry.learner("svm").next_problem(problem, run) is problem


@pytest.mark.parametrize(
    ("samples", "step", "solver"), [(999, None, "bgd"), (1000, None, "lbfgs"), (1000, 0.1, "bgd")]
)
def test_the_automatic_solver_goes_by_all_the_samples(samples, step, solver):
    fold = replace(whole(*clouds(samples, 2, 3)), train=np.arange(800))
    assert train(fold, "auto", step_size=step).settings.solver == solver


def test_a_solver_that_needs_a_smooth_loss_is_refused(monkeypatch):
    monkeypatch.setattr(solvers.solver("lbfgs"), "rounds_hinge", False)
    with pytest.raises(LcguiError, match="has a corner, so it has no L-BFGS"):
        train(whole(*clouds(90, 2, 3)))
