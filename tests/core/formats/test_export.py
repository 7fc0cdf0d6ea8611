import csv

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lcgui.core.data.dataset import Dataset
from lcgui.core.formats import load_dataset
from lcgui.core.formats.export import write_points, write_table

AWKWARD = [
    "=1+1",
    "NA",
    "1",
    "1.0",
    "01",
    "-1",
    "cat",
    "Cat",
    " a",
    "a'",
    "'a'",
    "%41",
    "x;y",
    "class",
]
NAMES = st.lists(
    st.sampled_from(AWKWARD) | st.text(max_size=4), min_size=1, max_size=4, unique=True
)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


def test_text_cannot_become_a_formula(tmp_path):
    row = ["=1+1", " @SUM(A1)", "-x", "é;=1", -1.5, np.int64(-2), None, float("nan")]
    write_table(tmp_path / "out.csv", ["+name"], [row])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert rows == [["'+name"], ["'=1+1", "' @SUM(A1)", "'-x", "é;=1", -1.5, -2, "", ""]]


@settings(max_examples=200)
@given(NAMES, st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=9))
@example(["1", "2"], [(float(at), float(at % 2)) for at in range(30)])
def test_drawn_points_reopen_the_same(tmp_path_factory, names, points):
    path = tmp_path_factory.getbasetemp() / "points.csv"
    codes = np.arange(len(points), dtype=np.int32) % len(names)
    write_points(path, Dataset(np.array(points), codes, names))
    data = load_dataset(path)
    np.testing.assert_array_equal(data.X, points)
    assert [data.class_names[code] for code in data.codes] == [names[code] for code in codes]
    rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    assert not any(row[2].startswith(("=", "+", "-", "@")) for row in rows)
