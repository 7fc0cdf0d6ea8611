"""A fitted model, and the record of how it came about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.data.problem import Problem
from lcgui.core.models.settings import Settings

TRAIN, VALIDATION = 0, 1
Status = Literal["running", "converged", "unconverged", "unstable", "diverged"]


class Model(Protocol):
    """A fitted classifier. It takes features as `Dataset.X` has them, and answers in codes."""

    @property
    def classes(self) -> np.ndarray:
        """The codes that it can predict, in order."""

    def predict(self, X: np.ndarray) -> np.ndarray:
        """(samples,) codes."""

    def judge(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The predicted codes, and (samples, len(classes)) support for each class.

        Support is the probability, the share of the vote, or for the SVM the raw score.
        """

    def regions(self, grid: Grid, previous: "tuple[Model, Regions] | None" = None) -> Task[Regions]:
        """Predict at each pixel, for two features. What `previous` drew may be reused."""

    def arrays(self) -> dict[str, np.ndarray]:
        """What its module's `restore` needs, beside the settings."""

    def section(self, origin: np.ndarray, basis: np.ndarray) -> "Model | None":
        """The model of two features (u, v) that equals this one at `origin + (u, v) @ basis`.

        None if there is no such model to draw.
        """


@dataclass(frozen=True, eq=False)
class Run:
    """One training run, finished or so far."""

    problem: Problem
    settings: Settings
    """With every automatic choice filled in."""
    model: Model
    """At the last good step; for kNN, at `settings.k`."""
    model_at: Callable[[int], Model]
    """The model at any of `steps`. It may replay training, so keep it off the GUI thread."""
    steps: np.ndarray
    """(n,) ascending: iterations from 0, rounds from 1, or values of k."""
    curves: Mapping[str, np.ndarray]
    """Each (n, 2), with a column for `TRAIN` and one for `VALIDATION`, NaN where undefined.

    Linear models have "loss", and AdaBoost "error" and "vote" (of each round, under `TRAIN`). A run
    made with `curves=True` also has each of `scores.SCORES`.
    """
    status: Status
    message: str
    """Why the run ended as it did, and for a bad end which setting to change."""
    seconds: float
    shrinking_step: float | None = field(default=None, kw_only=True)
    """Where the SVM's automatic step size starts. No fixed `settings.step_size` would repeat it."""

    def at(self, step: int) -> int | None:
        """The index in `steps` and `curves` of a step, or None if it was not reached."""
        index = int(np.searchsorted(self.steps, step))
        return index if index < len(self.steps) and self.steps[index] == step else None


class Trainer(Protocol):
    def __call__(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        """Train, with the run so far as each progress report's `partial`.

        With `curves=False`, only what the final model needs is computed.
        """


@dataclass(frozen=True)
class Learner:
    """A kind of model. Each file in `models` defines one, named `LEARNER`."""

    params: tuple[str, ...]
    """The settings that it reads, in the order of their controls."""
    axis: str
    """The setting that its curves run over: "k", "iterations" or "rounds"."""
    train: Trainer
    solvers: tuple[str, ...] = ()
