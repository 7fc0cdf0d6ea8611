"""Large jobs work in blocks, with the same answers, or are refused before they take the memory."""

import tracemalloc

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.canvas import projection
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import memory, registry
from lcgui.core.learning.run import VALIDATION
from lcgui.core.learning.settings import Settings
from lcgui.core.linear import model as linear_model
from lcgui.core.models.boosted import model as boosting
from lcgui.core.models.boosted import training as boosted
from lcgui.core.models.knn.training import cross_predict


def problem_of(samples, features, classes):
    codes = np.arange(samples, dtype=np.int32) % classes
    X = np.random.default_rng(0).normal(size=(samples, features)) + codes[:, None] / 2
    cut = samples * 4 // 5
    return Problem(Dataset(X, codes, list(range(classes))), *np.split(np.arange(samples), [cut]))


def train(problem, **settings):
    return finish(registry.train(problem, Settings(**settings)))


@pytest.mark.parametrize("classes", [2, 7])
def test_boosters_that_count_again_give_the_same_run(monkeypatch, classes):
    problem = problem_of(400, 2, classes)
    usual = train(problem, model="boosted", rounds=6)
    monkeypatch.setattr(boosted, "COUNTS_BYTES", -1)
    run = train(problem, model="boosted", rounds=6)
    for name, array in usual.model.arrays().items():
        np.testing.assert_array_equal(run.model.arrays()[name], array)
    for name, curve in usual.curves.items():
        np.testing.assert_array_equal(run.curves[name], curve)
    X, codes = problem.data.X[problem.validation], problem.data.codes[problem.validation]
    right = [np.mean(run.model_at(step).predict(X) == codes) for step in run.steps]
    assert run.curves["accuracy"][:, VALIDATION] == pytest.approx(right)


@pytest.mark.parametrize("model", ["boosted", "softmax"])
def test_no_number_is_held_for_every_sample_and_class(monkeypatch, model):
    problem, settings = problem_of(20_000, 2, 60), {"model": model, "rounds": 1, "iterations": 2}
    X = problem.data.X
    expected = train(problem, **settings).model.predict_with_support(X)[0]
    monkeypatch.setattr(boosted, "COUNTS_BYTES", 0)
    monkeypatch.setattr(boosting, "_SCORES_TOGETHER", 50_000)
    monkeypatch.setattr(linear_model, "_DECIDED_SCORES", 50_000)
    tracemalloc.start()
    try:
        predicted = train(problem, **settings).model.predict(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert np.array_equal(predicted, expected)
    assert peak < 8 * 20_000 * 60 / 2


@pytest.mark.parametrize(
    ("shape", "settings", "remedy"),
    [
        ((200, 1000, 2), {"model": "knn"}, "linear model"),
        ((400, 1000, 2), {"model": "knn", "standardize": False}, "linear model"),
        ((400, 1000, 2), {"model": "svm"}, "fewer samples"),
        ((100, 200, 30), {"model": "softmax"}, "or BGD"),
        ((5000, 2, 50), {"model": "softmax", "solver": "sgd", "batch_size": 4000}, "smaller batch"),
        ((3000, 20, 100), {"model": "boosted", "iterations": 1, "rounds": 99}, r"most \d+ rounds"),
    ],
)
def test_too_large_a_model_is_refused_with_a_remedy(monkeypatch, shape, settings, remedy):
    monkeypatch.setattr(limits, "MODEL_BYTES", 1_000_000)
    with pytest.raises(LcguiError, match=f"GB of memory.*{remedy}"):
        train(problem_of(*shape), **settings)


def test_too_many_predictions_for_a_sweep_of_k_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 100_000)
    problem = problem_of(1000, 2, 2)
    folds = [(problem.train, problem.validation)]
    with pytest.raises(LcguiError, match="fewer values"):
        finish(cross_predict(problem.data, folds, range(1, 200), Settings("knn")))


def test_a_large_run_is_freed_unless_the_next_shares_its_terms(monkeypatch):
    problem, other = problem_of(100, 4, 2), problem_of(100, 4, 2)
    linear, nearest = train(problem, model="logistic"), train(problem, model="knn")
    assert not memory.is_too_large_to_keep(linear, other, Settings("logistic"))
    monkeypatch.setattr(memory, "LARGE_VALUES", 100)
    assert memory.is_too_large_to_keep(linear, other, Settings("logistic"))
    assert memory.is_too_large_to_keep(linear, problem, Settings("logistic", degree=2))
    assert memory.is_too_large_to_keep(nearest, problem, Settings("knn", metric="l1"))
    assert not memory.is_too_large_to_keep(linear, problem, Settings("logistic", lam=1))


def test_wide_data_is_projected_on_its_principal_components(monkeypatch):
    monkeypatch.setattr(projection, "SAMPLE_VALUES", 100)
    data = problem_of(40, 300, 4).data
    points = finish(projection.project(data, None)).points
    np.testing.assert_allclose(abs(points), abs(PCA(2).fit_transform(scale(data.X))), atol=1e-2)
