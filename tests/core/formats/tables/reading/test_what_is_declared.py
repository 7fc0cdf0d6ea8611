"""ARFF, Orange, LIBSVM and workbooks are read as they declare."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats import AmbiguousLabelError, find_test, load_dataset, read

OLD_SAVED_OPTIONS = ReadOptions(declared="guess")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def arff(first, classes, rows):
    return f"@relation r\n@attribute {first}\n@attribute class {classes}\n@data\n{rows}\n"


@pytest.mark.parametrize(
    "labels",
    [["1.1", "1.10", "1.2", "01", "1"], ["EU", "NA", "null"], ["Low", "low", "low."], [10, 2, -1]],
)
def test_nominal_values_stay_as_spelt(saved, labels):
    rows = "".join(f"{at}.5,{label}\n" for at, label in enumerate([*labels, "?"]))
    data = load_dataset(saved(arff("a real", "{" + ",".join(map(str, labels)) + "}", rows)))
    assert (data.y.tolist(), data.classes) == (labels, sorted(labels))
    assert f"Left out 1 row with no label, the first at line {5 + len(labels)}." in data.notes


@given(st.lists(st.text("aA1.0 ,%'\"{}@\\é", min_size=1), min_size=2, max_size=4, unique=True))
def test_any_quoted_value_comes_back(tmp_path_factory, labels):
    labels = [f"x{label}x" for label in labels]
    quoted = ["'" + x.replace("\\", "\\\\").replace("'", "\\'") + "'" for x in labels]
    rows = "".join(f"{at}.5 , {text} % it's\n" for at, text in enumerate(quoted))
    path = tmp_path_factory.getbasetemp() / "quoted.arff"
    path.write_text(arff("a real", "{" + ", ".join(quoted) + "}", rows), "utf-8")
    assert load_dataset(path).y.tolist() == labels


@pytest.mark.parametrize("prefix", ["", "v"])
def test_every_declared_value_is_a_category(saved, prefix):
    values = [f"{prefix}{number}" for number in range(130, 100, -1)]
    rows = "".join(f"{values[at % 29]},{'pq'[at % 2]}\n" for at in range(60))
    data = load_dataset(saved(arff("a {" + ",".join(values) + "}", "{p,q}", rows)))
    assert data.feature_names == [f"a = {value}" for value in values]
    np.testing.assert_array_equal(data.X, np.eye(30)[np.arange(60) % 29])


@pytest.mark.parametrize(
    ("classes", "rows", "weighted"),
    [
        ("{p,q}", "1,p,{5}\n3,q, { 0.5 }", True),
        ("{p,q}", "{0 1}, {5}\n{0 3, 1 q}", True),
        ("{p q}", "1 p\n3\tq", False),
        ("{ 'p' , 'q' } % don't", "1 , 'p' % it's odd\n3,q,", False),
    ],
)
def test_ways_to_write_arff(saved, classes, rows, weighted):
    text = arff("'a, b' numeric", classes, rows).replace("class", "'the kind'")
    data = load_dataset(saved(text))
    assert (data.X.tolist(), data.y.tolist()) == ([[1], [3]], ["p", "q"])
    assert (data.feature_names, data.layout.label) == (["a, b"], "the kind")
    assert any("weights are not used" in note for note in data.notes) == weighted


@pytest.mark.parametrize(
    ("form", "cell"),
    [("", "1970-02-01T12:00:00"), ("\"dd/MM/yyyy 'at' HH\"", "'01/02/1970 at 12'")],
)
def test_arff_dates_count_days(saved, form, cell):
    data = load_dataset(saved(arff(f"day date {form}", "{p,q}", f"{cell},p\n?,q")))
    np.testing.assert_array_equal(data.X, [[31.5], [np.nan]])
    with pytest.raises(LcguiError, match='line 5: "soon" is not a date'):
        load_dataset(saved(arff(f"day date {form}", "{p,q}", "soon,p")))


BODY = "".join(f"{at / 2}\t{at % 3}\t{'ab'[at % 2]}\n" for at in range(8))


@pytest.mark.parametrize(
    ("header", "label", "features"),
    [
        ("x\tz\tk\n\t\t\n\tclass\tmeta\n", "z", ["x"]),
        ("x\tz\tk\nnumeric\tcategorical\tcategorical\n\tclass\t\n", "z", ["x", "k = a", "k = b"]),
        ("wC#x\tC#z\tcD#k\n", "k", ["z"]),
    ],
)
def test_orange_types_and_flags(saved, header, label, features):
    data = load_dataset(saved(header + BODY))
    assert (data.layout.label, data.feature_names, data.samples) == (label, features, 8)


def test_two_orange_classes_are_a_question(saved):
    path = saved("x\tz\tk\nc\td\td\n\tclass\tclass\n" + BODY)
    with pytest.raises(AmbiguousLabelError) as asked:
        load_dataset(path)
    assert asked.value.candidates == ["z", "k"]
    assert load_dataset(path, "k").feature_names == ["x"]
    assert finish(read(path, OLD_SAVED_OPTIONS)).feature_names == ["x", "k = a", "k = b"]


@pytest.mark.parametrize(
    ("train", "test", "expected"),
    [
        ("1 1:5 2:1\n2 1:6", "1 1:5 3:1\n2 1:6 900000000:1", [[5, 0], [6, 0]]),
        ("1 1:5 3:2\n2 1:6", "1 0:9 1:5 2:1\n2 1:6", [[5, 1, 0], [6, 0, 0]]),
        ("1 0:5 2:2\n2 1:6", "1 1:5 3:1\n2 2:6", [[0, 5, 0], [0, 0, 6]]),
    ],
)
def test_libsvm_keeps_the_training_numbering(saved, train, test, expected):
    data = finish(read(saved(test, "test"), like=load_dataset(saved(train)).layout))
    assert (data.X.tolist(), data.y.tolist()) == (expected, [1, 2])
    assert "that the training data lacks" in data.notes[0]


@pytest.mark.parametrize("names", [("train", "test"), ("Test set", "Training data")])
def test_a_workbook_with_both_sets(tmp_path, names):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx", engine="openpyxl") as book:
        for name in names:
            x = [8.5, 9.5] if "est" in name else [0.5, 1.5]
            pd.DataFrame({"x": x, "class": ["a", "b"]}).to_excel(book, sheet_name=name, index=False)
    data = load_dataset(path)
    assert data.X.tolist() == [[0.5], [1.5]]
    assert finish(read(find_test(path), like=data.layout)).X.tolist() == [[8.5], [9.5]]
    assert find_test(path, finish(read(path, OLD_SAVED_OPTIONS)).layout) is None
