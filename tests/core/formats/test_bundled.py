import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import RidgeClassifier

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats import bundled

SIZES = {
    "iris": (150, 4, 3),
    "wine": (178, 13, 3),
    "breast_cancer": (569, 30, 2),
    "digits": (1797, 64, 10),
    "pedestrians": (1000, 128 * 64 * 3, 2),
}


@pytest.mark.parametrize("key", bundled.BUNDLED)
def test_each_set_loads(key):
    data = finish(bundled.load(key))
    assert (data.samples, data.features, len(data.classes)) == SIZES[key]
    assert data.bundled == key and data.classes == sorted(data.classes)
    assert (data.images is not None) == (key in ("digits", "pedestrians"))


def test_labels_stay_with_their_rows_when_classes_are_sorted():
    source = load_breast_cancer()
    data = finish(bundled.load("breast_cancer"))
    np.testing.assert_array_equal(data.y, source.target_names[source.target])


def test_synthetic_pedestrians_are_seeded_and_can_be_learnt():
    options = ReadOptions(features="hog")
    train = finish(bundled.load("pedestrians", options))
    test = finish(bundled.load_test("pedestrians", train.layout))
    np.testing.assert_array_equal(train.X, finish(bundled.load("pedestrians", options)).X)
    assert "Synthetic" in train.name and train.classes[1] == "person"
    assert not {image.tobytes() for image in train.images} & {i.tobytes() for i in test.images}
    assert RidgeClassifier().fit(train.X, train.y).score(test.X, test.y) > 0.9


def test_loading_in_one_call():
    assert bundled.load_bundled("digits", "hog").features == 324
    with pytest.raises(LcguiError, match="there are pixels, hog"):
        bundled.load_bundled("digits", "sift")


def test_what_does_not_exist_is_explained():
    with pytest.raises(LcguiError, match="iris, wine"):
        finish(bundled.load("cats"))
    with pytest.raises(LcguiError, match="no separate test set"):
        finish(bundled.load_test("iris", None))
