"""The base classes of the kinds of model that a solver trains. Importing them imports no NumPy."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lcgui.core.learning.declaration import Axis, Learner
from lcgui.core.learning.fitted import Editable
from lcgui.core.learning.solvers import AUTO, solver, solvers

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings

_LARGE_VALUES = 2_000_000


class DescendingLearner(Learner):
    """A kind of model that a solver trains. It offers every solver that supports its loss."""

    shared: tuple[str, ...] = (
        "step_size", "iterations", "lam", "batch_size", "degree", "standardize", "seed", "balance",
    )  # fmt: skip
    axis = Axis("iterations", "iteration", "Loss", curve="loss", gradual=True)
    standardized = True
    smooth = True
    """Whether its loss has a gradient everywhere."""
    has_weights = True

    @property
    def solvers(self) -> tuple[str, ...]:
        return tuple(name for name, kind in solvers().items() if kind.supports(self.smooth))

    @cached_property
    def params(self) -> tuple[str, ...]:
        of_solvers = (name for kind in self.solvers for name in solver(kind).own)
        return tuple(dict.fromkeys((*self.own, "solver", *self.shared, *of_solvers, "threshold")))

    @property
    def main(self) -> tuple[str, ...]:
        return (*list(self.own)[:1], "step_size", "iterations", "lam")

    @property
    def main_param(self) -> str:
        return "lam"

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """Return the values to tune over. The strongest penalty is first, so that it wins a tie."""
        wide = 10 * data.features > data.samples
        lams = (10.0, 3.0, 1.0, 0.3, 0.1, 0.01) if wide else (1.0, 0.1, 0.01, 1e-3, 1e-4)
        grid = self.balance_grid(data)
        if not self.smooth and data.X.size > _LARGE_VALUES:
            grid["iterations"] = (200,)  # enough to choose by; the choice is then trained on
        return grid | {"lam": lams}

    def likely_cost(self, settings: Settings, samples: int) -> float:
        automatic = solver(self.automatic_solver(settings, samples))
        stops = settings.solver == AUTO and not automatic.uses_step_size
        return self.cost(settings) / ((15 if self.smooth else 4) if stops else 1)

    def automatic_solver(self, settings: Settings, samples: int) -> str:
        return "lbfgs" if settings.step_size is None else "bgd"

    def unused_params(self, settings: Settings) -> set[str]:
        read = ("step_size",) if settings.solver == AUTO else solver(settings.solver).params
        return {name for kind in solvers().values() for name in kind.params}.difference(read)

    def cost(self, settings: Settings) -> float:
        return settings.iterations * (
            1 if settings.solver == AUTO else solver(settings.solver).cost
        )

    def standardizes(self, data: Dataset, settings: Settings) -> bool:
        """Return whether to standardise. The default is yes, with one exception.

        That is a sliding feature of which some values hardly vary among the crops. Scaled up, those
        would dominate the scores of a photograph, in which they do vary.
        """
        from lcgui.core.features import image

        if settings.standardize is not None:
            return settings.standardize
        slides = data.images is not None and image.feature(data.layout.kind).sliding
        return not (slides and (data.photographs or data.has_low_variance_features))

    def unshared_values(self, run: Run, problem: Problem, settings: Settings) -> int:
        """Count a run's terms, unless the next run uses the same standardised terms."""
        from lcgui.core.features.preprocess import term_count

        old, data = run.settings, run.problem.data
        standardized = old.standardize and settings.standardize is not False
        if standardized and problem is run.problem and old.degree == settings.degree:
            return 0
        return data.samples * term_count(data.features, old.degree)

    def diagnose(self, run: Run) -> Diagnosis | None:
        from lcgui.core.linear import diagnosis

        return diagnosis.of_descent(run, diagnosis.raise_lambda)

    def ending(self, run: Run, settings: Settings) -> str:
        from lcgui.core.learning.convergence import WORDS
        from lcgui.core.linear.diagnosis import scores_swing

        return "the loss is steady, but the scores jump" if scores_swing(run) else WORDS[run.status]


class LinearLearner(DescendingLearner):
    """A linear model. A subclass only names its loss."""

    loss: str
    """The name of its loss in `losses.LOSSES`."""
    family = "Linear models"
    shared = (*DescendingLearner.shared, "terms", "penalty", "init")
    warm_starts = True

    def unused_params(self, settings: Settings) -> set[str]:
        return super().unused_params(settings) - ({"seed"} if settings.init == "random" else set())

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        from lcgui.core.linear.losses import loss_named
        from lcgui.core.linear.training import train

        return train(problem, settings, loss_named(self.loss), curves)

    def next_problem(self, problem: Problem, run: Run) -> Problem:
        """Start the next run at this run's weights, if its solver stopped at the minimum.

        The loss is convex, so such a solver finds the same minimum from anywhere. Training in the
        span of the rows gains more, and needs zero weights. Large data with few rows of weights
        also starts from zero: a warm start would round differently from saved leaderboards. So does
        the hinge, which would be no faster, and would stop at a slightly different point.
        """
        from lcgui.core.linear.prepared import restarted
        from lcgui.core.linear.wide import in_span

        at_minimum = run.status == "converged" and not solver(run.settings.solver).uses_step_size
        if at_minimum and self.smooth and isinstance(run.model, Editable):
            rows, terms = run.model.coef.shape
            samples = len(problem.train)
            large = samples * terms >= 1 << 21 and samples >= 500 and rows < 5
            if not (large or in_span(problem, run.settings, terms, rows, self.smooth)):
                return restarted(problem, (run.model.coef, run.model.intercept))
        return problem

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.linear.losses import loss_named
        from lcgui.core.linear.model import LinearModel

        return LinearModel.restore(loss_named(self.loss), arrays, settings)
