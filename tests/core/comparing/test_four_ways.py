from itertools import combinations, permutations
from statistics import median_low

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing.four_ways import four_ways
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning.settings import Settings

KS = (1, 3, 9, 25)


def choose(X, y):
    problem = Problem.whole(Dataset(X, y.astype(np.int32), [0, 1]))
    return finish(four_ways(problem, Settings("knn"), "k", KS))


def test_each_way_equals_doing_it_by_hand():
    X, y = make_moons(400, noise=0.4, random_state=1)
    splitter = StratifiedKFold(5, shuffle=True, random_state=0)
    fifths = [held for _, held in splitter.split(X, y)]

    def f1s(cv):
        return np.array(
            [cross_val_score(KNeighborsClassifier(k), X, y, scoring="f1", cv=cv) for k in KS]
        ).T

    outcomes = []
    for held in combinations(fifths, 2):
        train = np.setdiff1d(np.arange(400), held)
        on_train, *on_held = f1s([(train, rows) for rows in (train, *held)])
        on_folds = f1s([(train[a], train[b]) for a, b in splitter.split(train, y[train])])
        for on_untouched, on_test in permutations(on_held):
            seen = (on_train, on_test, on_folds[0], on_folds.mean(0))
            picks = [each.round(12).argmax() for each in seen]
            promised = [on_train[picks[0]], *on_test[picks[1:]]]
            outcomes.append(np.c_[picks, promised, on_untouched[picks]])
    result = choose(X, y)
    for way, each in zip(result.ways, np.swapaxes(outcomes, 0, 1), strict=True):
        assert way.each[0] == pytest.approx(each[0])
        assert way.pick == median_low(each[:, 0])
        assert [way.promised, way.delivered] == pytest.approx(each[:, 1:].mean(0))
        assert way.deviations == pytest.approx(each[:, 1:].std(0))
    memorised = result.ways[0]
    assert (KS[memorised.pick], memorised.promised) == (1, 1)
    assert result.sizes == (240, 80, 80)
    assert "over 20 splits" in result.account


@pytest.mark.parametrize("seed", range(3))
def test_only_choosing_on_training_or_test_data_promises_too_much(seed):
    result = choose(*make_moons(100, noise=0.5, random_state=seed))
    training, test, *fair = (way.promised - way.delivered for way in result.ways)
    assert training > test > 0.01
    assert fair == pytest.approx([0, 0])


def test_too_few_samples_are_refused():
    with pytest.raises(LcguiError, match="20 samples"):
        choose(*make_moons(10))
