"""The baseline, whether a model beats it, and the intervals of AUC and average precision."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from lcgui.core.base.tasks import finish
from lcgui.core.comparing import folds, rankings, sweep
from lcgui.core.comparing.cross_validation import score_cells
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning.settings import Settings


@given(st.lists(st.integers(1, 30), min_size=2, max_size=4), st.integers(0, 1))
def test_the_baseline_is_the_best_of_all_constant_answers(counts, positive):
    codes = range(len(counts))
    actual, positive = np.repeat(codes, counts), positive if len(counts) == 2 else None
    how = {"average": "macro"} if positive is None else {"pos_label": positive}
    baseline = scores.baseline(np.array(counts), positive, list(map(str, codes)))
    for name in scores.SCORES:
        options = {} if name == "accuracy" else {"zero_division": 0, **how}
        score = getattr(metrics, f"{name}_score")
        each = [score(actual, np.full(len(actual), code), **options) for code in codes]
        assert baseline.scores[name] == pytest.approx(max(each))
        assert each[int(baseline.answer(name))] == pytest.approx(max(each))
    same = np.empty(0, int), np.empty((len(actual), 0))
    for name, area in rankings.from_support(actual, *same, positive).items():
        assert baseline.scores[name] == pytest.approx(area)


@pytest.mark.parametrize(
    ("counts", "score"),
    [([5, 5], "f1"), ([9, 0, 1], "f1"), ([4, 1, 1], "accuracy"), ([41, 10, 10], "f1")],
)
def test_the_default_score(counts, score):
    assert scores.main_score(np.array(counts)) == score


def wins(seed, shares, shift, split):
    """Whether the best of 30 tuned models beats the baseline, for each score."""
    random = np.random.default_rng(seed)
    codes = random.choice(len(shares), 200, p=shares).astype(np.int32)
    X = random.normal(size=(200, 3)) + shift * np.eye(3)[codes]
    data = Dataset(X, codes, list(range(len(shares))))
    splits = replace(finish(folds.cross_validation(Problem.whole(data), 5)), ranked=True)
    splits = replace(splits, pairs=splits.pairs[:1]) if split else splits
    tried = [Settings("knn", k=k, metric=x) for k in range(1, 29, 2) for x in ("l1", "l2")]
    tried += [Settings("softmax", balance=balance) for balance in (False, True)]
    cells = finish(score_cells(splits, tried))
    return [
        splits.protocol.beats_baseline(sweep.best_cell(cells, name).values(name), name)
        for name in (scores.main_score(data.counts), "f1", "auc")
    ]


@pytest.mark.parametrize("split", [False, True], ids=["folds", "one split"])
def test_noise_seldom_wins_and_a_real_difference_does(split):
    kinds = [(0.5, 0.5), (0.8, 0.2), (0.4, 0.3, 0.3), (0.7, 0.2, 0.1)]
    noise = [wins(seed, kinds[seed % 4], 0, split) for seed in range(40)]
    assert (np.mean(noise, 0) <= 0.1).all()
    assert np.all([wins(0, shares, 3, split) for shares in kinds])


@given(st.integers(0, 999), st.integers(0, 2))
def test_a_samples_influence_is_the_slope_of_scikit_learns_areas(seed, digits):
    random = np.random.default_rng(seed)
    truth = np.arange(30) % 3 == 0
    support, sample = (random.normal(size=30) + truth).round(digits), seed % 30
    found = rankings._full_ranking(truth, support).influence(truth, support)[:, sample]
    weights = 1 + 1e-6 * (np.arange(30) == sample)
    slopes = [
        (area(truth, support, sample_weight=weights) - area(truth, support)) / 1e-6
        for area in (metrics.roc_auc_score, metrics.average_precision_score)
    ]
    assert found == pytest.approx(slopes, abs=1e-6)


@pytest.mark.parametrize(("classes", "positive"), [(2, 1), (3, None)])
def test_the_areas_intervals_are_near_the_bootstraps(classes, positive):
    random, known = np.random.default_rng(0), np.arange(classes)
    actual = random.integers(classes, size=400)
    support = random.normal(size=(400, classes)) + np.eye(classes)[actual]
    support -= support.mean(1, keepdims=True)
    intervals = rankings.AreaIntervals(actual, positive)
    for code in known:
        intervals(code, support[:, code])
    found = intervals.around(rankings.from_support(actual, known, support, positive))
    resampled = [
        list(rankings.from_support(actual[rows], known, support[rows], positive).values())
        for rows in random.integers(400, size=(500, 400))
    ]
    expected = np.percentile(resampled, [2.5, 97.5], axis=0).T
    assert np.array(list(found.values())) == pytest.approx(expected, abs=0.012)
