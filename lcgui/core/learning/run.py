"""The record of how a fitted model came about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lcgui.core.data.problem import Problem
from lcgui.core.learning.base_settings import BaseSettings
from lcgui.core.learning.fitted import Model

TRAIN, VALIDATION = 0, 1
TIED = "tied"
"""The curve of the share of samples that only a tie rule decides."""
MANY_TIES = 0.05
"""From this share of tied votes on, a score is marked as leaning on ties."""
Status = Literal["running", "converged", "unconverged", "unstable", "diverged"]


@dataclass(frozen=True, eq=False)
class Run:
    """One training run, finished or so far."""

    problem: Problem
    settings: BaseSettings
    """With every automatic choice filled in."""
    model: Model
    """At the last good step; for kNN, at `settings.k`."""
    model_at: Callable[[int], Model]
    """The model at any of `steps`. It may replay training, so keep it off the GUI thread."""
    steps: np.ndarray
    """(n,) ascending: iterations from 0, rounds from 1, values of k; with no axis, just 1."""
    curves: Mapping[str, np.ndarray]
    """Each (n, 2), with a column for `TRAIN` and one for `VALIDATION`, NaN where undefined.

    Linear models have "loss", and AdaBoost "error" and "vote" (of each round, under `TRAIN`). A run
    made with `curves=True` also has each of `scores.SCORES`, and for kNN `TIED`.
    """
    status: Status
    message: str
    """Why the run ended as it did, and for a bad end which setting to change."""
    seconds: float
    shrinking_step: float | None = field(default=None, kw_only=True)
    """Where the SVM's automatic step size starts. No fixed `settings.step_size` would repeat it."""

    def leans_on_ties(self) -> np.ndarray:
        """(n, 2) like a curve."""
        return self.curves.get(TIED, np.zeros((len(self.steps), 2))) >= MANY_TIES

    def at(self, step: int) -> int | None:
        """The index in `steps` and `curves` of a step, or None if it was not reached."""
        index = int(np.searchsorted(self.steps, step))
        return index if index < len(self.steps) and self.steps[index] == step else None
