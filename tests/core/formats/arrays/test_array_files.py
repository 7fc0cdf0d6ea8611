"""NumPy's and MATLAB's files."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import find_test, load_dataset, read

X = np.random.default_rng(0).normal(size=(12, 3)).round(3)
Y = np.arange(12) % 3


NAMES = np.array(["ant", "bee", "cow"])
ARRAYS = {
    "usual": {"X": X, "y": Y},
    "other names": {"measurements": X, "answer": Y},
    "a sample a column": {"data": X.T, "labels": Y[None]},
    "one-hot": {"X_train": X, "y_train": np.eye(3)[Y]},
    "label as a column": {"data": np.column_stack([X, Y])},
    "class names": {"X": X, "y": Y + 1.0, "classes": NAMES},
    "text labels": {"X": X, "y": NAMES[Y]},
}


@pytest.mark.parametrize("suffix", ["npz", "mat"])
@pytest.mark.parametrize("how", ARRAYS)
def test_arrays(tmp_path, how, suffix):
    path = tmp_path / f"data.{suffix}"
    np.savez(path, **ARRAYS[how]) if suffix == "npz" else scipy.io.savemat(path, ARRAYS[how])
    data = load_dataset(path)
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == (NAMES[Y] if how in ("class names", "text labels") else Y).tolist()
    assert find_test(path) is None


def test_matlab_sparse_and_cell_arrays(tmp_path):
    arrays = {"fea": scipy.sparse.csc_array(X), "gnd": NAMES[Y].astype(object)}
    scipy.io.savemat(tmp_path / "data.mat", arrays)
    data = load_dataset(tmp_path / "data.mat")
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == NAMES[Y].tolist()


def test_one_file_with_training_and_test_images(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (12, 5, 6), np.uint8)
    path = tmp_path / "both.npz"
    np.savez(path, x_train=images[:9], y_train=Y[:9], x_test=images[9:], y_test=Y[9:])
    data = load_dataset(path)
    test = finish(read(find_test(path), like=data.layout))
    np.testing.assert_array_equal(np.vstack([data.X, test.X]), images.reshape(12, -1))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "y": Y[:5]}, "each sample needs one label"),
        ({"a": X, "b": X}, "Name the samples X"),
        ({"X": X, "y": Y.astype(object)}, "allow_pickle"),
        ({"X": X * [1, np.inf, 1], "y": Y}, "row 1, column 2.*infinite"),
    ],
)
def test_array_faults(tmp_path, arrays, message):
    np.savez(tmp_path / "data.npz", **arrays)
    with pytest.raises(LcguiError, match=message):
        load_dataset(tmp_path / "data.npz")


def assert_same(data):
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), Y.tolist())


def test_one_saved_array(tmp_path):
    np.save(tmp_path / "table.npy", np.column_stack([X, Y]))
    assert_same(load_dataset(tmp_path / "table.npy"))


def test_a_folder_of_two_array_files(tmp_path):
    np.savez(tmp_path / "train.npz", X=X, y=Y)
    np.savez(tmp_path / "test.npz", X=X[:3], y=Y[:3])
    data = load_dataset(tmp_path)
    assert_same(data)
    assert finish(read(find_test(tmp_path), like=data.layout)).X.tolist() == X[:3].tolist()


@pytest.mark.parametrize("place", [145, 176])
def test_damage_that_brings_the_matlab_reader_down(tmp_path, place):
    scipy.io.savemat(path := tmp_path / "data.mat", {"X": X, "y": Y})
    content = bytearray(path.read_bytes())
    content[place] ^= 0x7F  # the array's flags, or the type of its values
    path.write_bytes(content)
    with pytest.raises(LcguiError, match=r"data\.mat cannot be read"):
        load_dataset(path)


def test_matlab_4(tmp_path):
    scipy.io.savemat(tmp_path / "old", {"X": X, "y": Y * 1.0}, appendmat=False, format="4")
    assert_same(load_dataset(tmp_path / "old"))


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_a_sparse_matrix(tmp_path, layout):
    path = tmp_path / "data.npz"
    scipy.sparse.save_npz(path, scipy.sparse.coo_array(np.column_stack([X, Y])).asformat(layout))
    assert_same(load_dataset(path))


def test_sparse_pieces_beside_labels(tmp_path):
    matrix, path = scipy.sparse.csr_array(X), tmp_path / "data.npz"
    pieces = {"data": matrix.data, "indptr": matrix.indptr, "shape": X.shape, "y": Y}
    np.savez(path, indices=matrix.indices, **pieces)
    assert_same(load_dataset(path))
    np.savez(path, indices=matrix.indices + 10**8, **pieces)
    with pytest.raises(LcguiError, match="cannot be read"):
        load_dataset(path)


@pytest.mark.parametrize("named_again", [False, True])
@pytest.mark.parametrize("first", [0, 1])
def test_one_numbering_for_both_sets(tmp_path, first, named_again):
    some = np.isin(Y + first, (1, 2))  # which either numbering would fit
    np.savez(tmp_path / "train.npz", X=X, y=Y + first, classes=NAMES)
    names = {"classes": NAMES} if named_again else {}
    np.savez(tmp_path / "test.npz", X=X[some], y=Y[some] + first, **names)
    test = finish(read(find_test(tmp_path), like=load_dataset(tmp_path).layout))
    assert test.y.tolist() == NAMES[Y[some]].tolist()


def test_one_scale_for_both_sets_of_pictures(tmp_path):
    images = np.random.default_rng(0).integers(1000, 2000, (12, 4, 5), np.int16)
    images[-1, 0, :2] = 0, 4080
    np.savez(path := tmp_path / "a.npz", x_train=images, y_train=Y, x_test=images[:2], y_test=Y[:2])
    data = load_dataset(path)
    np.testing.assert_array_equal(data.images[..., 0], np.rint(images / 4080 * 255))
    np.testing.assert_array_equal(finish(read(path, like=data.layout)).X, data.X[:2])
