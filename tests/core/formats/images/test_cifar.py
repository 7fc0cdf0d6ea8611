import gzip
import io
import pickle
import struct
import tarfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from lcgui.core import formats
from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions

PICTURES = np.random.default_rng(0).integers(0, 256, (6, 32, 32, 3), np.uint8)
ROWS = PICTURES.transpose(0, 3, 1, 2).reshape(6, -1)
LABELS = [0, 1, 2, 2, 1, 0]
NAMES = ["ship", "cat", "frog"]
PARTS = {"data_batch_1": slice(0, 2), "data_batch_2": slice(2, 4), "test_batch": slice(4, 6)}


def python2_batch(part):
    """The opcodes that Python 2 wrote for the published batches."""
    content, labels = ROWS[part].tobytes(), LABELS[part]
    return (
        b"\x80\x02}q\x01(U\x04dataq\x02cnumpy.core.multiarray\n_reconstruct\nq\x03cnumpy\nndarray\n"
        b"q\x04K\x00\x85U\x01b\x87Rq\x05(K\x01M" + struct.pack("<H", len(labels)) + b"M\x00\x0c\x86"
        b"cnumpy\ndtype\nq\x06U\x02u1K\x00K\x01\x87Rq\x07(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff"
        b"\xff\xffK\x00tb\x89T" + struct.pack("<I", len(content)) + content + b"tbU\x06labelsq\x08]"
        b"q\t(" + b"".join(b"K" + bytes([label]) for label in labels) + b"eu."
    )  # fmt: skip


def files(version):
    if version == "binary":
        records = np.column_stack([np.uint8(LABELS), ROWS])
        made = {f"{name}.bin": records[part].tobytes() for name, part in PARTS.items()}
        return made | {"batches.meta.txt": "\n".join([*NAMES, "", ""]).encode()}
    made = {
        name: python2_batch(part)
        if version == "python 2"
        else pickle.dumps({b"data": ROWS[part], b"labels": LABELS[part]}, version)
        for name, part in PARTS.items()
    }
    return made | {"batches.meta": pickle.dumps({"label_names": NAMES}, 2)}


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(f"cifar-10-batches/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def read(path):
    return finish(formats.read(path, ReadOptions()))


@pytest.mark.parametrize("version", ["python 2", 2, 4, 5, "binary"])
def test_archive_folder_and_batch(tmp_path, version):
    archive, folder = tmp_path / "cifar-10 (1).tar.gz", tmp_path / "cifar-10-batches"
    archive.write_bytes(gzip.compress(tarred(dict(reversed(files(version).items())))))
    folder.mkdir()
    for name, content in files(version).items():
        (folder / name).write_bytes(content)
    batch = folder / next(iter(files(version)))
    for path, count in ((archive, 4), (folder, 4), (tmp_path, 4), (batch, 2)):
        train, test = read(path), read(formats.find_test(path))
        np.testing.assert_array_equal(train.images, PICTURES[:count])
        np.testing.assert_array_equal(test.images, PICTURES[4:])
        assert train.classes == sorted(NAMES) and test.y.tolist() == ["cat", "ship"]
        assert formats.find_test(test.path) is None


def test_a_lone_batch_has_the_usual_classes(tmp_path):
    (tmp_path / "data_batch_1").write_bytes(python2_batch(slice(0, 3)))
    assert read(tmp_path / "data_batch_1").y.tolist() == ["airplane", "automobile", "bird"]


def test_a_pickle_runs_nothing(tmp_path):
    mark = tmp_path / "mark"
    (tmp_path / "data_batch_1").write_bytes(f"cos\nmkdir\n(V{mark.as_posix()}\ntR.".encode())
    with pytest.raises(LcguiError, match=r"asks for os\.mkdir"):
        read(tmp_path / "data_batch_1")
    assert not mark.exists()


@pytest.mark.parametrize(
    "content", [b"\x80\x02}r\xff\xff\xff\x7f.", b"\x80\x04\x8e" + struct.pack("<Q", 10**11) + b"."]
)
def test_a_claimed_size_is_not_allocated(tmp_path, content):
    (tmp_path / "data_batch_1").write_bytes(content)
    with pytest.raises(LcguiError, match="damaged"):
        read(tmp_path / "data_batch_1")


def test_an_archive_past_the_limit_is_refused_from_its_header(tmp_path):
    member = tarfile.TarInfo("data_batch_1")
    member.size = 5 * limits.UNPACKED_BYTES
    (tmp_path / "big.tar.gz").write_bytes(gzip.compress(member.tobuf()))
    with pytest.raises(LcguiError, match="at most"):
        read(tmp_path / "big.tar.gz")


def test_batches_past_the_limit_are_refused_before_all_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "VALUES", 3 * 3072)
    (tmp_path / "many.tar").write_bytes(tarred(files("binary"))[:9000])
    with pytest.raises(LcguiError, match="at most 9,216"):
        read(tmp_path / "many.tar")


