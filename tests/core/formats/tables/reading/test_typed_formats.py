"""Parquet, Feather, Stata and JSON keep the types that they declare."""

import gzip
import json
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import load_dataset, read
from lcgui.core.formats.tables.reading import typed

X = np.random.default_rng(0).normal(size=(60, 2))
X[7, 1] = np.nan
Y = ["EU", "NA", "AS"] * 20
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": Y})
RECORDS = FRAME.to_dict("records")
WRITERS = {
    "parquet": FRAME.to_parquet,
    "feather": FRAME.to_feather,
    "dta 114": lambda path: FRAME.to_stata(path, write_index=False),
    "dta 118": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "records": lambda path: path.write_text(json.dumps(RECORDS, indent=2), "utf-16"),
    "lines": lambda path: path.write_text("\n\n".join(map(json.dumps, RECORDS))),
    "gzipped": lambda path: path.write_bytes(gzip.compress(json.dumps(RECORDS).encode())),
    "wrapped": lambda path: path.write_text(json.dumps({"count": 60, "rows": RECORDS})),
    **{
        how: lambda path, how=how: path.write_text(json.dumps(FRAME.to_dict(how)))
        for how in ("dict", "list", "split", "index")
    },
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data"


@pytest.mark.parametrize("how", WRITERS)
def test_every_bit_and_name_arrives(path, how):
    WRITERS[how](path)
    data = load_dataset(path)
    np.testing.assert_array_equal(data.X, X)
    assert (data.y.tolist(), data.feature_names) == (Y, ["a", "b"])
    FRAME[["b", "a"]].to_parquet(path)
    np.testing.assert_array_equal(finish(read(path, like=data.layout, labelled=False)).X, X)


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_arrow_types(path, write):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical([10, None, 9], [10, 9]),
            "sure": pd.array([True, False, None], "boolean"),
            "day": pd.to_datetime(["1970-01-03 12:00", None, "1970-01-01 00:00"], utc=True),
            "count": pd.array([4, None, 2], "Int64"),
            "vector": [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]],
            "box": [{"wide": 7.5}, {"wide": None}, {"wide": 8.5}],
            "tags": [["a"], [], ["b", "c"]],
            "label": ["01", "1", "01"],
        },
        index=[5, 3, 9],
    )
    write(frame, path)
    data, gap = load_dataset(path), np.nan
    expected = [
        [1, 0, 0, 0, 1, 0, 2.5, 4, 1, 2, 7.5],
        [0, 0, 1, 1, 0, 0, gap, gap, 3, 4, gap],
        [0, 1, 0, 0, 0, 1, 0, 2, 5, 6, 8.5],
    ]
    np.testing.assert_array_equal(data.X, expected)
    assert data.y.tolist() == ["01", "1", "01"]
    assert 'Left out "tags"' in data.notes[0]


def test_class_names_in_a_parquet_file(path):
    about = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["neg", "pos"]}}}}
    table = pa.table(
        {"a": [0.5, 1.5], "label": [1, 0]}, metadata={"huggingface": json.dumps(about)}
    )
    parquet.write_table(table, path)
    assert load_dataset(path).y.tolist() == ["pos", "neg"]


def test_words_across_parts(path, monkeypatch):
    monkeypatch.setattr(typed, "_PART_CELLS", 1)
    labels = ["b"] * 2500 + ["a", None, "c"] * 800
    frame = pd.DataFrame({"x": np.arange(4900) / 7, "label": labels})
    frame.to_parquet(path, row_group_size=900)
    assert load_dataset(path).y.tolist() == list(filter(None, labels))


def test_stata_value_labels_and_dates(path):
    frame = pd.DataFrame({"age": [20, 35, 89], "label": [2, 1, 2]})
    frame.insert(0, "day", pd.to_datetime(["1970-01-02", "1970-01-05", None]))
    labels = {"age": {89: "89 or older"}, "label": {1: "yes", 2: "no", 9: "refused"}}
    frame.to_stata(path, write_index=False, value_labels=labels, convert_dates={"day": "td"})
    data = load_dataset(path)
    np.testing.assert_array_equal(data.X, [[1, 20], [4, 35], [np.nan, 89]])
    assert data.y.tolist() == ["no", "yes", "no"]


def test_typed_and_written_dates_are_one_feature(path, tmp_path):
    frame = pd.DataFrame({"day": pd.to_datetime(["1970-01-02", "1970-02-01"]), "label": ["a", "b"]})
    frame.to_parquet(path)
    frame.to_csv(text := tmp_path / "a.csv", index=False)
    for train, test in ((path, text), (text, path)):
        assert finish(read(test, like=load_dataset(train).layout)).X.tolist() == [[1], [31]]


def test_json_as_services_write_it(path):
    rows = [
        {"size": {"w": "1.5"}, "v": [1, 2], "label": True},
        {"label": False, "v": [3, None], "size": None, "extra": 0.5},
    ]
    path.write_text(json.dumps(rows))
    data = load_dataset(path)
    np.testing.assert_array_equal(data.X, [[1.5, 1, 2, np.nan], [np.nan, 3, np.nan, 0.5]])
    assert (data.feature_names[:2], data.y.tolist()) == (["size.w", "v 1"], ["True", "False"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n{"a": }', "line 2, column 7: this is not valid JSON"),
        ('[{"a": 1}, 5]', "record 2"),
        ('{"a": [1, 2], "b": [1]}', "not one table"),
        ("[]", "no rows"),
        ("[" * 100_000, "cannot be read as JSON"),
    ],
    ids=range(5),
)
def test_json_faults(path, text, message):
    path.write_text(text)
    with pytest.raises(LcguiError, match=message):
        load_dataset(path)


@pytest.mark.parametrize("how", ["parquet", "feather", "dta 114", "lines"])
def test_limits_and_damage(path, how, damaged, monkeypatch):
    WRITERS[how](path)
    content = path.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(LcguiError, match="60 samples"):
        patch.setattr(limits, "SAMPLES", 59)
        load_dataset(path)
    for seed in range(25):
        path.write_bytes(damaged(content, seed))
        try:
            assert load_dataset(path).samples > 0
        except LcguiError as error:
            assert path.name in str(error)


def test_a_missing_extra_is_named(path, monkeypatch):
    FRAME.to_parquet(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(LcguiError, match=r"is Parquet.*pip install pyarrow"):
        load_dataset(path)
