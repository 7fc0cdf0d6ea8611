"""Files from pandas, Orange, Stata and the like mean what their writers meant."""

import gzip
import json
from datetime import datetime
from io import BytesIO

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pyarrow import parquet

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import find_test, load_dataset, read, read_text
from lcgui.core.formats.tables.class_names import classes_of

X = np.random.default_rng(0).normal(size=(30, 2)).round(3)
Y = np.arange(30) % 2
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": Y})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data"


def assert_is_the_frame(data):
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), Y.tolist())


@given(st.sets(st.integers(0, 2000), min_size=2), st.sampled_from(["{}", "s{}", "size {} cm"]))
def test_classes_sort_by_their_numbers(numbers, pattern):
    names = [pattern.format(number) for number in numbers]
    classes, codes = classes_of(names)
    assert classes == [pattern.format(number) for number in sorted(numbers)]
    assert [classes[code] for code in codes] == names


def test_classes_with_signs_decimals_and_words():
    names = ["-2", "-1", "0.25", "0.5", "2", "10", "10+", "No", "maybe"]
    assert classes_of(names[::-1])[0] == names


@pytest.mark.parametrize(
    ("name", "is_id"),
    [
        *((x, True) for x in ("CLIENTNUM", "Account No.", "patient_nbr", "customerid", "subject#")),
        *((x, False) for x in ("NumOfProducts", "number", "acid", "orders", "num_customers")),
    ],
)
def test_numbers_that_name_a_row_are_ids(name, is_id):
    data = finish(read_text(FRAME.assign(**{name: 700 + Y.cumsum() * 13}).to_csv(index=False)))
    assert data.layout.left_out == (name,) * is_id


@pytest.mark.parametrize(
    ("labels", "names", "expected"),
    [
        ([2, 3], [2, 3, 4, 5], [2, 3]),
        ([1, 2], ["1", "2", "3"], [1, 2]),
        ([0, 1], [1, 2, 3], [1, 2]),
        ([0, 2], [0, 1, 10, 2], [0, 10]),
    ],
)
def test_labels_that_are_among_the_class_names_stay(tmp_path, labels, names, expected):
    np.savez(tmp_path / "data.npz", X=X, y=np.take(labels, Y), classes=names)
    assert load_dataset(tmp_path / "data.npz").y.tolist() == np.take(expected, Y).tolist()


@pytest.mark.parametrize("types", ["discrete\tdiscrete", "d\td", "rain sun\tno yes"])
def test_oranges_types_with_no_flags_are_no_sample(types):
    data = finish(read_text(f"sky\tplay\n{types}\n\t\n" + "sun\tyes\nrain\tno\n" * 3))
    assert (data.samples, data.classes) == (6, ["no", "yes"])


def test_letters_that_look_like_types_are_a_sample():
    assert finish(read_text("shape,class\nd,s\nx,t\nd,t\nx,s\n")).samples == 4


def test_a_spreadsheet_error_in_the_first_cell_starts_no_comment():
    rows = FRAME.to_csv(index=False, header=False)
    assert finish(read_text(f"#N/A,0.5,1\n{rows}")).samples == 31
    with pytest.raises(LcguiError, match="line 1, column 1"):
        finish(read_text(f"#DIV/0!,0.5,1\n{rows}"))


@pytest.mark.parametrize("line", ["```json", "// exported today"])
def test_json_below_another_line_is_named(path, line):
    path.write_text(f"{line}\n{FRAME.to_json(orient='records', indent=1)}")
    with pytest.raises(LcguiError, match="is JSON with a comment"):
        load_dataset(path)


def test_oranges_prefix_for_numbers():
    data = finish(read_text("N#width,D#shade,cN#grade\n" + "1.5,dark,1\n2.5,pale,2\n" * 3))
    assert (data.layout.header, data.layout.label) == (("width", "shade", "grade"), "grade")


@pytest.mark.parametrize("name", [None, "patient"])
@pytest.mark.parametrize("index", [np.arange(30)[::-1] ** 2, pd.Categorical(list("abc") * 10)])
def test_the_index_of_pandas_is_neither_feature_nor_last_column(path, index, name):
    FRAME.set_axis(pd.Index(index, name=name)).to_parquet(path)
    assert_is_the_frame(load_dataset(path, "last"))


@pytest.mark.parametrize("orient", ["columns", "index"])
@pytest.mark.parametrize(
    ("rows", "width", "kind"), [(30, 4, int), (30, 4, float), (6, 40, float)], ids=str
)
def test_json_with_numbered_rows_and_columns(path, orient, rows, width, kind):
    values = np.random.default_rng(0).integers(0, 9, (rows, width)).astype(kind)
    frame = pd.DataFrame(values)
    frame[width] = Y[:rows]
    frame.to_json(path, orient=orient)
    assert load_dataset(path, "last").X.tolist() == values.tolist()


def test_one_line_of_json_lines_is_one_record(tmp_path):
    (path := tmp_path / "one.jsonl").write_text('{"v": [1, 2, 3], "label": "a"}\n')
    assert load_dataset(path).X.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize("how", ["soft", "relative", "chain", "hard", "group"])
def test_links_within_an_hdf5_file_are_followed(path, how):
    with h5py.File(path, "w") as file:
        file.update({"a/X": X, "a/y": np.eye(2)[Y], "fold": np.arange(30) % 3})
        if how == "group":
            file["train"] = h5py.SoftLink("/a")
        else:
            file["other"] = h5py.SoftLink("/a/y")
            target = {"relative": "a/y", "chain": "other"}.get(how, "/a/y")
            file["X"] = file["a/X"]
            file["y"] = file[target] if how == "hard" else h5py.SoftLink(target)
    assert_is_the_frame(load_dataset(path))


