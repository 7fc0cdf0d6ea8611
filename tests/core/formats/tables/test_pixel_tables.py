"""Tables of pixels, which open as pictures, and tables that only have as many columns."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits

from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.document import Document
from lcgui.core.formats import load_dataset, read, read_text

LABELS = np.arange(60) % 3


def blobs(*shape):
    """Return synthetic smooth pictures."""
    noise = np.random.default_rng(0).normal(size=(len(LABELS), *shape))
    smooth = gaussian_filter(noise, [0, *(1.5 * (side > 3) for side in shape)])
    return (128 + 300 * smooth).clip(0, 255).astype(np.uint8)


def write(path, values, prefix=None, label_at=0, labels=LABELS):
    frame = pd.DataFrame(values.reshape(len(values), -1)).add_prefix(prefix or "")
    if label_at is not None:
        frame.insert(label_at % (frame.shape[1] + 1), "label", labels)
    frame.to_csv(path, index=False, header=prefix is not None)
    return path


@pytest.mark.parametrize("label_at", [0, -1])
@pytest.mark.parametrize("prefix", [None, "pixel", "x"])
def test_a_table_of_pixels_is_pictures(prefix, label_at, tmp_path):
    images = blobs(12, 12)
    data = load_dataset(write(tmp_path / "train.csv", images, prefix, label_at))
    np.testing.assert_array_equal(data.images[..., 0], images)
    np.testing.assert_array_equal(data.y, LABELS)
    path = write(tmp_path / "test.csv", images[:3], prefix, None)
    np.testing.assert_array_equal(
        finish(read(path, like=data.layout, labelled=False)).X, data.X[:3]
    )


@pytest.mark.parametrize("channels", [1, 3])
def test_colours_may_be_side_by_side_or_one_after_another(channels, tmp_path):
    images = blobs(10, 10, 3)
    data = load_dataset(write(tmp_path / "t.csv", np.moveaxis(images, 3, channels), "pixel"))
    np.testing.assert_array_equal(data.images, images)


def test_digits_are_scaled_and_their_model_takes_pictures(tmp_path):
    X, y = (each[:100] for each in load_digits(return_X_y=True))
    data = load_dataset(write(tmp_path / "t.csv", X, None, -1, y), features="hog")
    np.testing.assert_array_equal(data.images.reshape(100, -1), np.rint(X / 16 * 255))
    (tmp_path / "mine").mkdir()
    Image.fromarray(data.images[5, ..., 0]).save(tmp_path / "mine/five.png")
    for path in (tmp_path / "mine", write(tmp_path / "new.csv", X[5:6], None, None)):
        np.testing.assert_array_equal(
            finish(read(path, data.options, data.layout, False)).X, data.X[5:6]
        )
    finish(project.save(project.Project(Document.of(data)), tmp_path / "p.lcgui"))
    assert (
        finish(project.load(tmp_path / "p.lcgui")).project.document.data.identity == data.identity
    )


def test_the_ways_to_plain_columns(tmp_path):
    path = write(tmp_path / "t.csv", blobs(8, 8), "pixel")
    old, pasted = finish(read(path, ReadOptions(rules="old"))), finish(read_text(path.read_text()))
    for data in (load_dataset(path, pixels="columns"), old, pasted):
        assert data.images is None and data.feature_names[1] == "pixel1"
        assert finish(read(path, like=data.layout)).images is None


@pytest.mark.parametrize("side", [8, 28])
def test_other_tables_of_a_square_number_of_columns_stay_tables(side, tmp_path):
    random, shape = np.random.default_rng(side), (len(LABELS), side * side)
    noise = random.integers(0, 5, shape)
    others = {
        "noise": noise,
        "signals": blobs(side * side),
        "drifts": 128 + random.integers(-1, 2, shape).cumsum(1),
        "one trait": noise + random.integers(0, 9, (len(LABELS), 1)),
        "blocks of questions": noise + random.integers(0, 9, (len(LABELS), side)).repeat(side, 1),
        "measurements": blobs(side, side) / 7,
    }
    for name, values in others.items():
        assert load_dataset(write(tmp_path / "t.csv", values), "first").images is None, name
