"""A table gives the same data however it was saved, through the slow reader and the fast one."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import load_dataset, read_text

RANDOM = np.random.default_rng(0)
X = np.column_stack([RANDOM.normal(size=(60, 2)).round(2), RANDOM.integers(500, 9000, 60)])
Y = ["café", "tea", "plain water"] * 20
HEADER = ["width", "height", "mass", "kind"]
ROWS = [[f"{a}", f"{b}", f"{c:.0f}", y] for (a, b, c), y in zip(X, Y, strict=True)]


def text(rows=ROWS, header=HEADER, separator=",", **options):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n", **options)
    writer.writerows([header, *rows] if header else rows)
    return out.getvalue()


def with_cell(row, column, value):
    rows = [list(each) for each in ROWS]
    rows[row][column] = value
    return rows


def german(row):
    return [
        row[0].replace(".", ","),
        row[1].replace(".", ","),
        f"{int(row[2]):_}".replace("_", "."),
        row[3],
    ]


@pytest.fixture(params=["row by row", "in chunks"])
def load(request, tmp_path, monkeypatch):
    if request.param == "in chunks":
        monkeypatch.setattr("lcgui.core.formats.tables.reading.lines.CHUNK_BYTES", 300)

    def load(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_dataset(tmp_path / name, **options)

    return load


SAVED = {
    "clean": text(),
    "no header": text(header=None),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "spaces": text(separator=" "),
    "runs of spaces": text(separator="\t", quoting=csv.QUOTE_ALL).replace("\t", "   "),
    "trailing spaces": text().replace("\n", "  \n"),
    "space after commas": text().replace(",", ", "),
    "decimal commas": text(map(german, ROWS), separator=";"),
    "decimal commas, no header": text(map(german, ROWS), None, ";"),
    "decimal commas in quotes": text(map(german, ROWS)),
    "thousands": text([[a, b, f"${int(c):,}", y] for a, b, c, y in ROWS]),
    "minus signs": text().replace("-", "−"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "crlf": text().replace("\n", "\r\n"),
    "cr": text().replace("\n", "\r"),
    "no last line end": text().rstrip(),
    "blank lines": "\n\n" + text().replace("tea\n", "tea\n\n  \n"),
    "rows of separators": text() + ",,,\n,,,\n",
    "trailing separator": text().replace("\n", ",\n"),
    "trailing separator below the header": text(header=None)
    .replace("\n", ",\n")
    .join([text([]), ""]),
    "title": "Drinks, by size\n\n" + text(),
    "padded title": "Drinks,,,\nExported,2024,,\n,,,\n" + text(),
    "sep line": "sep=;\n" + text(separator=";"),
    "comments": "# made by hand\n" + text().replace("tea\n", "tea\n# checked\n", 1),
    "header as a comment": "# " + text(separator=" "),
    "no header, but a comment as wide": "# rows of: 60\n" + text(header=None, separator=" "),
    "code fence": "```csv\n" + text() + "```\n",
    "group names": "Size,Size,Weight,\n" + text(),
    "units": text([["cm", "cm", "g", ""], *ROWS]),
    "totals": text([*ROWS, ["Total", "1.5", "280000", ""]]),
    "letter case": text(with_cell(4, 3, "Tea")),
    "decomposed accent": text(with_cell(3, 3, "cafe\u0301")),
    "pandas index": text([[at, *row] for at, row in enumerate(ROWS)], ["", *HEADER]),
    "pandas default names": text(header=["0", "1", "2", "kind"]),
    "R row names": text([[f"r{at}", *row] for at, row in enumerate(ROWS)], separator=" "),
    "byte-order mark": text().encode("utf-8-sig"),
    "UTF-16": text(separator="\t").encode("utf-16"),
    "gzipped": gzip.compress(text().encode()),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_way_of_saving_changes_nothing(load, how):
    data = load(SAVED[how])
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == Y
    if "no header" not in how and "default" not in how:
        assert data.feature_names == HEADER[:3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text([*ROWS[:40], ROWS[40][:3], *ROWS[41:]]), "line 42: this row has 3 values, but .* 4"),
        (text([*ROWS[:40], [*ROWS[40], "7"], *ROWS[41:]]), "line 42: this row has 5 values"),
        (text([ROWS[0][1:], *ROWS], None), "line 1: this row has 3 values"),
        (text(with_cell(40, 1, "tall")), r'line 42, column 2 \("height"\): "tall" is not a number'),
        (text(with_cell(0, 1, "tall"), None), 'line 1, column 2: "tall" is not a number'),
        (text(with_cell(40, 1, "1_0")), 'line 42.*"1_0" is not a number'),
        (text(with_cell(40, 1, "1e999")), "line 42.*infinite"),
        (text(with_cell(40, 3, "tea|")).replace("tea|", '"tea'), "line 42: a quotation mark"),
        (text([[a, b, f"{c} g", y] for a, b, c, y in ROWS]), "line 2, column 3.*with a unit"),
        ("a\tlabel\n1,234\tx\n2,500\ty\n7\tx\n", 'line 2.*"1,234" could be a decimal'),
        (text([row[1:] for row in ROWS], [*HEADER[:3], "label"]), "line 1: this row has 4 values"),
        (text(header=HEADER[1:]), "line 1: this row has 3 values"),
        ("<?xml version='1.0'?>\n", "XML"),
        ("", "is empty"),
        (text([]), "has no rows of data"),
        ("1\n2\n3\n", "has one column"),
        (bytes(range(256)) * 9, "binary"),
        (bytes(range(32)) * 9, "binary"),
        (gzip.compress(text().encode())[:-20], "damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_fault_is_named(load, content, message):
    with pytest.raises(LcguiError, match=f"table.csv.*{message}"):
        load(content)


def test_a_quoted_cell_may_span_lines(load):
    rows = [[f"first\nsecond, {at}", *row] for at, row in enumerate(ROWS)]
    np.testing.assert_array_equal(load(text(rows, ["remark", *HEADER])).X, X)


def test_both_decimal_marks_make_a_grouped_number_ambiguous(load):
    with pytest.raises(LcguiError, match=r'line 2, column 3: "1\.045" could be a decimal'):
        load("1,5;2.5;735;a\n2,5;1.25;1.045;b\n3,5;0.5;845;a\n")


def test_semicolons_with_three_decimals_are_decimal_commas(load):
    assert load("1,234;2,500;a\n3,125;4,750;b\n").X.tolist() == [[1.234, 2.5], [3.125, 4.75]]


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize("named", [False, True])
def test_wide_rows(load, separator, named):
    values = RANDOM.normal(size=(30, 90)).round(4)
    rows = [[*row, at % 2] for at, row in enumerate(values.tolist())]
    if named:
        rows = [[f"gene{at}", *row[:-1], "ab"[at % 2]] for at, row in enumerate(rows)]
    rows[17][5] = "NA"
    values[17, 5 - named] = np.nan
    np.testing.assert_array_equal(load(text(rows, None, separator)).X, values)
    rows[21].append(rows[20].pop(3))
    with pytest.raises(LcguiError, match="line 21: this row has"):
        load(text(rows, None, separator))


@pytest.mark.parametrize("offset, scale", [(1e9, 1), (0, 1e-9), (1000, 1e-6), (0, 1e-60)])
def test_large_data_keeps_small_differences(load, monkeypatch, offset, scale):
    monkeypatch.setattr("lcgui.core.formats.tables.encoding.samples.LARGE", 10)
    values = offset + scale * np.arange(2, 42)
    data = load(
        text([[repr(x), 5, at % 2] for at, x in enumerate(values.tolist())], ["a", "b", "label"])
    )
    assert len(np.unique(data.X[:, 0])) == 40
    np.testing.assert_allclose(data.X[:, 0], values, rtol=1e-7)
    assert data.X.dtype == (np.float32 if scale == 1e-9 else np.float64)


def test_pasted_cells():
    data = finish(read_text(text(separator="\t").replace("\n", "\r\n")))
    np.testing.assert_array_equal(data.X, X)
    assert (data.name, data.path, data.X.dtype) == ("Pasted cells", None, np.float64)


def test_columns_can_be_dropped_and_kept(load):
    data = load(text(header=["width", "height", "id", "kind"]), drop=[1], keep="ID")
    assert data.feature_names == ["height", "id"]


def test_a_missing_file_and_a_bare_folder(tmp_path):
    with pytest.raises(LcguiError, match="does not exist"):
        load_dataset(tmp_path / "absent.csv")
    with pytest.raises(LcguiError, match="is a folder"):
        load_dataset(tmp_path)


@given(
    st.lists(st.lists(st.floats(-1e30, 1e30), min_size=3, max_size=3), min_size=2, max_size=9),
    st.sampled_from(",;\t| "),
)
def test_numbers_come_back_exactly(rows, separator):
    content = text([[*row, "ab"[at % 2]] for at, row in enumerate(rows)], HEADER, separator)
    assert finish(read_text(content)).X.tolist() == rows
