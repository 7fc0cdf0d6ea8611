"""Class weights and thresholds, against scikit-learn and brute force."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from lcgui.core import (
    BoostedLogisticClassifier,
    LogisticClassifier,
    SoftmaxClassifier,
    SVMClassifier,
)
from lcgui.core.base.errors import LcguiError


def rare(samples=300, classes=2, seed=0, gap=1.2):
    random = np.random.default_rng(seed)
    y = np.where(random.random(samples) < 0.8, 0, random.integers(1, classes, samples))
    return (random.normal(size=(samples, 2)) + gap * y[:, None] * [1, 0.3]) * [1, 3], y


@pytest.mark.parametrize("class_weight", ["balanced", {0: 0.5, 1: 4}])
@pytest.mark.parametrize(("kind", "classes"), [(LogisticClassifier, 2), (SoftmaxClassifier, 3)])
def test_class_weights_equal_scikit_learns(kind, classes, class_weight):
    X, y = rare(classes=classes)
    ours = kind(lam=0.01, class_weight=class_weight).fit(X, y)
    total, scaled = compute_sample_weight(class_weight, y).sum(), StandardScaler().fit_transform(X)
    theirs = LogisticRegression(C=1 / (0.01 * total), class_weight=class_weight, tol=1e-10)
    assert ours.predict_proba(X) == pytest.approx(
        theirs.fit(scaled, y).predict_proba(scaled), abs=1e-4
    )


@pytest.mark.parametrize("kind", [SVMClassifier, BoostedLogisticClassifier])
def test_balance_is_a_weight_for_each_sample(kind):
    X, y = rare()
    balanced = kind(standardize=False, class_weight="balanced").fit(X, y)
    weighted = kind(standardize=False).fit(X, y, compute_sample_weight("balanced", y))
    assert (balanced.predict(X) == weighted.predict(X)).all()
    assert balanced.predict(X).sum() > kind(standardize=False).fit(X, y).predict(X).sum()


@pytest.mark.parametrize("class_weight", ["even", {0: -1}, {7: 2}, {0: 0, 1: 0}])
def test_bad_class_weights_are_refused(class_weight):
    with pytest.raises(LcguiError, match="weight"):
        LogisticClassifier(class_weight=class_weight).fit(*rare())
