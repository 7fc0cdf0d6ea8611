from dataclasses import replace

import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.data.problem import Problem
from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.explaining.reasons import MOST_TERMS, reasons
from lcgui.core.features import image
from lcgui.core.features.pictures import dataset_from_images
from lcgui.core.learning import registry
from lcgui.core.learning.mistakes import find_mistakes
from lcgui.core.learning.settings import Settings


def table(classes):
    random = np.random.default_rng(classes)
    X = random.normal(5, 3, (60, 20))
    X[0, 3] = np.nan
    return Dataset(X, np.arange(60, dtype=np.int32) % classes, list("abc")[:classes])


def trained(data, **settings):
    settings = Settings(iterations=20, **settings)
    return finish(registry.train(Problem.whole(data), settings, curves=False)).model


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("name", "degree"), [("logistic", 1), ("softmax", 1), ("svm", 2)])
def test_the_terms_add_up_to_the_score(name, degree, classes):
    data = table(classes)
    model = trained(data, model=name, degree=degree)
    for row in range(6):
        found = finish(reasons(model, InspectedSample.of_row(data, row)))
        (scores,) = model.scores(data.X[row, None])
        scores = np.r_[-scores, scores] if len(scores) == 1 else scores
        assert found.codes[0] == scores.argmax()
        assert len(found.names) == MOST_TERMS + 3
        np.testing.assert_allclose(found.parts[:, :-1].sum(1), scores[found.codes], atol=1e-9)
        np.testing.assert_allclose(found.parts[:, -1], scores[found.codes])


@pytest.mark.parametrize("features", ["pixels", "hog"])
def test_a_picture_is_coloured_where_it_decides(features):
    images, codes = np.full((20, 35, 33, 3), 90, np.uint8), np.arange(20, dtype=np.int32) % 2
    images[1::2, 2:6, 2:6] = 250
    options = ReadOptions(features=features)
    data = finish(dataset_from_images(images, codes, ["plain", "spot"], options, None))
    data = replace(data, files=tuple(f"in/{n}.png" for n in range(20)))
    model = trained(data, model="logistic")
    found = finish(reasons(model, InspectedSample.of_row(data, 1)))
    assert "in/1.png" in found.caption
    assert found.parts[0, :-1].sum() == pytest.approx(model.scores(data.X[1:2])[0, 0])
    (overlay,) = found.overlays
    assert overlay[3, 3].argmax() == 1 and np.ptp(overlay[16:], axis=2).max() == 0
    values = np.random.default_rng(0).normal(size=data.features)
    spread = image.feature(features).template.spread(values, (35, 33, 3))
    assert spread.shape == (35, 33) and spread.sum() == pytest.approx(values.sum())


def test_knn_gives_its_voters_and_adaboost_its_own_explanation():
    data = table(2)
    data = replace(data, X=np.nan_to_num(data.X))
    subject = InspectedSample.of_row(data, 7)
    found = finish(reasons(trained(data, model="knn", k=5, standardize=False), subject))
    assert list(found.rows) == list(np.linalg.norm(data.X - data.X[7], axis=1).argsort()[:5])
    own = finish(reasons(trained(data, model="boosted", rounds=2), subject))
    assert own.story.startswith("Why ") and own.tables[0].header == ("predicts", "round", "vote")


def test_a_threshold_is_named_and_confidence_is_of_the_class_that_it_chose():
    data = table(2)
    model = trained(data, model="logistic", threshold=0.05)
    predicted, support = model.predict_with_support(data.X)
    assert (predicted != support.argmax(1)).any()
    found = finish(find_mistakes(model, data, np.arange(60)))
    np.testing.assert_allclose(found.confidence, support[np.arange(60), predicted])
    caption = finish(reasons(model, InspectedSample.of_row(data, 0))).caption
    assert "threshold is a probability of 0.05 for b" in caption
    assert caption.count("0.05") == 1
