"""One sample's prediction, its neighbours, the mistakes and the semantic gap, on the digits."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import f1_score, recall_score

from lcgui.core.base.tasks import finish
from lcgui.core.data.problem import Problem
from lcgui.core.explaining import semantic_gap
from lcgui.core.explaining.inspection import InspectedSample, NeighbourFinder, prediction_of
from lcgui.core.features import pictures
from lcgui.core.features.disturbances import disturbed
from lcgui.core.features.image import feature
from lcgui.core.formats import bundled
from lcgui.core.learning import registry
from lcgui.core.learning.mistakes import find_mistakes
from lcgui.core.learning.settings import Settings


@pytest.fixture(scope="module")
def problem():
    return Problem(finish(bundled.load("digits")), np.arange(300, 600), np.arange(300))


def trained(problem, model="softmax"):
    return finish(registry.train(problem, Settings(model, iterations=30, rounds=2), curves=False))


def test_neighbours_equal_brute_force(problem):
    data = problem.data
    found = finish(NeighbourFinder(problem, None).nearest(InspectedSample.of_row(data, 7), 10))
    for metric, name in (("l1", "cityblock"), ("l2", "euclidean")):
        (distances,) = cdist(data.X[7:8], data.X[problem.train], name)
        order = np.argsort(distances, kind="stable")[:10]
        np.testing.assert_array_equal(found.rows[metric], problem.train[order])
        np.testing.assert_allclose(found.distances[metric], distances[order])


@pytest.mark.parametrize("model", ["knn", "logistic", "softmax", "svm", "boosted"])
def test_predictions_and_mistakes_agree_with_the_model(problem, model):
    data, fitted, rows = problem.data, trained(problem, model).model, problem.validation
    predicted = fitted.predict(data.X[rows])
    found = finish(find_mistakes(fitted, data, rows))
    places = found.places()
    assert sorted(places) == np.flatnonzero(predicted != data.codes[rows]).tolist()
    assert len(places) > 1 and (np.diff(found.confidence[places]) <= 0).all()
    cell = data.codes[rows[places[0]]], predicted[places[0]]
    assert len(found.places(cell)) == found.evaluation.confusion[cell]

    prediction = finish(prediction_of(fitted, InspectedSample.of_row(data, rows[places[0]])))
    assert prediction.predicted == cell[1] and (np.diff(prediction.support) <= 1e-6).all()


def test_at_k_1_the_nearest_mistake_is_the_most_confident(problem):
    data = problem.data
    places = finish(find_mistakes(trained(problem, "knn").model, data, problem.validation)).places()
    nearest = cdist(data.X[problem.validation[places]], data.X[problem.train]).min(1)
    assert (np.diff(nearest) >= 0).all()


def test_a_picture_from_elsewhere_gets_the_datas_features(problem):
    data = finish(pictures.with_features(problem.data, "hog"))
    features = finish(InspectedSample(data, None, data.images[3], "mine.png").features())
    np.testing.assert_array_equal(features, data.X[3:4])


def test_a_trial_measures_from_the_original(problem):
    data, finder = problem.data, NeighbourFinder(problem, False)
    subject = InspectedSample.of_row(data, 400)
    trial = semantic_gap.compare_disturbed(trained(problem).model, subject, {"shift": 25}, finder)
    original, changed, other = finish(trial)
    shifted = np.pad(subject.picture, ((0, 0), (2, 0), (0, 0)), "edge")[:, :8]
    assert original.l1 == 0 and changed.l1 == np.abs(shifted - subject.picture.astype(int)).sum()
    assert other.l2 == pytest.approx(np.sort(cdist(data.X[400:401], data.X[problem.train]))[0, 1])


def test_scores_against_a_disturbance_for_both_features(problem):
    robustness = semantic_gap.Robustness(trained(problem))
    abandoned = robustness.curves("shift", ("pixels", "hog"))
    next(progress for progress in abandoned if progress.partial)
    abandoned.close()
    found, rows = finish(robustness.curves("darken", ("pixels", "hog"))), problem.validation
    darkest = disturbed(problem.data.images[rows], {"darken": 90}, rows)
    for features in ("pixels", "hog"):
        data = finish(pictures.with_features(problem.data, features))
        model = trained(replace(problem, data=data)).model
        ends = data.X[rows], finish(feature(features).describe(darkest))
        for end, X in zip((0, -1), ends, strict=True):
            truth, output = data.codes[rows], model.predict(X)
            at = {name: curve[end] for name, curve in found[features].items()}
            assert at["accuracy"] == pytest.approx((output == truth).mean())
            assert at["f1"] == pytest.approx(f1_score(truth, output, average="macro"))
            assert at["recall"] == pytest.approx(recall_score(truth, output, average="macro"))
    assert found["hog"]["accuracy"][-1] > found["pixels"]["accuracy"][-1] + 0.2
