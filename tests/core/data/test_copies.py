"""Copies are found exactly, and told from repeats by chance."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data import copies
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.groups import Groups


def dataset(X, **others):
    return Dataset(X, np.arange(len(X), dtype=np.int32) % 2, [0, 1], "data", **others)


def groups_of(X, **others):
    return finish(copies.with_copies_grouped(dataset(X, **others))).groups


@given(st.integers(0, 99), st.sampled_from([6, 20, 300]), st.sampled_from(["f4", "f8", "u1"]))
def test_each_copy_is_grouped_with_its_first_occurrence(seed, width, kind):
    random = np.random.default_rng(seed)
    X = random.integers(0, 200, (60, width)).astype(kind)
    X[:, : width // 3] = 0  # as at the edge of a picture
    if kind != "u1":
        X[random.random(X.shape) < 0.05] = np.nan
    X = X[random.integers(60, size=100)]
    rows = [row.tobytes() for row in X]
    assert groups_of(X).numbers.tolist() == [rows.index(row) for row in rows]


def test_rows_that_differ_in_one_bit_are_no_copies():
    X = np.repeat(np.random.default_rng(0).normal(size=(50, 70)), 2, axis=0)
    X[1::2, -1] = np.nextafter(X[1::2, -1], 9)
    assert groups_of(X) is None
    X[:2, -1] = 0.0, -0.0
    assert groups_of(X).copies == 1


@pytest.mark.parametrize(
    ("rows", "values", "width"), [(400, 2, 3), (500, 10, 3), (50_000, 3000, 2)]
)
def test_repeats_by_chance_are_as_many_as_shuffling_gives_and_are_no_copies(rows, values, width):
    random = np.random.default_rng(0)
    X = random.integers(values, size=(rows, width)).astype(float)
    shuffled = [rows - len(np.unique(random.permuted(X, axis=0), axis=0)) for _ in range(5)]
    assert copies._repeats_by_chance(dataset(X)) == pytest.approx(np.mean(shuffled), rel=0.15)
    assert groups_of(X) is None


def test_a_copy_joins_two_groups():
    X = np.random.default_rng(0).normal(size=(40, 3))
    X[39] = X[0]
    groups = groups_of(X, groups=Groups(np.arange(40) // 4, "id"))
    assert groups.numbers.tolist() == (np.arange(40) // 4 % 9).tolist()


def test_copies_of_test_samples_do_not_train_whatever_their_precision():
    X = np.random.default_rng(0).normal(size=(50, 5))
    train, test = dataset(X[:40].astype(np.float32)), dataset(X[30:])
    assert finish(copies.training_rows(train, test)).tolist() == list(range(30))
    with pytest.raises(LcguiError, match="40 of the 40 training samples are also in data"):
        finish(copies.training_rows(train, dataset(X)))


def test_a_test_set_may_repeat_training_rows_by_chance():
    X = np.random.default_rng(0).integers(2, size=(300, 4)).astype(float)
    assert len(finish(copies.training_rows(dataset(X[:200]), dataset(X[200:])))) == 200


def test_rows_that_crowd_together_are_no_copies_but_other_repeats_are():
    """A third of the samples spent nothing, and so differ only in their age and their town."""
    random = np.random.default_rng(0)
    spent = random.exponential(500, (3000, 5)).round() * (random.random((3000, 1)) > 1 / 3)
    X = np.c_[random.integers(70, size=3000), random.integers(3, size=3000), spent]
    codes = (random.random(3000) < np.where(spent.any(1), 0.3, 0.8)).astype(np.int32)
    assert len(X) - len(np.unique(X, axis=0)) > 700
    assert finish(copies.with_copies_grouped(Dataset(X, codes, [0, 1]))).groups is None
    train, test = (
        Dataset(X[rows], codes[rows], [0, 1]) for rows in np.split(np.arange(3000), [2400])
    )
    assert len(finish(copies.training_rows(train, test))) == 2400

    rows = np.r_[:3000, np.flatnonzero(spent.any(1))[:300]]
    groups = finish(copies.with_copies_grouped(Dataset(X[rows], codes[rows], [0, 1]))).groups
    assert groups.copies == 300 and (groups.numbers[3000:] == groups.numbers[rows[3000:]]).all()
