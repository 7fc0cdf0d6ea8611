import gzip
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import UNLABELLED, ReadOptions

PICTURES = np.random.default_rng(0).integers(0, 256, (5, 6, 4), np.uint8)
LABELS = np.uint8([7, 3, 7, 9, 3])
IMAGES_NAME, LABELS_NAME = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"


def idx(array, code=0x08):
    return struct.pack(f">2xBB{array.ndim}I", code, array.ndim, *array.shape) + array.tobytes()


def read(path, labelled=True):
    return finish(formats.read(path, ReadOptions(), None, labelled))


@pytest.mark.parametrize(
    ("pattern", "test"),
    [("{}-{}-idx{}-ubyte", "t10k"), ("{}-{}.idx{}-ubyte", "t10k"), ("E-{}-{}-IDX{}.gz", "test")],
)
def test_pictures_labels_and_test_set_find_each_other(tmp_path, pattern, test):
    pack = gzip.compress if pattern.endswith(".gz") else bytes
    for part, rows in (("train", slice(3)), (test, slice(3, 5))):
        (tmp_path / pattern.format(part, "images", 3)).write_bytes(pack(idx(PICTURES[rows])))
        (tmp_path / pattern.format(part, "labels", 1)).write_bytes(pack(idx(LABELS[rows])))
    for name in ("", pattern.format("train", "images", 3), pattern.format("train", "labels", 1)):
        data = read(tmp_path / name)
        np.testing.assert_array_equal(data.images[..., 0], PICTURES[:3])
        assert data.y.tolist() == [7, 3, 7]
        assert read(formats.find_test(tmp_path / name)).y.tolist() == [9, 3]


def test_wider_numbers_are_big_endian(tmp_path):
    (tmp_path / IMAGES_NAME).write_bytes(idx((PICTURES / 255).astype(">f4"), 0x0D))
    (tmp_path / LABELS_NAME).write_bytes(idx((LABELS * 100.0).astype(">i4"), 0x0C))
    data = read(tmp_path)
    np.testing.assert_array_equal(data.images[..., 0], PICTURES)
    assert data.classes == [300, 700, 900]


def test_without_labels_they_serve_only_for_prediction(tmp_path):
    (tmp_path / "digits").write_bytes(idx(PICTURES))
    assert (read(tmp_path / "digits", labelled=False).codes == UNLABELLED).all()
    with pytest.raises(LcguiError, match="no labels beside it"):
        read(tmp_path / "digits")


@pytest.mark.parametrize(
    ("pictures", "labels", "message"),
    [
        (idx(PICTURES)[:-1], idx(LABELS), "cut short"),
        (idx(PICTURES) + b"\0", idx(LABELS), "too long"),
        (idx(PICTURES), idx(LABELS[:4]), "each of the 5 pictures"),
        (b"<html>", idx(LABELS), "is a web page"),
        (struct.pack(">4I", 0x0803, 2 * 10**9, 28, 28), idx(LABELS), "at most"),
    ],
)
def test_faults_are_explained(tmp_path, pictures, labels, message):
    (tmp_path / IMAGES_NAME).write_bytes(pictures)
    (tmp_path / LABELS_NAME).write_bytes(labels)
    with pytest.raises(LcguiError, match=message):
        read(tmp_path / IMAGES_NAME)


@settings(max_examples=400)
@given(st.sampled_from([IMAGES_NAME, LABELS_NAME]), st.booleans(), st.integers(0, 2**32 - 1))
def test_damaged_files_raise_only_our_error(tmp_path_factory, damaged, name, packed, seed):
    folder = tmp_path_factory.mktemp("idx")
    for each, array in ((IMAGES_NAME, PICTURES), (LABELS_NAME, LABELS)):
        content = gzip.compress(idx(array), mtime=0) if packed else idx(array)
        (folder / each).write_bytes(damaged(content, seed) if each == name else content)
    with suppress(LcguiError):
        data = read(folder / name)
        assert len(data.y) == data.samples == len(data.images)


def test_emnist_is_turned_upright(tmp_path):
    (tmp_path / f"emnist-letters-{IMAGES_NAME}").write_bytes(idx(PICTURES.transpose(0, 2, 1)))
    (tmp_path / f"emnist-letters-{LABELS_NAME}").write_bytes(idx(LABELS))
    np.testing.assert_array_equal(read(tmp_path).images[..., 0], PICTURES)
    old_saved_options = ReadOptions(as_stored=True)
    assert finish(formats.read(tmp_path, old_saved_options)).images.shape == (5, 4, 6, 1)
