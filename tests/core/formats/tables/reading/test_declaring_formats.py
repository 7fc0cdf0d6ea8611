"""Workbooks, ARFF, Orange, and LIBSVM, and the limits on their size."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import load_dataset, read, unpack

X = np.random.default_rng(0).normal(size=(12, 3)).round(3)
Y = np.arange(12) % 3


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def workbook(path, change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    sheet["B2"] = "A title"
    sheet.append([None, "a", "b", "c", "label"])
    for row, label in zip(X.tolist(), Y.tolist(), strict=True):
        sheet.append([None, *row, label])
    change(sheet)
    book.save(path)
    return path


def test_workbook(tmp_path):
    def change(sheet):
        sheet["B5"] = f" {X[1, 0]} "
        sheet.append([])
        sheet.append([None, "Source: our own"])

    data = load_dataset(workbook(tmp_path / "book.XLSX", change))
    np.testing.assert_array_equal(data.X, X)
    assert (data.y.tolist(), data.feature_names) == (Y.tolist(), ["a", "b", "c"])
    assert 'the sheet "Data"' in data.notes[0]


@pytest.mark.parametrize(
    ("cell", "message"), [("C9", r'row 9, column 3 \("b"\): "oops"'), ("XFD1048576", "at most")]
)
def test_workbook_with_a_stray_cell(tmp_path, cell, message):
    path = workbook(tmp_path / "book.xlsx", lambda sheet: sheet.__setitem__(cell, "oops"))
    with pytest.raises(LcguiError, match=message):
        load_dataset(path)


ARFF = """% a comment
@RELATION two words
@attribute 'the size'\tINTEGER
@attribute day date "yyyy-MM-dd"
@attribute grade {1, 2}
@attribute play {yes, 'no way'}
@data
1.5, "2020-01-01", 1, yes
?, "2020-01-02", 2, 'no way'
{0 3, 1 "2020-01-03", 2 2}
"""


def test_arff(saved):
    data = load_dataset(saved(ARFF))
    expected = [[1.5, 18262, 1, 0], [np.nan, 18263, 0, 1], [3, 18264, 0, 1]]
    np.testing.assert_array_equal(data.X, expected)
    assert data.y.tolist() == ["yes", "no way", "yes"]
    with pytest.raises(LcguiError, match="data, line 8: a numeric"):
        load_dataset(saved(ARFF.replace("1.5", "big")))
    with pytest.raises(LcguiError, match="data, line 8: a value is not among"):
        load_dataset(saved(ARFF.replace("1, yes", "1, '5% yes'")))


def test_open_document_workbook(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in np.column_stack([X, Y]).tolist()
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    np.testing.assert_array_equal(load_dataset(tmp_path / "book.ods").X, X)


@pytest.mark.parametrize(
    "header", ["kind\tnote\ta\tb\nd\tc\tc\t0 1\nclass\tmeta\t\t\n", "cD#kind\tmC#note\ta\tD#b\n"]
)
def test_orange(saved, header):
    data = load_dataset(saved(header + "5\t9\t1.5\t0\n6\t8\t?\t1\n"))
    np.testing.assert_array_equal(data.X, [[1.5, 1, 0], [np.nan, 0, 1]])
    assert data.classes == [5, 6]


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm(tmp_path, zero_based):
    sparse = X * [0, 1, 0]
    for name, values in (("train", X), ("test", sparse), ("wide", np.hstack([X, X]))):
        dump_svmlight_file(values, Y, str(tmp_path / name), zero_based=zero_based, comment="hello")
    data = load_dataset(tmp_path / "train")
    np.testing.assert_allclose(data.X, X)
    assert data.y.tolist() == Y.tolist()
    np.testing.assert_allclose(finish(read(tmp_path / "test", like=data.layout)).X, sparse)
    np.testing.assert_allclose(finish(read(tmp_path / "wide", like=data.layout)).X, X)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("1 2000000000:1", "2,000,000,000 features"),
        ("1 99999999999999:1", "99,999,999,999,999 features"),
        ("1 999999:1", "values"),
        ("1 2:x", "line 601"),
    ],
)
def test_libsvm_faults(saved, last, message):
    with pytest.raises(LcguiError, match=message):
        load_dataset(saved("0 1:1\n" * 600 + last))


def test_what_unpacks_past_the_limit_is_refused(tmp_path, saved, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 50_000)
    zeros = {"X": np.zeros((1000, 10)), "y": np.zeros(1000)}
    np.savez_compressed(tmp_path / "a.npz", **zeros)
    scipy.io.savemat(tmp_path / "a.mat", zeros, do_compression=True)
    with zipfile.ZipFile(workbook(tmp_path / "a.xlsx"), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/more.xml", " " * 60_000)
    saved(gzip.compress(b"0,1\n" * 20_000), "a.gz")
    for path in tmp_path.iterdir():
        with pytest.raises(LcguiError, match="unpacked; lcgui takes at most"):
            load_dataset(path)


def test_a_large_gzipped_file_is_whole_after_its_size_is_checked(saved, monkeypatch):
    monkeypatch.setattr(unpack, "_PIECE_BYTES", 64)
    monkeypatch.setattr(unpack, "_FIRST_PASS_BYTES", 100)
    assert finish(unpack.contents(saved(gzip.compress(X.tobytes())))) == X.tobytes()


def test_too_many_classes(saved):
    with pytest.raises(LcguiError, match="1,001 classes"):
        load_dataset(saved("a,label\n" + "".join(f"0.5,c{at}\n" for at in range(1001))))


@given(st.sampled_from(["npz", "xlsx", "arff", "svm"]), st.floats(0, 0.999), st.binary(max_size=3))
def test_damage_gives_only_our_error(tmp_path_factory, kind, place, damage):
    path = tmp_path_factory.getbasetemp() / f"damaged.{kind}"
    if kind == "npz":
        np.savez(path, X=X, y=Y)
    elif kind == "xlsx":
        workbook(path)
    else:
        path.write_text(ARFF if kind == "arff" else "1 1:0.5 3:2\n-1 2:1\n")
    content = path.read_bytes()
    at = int(place * len(content))
    path.write_bytes(content[:at] + damage + (content[at + len(damage) :] if damage else b""))
    try:
        assert load_dataset(path).samples > 0
    except LcguiError as error:
        assert path.name in str(error)
