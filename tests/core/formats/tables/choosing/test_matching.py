"""A test file, or a file to predict, lines up with the training data and with its own rows."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import load_dataset, read, read_text

BODY = "1.5,20.5,300.5,a\n2.5,10.5,100.5,b\n0.5,30.5,200.5,a\n"
GAP = [None, None, None]


def trained_on(header):
    return finish(read_text(header + "\n" + BODY)).layout


def rows_of(path, content, like, labelled=False):
    if content is not None:
        path.write_bytes(content.encode())
    X = finish(read(path, like=like, labelled=labelled)).X
    return np.where(np.isnan(X), None, X).tolist()


@pytest.mark.parametrize("recorded", [True, False], ids=["today's model", "version 1 model"])
@pytest.mark.parametrize("label", ["label", "kind", "column 4"])
@pytest.mark.parametrize("word", ["feature", "column", "Feature"])
def test_numbered_names_in_a_header_are_names(tmp_path, word, label, recorded):
    like = trained_on(f"{word} 1,{word} 2,{word} 3,{label}")
    like = like if recorded else replace(like, named=None)
    path = tmp_path / "new.csv"
    for order in permutations([1, 2, 3]):
        header, row = ",".join(f"{word} {at}" for at in order), ",".join(map(str, order))
        assert rows_of(path, f"{header}\n{row}\n", like) == [[1, 2, 3]]
        assert rows_of(path, f"id,{header}\n9,{row}\n", like) == [[1, 2, 3]]
        assert rows_of(path, f"{label},{header}\na,{row}\n", like, True) == [[1, 2, 3]]
    with pytest.raises(LcguiError, match=f'lacks "{word} 3"'):
        rows_of(path, f"id,{word} 1,{word} 2\n9,1,2\n", like)


def test_other_names_go_by_place_only_if_the_training_file_had_none(tmp_path):
    path, content = tmp_path / "new.csv", "a,b,c\n1,2,3\n"
    for like in (trained_on(""), replace(trained_on(""), named=None)):
        assert rows_of(path, content, like) == [[1, 2, 3]]
    with pytest.raises(LcguiError, match='lacks "feature 1"'):
        rows_of(path, content, trained_on("feature 1,feature 2,feature 3,label"))


def test_a_header_that_counts_from_another_start_goes_by_place(tmp_path):
    like = finish(read_text("1 0:1 1:2\n0 0:3 1:4\n")).layout
    assert rows_of(tmp_path / "new.csv", "feature 1,feature 2\n5,6\n", like) == [[5, 6]]
    like = finish(read_text("a,1.5,2.5,\nb,3.5,4.5,\n")).layout
    assert rows_of(tmp_path / "new.csv", "column 1,column 2\n5,6\n", like) == [[5, 6]]


def test_arrays_go_by_name_only_if_they_have_names(tmp_path):
    like, path = trained_on("feature 3,feature 2,feature 1,label"), tmp_path / "new.npz"
    arrays = {"X": [[1, 2, 3], [4, 5, 6]], "y": ["a", "b"]}
    np.savez(path, **arrays)
    assert rows_of(path, None, like)[0] == [1, 2, 3]
    np.savez(path, **arrays, feature_names=["feature 1", "feature 2", "feature 3"])
    assert rows_of(path, None, like)[0] == [3, 2, 1]
    np.savez(path, **arrays, feature_names=["feature 1", "feature 2", "mass"])
    with pytest.raises(LcguiError, match='lacks "feature 3"'):
        rows_of(path, None, like)


def test_a_wide_header_of_numbers_in_another_order(tmp_path):
    table = np.random.default_rng(0).normal(size=(9, 120)).round(3)
    lines = [[*range(120), "label"], *([*row, at % 2] for at, row in enumerate(table))]
    (tmp_path / "a.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    content = "\n".join(",".join(map(str, line[60:120] + line[:60])) for line in lines)
    like = load_dataset(tmp_path / "a.csv").layout
    assert rows_of(tmp_path / "b.csv", content, like) == table.tolist()


@given(
    st.lists(st.sampled_from([None, None, ",,", "", " ", '"","",""']), min_size=1, max_size=30),
    st.booleans(),
    st.sampled_from([12, 1 << 20]),
)
def test_empty_rows_keep_their_places(tmp_path_factory, kinds, header, chunk):
    kinds = [None, None, *kinds] if "" in kinds[1::2] else [*kinds, None]  # not double-spaced
    lines = [f"{at}.5,7,8" if kind is None else kind for at, kind in enumerate(kinds)]
    expected = [[at + 0.5, 7, 8] if kind is None else GAP for at, kind in enumerate(kinds)]
    while expected[-1] == GAP:
        expected.pop()
    content = "a,b,c\n" * header + "\n".join(lines) + "\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lcgui.core.formats.tables.reading.lines.CHUNK_BYTES", chunk)
        path = tmp_path_factory.getbasetemp() / "gaps.csv"
        assert rows_of(path, content, trained_on("a,b,c,kind")) == expected


@pytest.mark.parametrize(
    ("content", "firsts"),
    [
        ("Title\n\na,b,c\n,,\n1,2,3\n\n4,5,6\n,,\n\n", [None, 1, None, 4]),
        ("a,b,c\r\r\n1,2,3\r\r\n,,\r\r\n4,5,6\r\r\n", [1, None, 4]),
        ('note,a,b,c\n"x\n\ny",1,2,3\n,,,\nz,4,5,6\n', [1, None, 4]),
        ("a\tb\tc\nc\tc\tc\n\t\t\n1\t2\t3\n\t\t\n4\t5\t6\n", [1, None, 4]),
    ],
    ids=["title", "double-spaced", "blank line in a cell", "Orange with no roles"],
)
def test_what_is_no_row(tmp_path, content, firsts):
    rows = rows_of(tmp_path / "new.csv", content, trained_on("a,b,c,kind"))
    assert [row[0] for row in rows] == firsts


def test_empty_rows_of_a_sheet_are_kept_only_for_prediction(tmp_path):
    like = finish(read_text("size,colour,kind\n1,red,a\n2,blue,b\n3,red,c\n")).layout
    book, path = openpyxl.Workbook(), tmp_path / "new.xlsx"
    for row in ([], ["size", "colour", "kind"], [], [4, "red", "a"], [], [5, "blue", "b"], [" "]):
        book.active.append(row)
    book.save(path)
    assert rows_of(path, None, like) == [GAP, [4, 0, 1], GAP, [5, 1, 0]]
    assert rows_of(path, None, like, labelled=True) == [[4, 0, 1], [5, 1, 0]]
    notes = finish(read(path, like=like, labelled=False)).notes
    assert notes[0].startswith("Kept 2 empty rows, the first at row 3")
