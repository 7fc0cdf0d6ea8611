import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset, Layout
from lcgui.core.data.problem import Problem
from lcgui.core.data.scores import SCORES
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.diagnosis import best_step
from lcgui.core.learning.run import TIED, TRAIN, VALIDATION
from lcgui.core.learning.settings import Settings
from lcgui.core.models.knn import choosing_k
from lcgui.core.models.knn.model import fit, predict_ks, restore
from lcgui.core.models.knn.training import cross_predict, train


def dataset(X, codes, kind="table"):
    codes = np.array(codes, np.int32)
    return Dataset(np.asarray(X), codes, list(range(codes.max() + 1)), layout=Layout(kind))


def noise(samples=200, features=2, classes=3, kind="table"):
    random = np.random.default_rng(0)
    X = random.normal(size=(samples, features)) * np.arange(1, features + 1)
    return dataset(X, random.integers(classes, size=samples), kind)


def split(data):
    rows = np.arange(data.samples)
    return Problem(data, rows[rows % 5 > 0], rows[::5])


def fitted(data, **settings):
    return fit(Problem.whole(data), Settings(model="knn", **settings))


def trained(problem, curves=True, **settings):
    return finish(train(problem, Settings(model="knn", **settings), curves))


@pytest.mark.parametrize("metric", ["l1", "l2"])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("features", [3, 25])
def test_agrees_with_scikit_learn_on_data_with_gaps(metric, standardize, features):
    data = noise(features=features, classes=2)
    data.X[::7, 1] = np.nan
    problem = split(data)
    model = fit(problem, Settings(k=5, metric=metric, standardize=standardize))
    steps = make_pipeline(SimpleImputer(), StandardScaler(with_std=standardize))
    peer = KNeighborsClassifier(5, metric=metric)
    peer.fit(steps.fit_transform(data.X[problem.train]), data.codes[problem.train])
    X = data.X[problem.validation]
    seen = steps.transform(X)
    np.testing.assert_allclose(model.kneighbors(X), peer.kneighbors(seen))
    np.testing.assert_array_equal(model.predict(X), peer.predict(seen))
    codes, shares = model.predict_with_support(X)
    np.testing.assert_array_equal(codes, peer.predict(seen))
    np.testing.assert_allclose(shares, peer.predict_proba(seen))


def test_a_gap_is_filled_although_training_had_none():
    model = fitted(dataset([[0.0, 0], [4, 0], [11, 0]], [0, 1, 2]))
    assert model.kneighbors(np.array([[np.nan, 0]]))[0].tolist() == [[1]]


@pytest.mark.parametrize(
    ("kind", "features", "expected"),
    [("table", 3, True), ("table", 2, False), ("drawn", 2, False)]
    + [(kind, 3, False) for kind in ("study", "pixels", "hog")],
)
def test_only_wide_tables_are_standardised_unasked(kind, features, expected):
    data = noise(features=features, kind=kind)
    run = trained(split(data), curves=False)
    assert run.settings.standardize is expected
    assert (run.model.scale is not None) is expected
    assert (fitted(data, standardize=not expected).scale is None) is expected


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-9)])
def test_extreme_and_constant_features(standardize, offset, unit):
    X = np.column_stack([offset + unit * np.arange(20.0), np.full(20, 7)])
    data = dataset(X, np.arange(20) % 2)
    np.testing.assert_array_equal(fitted(data, standardize=standardize).predict(X), data.codes)


@pytest.mark.parametrize("codes", [[0, 1, 1, 0], [1, 0, 0, 1]])
def test_a_tied_vote_goes_to_the_nearest_member(codes):
    model = fitted(dataset([[1.0], [2], [3], [4]], codes), k=4)
    X = np.array([[0], [2.1]])
    assert model.predict(X).tolist() == model.predict_with_support(X)[0].tolist() == codes[:2]


