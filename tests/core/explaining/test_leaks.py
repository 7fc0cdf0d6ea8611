import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core import load_bundled, load_dataset
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Column, Dataset, Layout
from lcgui.core.explaining.leaks import leaking_columns

LEAKS = {
    "a flag": lambda y, noise: ("no", "yes", "no?")[y],
    "a size": lambda y, noise: f"{3 * y + noise:.3f}",
    "a code for each class, out of order": lambda y, noise: f"{(5, 1, 9)[y] + 10 * (noise > 0.5)}",
    "a gap": lambda y, noise: f"{noise + 2 * y:.3f}" if y else "",
}


def found(tmp_path, seed, classes, leak):
    random = np.random.default_rng(seed)
    labels = np.sort(random.choice(classes, 400, p=[0.9, 0.1] if classes == 2 else None))
    rows = (
        f"{random.normal() + y:.3f},{random.integers(3)},{leak(y, random.random())},c{y}\n"
        for y in labels
    )
    (tmp_path / "t.csv").write_text("a,b,ended,class\n" + "".join(rows))
    return finish(leaking_columns(load_dataset(tmp_path / "t.csv", "class", keep="ended")))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_column_that_gives_the_label_is_named(tmp_path, kind, classes):
    assert found(tmp_path, 0, classes, LEAKS[kind]) == ("ended",)


@given(st.integers(0, 999), st.integers(2, 3), st.integers(0, 4))
def test_a_merely_useful_column_is_not(tmp_path, seed, classes, digits):
    assert found(tmp_path, seed, classes, lambda y, noise: f"{y + 2 * noise:.{digits}f}") == ()


def test_a_label_that_comes_in_runs_is_not_leaked_by_the_time(tmp_path):
    rows = (f"{i + 0.5},{i % 7},{'ab'[i // 300 % 2]}\n" for i in range(6000))
    (tmp_path / "t.csv").write_text("when,light,class\n" + "".join(rows))
    data = load_dataset(tmp_path / "t.csv", keep="when")
    assert (data.features, finish(leaking_columns(data))) == (2, ())


@pytest.mark.parametrize("key", ["iris", "wine", "breast_cancer", "digits"])
def test_the_bundled_data_has_none(key):
    assert finish(leaking_columns(load_bundled(key))) == ()


def test_a_leak_of_a_class_of_one_in_a_hundred_is_found(tmp_path):
    rows = (f"{i % 7},{i % 5 + 9 * (i % 100 == 0)},{int(i % 100 == 0)}\n" for i in range(3000))
    (tmp_path / "t.csv").write_text("a,b,class\n" + "".join(rows))
    assert finish(leaking_columns(load_dataset(tmp_path / "t.csv"))) == ("b",)


def table(columns, labels):
    layout = Layout(columns=tuple(map(Column, columns)))
    X, codes = np.column_stack(list(columns.values())).astype(float), labels.astype(np.int32)
    return Dataset(X, codes, list(range(codes.max() + 1)), layout=layout)


def together(kind, random, rows):
    """Return some columns, and the labels that they give."""
    if kind == "any of some causes":
        causes = random.random((4, rows)) < [[0.2], [0.03], [0.03], [0.03]]
        return causes, causes.any(0)
    if kind == "any of some amounts":
        amounts = random.random((3, rows)) * (random.random((3, rows)) < 0.1)
        return amounts, amounts.any(0)
    if kind == "all of some checks":
        checks = random.random((3, rows)) < 0.6
        return checks, checks.all(0)
    if kind == "the label, one-hot":
        labels = random.integers(4, size=rows)
        return np.eye(4)[labels].T[1:], labels
    goals = random.integers(5, size=(2, rows))
    return goals, 1 + np.sign(goals[0] - goals[1])


@pytest.mark.parametrize("rows", [400, 20_000])
@pytest.mark.parametrize(
    "kind",
    [
        "any of some causes",
        "any of some amounts",
        "all of some checks",
        "the label, one-hot",
        "goals",
    ],
)
def test_columns_that_give_the_label_together_are_named(kind, rows):
    random = np.random.default_rng(0)
    leaks, labels = together(kind, random, rows)
    leaks = {f"leak {place}": values for place, values in enumerate(leaks)}
    honest = {"size": random.normal(labels), "sort": random.integers(4, size=rows)}
    honest["hint"] = (labels > 0) ^ (random.random(rows) < 0.3)
    assert finish(leaking_columns(table(honest | leaks, labels))) == tuple(leaks)


@given(st.integers(0, 999), st.integers(30, 600), st.floats(0, 1))
def test_many_honest_signs_of_the_class_are_no_leak(seed, rows, strength):
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=rows)
    signs = {str(x): labels ^ (random.random(rows) < 0.5 - 0.4 * strength) for x in range(20)}
    assert finish(leaking_columns(table(signs, labels))) == ()


def test_penguins_have_none(public_data):
    assert finish(leaking_columns(load_dataset(public_data / "tables/penguins.csv"))) == ()
