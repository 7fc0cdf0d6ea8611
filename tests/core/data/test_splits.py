"""Groups stay on one side of every split, and the past trains."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import four_ways
from lcgui.core.comparing.comparison import intervals
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.groups import Groups
from lcgui.core.data.problem import Problem
from lcgui.core.document import Document, edits, locking
from lcgui.core.learning import registry, thresholds
from lcgui.core.learning.evaluation import evaluate
from lcgui.core.learning.settings import Settings

samples = st.lists(st.tuples(st.integers(0, 14), st.integers(0, 2)), min_size=10, max_size=80)


def grouped(numbers, codes, time=""):
    X = np.random.default_rng(0).normal(size=(len(codes), 2))
    groups = Groups(np.array(numbers), "" if time else "id", time)
    return Dataset(X, np.array(codes, np.int32), list(range(max(codes) + 1)), groups=groups)


def is_apart(data, one, other):
    train, scored = (data.groups.numbers[rows] for rows in (one, other))
    if data.in_time_order:
        return not len(scored) or train.max() < scored.min()
    return not set(train) & set(scored)


@given(samples, st.sampled_from(["", "date"]), st.floats(0, 0.9), st.booleans(), st.integers(0, 5))
def test_no_split_parts_a_group_or_trains_on_the_future(samples, time, share, shuffle, seed):
    data = grouped(*zip(*samples, strict=True), time)
    train, held = splits.holdout(splits.ranks_of(data, seed, shuffle), share)
    assert len(train)
    assert is_apart(data, train, held)
    try:
        pairs = splits.fold_pairs(data, np.arange(data.samples), 4, shuffle, seed)
    except LcguiError:
        assume(False)
    scored = np.concatenate([held for _, held in pairs])
    assert len(set(scored)) == len(scored)
    assert all(len(held) and is_apart(data, train, held) for train, held in pairs)


@given(st.lists(st.integers(0, 3), min_size=12), st.booleans(), st.integers(0, 5))
def test_groups_of_one_split_as_single_samples_do(codes, shuffle, seed):
    data = grouped(np.arange(len(codes))[::-1], codes)
    plain, rows = replace(data, groups=None), np.arange(len(codes))
    for split in (splits.ranks_of, lambda x, *_: splits.parts(x, rows, 3, shuffle, seed)):
        assert split(data, seed, shuffle).tolist() == split(plain, seed, shuffle).tolist()


def test_folds_in_time_equal_scikit_learns():
    data = grouped(np.arange(60), [0, 1] * 30, "date")
    ours = splits.fold_pairs(data, np.arange(60), 5, True, 0)[::-1]
    theirs = TimeSeriesSplit(5).split(data.X)
    assert [[x.tolist() for x in pair] for pair in ours] == [
        [x.tolist() for x in pair] for pair in theirs
    ]


def test_the_share_and_the_classes_are_kept_with_groups_of_any_size():
    random = np.random.default_rng(0)
    numbers = np.r_[np.zeros(1500, int), random.integers(1, 600, 3500)]  # one is very large
    data = grouped(numbers, (numbers % 10 == 1).astype(int))
    for seed in range(10):
        held = splits.ranks_of(data, seed) < 0.2
        assert [held[data.codes == code].mean() for code in (0, 1)] == pytest.approx(
            [0.2, 0.2], abs=0.02
        )


def test_four_patients_give_a_validation_split_and_four_folds():
    data = grouped(np.arange(40) // 10, np.arange(40) // 20)
    assert data.codes[splits.ranks_of(data) < 0.2].tolist() == [0] * 10 + [1] * 10
    assert len(splits.fold_pairs(data, np.arange(40), 5, True, 0)) == 4


@pytest.mark.parametrize("time", ["", "date"])
def test_the_test_share_the_four_ways_and_the_threshold_keep_the_groups(time, monkeypatch):
    data = grouped(np.arange(200) // 4, np.arange(200) % 3 % 2, time)
    document = finish(locking.with_test_share(Document.of(data), 0.2))
    assert is_apart(data, document.data.places, document.locked.key.rows)
    problem = document.problem()
    assert is_apart(data, *(document.data.places[x] for x in (problem.train, problem.validation)))

    seen, score_cells = [], four_ways.score_cells
    monkeypatch.setattr(
        four_ways, "score_cells", lambda x, y: seen.extend(x.pairs) or score_cells(x, y)
    )
    finish(four_ways.four_ways(Problem.whole(data), Settings("knn"), "k", [1, 3]))
    assert len(seen) == (8 if time else 80)
    assert all(is_apart(data, *pair) for at, pair in enumerate(seen) if at % 8)

    def train(inner, *others):
        assert (np.bincount(data.groups.numbers[inner.train]) % 4 == 0).all()
        return registry.train(inner, *others)

    settings = Settings("knn", threshold="auto")
    assert finish(thresholds.cutoff_for(train, Problem.whole(data), settings, "score"))


def test_a_threshold_is_found_when_a_class_lies_within_one_period():
    data = grouped(np.arange(100), [0] * 45 + [1] * 10 + [0] * 45, "date")
    run = finish(registry.train(Problem.whole(data), Settings(threshold="auto"), curves=False))
    assert run.model.classes.tolist() == [0, 1]


def test_groups_follow_the_editing_of_points():
    document = Document.of(grouped(np.arange(60) // 3, np.arange(60) // 3 % 2))
    document = edits.add(document, np.zeros((2, 2)), 0)
    document = edits.hold_out(edits.remove(document, np.array([0, 4, 60])), 0.4)
    data = document.data
    assert data.groups.numbers.tolist() == np.delete(np.arange(60) // 3, [0, 4]).tolist()
    for train, held in (
        splits.holdout(document.ranks, 0.4),
        *splits.fold_pairs(data, np.arange(59), 3, True, 0),
    ):
        assert is_apart(data, train[train < 58], held[held < 58])


def test_the_design_effect_equals_the_ratio_of_bootstrap_variances():
    random = np.random.default_rng(0)
    numbers = np.arange(600) // 6
    right = random.random(600) < random.choice([0.3, 0.95], 100)[numbers]
    by_groups = right.reshape(100, 6)[random.integers(100, size=(4000, 100))].mean((1, 2)).var()
    by_samples = right[random.integers(600, size=(4000, 600))].mean(1).var()
    effect = Groups(numbers, "id").design_effect(np.arange(600), right)
    assert effect == pytest.approx(by_groups / by_samples, rel=0.1)
    assert effect > 2


def test_repeating_every_sample_does_not_narrow_an_interval():
    once = grouped(np.arange(80), np.arange(80) % 2)
    rows = np.repeat(np.arange(80), 9)
    often = replace(once, X=once.X[rows], codes=once.codes[rows], groups=Groups(rows, "id"))
    model = finish(registry.refit(once, Settings())).model
    ends = [finish(intervals(finish(evaluate(model, x))))["accuracy"] for x in (once, often)]
    assert ends[1] == pytest.approx(ends[0], abs=0.02)


@given(st.integers(0, 999), st.sampled_from([0, 1000, 3000]), st.sampled_from([1, 5, 40]))
def test_a_rare_class_is_shared_out_however_it_lies_among_groups(seed, repeats, size):
    random = np.random.default_rng(seed)
    numbers = np.r_[np.zeros(repeats, int), 1 + random.integers(6000 // size, size=6000)]
    codes = random.random(len(numbers)) < np.where(numbers, 0.04, 0.002)
    data = grouped(random.permutation(numbers.max() + 1)[numbers], codes.astype(int))
    held = splits.ranks_of(data, seed) < 0.2
    assert held[codes].mean() == pytest.approx(0.2, abs=0.02)
    assert 0.08 < held.mean() < 0.35
    for _, scored in splits.fold_pairs(data, np.arange(data.samples), 5, True, seed):
        assert codes[scored].sum() / codes.sum() == pytest.approx(0.2, abs=0.08)


def test_a_period_of_one_class_is_scored_with_the_one_before_it():
    day, night = [0, 1] * 5, [0] * 10
    data = grouped(np.arange(60), day + day + night + day + day + night, "date")
    pairs = splits.fold_pairs(data, np.arange(60), 5, True, 0)
    assert [(len(train), len(scored)) for train, scored in pairs] == [(40, 20), (30, 10), (10, 20)]
