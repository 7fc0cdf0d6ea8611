"""Checks that most kinds of model make, of their training data and of their saved arrays."""

from collections.abc import Mapping

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import saved_array

TOO_LARGE = "A sample has a value that is infinite, or far too large."


def require_two_classes(problem: Problem) -> None:
    if len(problem.classes) < 2:
        has = "only one class" if len(problem.classes) else "no samples"
        raise LcguiError(f"This model needs two classes or more, but the training data has {has}.")


def require_two_features(features: int) -> None:
    if features != 2:
        raise LcguiError(f"Regions need a model of two features, not {features:,}.")


def saved_classes(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    classes = saved_array(arrays, "classes", (None,))
    valid = np.intersect1d(classes, np.arange(limits.CLASSES))
    if len(classes) < 2 or not np.array_equal(classes, valid):
        raise LcguiError("The saved model is damaged: its 'classes' are not class numbers.")
    return classes.astype(np.int32)
