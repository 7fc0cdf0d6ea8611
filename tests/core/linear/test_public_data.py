"""Answers that were worked out with NumPy in float64, or with scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, f1_score

from lcgui.core import (
    BoostedLogisticClassifier,
    LogisticClassifier,
    SoftmaxClassifier,
    load_dataset,
)


@pytest.fixture(scope="module")
def pedestrians(pedestrian_files):
    return [load_dataset(pedestrian_files / name) for name in ("all_train_data", "test_data")]


@pytest.fixture
def fitted(public_data):
    def fit(model, name):
        data = load_dataset(public_data / "tables" / name)
        return model.fit(data.X, data.y), data

    return fit


def test_exam_marks(fitted):
    model, data = fitted(LogisticClassifier(lam=0), "ex2data1.txt")
    assert model.loss_ == pytest.approx(0.203498, abs=1e-6)
    assert model.score(data.X, data.y) == 0.89
    assert model.coef_[0] == pytest.approx([0.2062, 0.2015], abs=1e-4)
    assert model.intercept_[0] == pytest.approx(-25.16, abs=0.01)


def test_microchips_at_degree_6(fitted):
    model = LogisticClassifier(lam=1 / 118, degree=6, standardize=False)
    model, data = fitted(model, "ex2data2.txt")
    assert model.loss_ == pytest.approx(0.529003, abs=1e-6)
    assert (model.predict(data.X) == data.y).sum() == 98


def test_boosting_separates_jain(fitted):
    single, data = fitted(LogisticClassifier(), "jain.arff")
    boosted, _ = fitted(BoostedLogisticClassifier(rounds=20), "jain.arff")
    assert single.score(data.X, data.y) == pytest.approx(0.949, abs=1e-3)
    assert boosted.score(data.X, data.y) >= 0.99


def test_mammography_is_trained_to_the_end(fitted):
    model, data = fitted(LogisticClassifier(), "mammography.csv")
    assert f1_score(data.y, model.predict(data.X)) == pytest.approx(0.517, abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "loss", "f1", "counts"),
    [
        ({"step_size": 0.01}, 0.087314, 0.926, [836, 52, 26, 490]),
        ({"step_size": 0.01, "iterations": 200}, 0.145080, 0.917, None),
        ({"lam": 0.1}, 0.133089, 0.932, [859, 29, 40, 476]),
        ({}, 0.014832, 0.918, None),
    ],
)
def test_pedestrian_features(pedestrians, settings, loss, f1, counts):
    train, test = pedestrians
    model = LogisticClassifier(**settings).fit(train.X, train.y)
    predicted = model.predict(test.X)
    assert model.loss_ == pytest.approx(loss, abs=2e-6)
    assert f1_score(test.y, predicted) == pytest.approx(f1, abs=2e-3)
    if counts:
        assert confusion_matrix(test.y, predicted).ravel() == pytest.approx(counts, abs=1)


@pytest.mark.parametrize("step", [0.01, 0.1])
def test_unscaled_pedestrian_features_swing(pedestrians, step):
    train, _ = pedestrians
    with pytest.warns(match="Standardise the features"):
        model = LogisticClassifier(step_size=step, standardize=False).fit(train.X, train.y)
    assert model.status_ == "unstable"
    assert np.ptp(model.loss_curve_[-100:]) > 100


def test_boosting_on_pedestrian_features(pedestrians):
    train, test = pedestrians
    model = BoostedLogisticClassifier(step_size=0.01).fit(train.X, train.y)
    assert f1_score(test.y, model.predict(test.X)) == pytest.approx(0.919, abs=2e-3)


def test_softmax_on_cifar(public_data):
    train, test = (load_dataset(public_data / "cifar10" / f"{n}.npz") for n in ("train", "test"))
    model = SoftmaxClassifier(lam=1).fit(train.X, train.y)
    assert model.loss_ == pytest.approx(1.820963, abs=1e-5)
    assert model.score(test.X, test.y) == pytest.approx(0.386, abs=2e-3)
