"""The choice of label and columns, on synthetic tables shaped like well-known public ones."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import UNLABELLED, ReadOptions
from lcgui.core.formats import AmbiguousLabelError, load_dataset, preview, read, read_text

N = 200


def pick(*values):
    return np.random.default_rng(len(values)).choice(np.array(values, object), N)


def reals(count):
    return list(np.random.default_rng(count).normal(size=(count, N)).round(3))


def whole(low, high, count=1):
    return list(np.random.default_rng(high).integers(low, high + 1, (count, N)))


def text(columns, **options):
    named = isinstance(columns, dict)
    frame = pd.DataFrame(columns if named else dict(enumerate(columns)))
    return frame.to_csv(header=named, **{"index": False} | options)


def load(content, **options):
    return finish(read_text(content, ReadOptions(**options)))


PASSENGERS = {
    "PassengerId": np.arange(N) + 1,
    "Survived": pick(0, 1),
    "Pclass": pick(1, 2, 3),
    "Name": [f'Surname{at}, Mr. "Given"' for at in range(N)],
    "Sex": pick("male", "female")[::-1],
    "Age": pick(22, 38.5, 4, None),
    "Ticket": [f"PC {at}" if at % 4 == 0 else 1000 + at // 2 for at in range(N)],
    "Cabin": [f"C{at // 5}" if at % 4 == 0 else None for at in range(N)],
    "Embarked": pick("S", "C", "Q", None),
}
CENSUS = [
    *whole(17, 90),
    pick("Private", "State-gov", "?"),
    pick(*(f"Land{at}" for at in range(40))),
]

SHAPES = {
    "titanic": (text(PASSENGERS), "Survived", 9),
    "adult": (text([*CENSUS, pick("<=50K", ">50K")]).replace(",", ", "), "column 4", 4),
    "letter": (text([pick(*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"), *whole(0, 15, 16)]), "column 1", 16),
    "wdbc": (text([*whole(8000, 9 * 10**8), pick("M", "B"), *reals(30)]), "column 2", 30),
    "ratings": (text([*whole(10**6, 10**7), *whole(1, 10, 9), pick(2, 4)]), "column 11", 9),
    "seeds": (text([*reals(7), pick(1, 2, 3)], sep="\t").replace("\t-", "\t\t-", 3), "column 8", 7),
    "mnist": (text([*whole(0, 9), [0] * N, *whole(0, 255, 60), [0] * N]), "column 1", 62),
    "car": (text({"doors": pick(2, 3, 4, "5more"), "class": pick("acc", "unacc")}), "class", 4),
    "credit": (text([*reals(3), pick("+", "-")]), "column 4", 3),
    "all text": (
        text({"cap": pick(*"xbf"), "odour": pick(*"pn")[::-1], "Class": pick(*"ep")}),
        "Class",
        5,
    ),
    "bank": (text({"age": whole(18, 60)[0], "y": pick("yes", "no")}, sep=";"), "y", 1),
    "coordinates": (text({"kind": pick(0, 1), "x": reals(1)[0], "y": reals(2)[1]}), "kind", 2),
    "write.csv": (
        text({"a": reals(1)[0], "kind": pick("u", "v")}, index=True, quoting=1),
        "kind",
        1,
    ),
    "spectra": (
        text({"class": pick(0, 1), "400.5": reals(1)[0], "401.5": reals(2)[0]}),
        "class",
        2,
    ),
    "years": (text({"kind": pick(*"uv"), "2019": reals(1)[0], "2020": reals(2)[0]}), "kind", 2),
    "points in a row": (text({"x": range(N), "y": range(N), "label": pick(0, 1)}), "label", 2),
    "hashes": (text([[f"#{at}" for at in range(N)], *reals(2), pick(0, 1)]), "column 4", 2),
    "booleans": (text([*reals(2), pick(True, False)]), "column 3", 2),
    "many classes": (text([*reals(2), np.arange(N) % 40]), "column 3", 2),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_label_and_the_features_are_found(shape):
    content, label, features = SHAPES[shape]
    data = load(content)
    assert (data.layout.label, data.X.shape) == (label, (N, features))


def test_public_tables(public_data):
    for name, expected in json.loads((public_data / "tables/expected.json").read_text()).items():
        data = load_dataset(public_data / "tables" / name, expected.get("label"))
        assert data.samples == expected["samples"], name
        assert data.features == expected.get("features", data.features), name
        assert dict(zip(data.class_names, data.counts, strict=True)) == expected["classes"], name
    assert load_dataset(public_data / "tables/horseColicTraining.txt").layout.label == "column 22"


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ([pick(*"ep"), pick(*"xbf"), pick(*"ugm")], ["column 3", "column 1"]),
        ([pick(1, 2), *reals(2), pick(*"abc")], ["column 4", "column 1"]),
        ({"label": pick(0, 1), "a": reals(1)[0], "Class": pick(1, 2, 3)}, ["label", "Class"]),
    ],
)
def test_an_unclear_label_is_asked_for(columns, candidates):
    with pytest.raises(AmbiguousLabelError, match=f"{candidates[0]}.*--label") as caught:
        load(text(columns))
    assert caught.value.candidates == candidates
    assert finish(preview(text(columns))).candidates == tuple(candidates)
    data = load(text(columns), label=candidates[0])
    assert (data.layout.label, data.samples) == (candidates[0], N)


def test_everything_done_to_a_table_is_reported():
    data = load(text(PASSENGERS | {"Survived": [None, *pick(0, 1)[1:]]}))
    notes = " ".join(data.notes)
    assert data.layout.left_out == ("PassengerId", "Name", "Ticket", "Cabin")
    assert all(name in notes for name in (*data.layout.left_out, "Survived", "Sex", "Embarked"))
    assert "1 row with no label, the first at line 2" in notes
    ages, ports = pd.DataFrame(PASSENGERS)[["Age", "Embarked"]][1:].isna().sum()
    assert f'"Age" ({ages}) are replaced by the mean of the training rows, and marked' in notes
    assert f'"Embarked" ({ports}) are a category of their own' in notes
    expected = pd.get_dummies(pd.Series(PASSENGERS["Embarked"][1:]), dummy_na=True, dtype=float)
    assert data.feature_names[-3:] == ["Embarked = Q", "Embarked = S", "Embarked was missing"]
    np.testing.assert_array_equal(data.X[:, -4:], expected)


def test_columns_are_chosen_by_name_or_number():
    options = {"label": "PCLASS", "drop": ("sex", "last", "6"), "keep": ("first",)}
    assert load(text(PASSENGERS), **options).feature_names == ["PassengerId", "Survived"]
    shown = finish(preview(text(PASSENGERS), ReadOptions(**options)))
    assert [column.role for column in shown.columns[:4]] == [
        "feature",
        "feature",
        "label",
        "left out",
    ]
    assert (shown.rows[1][3], shown.total_rows) == ('Surname1, Mr. "Given"', N)
    with pytest.raises(LcguiError, match=r'no column "fare".*"Survived"'):
        load(text(PASSENGERS), label="fare")


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["+1", "1.000000", "'1'", "-1"], [-1, 1]),
        (["100", "99"], [99, 100]),
        (["0.5", "2"], [0.5, 2.0]),
        (["b", "1.0", "a"], ["1", "a", "b"]),
        (["AA", "Aa", "none"], ["AA", "Aa", "none"]),
        ([">50K.", "<=50K."], ["<=50K", ">50K"]),
    ],
)
def test_classes(labels, classes):
    found = load(text({"a": reals(1)[0], "label": pick(*labels)})).classes
    assert (found, type(found[0])) == (classes, type(classes[0]))


def test_a_repeated_word_among_numbers_is_a_category_only_if_asked():
    content = text({"rating": pick(*range(9), "unknown"), "label": pick(0, 1)})
    with pytest.raises(LcguiError, match='"unknown" is not a number'):
        load(content)
    assert load(content, keep=("rating",)).features == 10


def test_a_typo_among_numeric_labels_is_named():
    with pytest.raises(LcguiError, match=r'line 201, column 2 .*"one"'):
        load(text({"a": reals(1)[0], "label": [*pick(0, 1)[1:], "one"]}))


@pytest.fixture
def like_training(tmp_path):
    def open_test(
        content, labelled=True, training="id,size,colour,kind\n1,1.5,red,a\n2,3,blue,b\n3,2,red,c"
    ):
        (tmp_path / "test.csv").write_text(content)
        return finish(read(tmp_path / "test.csv", like=load(training).layout, labelled=labelled))

    return open_test


@pytest.mark.parametrize(
    "content",
    [
        "id,size,colour,kind\n7,4,red,c\n8,5,green,b\n",
        "KIND;extra;Colour;Size\nc;0;Red;4\nb;0;green;5\n",
        "7,4,red,c\n8,5,green,b\n",
    ],
)
def test_a_test_file_is_encoded_as_the_training_file(like_training, content):
    test = like_training(content)
    assert test.X.tolist() == [[4, 0, 1], [5, 0, 0]]
    assert (test.classes, test.y.tolist()) == (["b", "c"], ["c", "b"])
    assert '"green"' in " ".join(test.notes)


@pytest.mark.parametrize(
    ("content", "codes"),
    [
        ("size,colour\n4,red\n", [UNLABELLED]),
        ("4,red\n", [UNLABELLED]),
        ("7,4,red\n", [UNLABELLED]),
        ("size,colour,kind\n4,red,\n4,red,b\n", [UNLABELLED, 0]),
    ],
)
def test_a_file_to_predict_needs_no_label(like_training, content, codes):
    data = like_training(content, labelled=False)
    assert (data.X.tolist(), data.codes.tolist()) == ([[4, 0, 1]] * len(codes), codes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2,3,4,5,a\n", "has 5 features, but the training data has 3"),
        ("size,kind\n1,a\n", 'has 1 of the training data.s 2 features. It lacks "colour"'),
        ("size,colour\n1,red\n", 'lacks the label column, "kind"'),
        ("size,colour,kind\nbig,red,a\n", 'line 2, column 1.*"big" is not a number'),
    ],
)
def test_a_test_file_that_does_not_fit(like_training, content, message):
    with pytest.raises(LcguiError, match=message):
        like_training(content)


CELLS = st.sampled_from(
    [
        *[
            "",
            " ",
            "0",
            "1",
            "2",
            "-1.5",
            "1,5",
            "1,234",
            "1.234",
            "1e999",
            "inf",
            "NA",
            "-",
            "a",
            "A",
        ],
        *['"', "'", "'a", "#", "id", "label", "x", "y", "c", "d", "class", "Total", "1:2", "a b"],
        *["\0", "\r", "é", "٣", "²", "@relation x", "cD#k", "5 mm", "9" * 400, "."],
    ]
)
TABLES = st.integers(1, 5).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width - 1, max_size=width), max_size=9)
)
CHOICES = st.sampled_from(["first", "last", "1", "2", "a", "label", "0", "-1", ""])


@settings(max_examples=400)
@given(TABLES, TABLES, st.sampled_from(",;\t "), st.none() | CHOICES, st.lists(CHOICES, max_size=1))
def test_only_our_error_comes_out(tmp_path_factory, rows, others, separator, label, drop):
    content, other = ("\n".join(map(separator.join, table)) for table in (rows, others))
    options = ReadOptions(label, tuple(drop))
    path = tmp_path_factory.getbasetemp() / "fuzzed"
    path.write_bytes(other.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "lcgui.core.formats.tables.reading.lines.CHUNK_BYTES", 10 if len(rows) % 2 else 1 << 20
        )
        try:
            finish(preview(content, options))
            data = finish(read_text(content, options))
            assert data.X.shape == (len(data.codes), len(data.feature_names))
            assert not np.isinf(data.X).any()
            assert data.classes == sorted(set(data.y.tolist()))
            assert finish(read(path, like=data.layout, labelled=False)).features == data.features
        except LcguiError:
            pass
