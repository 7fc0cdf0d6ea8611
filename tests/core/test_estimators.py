import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

from lcgui.core import (
    BoostedLogisticClassifier,
    KNNClassifier,
    LcguiError,
    LogisticClassifier,
    NetworkClassifier,
    SoftmaxClassifier,
    SVMClassifier,
    decision_regions,
)
from lcgui.core.data.grid import Grid
from tests.wine import NO_DASK

LINEAR = [LogisticClassifier, SoftmaxClassifier, SVMClassifier]
TRAINED = [*LINEAR, BoostedLogisticClassifier]
ALL = [KNNClassifier, *TRAINED, NetworkClassifier]
QUICK = {NetworkClassifier: {"iterations": 60}}
X, Y = load_iris(return_X_y=True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", ALL)
def test_scikit_learns_checks(kind):
    results = check_estimator(kind(**QUICK.get(kind, {})), on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("labels", [[99, 100], [-1, 1], ["cat", "dog"], [False, True]])
def test_labels_data_frames_and_missing_values(kind, labels):
    table = pd.DataFrame(X[:100], columns=list("abcd")).astype({"b": "Float64"})
    table.iloc[::9, 0], table.iloc[::8, 1] = np.nan, pd.NA
    y = pd.Series(labels).iloc[Y[:100]]
    model = pickle.loads(pickle.dumps(kind().fit(table, y)))
    assert model.predict(table).tolist() == y.tolist()
    assert model.converged_
    assert model.feature_names_in_.tolist() == list("abcd")


@pytest.mark.parametrize("kind", TRAINED)
@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-9)])
def test_features_of_any_size_beside_a_constant(kind, offset, unit):
    y = np.arange(40) % 2
    features = np.column_stack([offset + unit * y, np.full(40, 7.0)])
    assert kind().fit(features, y).score(features, y) == 1


def test_lbfgs_needs_no_standardising_near_1e9():
    y = np.arange(40) % 2
    features = 1e9 + y[:, None]
    assert LogisticClassifier(standardize=False).fit(features, y).score(features, y) == 1


@pytest.mark.parametrize("kind", TRAINED)
@pytest.mark.parametrize("solver", ["auto", "sgd"])
def test_equal_sample_weights_change_nothing(kind, solver):
    model = kind(solver=solver, iterations=40)
    plain, weighted = clone(model).fit(X, Y), model.fit(X, Y, np.full(150, 1 / 150))
    np.testing.assert_allclose(
        weighted.model_.predict_with_support(X)[1],
        plain.model_.predict_with_support(X)[1],
        atol=1e-12,
    )


@pytest.mark.parametrize("kind", LINEAR)
def test_coefficients_are_in_the_units_of_the_input(kind):
    model = kind().fit(X, Y)
    np.testing.assert_allclose(model.decision_function(X), X @ model.coef_.T + model.intercept_)
    assert hasattr(model, "predict_proba") == (kind is not SVMClassifier)


def test_the_seed_decides_the_run():
    first, again, other = (
        SoftmaxClassifier("sgd", iterations=3, random_state=seed).fit(X, Y) for seed in (1, 1, 2)
    )
    assert first.loss_ == again.loss_ != other.loss_


def test_a_bad_run_says_so():
    with pytest.warns(ConvergenceWarning, match="step size"):
        model = LogisticClassifier(step_size=100, lam=1).fit(X, Y)
    assert (model.converged_, model.status_) == (False, "diverged")
    assert not LogisticClassifier(iterations=2).fit(X, Y).converged_


@pytest.mark.parametrize("kind", ALL)
def test_nothing_leaks_on_pure_noise(kind):
    random = np.random.default_rng(0)
    noise = np.where(random.random((300, 40)) < 0.2, np.nan, random.normal(size=(300, 40)))
    assert 0.4 < cross_val_score(kind(standardize=True), noise, np.arange(300) % 2).mean() < 0.6


@pytest.mark.parametrize("kind", ALL)
def test_decision_regions(kind):
    model, bounds = kind().fit(X[:, :2], np.array(list("xyz"))[Y]), (4, 8, 2, 4.5)
    expected = model.predict(Grid(bounds, (30, 50)).points()).reshape(30, 50)
    assert np.array_equal(model.classes_[decision_regions(model, bounds, (30, 50))], expected)


def test_bad_input_raises_our_error():
    flat = LogisticClassifier().fit(X[:, :2], Y)
    for attempt, words in [
        (lambda: LogisticClassifier(lam=-1).fit(X, Y), "lambda"),
        (lambda: SVMClassifier().fit(X, 0 * Y), "one class"),
        (lambda: KNNClassifier().fit(X, Y[1:]), "150, 149"),
        (lambda: LogisticClassifier(degree=2).fit(np.zeros((150, 2330)), Y), "degree that fits"),
        (lambda: flat.predict([[0, np.inf]]), "infinite"),
        (lambda: SVMClassifier().fit([[0], [np.inf]], [0, 1]), "infinite"),
        (lambda: flat.predict(X), "4 features.* 2 features"),
        (lambda: decision_regions(KNNClassifier().fit(X, Y), (0, 1, 0, 1)), "two features"),
        (lambda: decision_regions(flat, (0, np.nan, 0, 1)), "bounds"),
        (lambda: decision_regions(flat, (0, 1, 0, 1), (0, 5)), "shape"),
        (lambda: decision_regions(flat, (0, 1, 0, 1), (10**6, 10**6)), "at most"),
    ]:
        with pytest.raises(LcguiError, match=words):
            attempt()


@pytest.mark.skipif(NO_DASK, reason="Dask does not start under Wine")
def test_a_search_gives_the_same_on_a_local_dask_cluster():
    from dask.distributed import Client

    candidates = {"logisticclassifier": [kind() for kind in ALL]}
    search = GridSearchCV(make_pipeline(MinMaxScaler(), LogisticClassifier()), candidates, cv=3)
    here = clone(search).fit(X, Y).cv_results_["mean_test_score"]
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with Client(n_workers=1, threads_per_worker=2, **local), joblib.parallel_config("dask"):
        search.set_params(n_jobs=-1).fit(X, Y)
    assert here.min() > 0.85
    assert np.array_equal(search.cv_results_["mean_test_score"], here)
