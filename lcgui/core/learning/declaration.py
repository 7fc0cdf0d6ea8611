"""What a kind of model declares. The rest of the program asks this, and never a model's name.

Methods import NumPy only when they are called, so that `lcgui --help` is quick.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from lcgui.core.learning.params import BY_F1, SHARED

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.params import Setting
    from lcgui.core.learning.run import Run

    SupportSink = Callable[[int, int, np.ndarray, np.ndarray], None]
    """A callback for a fold, a step's index, the model's classes and (samples, classes) support."""


@dataclass(frozen=True)
class Axis:
    """The horizontal axis of a run's curves, along which Play and its slider move."""

    setting: str
    """The parameter that gives the last step. One run covers all of its smaller values."""
    label: str
    """The text before a step's number."""
    plot: str
    """The title of the upper plot."""
    curve: str = ""
    """The curve that this plot shows, for training and for validation."""
    series: tuple[tuple[str, str], ...] = ()
    """In place of `curve`: two curves of training alone, each with its caption."""
    log: bool = True
    gradual: bool = False
    """Whether steps are small enough to replay as an animation, rather than one by one."""


class Size(NamedTuple):
    """The size of a training set."""

    samples: int
    features: int
    classes: int

    @classmethod
    def of(cls, data: Dataset) -> Size:
        return cls(data.samples, data.features, int((data.counts > 0).sum()))


