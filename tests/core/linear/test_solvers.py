"""Momentum and Adam, and every solver under the L1 penalty."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.special import softmax
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from lcgui.core import (
    LogisticClassifier,
    NetworkClassifier,
    SoftmaxClassifier,
    SVMClassifier,
)
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.learning import registry, solvers
from lcgui.core.learning.descent.step_size import Schedule
from lcgui.core.learning.descent.stepping import SolverContext
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.learning.settings import Settings


def by_hand(solver, gradient, point, step, iterations):
    first = second = 0
    for t in range(1, iterations + 1):
        g = gradient(point)
        if solver == "adam":
            first, second = 0.9 * first + 0.1 * g, 0.999 * second + 0.001 * g**2
            g = first / (1 - 0.9**t) / (np.sqrt(second / (1 - 0.999**t)) + 1e-8)
        elif solver == "momentum":
            g = first = 0.9 * first + g
        point = point - step * g
    return point


@pytest.mark.parametrize("solver", ["momentum", "adam"])
def test_softmax_descends_as_in_plain_numpy(solver):
    X, y = load_wine(return_X_y=True)
    terms = np.c_[scale(X), np.ones(len(X))]

    def gradient(W):
        slopes = softmax(terms @ W.T, axis=1) - np.eye(3)[y]
        return slopes.T @ terms / len(X) + 0.1 * W * (np.arange(14) < 13)

    model = SoftmaxClassifier(solver, step_size=0.05, iterations=30, lam=0.1).fit(X, y).model_
    expected = by_hand(solver, gradient, np.zeros((3, 14)), 0.05, 30)
    assert_allclose(np.c_[model.weights, model.bias], expected, atol=1e-8)


class Bowl:
    size = classes = 2

    def values(self, points, counting=False):
        return points**2 @ [0.5, 5], np.empty((len(points), 2, 0), int)

    def gradient(self, point):
        return point * [1, 10]


@pytest.mark.parametrize("solver", ["bgd", "momentum", "adam"])
def test_any_objective_is_descended_and_can_be_resumed(solver):
    context, kind = SolverContext(Bowl(), Settings(), Schedule(0.05)), solvers.solver(solver)
    stepper = kind.start(context, np.ones(2), 0, False)
    last = stepper.advance(10).points[-1]
    assert_allclose(last, by_hand(solver, Bowl().gradient, np.ones(2), 0.05, 9))
    if state := stepper.state():
        resumed = kind.start(context, np.zeros(2), 10, False)
        for array, saved in zip(resumed.state(), state, strict=True):
            array[...] = saved
        assert_array_equal(resumed.advance(5).points, stepper.advance(5).points)


def lasso(X, y, lam):
    """scikit-learn's L1 logistic regression. A large constant leaves its bias all but free."""
    new = LogisticRegression().get_params().get("penalty") != "l2"
    theirs = LogisticRegression(
        C=1 / lam / len(y), solver="liblinear", tol=1e-8, intercept_scaling=300, max_iter=2000,
        random_state=0, **({"l1_ratio": 1} if new else {"penalty": "l1"}),
    ).fit(X, y)  # fmt: skip
    losses = np.logaddexp(0, (1 - 2 * y) * theirs.decision_function(X))
    return theirs.coef_, losses.mean() + lam * abs(theirs.coef_).sum()


@pytest.mark.parametrize("solver", registry.learner("logistic").solvers)
def test_l1_finds_the_minimum_and_the_zeros_of_scikit_learn(solver):
    X, y = load_wine(return_X_y=True)
    coef, least = lasso(scale(X), y == 1, 0.03)
    ours = LogisticClassifier(solver, lam=0.03, penalty="l1").fit(X, y == 1)
    assert ours.converged_
    assert ours.loss_ == pytest.approx(least, rel=1e-4)
    assert 0 < (coef == 0).sum() < 13
    assert_array_equal(ours.coef_ == 0, coef == 0)


@pytest.mark.parametrize(("lam", "standardize"), [(1e-3, True), (0.02, True), (0.02, False)])
def test_l1_by_default_copes_with_correlated_features(lam, standardize):
    X, y = load_breast_cancer(return_X_y=True)
    X = scale(X) * (1 if standardize else np.geomspace(0.3, 5, 30))
    coef, least = lasso(X, y, lam)
    ours = LogisticClassifier(lam=lam, penalty="l1", standardize=standardize).fit(X, y)
    assert ours.loss_ == pytest.approx(least, rel=1e-5)
    assert_array_equal(ours.coef_ == 0, coef == 0)


@pytest.mark.parametrize("solver", registry.learner("svm").solvers)
def test_the_l1_svm_nears_its_linear_programme(solver):
    X, y = load_wine(return_X_y=True)
    signed = np.where(y == 1, 1, -1)[:, None] * np.c_[scale(X), np.ones(len(X))]
    penalties = np.r_[np.full(13, 0.05), 0]
    costs = np.r_[penalties, penalties, np.full(len(X), 1 / len(X))]
    least = linprog(costs, -np.c_[signed, -signed, np.eye(len(X))], -np.ones(len(X))).fun
    ours = SVMClassifier(solver, lam=0.05, penalty="l1").fit(X, y == 1)
    assert ours.loss_ == pytest.approx(least, rel=0.01)
    assert (ours.coef_ == 0).any()


@pytest.mark.parametrize("solver", registry.learner("network").solvers)
def test_l1_leaves_zeros_in_a_network_that_still_learns(solver):
    X, y = Recipe("circles").points()
    ours = NetworkClassifier(
        solver=solver, lam=0.01, penalty="l1", terms="x+y+r", iterations=200, batch_size=50
    ).fit(X, y)
    assert ours.score(X, y) > 0.95
    assert (ours.coefs_[0][:2] == 0).mean() > 0.3


@pytest.mark.parametrize("penalty", ["l2", "l1"])
@pytest.mark.parametrize("standardize", [True, False])
def test_the_two_parts_add_up_to_both_curves(penalty, standardize):
    settings = Settings("softmax", lam=0.05, penalty=penalty, standardize=standardize)
    problem = Document.example(Recipe()).problem()
    run, data = finish(registry.train(problem, settings)), problem.data
    W = run.model.weights
    for column, rows in ((TRAIN, problem.train), (VALIDATION, problem.validation)):
        parts = run.model.loss_parts(data.X[rows], data.codes[rows], settings)
        fine = abs(W).sum() if penalty == "l1" else (W * W).sum() / 2
        assert parts.penalty == pytest.approx(0.05 * fine)
        assert sum(parts) == pytest.approx(run.curves["loss"][-1, column])
