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
    untouched, test, *rest = (held for _, held in splitter.split(X, y))
    train = np.sort(np.concatenate(rest))

    def f1s(cv):
        return np.array(
            [cross_val_score(KNeighborsClassifier(k), X, y, scoring="f1", cv=cv) for k in KS]
        ).T

    on_train, on_test, on_untouched = f1s([(train, train), (train, test), (train, untouched)])
    on_folds = f1s([(train[a], train[b]) for a, b in splitter.split(train, y[train])])
    result = choose(X, y)
    for way, seen in zip(
        result.ways, (on_train, on_test, on_folds[0], on_folds.mean(0)), strict=True
    ):
        assert way.seen == pytest.approx(seen)
        assert way.pick == seen.argmax()
        assert way.delivered == pytest.approx(on_untouched[way.pick])
    memorised, *others = result.ways
    assert (KS[memorised.pick], memorised.promised) == (1, 1)
    assert [way.promised for way in others] == pytest.approx([on_test[w.pick] for w in others])
    assert result.sizes == (240, 80, 80)


def test_too_few_samples_are_refused():
    with pytest.raises(LcguiError, match="20 samples"):
        choose(*make_moons(10))