def test_labels_in_another_hdf5_file_are_not_replaced_by_some_other_array(path):
    with h5py.File(path, "w") as file:
        file.update({"X": X, "fold": Y, "far": h5py.ExternalLink("other.h5", "y")})
        file["y"] = h5py.SoftLink("/far")
    with pytest.raises(LcguiError, match="y is stored in other files"):
        load_dataset(path)


@pytest.mark.parametrize("size", [512, 4096])
def test_hdf5_after_a_user_block(path, size):
    with h5py.File(path, "w", userblock_size=size) as file:
        file.update({"X": X, "y": Y})
    assert_is_the_frame(load_dataset(path))


def test_a_far_date_as_spark_stores_it(path):
    table = pa.table({"t": [datetime(9999, 12, 31), datetime(1970, 1, 2)], "label": [0, 1]})
    parquet.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert load_dataset(path).X.ravel().tolist() == [2_932_896, 1]


def test_stata_codes_among_measurements_are_named(path):
    frame = FRAME.assign(a=[-9, 999, *range(20, 48)])
    frame.to_stata(path, write_index=False, value_labels={"a": {-9: "Refused", 999: "Unsure"}})
    assert '"-9 = Refused", "999 = Unsure"' in " ".join(load_dataset(path).notes)


def test_an_arrow_stream(path):
    table = pa.Table.from_pandas(FRAME)
    with pa.ipc.new_stream(str(path), table.schema) as stream:
        stream.write_table(table, 7)
    assert_is_the_frame(load_dataset(path))


def test_a_folder_of_parquet_parts_is_one_table(path, monkeypatch):
    FRAME.to_parquet(path, partition_cols=["label"])
    data = load_dataset(path)
    assert sorted(np.c_[data.X, data.y].tolist()) == sorted(np.c_[X, Y].tolist())
    monkeypatch.setattr(limits, "SAMPLES", 29)
    with pytest.raises(LcguiError, match="30 samples"):
        load_dataset(path)


@pytest.mark.parametrize("name", ["data", "data.parquet"])
def test_training_and_test_files_in_one_folder_are_not_joined(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    for part in ("train", "test"):
        FRAME.to_parquet(folder / f"{part}.parquet")
    with pytest.raises(LcguiError, match="give the file itself"):
        load_dataset(folder)


def picture(shade):
    Image.new("L", (4, 4), shade).save(file := BytesIO(), "PNG")
    return file.getvalue()


def test_the_advice_on_pictures_in_parquet_works(path, monkeypatch):
    features = {"image": {"_type": "Image"}, "label": {"_type": "ClassLabel", "names": ["a", "b"]}}
    columns = {"image": [{"bytes": picture(200 * int(y)), "path": None} for y in Y], "label": Y}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pa.table(columns, metadata=about), path)
    with pytest.raises(LcguiError, match="holds pictures") as caught:
        load_dataset(path)
    monkeypatch.chdir(path.parent)
    exec(str(caught.value).partition("\n")[2], {})
    data = load_dataset("pictures")
    assert (data.samples, data.X[:, 0].tolist()) == (30, (200 * data.y).tolist())


@pytest.mark.parametrize(
    ("inside", "classes", "test"),
    [
        ("Dataset/0 Dataset/1 Dataset/2 Examples", [0, 1, 2], None),
        ("flowers/iris flowers/rose docs", ["iris", "rose"], None),
        ("PetImages/cat PetImages/dog readme", ["cat", "dog"], None),
        ("data/train/a data/train/b data/test/a data/test/b assets", ["a", "b"], "data/test"),
        ("cats/persian cats/siamese dogs", ["cats", "dogs"], None),
        ("cat_images/old cat_images/young dog_images", ["cat_images", "dog_images"], None),
    ],
)
def test_classes_are_found_inside_a_wrapping_folder(path, inside, classes, test):
    for folder in inside.split():
        (path / folder).mkdir(parents=True)
        (path / folder / "view.png").write_bytes(picture(9))
    assert (load_dataset(path).classes, find_test(path)) == (classes, test and path / test)


@pytest.mark.parametrize("kind", ["lists", "text", "text in a record", "text by differences"])
def test_parquet_is_measured_before_it_is_unpacked(path, monkeypatch, kind):
    column = pa.array([[0] * 1250 if kind == "lists" else "x" * 10_000] * 4000)
    if kind == "text in a record":
        column = pa.StructArray.from_arrays([column], ["inner"])
    by_differences = {"use_dictionary": False, "column_encoding": {"v": "DELTA_BYTE_ARRAY"}}
    how = by_differences if kind == "text by differences" else {}
    parquet.write_table(pa.table({"v": column, "label": [0, 1] * 2000}), path, **how)
    del column
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 30_000_000)
    monkeypatch.setattr("lcgui.core.formats.tables.reading.arrow._BATCH_BYTES", 1_000_000)
    steps = []
    with pytest.raises(LcguiError, match="at most"):
        steps.extend(pa.total_allocated_bytes() for _ in read(path))
    assert (kind == "lists") != bool(steps)  # text is measured in pieces, which are not kept
    assert np.ptp(steps or [0]) < 10_000_000


@pytest.mark.parametrize(
    ("limit", "item", "noun"),
    [("SAMPLES", "{}", "records"), ("JSON_VALUES", "0", "values"), ("JSON_BYTES", "0", "bytes")],
)
def test_compressed_json_is_counted_before_it_is_parsed(path, monkeypatch, limit, item, noun):
    path.write_bytes(gzip.compress(f"[[{f'{item},' * 2000} this is never parsed".encode()))
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(LcguiError, match=f"more than 1,000 {noun}"):
        load_dataset(path)
