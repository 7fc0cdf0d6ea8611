"""A pickled model holds nothing that is laid out for one processor."""

import copy
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lcgui
from lcgui import core
from lcgui.core.linear.model import LinearModel
from lcgui.core.models.knn.neighbours import NeighbourIndex

USE_AND_PICKLE = """
import pickle, sys
cases = pickle.load(sys.stdin.buffer)
pickle.dump([(model, model.predict(X)) for model, X in cases], sys.stdout.buffer)
"""


def used(model, features):
    """A model that has predicted, so that it holds all that it ever will, and its samples."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, features))
    model.fit(X, (X @ rng.normal(size=(features, 3))).argmax(1)).predict(X)
    return model, X


@pytest.fixture(scope="module")
def cases():
    """Few and many features are laid out in different ways."""
    return [
        used(model, features)
        for features in (3, 83)
        for model in (
            core.LogisticClassifier(iterations=20),
            core.SoftmaxClassifier(iterations=20),
            core.SVMClassifier(iterations=20),
            core.BoostedLogisticClassifier(rounds=3, iterations=20),
            core.KNNClassifier(k=3),
        )
    ]


def test_models_go_to_another_processor_and_back(cases):
    other = subprocess.run(
        [sys.executable, "-c", USE_AND_PICKLE],
        input=pickle.dumps(cases),
        stdout=subprocess.PIPE,
        env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""},
        cwd=Path(lcgui.__file__).parents[1],
        check=True,
    )
    for (model, X), (returned, there) in zip(cases, pickle.loads(other.stdout), strict=True):
        assert np.array_equal(there, model.predict(X))
        assert np.array_equal(
            returned.model_.predict_with_support(X)[1], model.model_.predict_with_support(X)[1]
        )


def test_what_was_laid_out_is_not_pickled_or_copied(cases):
    for model, _ in cases:
        for each in (model, copy.deepcopy(model)):
            content = pickle.dumps(each)
            assert not any(name in content for name in (b"_laid_out", b"Tree", b"Float32Rows"))


def test_a_pickle_that_holds_another_layout_loads_without_it(cases, monkeypatch):
    """As those of 0.1.0 do."""
    wrong = {"_laid_out": (True, np.zeros((1, 2))), "_tree": "a tree", "_float32": "rough rows"}
    for kind in (LinearModel, NeighbourIndex):
        monkeypatch.setattr(kind, "__getstate__", lambda self: vars(self) | wrong)
    for model, X in cases:
        loaded = pickle.loads(pickle.dumps(model))
        assert np.array_equal(
            loaded.model_.predict_with_support(X)[1], model.model_.predict_with_support(X)[1]
        )