def test_k_above_the_number_of_points():
    run = trained(split(noise(10)), k=50)
    assert run.model.k == run.model_at(10**9).k == 8
    assert "all 8" in run.message
    assert run.curves["f1"][run.at(50)].tolist() == run.curves["f1"][run.at(8)].tolist()


def test_one_class_and_none():
    data = dataset([[0.0, 0], [1, 1]], [3, 3])
    assert fitted(data).classes.tolist() == [3]
    assert fitted(data, k=2).predict_with_support(data.X)[1].tolist() == [[1], [1]]
    assert fitted(data).predict(data.X).tolist() == [3, 3]
    assert fitted(data).predict(data.X[:0]).tolist() == []
    with pytest.raises(LcguiError, match="no training samples"):
        fit(Problem(data, np.arange(0)), Settings())


def test_bad_requests():
    model = fitted(noise())
    with pytest.raises(LcguiError, match=r"2 features.* 3"):
        model.predict(np.zeros((1, 3)))
    with pytest.raises(LcguiError, match="infinite"):
        model.predict(np.array([[np.nan, np.inf]]))
    with pytest.raises(LcguiError, match="k must be"):
        model.kneighbors(np.zeros((1, 2)), 0)


def test_pixels_are_not_copied():
    data = dataset(np.zeros((4, 300), np.uint8), [0, 1, 0, 1], "pixels")
    assert fitted(data).index.points is data.X
    assert fit(split(data), Settings()).index.points.dtype == np.uint8


@pytest.mark.parametrize("classes", [2, 4])
def test_curves_score_every_k(classes, monkeypatch):
    monkeypatch.setattr("lcgui.core.models.knn.model._BATCH_NEIGHBOURS", 2000)
    data = noise(100, classes=classes)
    data.codes[:] *= 2
    if classes > 2:
        data.codes[0] = 1  # a class that only validation has
    problem = split(dataset(data.X, data.codes))
    run = trained(problem, k=7)
    assert run.steps.tolist() == list(range(1, 81))
    assert (run.status, run.model.k, run.curves["accuracy"][0, TRAIN]) == ("converged", 7, 1)
    average = {"average": "binary", "pos_label": 2} if classes == 2 else {"average": "macro"}
    for column, rows in ((TRAIN, problem.train), (VALIDATION, problem.validation)):
        for k in (1, 2, 7, 16, 80):
            pair = data.codes[rows], run.model_at(k).predict(data.X[rows])
            expected = precision_recall_fscore_support(*pair, zero_division=0, **average)[:3]
            found = [np.nan_to_num(run.curves[name][k - 1, column]) for name in SCORES]
            assert found == pytest.approx([accuracy_score(*pair), *expected])


def test_curves_of_large_data_are_capped_and_thinned(monkeypatch):
    monkeypatch.setattr(choosing_k, "_CURVE_NEIGHBOURS", 1000)
    monkeypatch.setattr(choosing_k, "_CURVE_STEPS", 60)
    problem = Problem.whole(noise(600))
    assert trained(problem).steps.tolist() == list(range(1, 51))
    run = trained(problem, k=501)
    assert run.steps[-1] == 501
    assert len(run.steps) <= 160
    assert np.isnan(run.curves["f1"][:, VALIDATION]).all()


def test_progress_rises_and_carries_the_run(monkeypatch):
    monkeypatch.setattr("lcgui.core.models.knn.model._BATCH_NEIGHBOURS", 2000)
    reports = list(train(split(noise()), Settings(model="knn")))
    assert [now.done for now in reports] == sorted(now.done for now in reports)
    assert reports[-1].partial.status == "running"
    assert np.isnan(reports[-1].partial.curves["accuracy"][0]).tolist() == [True, False]


