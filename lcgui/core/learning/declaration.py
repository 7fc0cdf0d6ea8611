"""What a kind of model declares. The rest of the program asks this, and never a model's name.

Methods import what they need when they are called: see the package's docstring.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.learning.params import BY_F1
from lcgui.core.learning.solvers import AUTO, solver, solvers

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.params import Setting
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings

    SupportSink = Callable[[int, int, np.ndarray, np.ndarray], None]
    """Takes a fold, a step's place, the model's classes and (samples, classes) support."""

_LARGE_VALUES = 2_000_000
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
    place = 100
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

    def idle(self, settings: Settings) -> set[str]:
        """Those of `params` that have no effect, given the others."""
        return set()

    def fit(self, problem: Problem, settings: Settings) -> Model:
        """Learn from the training rows in one go. A slow model overrides `train` instead."""
        raise NotImplementedError

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        """Train, with the run so far as each progress report's `partial`.

        With `curves=False`, only what the final model needs is computed.
        """
        from lcgui.core.learning import defaults

        return defaults.train(self, problem, settings, curves)

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        """The reverse of `Model.arrays`. The arrays come from a file, so check them."""
        raise NotImplementedError

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """The values to tune it over. By default, those suggested for its `decisive` parameter."""
        from lcgui.core.learning.defaults import suggestions

        name = self.decisive
        return {name: suggestions(name, data)} if name else {}

    @property
    def decisive(self) -> str | None:
        """The parameter that most decides between fitting too much and too little."""
        return next(iter((*self.own, *self.shared)), None)

    def last_step(self, settings: Settings) -> int:
        """The step of its axis that the settings ask for. With no axis, a run is one step."""
        return getattr(settings, self.axis.setting) if self.axis else 1

    def serves_steps(self, settings: Settings) -> bool:
        """Whether a run gives, at each step, the model that stopping there would have.

        A threshold that is chosen for the last step would have been another.
        """
        return self.axis is not None and settings.threshold != BY_F1

    def cost(self, settings: Settings) -> float:
        """The work of a run, roughly in passes of batch gradient descent."""
        return 100

    def likely_cost(self, settings: Settings, samples: int) -> float:
        """As `cost`, but allowing for an early end, and for work that outgrows the samples."""
        return self.cost(settings)

    def following(self, problem: Problem, run: Run) -> Problem:
        """The problem for the next run of a grid, with a head start if that ends alike."""
        return problem

    def held_values(self, run: Run, problem: Problem, settings: Settings) -> int:
        """How many numbers a run holds that the next, of `problem` and `settings`, cannot share."""
        return run.problem.data.X.size

    def standardizes(self, data: Dataset, settings: Settings) -> bool:
        return self.standardized if settings.standardize is None else settings.standardize

    def voters(self, settings: Settings) -> tuple[str, int] | None:
        """If the nearest training samples decide: by which metric, and how many."""
        return None

    def diagnose(self, run: Run) -> Diagnosis | None:
        """The gravest fault of a finished run that has its curves, and two classes or more."""
        from lcgui.core.learning import diagnosis

        if found := diagnosis.one_class(run, -1):
            return found.mended(*diagnosis.for_rare_class(run))
        return diagnosis.overfit(run, -1)

    def ending(self, run: Run, settings: Settings) -> str:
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

    def fitting(self, problem: Problem, settings: Settings) -> Task[Model]:
        """The model alone, with no curves."""
        raise NotImplementedError

    def likely_cost(self, settings: Settings, samples: int) -> float:
        return samples / 25

    def at_step(self, model: Any, step: int) -> Model:
        raise NotImplementedError

    def predict_folds(
        self,
        data: Dataset,
        folds: Sequence[tuple[np.ndarray, np.ndarray]],
        steps: Sequence[int],
        settings: Settings,
        support: SupportSink | None = None,
    ) -> Task[list[np.ndarray]]:
        """For each fold of (training rows, validation rows), (steps, validation rows) codes.

        The finished folds are each progress report's `partial`. It knows no threshold.
        """
        raise NotImplementedError


class DescendingLearner(Learner):
    """A model that a solver trains. It offers every solver that suits its loss."""

    shared: tuple[str, ...] = (
        "step_size", "iterations", "lam", "batch_size", "degree", "standardize", "seed", "balance",
    )  # fmt: skip
    axis = Axis("iterations", "iteration", "Loss", curve="loss", gradual=True)
    standardized = True
    smooth = True
    """Whether its loss has no corner."""

    @property
    def solvers(self) -> tuple[str, ...]:
        return tuple(name for name, kind in solvers().items() if kind.suits(self.smooth))

    @cached_property
    def params(self) -> tuple[str, ...]:
        brought = (name for kind in self.solvers for name in solver(kind).own)
        return tuple(dict.fromkeys((*self.own, "solver", *self.shared, *brought, "threshold")))

    @property
    def decisive(self) -> str:
        return "lam"

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """The strongest penalty is first, so that a tie goes to the simpler model."""
        wide = 10 * data.features > data.samples
        lams = (10.0, 3.0, 1.0, 0.3, 0.1, 0.01) if wide else (1.0, 0.1, 0.01, 1e-3, 1e-4)
        counts = data.counts[data.counts > 0]
        rare = len(counts) > 1 and 2 * counts.min() < counts.max()
        grid: dict[str, tuple[Any, ...]] = {"balance": (False, True)} if rare else {}
        if not self.smooth and data.X.size > _LARGE_VALUES:
            grid["iterations"] = (200,)  # enough to choose by; the choice is then trained on
        return grid | {"lam": lams}

    def likely_cost(self, settings: Settings, samples: int) -> float:
        stops = self.smooth and settings.solver == AUTO and settings.step_size is None
        return self.cost(settings) / (15 if stops else 1)

    def idle(self, settings: Settings) -> set[str]:
        read = ("step_size",) if settings.solver == AUTO else solver(settings.solver).params
        return {name for kind in solvers().values() for name in kind.params}.difference(read)

    def cost(self, settings: Settings) -> float:
        return settings.iterations * (
            1 if settings.solver == AUTO else solver(settings.solver).cost
        )

    def standardizes(self, data: Dataset, settings: Settings) -> bool:
        """Left to us, yes, but for features that slide, if some hardly vary among the crops.

        Scaled up, those would swamp the scores of a photograph, in which they do vary.
        """
        from lcgui.core.features import image

        if settings.standardize is not None:
            return settings.standardize
        slides = data.images is not None and image.feature(data.layout.kind).sliding
        return not (slides and data.has_still_features)

    def held_values(self, run: Run, problem: Problem, settings: Settings) -> int:
        """Runs on the same standardised terms share them."""
        from lcgui.core.features.preprocess import term_count

        old, data = run.settings, run.problem.data
        standardized = old.standardize and settings.standardize is not False
        if standardized and problem is run.problem and old.degree == settings.degree:
            return 0
        return data.samples * term_count(data.features, old.degree)

    def diagnose(self, run: Run) -> Diagnosis | None:
        from lcgui.core.learning import diagnosis

        return diagnosis.of_descent(run, diagnosis.raise_lambda)

    def ending(self, run: Run, settings: Settings) -> str:
        from lcgui.core.learning.convergence import WORDS
        from lcgui.core.learning.diagnosis import scores_swing

        return "level loss, swinging scores" if scores_swing(run) else WORDS[run.status]
