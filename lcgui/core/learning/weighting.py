"""Class weights and sample weights in a loss."""

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.problem import Problem
from lcgui.core.learning.base_settings import BaseSettings


def class_weights(problem: Problem, settings: BaseSettings) -> np.ndarray | None:
    """Return a weight for each class code, or None if equal. Balanced ones are scikit-learn's."""
    if not settings.balance:
        return problem.class_weights
    data = problem.data
    totals = np.bincount(data.codes[problem.train], problem.weights, len(data.classes))
    even = totals.sum() / np.count_nonzero(totals)
    return np.divide(even, totals, out=np.ones(len(totals)), where=totals > 0)


def loss_weights(problem: Problem, settings: BaseSettings) -> np.ndarray | None:
    """Return each training sample's own weight times its class's, or None if all are equal."""
    own = _checked(problem.weights)
    if (by_class := class_weights(problem, settings)) is None:
        return own
    return _checked(by_class[problem.data.codes[problem.train]] * (1 if own is None else own))


def _checked(weights: np.ndarray | None) -> np.ndarray | None:
    if weights is not None and not (weights.min() >= 0 and 0 < weights.max() < np.inf):
        raise LcguiError("Sample weights must be finite, not negative, and not all zero.")
    return weights