def test_other_archives_and_broken_downloads_are_explained(tmp_path):
    path = tmp_path / "data.tar.gz"
    path.write_bytes(gzip.compress(tarred({"table.csv": b"1,2"})))
    with pytest.raises(LcguiError, match="no CIFAR batches"):
        read(path)
    path.write_bytes(gzip.compress(tarred(files("binary")))[:-900])
    with pytest.raises(LcguiError, match="cut short"):
        read(path)


@settings(max_examples=400)
@given(st.sampled_from(["python 2", 2, 5, "binary"]), st.booleans(), st.integers(0, 2**32 - 1))
def test_damaged_files_raise_only_our_error(tmp_path_factory, damaged, version, packed, seed):
    folder, members = tmp_path_factory.mktemp("cifar"), files(version)
    name = list(members)[-(seed % 2)]
    if packed:
        members = {"cifar.tar": damaged(tarred(members), seed)}
    else:
        members[name] = damaged(members[name], seed)
    for name, content in members.items():
        (folder / name).write_bytes(content)
    with suppress(LcguiError):
        data = read(folder / "cifar.tar" if packed else folder)
        assert data.features == 3072 and len(data.y) == data.samples


def mat(**arrays):
    file = io.BytesIO()
    savemat(file, arrays, do_compression=True, oned_as="column")
    return file.getvalue()


def files_100(version):
    coarse, parts = [1, 0, 0, 0, 0, 1], {"train": slice(0, 4), "test": slice(4, 6)}
    names = {"fine_label_names": NAMES, "coarse_label_names": ["animal", "vehicle"]}
    if version == "binary":
        records = np.column_stack([np.uint8(coarse), np.uint8(LABELS), ROWS])
        made = {f"{name}.bin": records[part].tobytes() for name, part in parts.items()}
        return made | {f"{key}.txt": "\n".join(value).encode() for key, value in names.items()}
    made = {
        name: {"data": ROWS[part], "fine_labels": LABELS[part], "coarse_labels": coarse[part]}
        for name, part in parts.items()
    }
    if version == "python":
        return {name: pickle.dumps(each, 2) for name, each in (made | {"meta": names}).items()}
    made["meta"] = {key: np.array(value, object) for key, value in names.items()}
    return {f"{name}.mat": mat(**each) for name, each in made.items()}


@pytest.mark.parametrize("version", ["binary", "python", "matlab"])
def test_cifar_100(tmp_path, version):
    archive, folder = tmp_path / "cifar-100.tar", tmp_path / "unpacked"
    archive.write_bytes(tarred(files_100(version)))
    folder.mkdir()
    for name, content in files_100(version).items():
        (folder / name).write_bytes(content)
    fine, coarse = read(folder), formats.load_dataset(archive, "coarse")
    np.testing.assert_array_equal(fine.images, PICTURES[:4])
    assert fine.y.tolist() == ["ship", "cat", "frog", "frog"]
    assert coarse.y.tolist() == ["vehicle", "animal", "animal", "animal"]
    assert formats.find_test(folder).stem == "test"
    test = finish(formats.read(formats.find_test(archive), coarse.options, coarse.layout))
    assert test.y.tolist() == ["animal", "vehicle"]
    with pytest.raises(LcguiError, match="fine and coarse"):
        formats.load_dataset(folder, "medium")


def test_matlab_batches(tmp_path):
    for name, part in PARTS.items():
        (tmp_path / f"{name}.mat").write_bytes(mat(data=ROWS[part], labels=np.uint8(LABELS[part])))
    (tmp_path / "batches.meta.mat").write_bytes(mat(label_names=np.array(NAMES, object)))
    data = read(tmp_path)
    np.testing.assert_array_equal(data.images, PICTURES[:4])
    assert data.y.tolist() == ["ship", "cat", "frog", "frog"]
    assert formats.find_test(tmp_path).name == "test_batch.mat"
    old_saved_options = ReadOptions(as_stored=True)
    table = finish(formats.read(tmp_path / "data_batch_1.mat", old_saved_options))
    np.testing.assert_array_equal(table.X, ROWS[:2])


def test_other_files_named_train_are_not_cifar(tmp_path):
    (tmp_path / "train").write_text("x,label\n1,a\n2,b\n")
    (tmp_path / "train.mat").write_bytes(mat(X=np.eye(2), y=[0, 1]))
    assert read(tmp_path / "train").classes == ["a", "b"] and read(tmp_path).features == 2