class Learner:
    """A kind of model. A subclass needs only `title`, `about`, `fit` and `restore`."""

    title: str
    about: str
    """One sentence that describes it, for a tooltip."""
    family = "Other models"
    """The heading under which it is offered."""
    menu_order = 100
    """Models are offered in this order."""
    own: ClassVar[Mapping[str, Setting]] = {}
    """The parameters that it adds to the settings."""
    shared: tuple[str, ...] = ()
    """The names in `params.SHARED` that it reads."""
    axis: Axis | None = None
    plotted = ""
    """With no axis: a setting against whose `suggested` values the scores are plotted."""
    estimator = ""
    """The name of its class in `lcgui.core`. Without one, use `estimators.DeclaredClassifier`."""
    standardized = False
    """Whether it usually standardises the features."""
    warm_starts = False
    """Whether it can start training from `Problem.start`."""
    starting_settings: ClassVar[Mapping[str, Any]] = {}
    """Its starting values of shared settings on a drawing. No other model inherits them."""
    convex = True
    """Whether its loss is convex, so that it is worth training until it converges."""
    layered = False
    """Whether its models are `Layered`."""
    steps_are_settings = False
    """Whether the steps of its axis are values of a setting, and not moments of training."""
    fits_quickly = False
    """Whether its model is ready at once, so that only its curves take time."""
    predicts_slowly = False
    """Whether a prediction takes longer the more training samples there are."""
    portable = True
    """Whether a command or a script can train it."""
    has_weights = False
    """Whether its models have weights to show: they are `Templated` or `Layered`."""
    has_trees = False
    """Whether its models are made of trees: see `trees.model.TreeModel`."""

    @property
    def params(self) -> tuple[str, ...]:
        """The names of the settings that it may read."""
        return (*self.own, *self.shared, "threshold")

    @property
    def main(self) -> tuple[str, ...]:
        """The settings that are always in sight. The others are under "More"."""
        return tuple(self.own)

    @property
    def solvers(self) -> tuple[str, ...]:
        return ()

    def automatic_solver(self, settings: BaseSettings, samples: int) -> str:
        """Name the one of its `solvers` that "auto" stands for, on data with so many samples."""
        raise NotImplementedError

    def unused_params(self, settings: BaseSettings) -> set[str]:
        """Return the names in `params` that have no effect, given the other settings."""
        return set()

    def fit(self, problem: Problem, settings: BaseSettings) -> Model:
        """Fit a model to the training rows in one call. A slow model overrides `fitting`."""
        raise NotImplementedError

    def fitting(self, problem: Problem, settings: BaseSettings) -> Task[Model]:
        """Fit the model alone, with no curves. A model with an axis overrides `train` instead."""
        yield from ()
        return self.fit(problem, settings)

    def train(self, problem: Problem, settings: BaseSettings, curves: bool = True) -> Task[Run]:
        """Train a run. Each progress report's `partial` is the run so far.

        With `curves=False`, only what the final model needs is computed.
        """
        from lcgui.core.learning.curves import timed
        from lcgui.core.learning.single_fit import single_fit

        if "standardize" in self.params:
            settings = replace(settings, standardize=self.standardizes(problem.data, settings))
        step = self.last_step(settings)
        return timed(single_fit(self.fitting, self.train, problem, settings, step, curves))

    def restore(self, arrays: Mapping[str, np.ndarray], settings: BaseSettings) -> Model:
        """Rebuild a model from `Model.arrays`. The arrays come from a file, so check them."""
        raise NotImplementedError

    def balance_grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """Return the part of a grid that tries balance, if a class is rare."""
        counts = data.counts[data.counts > 0]
        rare = len(counts) > 1 and 2 * counts.min() < counts.max()
        return {"balance": (False, True)} if rare else {}

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """Return the values to tune over. The default is the suggestions for `main_param`."""
        name = self.main_param
        return {name: {**SHARED, **self.own}[name].suggestions(data)} if name else {}

    @property
    def main_param(self) -> str | None:
        """The parameter that has the most effect on overfitting and underfitting."""
        return next(iter((*self.own, *self.shared)), None)

    def last_step(self, settings: BaseSettings) -> int:
        """Return the step of its axis that the settings ask for.

        With no axis, a run is one step.
        """
        return getattr(settings, self.axis.setting) if self.axis else 1

    def covers_shorter_runs(self, settings: BaseSettings) -> bool:
        """Return whether the model at each step equals that of a run that stops there.

        It does not if the threshold is chosen by F1, since that is chosen for the last step.
        """
        return self.axis is not None and settings.threshold != BY_F1

    def cost(self, settings: BaseSettings) -> float:
        """Estimate the work of a run, in passes of batch gradient descent."""
        return 100

    def likely_cost(self, settings: BaseSettings, samples: int) -> float:
        """Estimate `cost`, allowing for an early end and for the number of samples."""
        return self.cost(settings)

    def seconds(self, settings: BaseSettings, size: Size) -> float:
        """Estimate the time of a run on a laptop. It is a formula, so every machine agrees."""
        terms = math.comb(size.features + settings.degree, settings.degree) + 9
        return 1e-9 * self.cost(settings) * terms * size.samples * max(size.classes // 2, 1)

    def likely_seconds(self, settings: BaseSettings, size: Size) -> float:
        share = self.likely_cost(settings, size.samples) / self.cost(settings)
        return share * self.seconds(settings, size)

    def runs_together(self, size: Size) -> int:
        """Return how many runs may train at once. It is one if a run uses every core itself."""
        return 1

    def copy_of(self, estimator: Any) -> Model | None:
        """Copy one of scikit-learn's fitted estimators, if it is this kind of model."""
        return None

    def library_script(self, run: Run, settings: BaseSettings) -> list[Any]:
        """Return the steps of a scikit-learn pipeline that trains the same model, if one does."""
        return []

    def next_problem(self, problem: Problem, run: Run) -> Problem:
        """Return the problem for a grid's next run, with a warm start if the result is the same."""
        return problem

    def unshared_values(self, run: Run, problem: Problem, settings: BaseSettings) -> int:
        """Count the numbers that a run holds and the next run cannot share."""
        return run.problem.data.X.size

    def standardizes(self, data: Dataset, settings: BaseSettings) -> bool:
        return self.standardized if settings.standardize is None else settings.standardize

    def voters(self, settings: BaseSettings) -> tuple[str, int] | None:
        """Return the metric and the number of neighbours, if the nearest samples decide."""
        return None

    def diagnose(self, run: Run) -> Diagnosis | None:
        """Return the worst fault of a finished run. It has its curves, and two classes or more."""
        from lcgui.core.learning import diagnosis

        if found := diagnosis.one_class(run, -1):
            return found.with_remedies(*diagnosis.for_rare_class(run, self.params))
        return diagnosis.overfit(run, -1)

    def ending(self, run: Run, settings: BaseSettings) -> str:
        """Describe a run's end for the status bar. `settings` may be newer than the run's."""
        return run.message


class LazyLearner(Learner):
    """A kind of model whose fit only stores the samples, so one fit covers the whole axis.

    Its steps are values of a setting, not moments of training: Play changes that setting.
    """

    steps_are_settings = fits_quickly = predicts_slowly = True
    axis: Axis
    searching: str
    """The text of the progress bar while it predicts."""

    def likely_cost(self, settings: BaseSettings, samples: int) -> float:
        return samples / 25

    def at_step(self, model: Any, step: int) -> Model:
        raise NotImplementedError

    def predict_folds(
        self,
        data: Dataset,
        folds: Sequence[tuple[np.ndarray, np.ndarray]],
        steps: Sequence[int],
        settings: BaseSettings,
        support: SupportSink | None = None,
    ) -> Task[list[np.ndarray]]:
        """Predict (steps, validation rows) codes for each fold of (training, validation) rows.

        Each progress report's `partial` is the finished folds. Any threshold is ignored.
        """
        raise NotImplementedError