@pytest.mark.parametrize("metric", ["l1", "l2"])
@pytest.mark.parametrize("kind", ["pixels", "hog", "table", "gaps"])
@pytest.mark.parametrize("ks", [[4, 1, 9], [2, 1000]])
def test_cross_predict_equals_fitting_each_fold(metric, kind, ks):
    random = np.random.default_rng(0)
    X = random.integers(2, size=(700, 70), dtype=np.uint8)
    X = X if kind == "pixels" else X - 0.5
    if kind == "gaps":
        X[::3, 0], kind = np.nan, "hog"
    data, settings = dataset(X, random.integers(3, size=700) * 2, kind), Settings(metric=metric)
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, data.codes))
    for chosen in (folds, folds[:2], [(rows[::-1], held) for rows, held in folds]):
        found = finish(cross_predict(data, chosen, ks, settings))
        for (rows, held), codes in zip(chosen, found, strict=True):
            models = (fit(Problem(data, rows), replace(settings, k=k)) for k in ks)
            np.testing.assert_array_equal(codes, [model.predict(X[held]) for model in models])


def test_cross_validation_on_noise_scores_chance():
    data = noise(1000, 30, 2)
    data.X[::3, ::4] = np.nan
    folds = list(StratifiedKFold(5).split(data.X, data.codes))
    found = finish(cross_predict(data, folds, [1], Settings()))
    right = [codes[0] == data.codes[held] for codes, (_, held) in zip(found, folds, strict=True)]
    assert np.concatenate(right).mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("standardize", [False, True])
def test_restored_and_pickled_models_predict_the_same(standardize):
    data, settings = noise(features=4), Settings(k=3, metric="l1", standardize=standardize)
    model = fit(split(data), settings)
    data.X[::5, 2] = np.nan
    for copy in (restore(model.arrays(), settings), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.kneighbors(data.X), model.kneighbors(data.X))
        np.testing.assert_array_equal(copy.predict(data.X), model.predict(data.X))
        np.testing.assert_array_equal(copy.rows, model.rows)
        np.testing.assert_array_equal(copy.scale, model.scale)


@pytest.mark.parametrize("name", ["points", "codes", "rows", "standardized", "fill", "scale"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda array: None,
        lambda array: array[None],
        lambda array: array.ravel()[:0],
        lambda array: array.ravel()[1:],
        lambda array: array * np.nan,
        lambda array: array.astype(str),
    ],
)
def test_damaged_arrays_are_refused(name, damage):
    arrays = fitted(noise(features=3)).arrays()
    with pytest.raises(LcguiError, match="damaged"):
        restore(arrays | {name: damage(arrays[name])}, Settings())


@pytest.mark.parametrize("code", [-1, 2**31])
def test_codes_out_of_range_are_refused(code):
    with pytest.raises(LcguiError, match="codes"):
        restore(fitted(noise()).arrays() | {"codes": np.full(200, code)}, Settings())


@pytest.mark.parametrize(
    ("metric", "right"), [("l1", [300, 325, 334, 338]), ("l2", [270, 282, 305, 300])]
)
def test_cifar_sample(public_data, metric, right):
    def read(name):
        with np.load(public_data / "cifar10" / name) as file:
            return dataset(file["X"].reshape(-1, 3072), file["y"], "pixels")

    model, test = fitted(read("train.npz"), metric=metric), read("test.npz")
    codes = finish(predict_ks(model, test.X, [1, 3, 5, 10]))
    assert (codes == test.codes).sum(1).tolist() == right


def test_advice_never_sends_k_to_where_ties_mimic_the_nearest():
    """With small equal classes and a large k, most votes are tied, and the nearest decides."""
    random, codes = np.random.default_rng(5), np.arange(160, dtype=np.int32) % 20
    X = random.normal(size=(20, 8))[codes] + 0.5 * random.normal(size=(160, 8))
    document = Document.of(Dataset(X, codes, list(range(20))), share=0.25).tuned(k=60)
    run = finish(registry.train(document.problem(), document.settings))
    accuracy, tied = (run.curves[name][:, VALIDATION] for name in ("accuracy", TIED))
    start = int(accuracy.argmin())
    later = slice(start + 1, None)
    assert tied[later][accuracy[later].argmax()] > 0.5
    remedy = best_step(run, "k", start, later)
    assert remedy is None or tied[run.at(remedy[1]["k"])] <= 0.5
