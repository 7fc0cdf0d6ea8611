"""Training and validation accuracy against lambda, with every other setting as it is."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import term_count
from lcgui.core.learning import registry
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings

LAMBDAS = (1e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_QUICK_WORK = 3e8
"""The number of multiplications in one run of a curve that takes a second or two."""


@dataclass(frozen=True, eq=False)
class LambdaCurve:
    """Accuracy at each value of lambda."""

    lams: np.ndarray
    """The values of lambda, ascending."""
    accuracy: np.ndarray
    """(lambdas, 2) training and validation accuracy, or NaN where there is no model."""

    def through(self, run: Run) -> "LambdaCurve":
        """Return the curve with a point added for a finished run of the same problem."""
        lam = run.settings.lam
        if lam in self.lams or not LAMBDAS[0] < lam < LAMBDAS[-1]:
            return self
        place = int(np.searchsorted(self.lams, lam))
        accuracy = np.insert(self.accuracy, place, run.curves["accuracy"][-1], axis=0)
        return LambdaCurve(np.insert(self.lams, place, lam), accuracy)


def is_quick(problem: Problem, settings: Settings) -> bool:
    """Return whether the curve is quick enough to compute without being asked for."""
    terms = max(term_count(problem.data.features, settings.degree), 8)
    passes = registry.learner(settings.model).likely_cost(settings, len(problem.train))
    return passes * problem.data.samples * terms * len(problem.classes) <= _QUICK_WORK


def lambda_curve(problem: Problem, settings: Settings) -> Task[LambdaCurve]:
    """Train a run for each lambda, and record its accuracy.

    Progress reports hold the curve so far.
    """
    lams, accuracy = np.array(LAMBDAS), np.full((len(LAMBDAS), 2), np.nan)
    for place, lam in enumerate(LAMBDAS):
        so_far = Progress(
            place, len(lams), "Trying each lambda", LambdaCurve(lams, accuracy.copy())
        )
        yield so_far
        with suppress(LcguiError):
            training = registry.train(problem, replace(settings, lam=lam))
            run = yield from relay(training, partial(lambda whole, _: whole, so_far))
            accuracy[place] = run.curves["accuracy"][-1]
    return LambdaCurve(lams, accuracy)
