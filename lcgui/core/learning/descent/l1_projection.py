"""Stopping weights at zero under the L1 penalty, for descents that run outside the kernels."""

import numpy as np

from lcgui.core.learning.descent.objective import Objective


def l1_strengths_of(objective: Objective) -> np.ndarray | None:
    """Return (size,) lambda for each entry of a point, or None if the penalty is not L1."""
    return getattr(objective, "l1_strengths", None)


def soft_threshold(values: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Move each value towards zero by its amount, and stop at zero."""
    return values - values.clip(-amounts, amounts)
