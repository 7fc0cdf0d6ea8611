"""What a kind of model declares. The rest of the program asks this, and never a model's name.

Methods import what they need when they are called: see the package's docstring.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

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
    """Takes a fold, a step's place, the model's classes and (samples, classes) support."""

_FEW_SETTINGS = 4


@dataclass(frozen=True)
class Axis:
    """What a run's curves, its scrubber and its replay run over."""

    setting: str
    """The parameter that gives the last step. One run serves all of its smaller values."""
    label: str
    """Comes before a step's number."""
    plot: str
    """The title of the upper plot."""
    curve: str = ""
    """What that plot shows, for training and for validation."""
    series: tuple[tuple[str, str], ...] = ()
    """Or else two curves that are of training alone, each with its caption."""
    log: bool = True
    gradual: bool = False
    """Whether steps are small enough to replay as a film, rather than one by one."""


class Learner:
    """A kind of model. A title, `about`, `fit` and `restore` are enough."""

    title: str
    about: str
    """One sentence, for a tooltip."""
    menu_order = 100
    """Models are offered in this order."""
    own: ClassVar[Mapping[str, Setting]] = {}
    """The parameters that it brings."""
    shared: tuple[str, ...] = ()
    """Those of `params.SHARED` that it reads."""
    axis: Axis | None = None
    estimator = ""
    """Its class in `lcgui.core`. Without one, `estimators.DeclaredClassifier` serves."""
    standardized = False
    """Whether it usually standardises the features."""
    warm_starts = False
    """Whether it trains on from `Problem.start`."""
    afresh: ClassVar[Mapping[str, Any]] = {}
    """Shared settings that it starts from when it is picked, and that no other model inherits."""
    convex = True
    """Whether its loss has a single valley, so that training on is worth while until it ends."""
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
    no_templates = "This model has no weights to show. A linear model does."
    """Empty if its models are `Templated` or `Layered`."""

    @property
    def params(self) -> tuple[str, ...]:
        """The settings that it may read."""
        return (*self.own, *self.shared, "threshold")

    @property
    def has_few_settings(self) -> bool:
        """Whether all of its settings fit on screen, or in a caption, at once."""
        return len(self.params) <= _FEW_SETTINGS

    @property
    def solvers(self) -> tuple[str, ...]:
        return ()

    def idle(self, settings: BaseSettings) -> set[str]:
        """Those of `params` that have no effect, given the others."""
        return set()

    def fit(self, problem: Problem, settings: BaseSettings) -> Model:
        """Learn from the training rows in one go. A slow model overrides `train` instead."""
        raise NotImplementedError

    def train(self, problem: Problem, settings: BaseSettings, curves: bool = True) -> Task[Run]:
        """Train, with the run so far as each progress report's `partial`.

        With `curves=False`, only what the final model needs is computed.
        """
        from lcgui.core.learning.curves import timed
        from lcgui.core.learning.single_fit import single_fit

        if "standardize" in self.params:
            settings = replace(settings, standardize=self.standardizes(problem.data, settings))
        step = self.last_step(settings)
        return timed(single_fit(self.fit, self.train, problem, settings, step, curves))

    def restore(self, arrays: Mapping[str, np.ndarray], settings: BaseSettings) -> Model:
        """The reverse of `Model.arrays`. The arrays come from a file, so check them."""
        raise NotImplementedError

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """The values to tune it over. By default, those suggested for its `decisive` parameter."""
        name = self.decisive
        return {name: {**SHARED, **self.own}[name].suggestions(data)} if name else {}

    @property
    def decisive(self) -> str | None:
        """The parameter that most decides between fitting too much and too little."""
        return next(iter((*self.own, *self.shared)), None)

    def last_step(self, settings: BaseSettings) -> int:
        """The step of its axis that the settings ask for. With no axis, a run is one step."""
        return getattr(settings, self.axis.setting) if self.axis else 1

    def serves_steps(self, settings: BaseSettings) -> bool:
        """Whether a run gives, at each step, the model that stopping there would have.

        A threshold that is chosen for the last step would have been another.
        """
        return self.axis is not None and settings.threshold != BY_F1

    def cost(self, settings: BaseSettings) -> float:
        """The work of a run, roughly in passes of batch gradient descent."""
        return 100

    def likely_cost(self, settings: BaseSettings, samples: int) -> float:
        """As `cost`, but allowing for an early end, and for work that outgrows the samples."""
        return self.cost(settings)

    def following(self, problem: Problem, run: Run) -> Problem:
        """The problem for the next run of a grid, with a head start if that ends alike."""
        return problem

    def unshared_values(self, run: Run, problem: Problem, settings: BaseSettings) -> int:
        """How many numbers a run holds that the next, of `problem` and `settings`, cannot share."""
        return run.problem.data.X.size

    def standardizes(self, data: Dataset, settings: BaseSettings) -> bool:
        return self.standardized if settings.standardize is None else settings.standardize

    def voters(self, settings: BaseSettings) -> tuple[str, int] | None:
        """If the nearest training samples decide: by which metric, and how many."""
        return None

    def diagnose(self, run: Run) -> Diagnosis | None:
        """The gravest fault of a finished run that has its curves, and two classes or more."""
        from lcgui.core.learning import diagnosis

        if found := diagnosis.one_class(run, -1):
            return found.with_remedies(*diagnosis.for_rare_class(run, self.params))
        return diagnosis.overfit(run, -1)

    def ending(self, run: Run, settings: BaseSettings) -> str:
        """A few words for the status bar. `settings` are as chosen, and may be ahead of the run."""
        return run.message


class LazyLearner(Learner):
    """Fitting only remembers, so one quick fit serves every step of the axis.

    Its steps are values of a setting, not moments of training: the scrubber changes that setting.
    """

    steps_are_settings = fits_quickly = predicts_slowly = True
    axis: Axis
    searching: str
    """What it is doing while it predicts, for a progress bar."""

    def fitting(self, problem: Problem, settings: BaseSettings) -> Task[Model]:
        """The model alone, with no curves."""
        raise NotImplementedError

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
        """For each fold of (training rows, validation rows), (steps, validation rows) codes.

        The finished folds are each progress report's `partial`. It knows no threshold.
        """
        raise NotImplementedError
