import numpy as np
import pytest

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Layout, ReadOptions
from lcgui.core.features import pictures

COLOUR = np.random.default_rng(0).integers(0, 256, (6, 16, 12, 3), np.uint8)
CODES = np.arange(6) % 2


def made(images, features="pixels", like=None):
    options = ReadOptions(features=features)
    return finish(pictures.dataset_from_images(images, CODES, ["a", "b"], options, like))


@pytest.mark.parametrize(
    "stored",
    [
        COLOUR,
        COLOUR.transpose(0, 3, 1, 2),
        COLOUR.transpose(1, 2, 3, 0),
        COLOUR / 255,
        (COLOUR / 255).astype(np.float16),
        COLOUR / 127.5 - 1,
        COLOUR.astype(np.float32),
        COLOUR.astype(np.int64),
        COLOUR.astype(np.uint16) * 257,
        COLOUR * 7.0 - 300,
        np.concatenate([COLOUR, np.full((6, 16, 12, 1), 255, np.uint8)], axis=3),
    ],
)
def test_every_way_of_storing_gives_the_same_pictures(stored):
    data = made(stored)
    np.testing.assert_array_equal(data.images, COLOUR)
    assert data.X.dtype == np.uint8 and np.shares_memory(data.X, data.images)
    assert (data.layout.kind, data.layout.image_shape) == ("pixels", (16, 12, 3))


def test_grey_pictures_gain_a_channel():
    assert made(COLOUR[..., 0]).images.shape == (6, 16, 12, 1)
    assert set(made(COLOUR[..., 0] > 99).X.ravel()) == {0, 255}


def test_test_pictures_follow_the_training_set():
    train = made(COLOUR[:, :8, :8, 0], "hog")
    test = made(COLOUR, like=train.layout)
    assert (test.layout, test.features) == (train.layout, train.features)
    assert "8 x 8" in test.notes[0]


def test_switching_features_and_back():
    data = made(COLOUR)
    hog = finish(pictures.with_features(data, "hog"))
    np.testing.assert_array_equal(hog.X, made(COLOUR, "hog").X)
    assert hog.options.features == hog.layout.kind == "hog" and hog.images is data.images
    np.testing.assert_array_equal(finish(pictures.with_features(hog, "pixels")).X, data.X)


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (np.zeros((6, 5, 5, 5)), "not a set of pictures"),
        (np.zeros((6, 0, 5)), "not a set of pictures"),
        (np.zeros((5, 4, 4)), "5 pictures but 6 labels"),
        (np.full((6, 4, 4), np.nan), "missing"),
        (np.full((6, 4, 4), "x"), "real numbers"),
        (np.broadcast_to(0.5, (6, 2000, 2000)), f"at most {limits.FEATURES:,}"),
    ],
)
def test_bad_arrays_are_explained(images, message):
    with pytest.raises(LcguiError, match=message):
        made(images)


def test_pictures_cannot_test_a_table():
    with pytest.raises(LcguiError, match="is a table"):
        made(COLOUR, like=Layout())
