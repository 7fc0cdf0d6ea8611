"""The record of a training run: its models, its curves and how it ended."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lcgui.core.data.problem import Problem
from lcgui.core.learning.base_settings import BaseSettings
from lcgui.core.learning.fitted import Model

TRAIN, VALIDATION = 0, 1
TIED = "tied"
"""The name of the curve of the share of samples whose vote is tied."""
MANY_TIES = 0.05
"""The share of tied votes from which a score is marked as depending on ties."""
Status = Literal["running", "converged", "unconverged", "unstable", "diverged"]


@dataclass(frozen=True, eq=False)
class Run:
    """One training run, finished or so far."""

    problem: Problem
    settings: BaseSettings
    """The settings, with every automatic choice filled in."""
    model: Model
    """The model at the last good step; for kNN, at `settings.k`."""
    model_at: Callable[[int], Model]
    """Gives the model at any of `steps`. It may replay training, so keep it off the GUI thread."""
    steps: np.ndarray
    """(n,) the steps, ascending: iterations from 0, rounds from 1, or values of k.

    With no axis, it is just 1.
    """
    curves: Mapping[str, np.ndarray]
    """The curves by name. Each is (n, 2), for `TRAIN` and `VALIDATION`, and NaN where undefined.

    Linear models have "loss", and AdaBoost "error" and "vote" (of each round, under `TRAIN`). A run
    made with `curves=True` also has each of `scores.SCORES`, and for kNN `TIED`.
    """
    status: Status
    message: str
    """Why the run ended as it did, and for a bad end which setting to change."""
    seconds: float
    shrinking_step: float | None = field(default=None, kw_only=True)
    """The first automatic step size, if it shrinks.

    No fixed `settings.step_size` would repeat it.
    """

    def has_many_ties(self) -> np.ndarray:
        """Return (n, 2) whether many votes are tied, for each step and column of the curves."""
        return self.curves.get(TIED, np.zeros((len(self.steps), 2))) >= MANY_TIES

    def at(self, step: int) -> int | None:
        """Return a step's index in `steps` and `curves`, or None if it was not reached."""
        index = int(np.searchsorted(self.steps, step))
        return index if index < len(self.steps) and self.steps[index] == step else None
