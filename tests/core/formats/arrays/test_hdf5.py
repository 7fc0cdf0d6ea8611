"""HDF5 as courses, MATLAB and pandas write it."""

import sys

import h5py
import numpy as np
import pytest
import scipy.sparse

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import find_test, load_dataset, read
from lcgui.core.formats.arrays import hdf5

X = np.random.default_rng(0).normal(size=(12, 3))
Y = np.arange(12) % 2


@pytest.fixture
def file(tmp_path):
    with h5py.File(tmp_path / "data.h5", "w") as opened:
        yield opened


def loaded(file):
    path = file.filename
    file.close()
    return load_dataset(path)


def test_a_course_s_two_files(tmp_path, monkeypatch):
    monkeypatch.setattr(hdf5, "_PIECE_BYTES", 200)
    images = np.random.default_rng(0).integers(0, 256, (12, 5, 6, 3), np.uint8)
    for part, rows in (("train", slice(9)), ("test", slice(9, 12))):
        with h5py.File(tmp_path / f"{part}_cats.h5", "w") as file:
            file.update({f"{part}_set_x": images[rows], f"{part}_set_y": Y[rows]})
            file["list_classes"] = np.array([b"non-cat", b"cat"])
    data = load_dataset(path := tmp_path / "train_cats.h5")
    test = finish(read(find_test(path), like=data.layout))
    np.testing.assert_array_equal(np.vstack([data.images, test.images]), images)
    assert [*data.y, *test.y] == ["non-cat", "cat"] * 6


def test_a_group_for_each_set(file):
    file.update({"train/data": X[:9], "train/target": ["é", "b", "c"] * 3})
    file.update({"test/data": X[9:], "test/target": ["b", "c", "c"]})
    data = loaded(file)
    assert (data.X.tolist(), data.classes) == (X[:9].tolist(), ["b", "c", "é"])
    assert finish(read(find_test(data.path), like=data.layout)).X.tolist() == X[9:].tolist()


def test_records(file):
    file["table"] = np.rec.fromarrays([X[:, 0], np.array([b"p", b"q"])[Y]], names="a,label")
    data = loaded(file)
    assert (data.X.tolist(), data.y.tolist()) == (X[:, :1].tolist(), ["p", "q"] * 6)


@pytest.mark.parametrize("sparse", [False, True])
def test_matlab_7_3(tmp_path, sparse):
    with h5py.File(path := tmp_path / "data.mat", "w", userblock_size=512) as file:

        def save(name, values, kind):
            file.create_dataset(name, data=values.T).attrs["MATLAB_class"] = np.bytes_(kind)
            return file[name].ref

        if sparse:
            matrix = scipy.sparse.csc_array(X)
            file.update({"X/data": matrix.data, "X/ir": matrix.indices, "X/jc": matrix.indptr})
            file["X"].attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=12)
        else:
            save("X", X, "double")
        save("y", Y[:, None] + 1.0, "double")
        names = ("ant", "bee", "cow")
        texts = [save(f"#refs#/{x}", np.array([[*map(ord, x)]], "u2"), "char") for x in names]
        save("classes", np.array([texts], h5py.ref_dtype), "cell")
    with path.open("r+b") as start:
        start.write(b"MATLAB 7.3 MAT-file")
    data = load_dataset(path)
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), ["ant", "bee"] * 6)


@pytest.mark.parametrize("pickled", [False, True])
def test_a_pandas_table(file, pickled):
    file.update({"df/axis0": [b"label", b"a", b"b", b"c"], "df/block1_items": [b"label"]})
    file.update({"df/block0_items": [b"a", b"b", b"c"], "df/block0_values": X})
    file["df"].attrs.update(pandas_type=np.bytes_("frame"), nblocks=2)
    if pickled:
        file.create_dataset("df/block1_values", (1,), h5py.vlen_dtype("u1"))
        with pytest.raises(LcguiError, match="opens no pickle"):
            loaded(file)
    else:
        bits = h5py.h5t.STD_B8LE
        flags = h5py.h5d.create(
            file["df"].id, b"block1_values", bits, h5py.h5s.create_simple((12, 1))
        )
        flags.write(h5py.h5s.ALL, h5py.h5s.ALL, Y.astype("u1"), bits)
        data = loaded(file)
        assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), ["False", "True"] * 6)


@pytest.mark.parametrize("how", ["link", "virtual", "storage"])
def test_other_files_are_never_read(file, tmp_path, how):
    with h5py.File(other := str(tmp_path / "other.h5"), "w") as outside:
        outside["X"] = X
    file["y"] = Y
    if how == "link":
        file["X"] = h5py.ExternalLink(other, "X")
    elif how == "virtual":
        layout = h5py.VirtualLayout(X.shape, X.dtype)
        layout[:] = h5py.VirtualSource(other, "X", X.shape)
        file.create_virtual_dataset("X", layout)
    else:
        file.create_dataset("X", X.shape, X.dtype, external=[(other, 0, X.nbytes)])
    with pytest.raises(LcguiError, match="in other files"):
        loaded(file)


@pytest.mark.parametrize("name", ["X", "y"])
def test_a_vast_array_is_refused_unread(file, name):
    file.update({key: values for key, values in {"X": X, "y": Y}.items() if key != name})
    file.create_dataset(name, (10**6, 10**6), "f8", chunks=(10, 10))
    with pytest.raises(LcguiError, match="at most"):
        loaded(file)


def test_a_missing_extra_is_named(file, tmp_path, monkeypatch):
    file["X"] = X
    file.close()
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(LcguiError, match="pip install h5py"):
        load_dataset(tmp_path / "data.h5")


@pytest.mark.parametrize(("at", "byte"), [(24, 0), (24, 0xF0), (48, 0xF0)])
def test_a_damaged_heap_of_text_is_refused(tmp_path, at, byte):
    path = tmp_path / "text.h5"
    with h5py.File(path, "w") as file:
        file.update(X=np.arange(12.0).reshape(4, 3), y=np.array(["aa", "b", "aa", "b"], object))
    assert load_dataset(path).classes == ["aa", "b"]
    content = bytearray(path.read_bytes())
    content[content.index(b"GCOL") + at] = byte
    path.write_bytes(content)
    with pytest.raises(LcguiError, match="damaged"):
        load_dataset(path)
