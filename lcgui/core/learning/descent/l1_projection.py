"""The L1 penalty's corner at zero, for objectives that are not descended within a kernel."""

import numpy as np

from lcgui.core.learning.descent.objective import Objective


def l1_strengths_of(objective: Objective) -> np.ndarray | None:
    """(size,) lambda for each entry of a point, if the objective has an L1 penalty."""
    return getattr(objective, "l1_strengths", None)


def soft_threshold(values: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Nearer to zero by `amounts`, but not beyond."""
    return values - values.clip(-amounts, amounts)
