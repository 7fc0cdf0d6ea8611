"""Files as pandas, R, spreadsheets, Weka, Orange and download pages really give them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import load_dataset, read_text

X = np.random.default_rng(0).integers(10, 99, (12, 2))
Y = np.arange(12) % 2
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": Y})


def pasted(text):
    return finish(read_text(text))


def assert_same(data, y=Y):
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), list(y))


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("y", [Y, np.array(["no", "yes"])[Y]])
def test_pandas_default_names_over_whole_numbers(index, y):
    frame = pd.DataFrame({0: X[:, 0], 1: X[:, 1], 2: y})
    assert_same(pasted(frame.to_csv(index=index)), y)


def test_a_first_sample_that_counts_up_is_kept():
    assert pasted("0,1,2\n" + "".join(f"{a},{b},{a % 2 + 1}\n" for a, b in X)).samples == 13


@pytest.mark.parametrize(
    "index",
    [list("uvwxyz"), pd.date_range("2020-01-01", periods=6), ["1", "1.1", "2", "3", "3.1", "4"]],
)
def test_the_row_names_of_a_tiny_table_are_neither_label_nor_feature(index):
    data = pasted(FRAME[:6].set_axis(index).to_csv())
    assert (data.X.tolist(), data.y.tolist()) == (X[:6].tolist(), Y[:6].tolist())


def test_a_measured_index_is_a_feature():
    assert pasted("index,b,class\n1.52,7,x\n1.49,3,y\n").feature_names == ["index", "b"]


def test_spaces_inside_tabbed_cells():
    data = pasted("40 920\t8.5\tType 1\n14 488\t7.5\tType 2\n26 052\t1.5\tType 1\n")
    assert (data.X[0].tolist(), data.classes) == ([40920, 8.5], ["Type 1", "Type 2"])
    assert pasted("1\t0.5 0.7\n0\t0.2 0.1\n1\t0.3 0.9\n").X[0].tolist() == [0.5, 0.7]


def test_joined_files_blame_the_second_header():
    with pytest.raises(LcguiError, match=r'line 14, column 1 \("a"\)'):
        pasted(FRAME.to_csv(index=False) * 2)


def test_classes_too_long_to_tell_apart_are_refused():
    with pytest.raises(LcguiError, match=r"line 2.*too many digits"):
        pasted("a,class\n1.5,9007199254740993\n2.5,9007199254740992\n")


@pytest.mark.parametrize("above", ["Our plants\t\n\n", "Our plants\nSaved today\n"])
def test_orange_under_a_title(above):
    rows = FRAME.to_csv(sep="\t", header=False, index=False)
    assert_same(pasted(f"{above}a\tb\tkind\nc\tc\td\n\t\tclass\n{rows}"))


def test_arff_with_tabs_and_comments_after_values():
    data = pasted(
        "@relation r\n@attribute a real % in cm\n@attribute c {'p %','x y'} % two\n@data\n"
        "% a\tremark\n1\t'x y'\n2,'p %' % unsure\n"
    )
    assert (data.X.tolist(), data.y.tolist()) == ([[1], [2]], ["x y", "p %"])


def test_a_class_merged_down_its_rows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([])
    book.active.append([None, "class", "a", "b"])
    for at, row in enumerate(X.tolist()):
        book.active.append([None, {0: "oak", 5: "ash"}.get(at), *row])
    book.active.merge_cells("B3:B7")
    book.active.merge_cells("B8:B20")
    book.save(tmp_path / "trees.xlsx")
    assert_same(load_dataset(tmp_path / "trees.xlsx"), ["oak"] * 5 + ["ash"] * 7)
