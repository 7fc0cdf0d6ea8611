"""A table's ids, the types that a user gives its columns, and its gaps. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.document import Document, edits
from lcgui.core.document.locked import Locked, part
from lcgui.core.formats import load_dataset, preview, read

N = 60


@pytest.fixture(params=[1 << 20, 300], ids=["whole", "in chunks"])
def saved(request, tmp_path, monkeypatch):
    monkeypatch.setattr("lcgui.core.formats.tables.reading.lines.CHUNK_BYTES", request.param)

    def save(name="t.csv", header=True, **columns):
        rows = np.arange(len(next(iter(columns.values()))))
        usual = {"a": rows + 0.5, "b": rows % 7 / 4, "label": rows % 2}
        frame = pd.DataFrame(columns | {x: y for x, y in usual.items() if x not in columns})
        if name.endswith("csv"):
            frame.to_csv(tmp_path / name, index=False, header=header)
        elif name.endswith("json"):
            frame.to_json(tmp_path / name, orient="records")
        else:
            frame.to_parquet(tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", ["t.csv", "t.json", "t.parquet"])
@pytest.mark.parametrize(
    "ids",
    [range(5, 5 + N), range(10**18 + 1, 10**18 + 1 + N), [f"{at:04}" for at in range(N)]],
    ids=["plain", "long", "zeros"],
)
def test_ids_are_kept_as_written(saved, name, ids):
    path = saved(name, user_id=list(ids))
    data = load_dataset(path)
    assert data.feature_names == ["a", "b"] and data.groups is None
    assert data.sample_name(2) == f"user_id {ids[2]}"
    for each in (data, *(finish(read(path, like=data.layout, labelled=x)) for x in (True, False))):
        assert list(each.ids.values) == list(map(str, ids))


def test_ids_follow_their_rows(saved):
    labels = [None if at % 9 == 0 else at // 2 % 2 for at in range(N)]
    path = saved(id=range(N), part=["train", "train", "test"] * (N // 3), label=labels)
    data = load_dataset(path)
    locked = Locked.drawn(data, 0.25, 0)
    edited = edits.remove(edits.add(Document.of(data), np.zeros((2, 2)), 0), np.array([0, 3])).data
    test = finish(read(path, like=data.layout))
    for each in (data, test, locked.rest, part(data, locked.key.rows)):
        assert list(each.ids.values) == [str(int(a)) for a in each.X[:, 0]]
    assert list(edited.ids.values) == [str(int(a)) for a in edited.X[:-2, 0]]
    assert edited.sample_name(edited.samples - 1) == f"sample {edited.samples}"


def test_ids_are_found_without_a_telling_name(saved):
    codes = [f"x{at}k" for at in range(N)]
    plain = load_dataset(saved(a=np.arange(N) + 0.5))
    assert plain.ids is None and plain.sample_name(16) == "sample 17"
    assert load_dataset(saved(code=codes)).sample_name(1) == "code x1k"
    for own in (codes[:3], [907, 903, 911]):
        new = finish(read(saved(key=own), like=plain.layout, labelled=False))
        assert (new.ids.name, list(new.ids.values)) == ("key", list(map(str, own)))
    numbered = load_dataset(saved(header=False, n=range(N)))
    new = finish(read(saved(header=False, n=["071", "072"]), like=numbered.layout, labelled=False))
    assert new.sample_name(1) == "id 072"


def test_numbers_are_read_as_categories(saved):
    grades = [10, 9, None, 2.5] * (N // 4)
    data = load_dataset(saved(grade=grades), categories="GRADE")
    assert data.layout.columns[0].categories == ("2.5", "9", "10")
    np.testing.assert_array_equal(data.X[:, :4], pd.get_dummies(grades, dummy_na=True))
    new = finish(read(saved(grade=[7, None, 9]), like=data.layout))
    assert new.X[:, :4].tolist() == [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0]]


def test_text_among_given_numbers_is_missing(saved):
    sizes = [f"{at * 1.5}" if at % 20 else "unknown" for at in range(N)]
    path = saved(size=sizes, word=["x", "y", "z"] * (N // 3))
    data = load_dataset(path, numbers="size")
    np.testing.assert_array_equal(data.X[:, 0], pd.to_numeric(sizes, errors="coerce"))
    assert '"unknown" is not a number, and is read as missing in 3 rows' in " ".join(data.notes)
    new = finish(read(saved("new.csv", size=["big", "(2)"], word=["x", "y"]), like=data.layout))
    np.testing.assert_array_equal(new.X[:, 0], [np.nan, -2])
    with pytest.raises(LcguiError, match='no cell of "word" is a number'):
        load_dataset(path, numbers=["size", "word"])
    with pytest.raises(LcguiError, match="both as numbers and as text"):
        load_dataset(path, numbers="size", text=[1])


def test_the_preview_changes_types(saved):
    path = saved(id=range(N), grade=[1, 2, 3] * (N // 3))
    options, used = ReadOptions(categories=("GRADE",)), ["id", "grade", "a", "b"]
    shown = finish(preview(path, options))
    grade = shown.columns[1]
    assert (grade.type, grade.detail) == ("categories", "one-hot encoded, 3 values")
    changed = shown.chosen(options, "label", used, {"id": "number", "grade": "number"})
    assert changed == ReadOptions("label", numbers=("grade", "id"))
    assert finish(read(path, changed)).feature_names == used
    assert shown.chosen(options, "label", used[2:]) == ReadOptions("label", drop=("grade",))
    assert options.changed("GRADE", ()).categories == ()


@pytest.mark.parametrize("seed", range(3))
def test_gaps_are_marked_as_the_rule_says(saved, seed):
    random, rows = np.random.default_rng(seed), 300
    shares = {f"x{at}": share for at, share in enumerate((0, 0.01, 0.05, 0.05, 0.4))}
    frame = pd.DataFrame(
        {
            x: np.where(random.random(rows) < y, np.nan, random.random(rows))
            for x, y in shares.items()
        }
    )
    frame["port"] = random.choice(["C", "S", None], rows, p=[0.5, 0.48, 0.02])
    frame["flag"] = random.choice(["yes", None], rows)
    frame["day"] = random.choice(["2024-01-05", "2024-03-09", None], rows)
    path = saved(**frame)
    data = load_dataset(path)
    features = pd.DataFrame(data.X, columns=data.feature_names)
    for name, gaps in frame.isna().items():
        marked = gaps.sum() >= (1 if name in ("port", "flag") else 15)
        assert (f"{name} was missing" in features) == marked
        assert not marked or (features[f"{name} was missing"] == gaps).all()
        assert (f'"{name}" ({gaps.sum()})' in " ".join(data.notes)) == gaps.any()
    assert features.isna().sum().sum() == frame.drop(columns=["port", "flag"]).isna().sum().sum()
    np.testing.assert_array_equal(finish(read(path, like=data.layout)).X, data.X)
    old = finish(read(path, ReadOptions(rules="old")))
    assert not any("missing" in name or "flag" in name for name in old.feature_names)


def test_the_preview_of_a_matrix_hides_its_locked_rows(tmp_path):
    X, y = np.arange(1.0, 61).reshape(20, 3) / 2, np.arange(20) % 2
    np.savez(tmp_path / "t.npz", X=X, y=y)
    dump_svmlight_file(X, y, str(tmp_path / "t.svm"))
    for name in ("t.npz", "t.svm"):
        shown = finish(preview(tmp_path / name, ReadOptions(), np.array([0, 19])))
        assert shown.total_rows == 18 and "2 to 27.5" in [x.values for x in shown.columns]


def test_two_columns_of_numbers_stay_on_the_canvas(saved):
    assert Document.of(load_dataset(saved(a=[None, 1.5, 2.5] * (N // 3)))).planar
