"""Starting from seeded random weights."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

from lcgui.core import SoftmaxClassifier

X, Y = load_iris(return_X_y=True)


def test_the_seed_decides_the_start():
    first, same, other = (
        SoftmaxClassifier(init="random", solver="bgd", iterations=1, random_state=seed).fit(X, Y)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first.coef_, same.coef_)
    assert not np.allclose(first.coef_, other.coef_, atol=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_a_random_start_ends_at_the_minimum_of_scikit_learn(seed):
    ours = SoftmaxClassifier(init="random", lam=0.1, standardize=False, random_state=seed)
    theirs = LogisticRegression(C=1 / (0.1 * len(X)), tol=1e-10, max_iter=10_000)
    assert ours.fit(X, Y).predict_proba(X) == pytest.approx(
        theirs.fit(X, Y).predict_proba(X), abs=0.005
    )
