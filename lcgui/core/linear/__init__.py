"""What the linear models share. Each of them only names its loss."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lcgui.core.learning.declaration import DescendingLearner
from lcgui.core.learning.fitted import Editable
from lcgui.core.learning.solvers import solver

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings


class LinearLearner(DescendingLearner):
    loss: str
    """Its name in `losses.LOSSES`."""
    shared = (*DescendingLearner.shared, "terms", "penalty")
    warm_starts = True
    no_templates = ""

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        from lcgui.core.linear.losses import loss_named
        from lcgui.core.linear.training import train

        return train(problem, settings, loss_named(self.loss), curves)

    def following(self, problem: Problem, run: Run) -> Problem:
        """Start the next run at this run's weights, if its solver stopped at the minimum.

        The loss is convex, so such a solver finds the same minimum from anywhere. Training in the
        span of the rows gains more, and needs zero weights. Large data with few rows of weights
        also starts from zero: a warm start would round differently from saved leaderboards.
        """
        from lcgui.core.linear.prepared import restarted
        from lcgui.core.linear.wide import in_span

        arrived = run.status == "converged" and not solver(run.settings.solver).takes_steps
        if arrived and isinstance(run.model, Editable):
            rows, terms = run.model.coef.shape
            samples = len(problem.train)
            large = samples * terms >= 1 << 21 and samples >= 500 and rows < 5
            if not (large or in_span(problem, run.settings, terms, rows)):
                return restarted(problem, (run.model.coef, run.model.intercept))
        return problem

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.linear.losses import loss_named
        from lcgui.core.linear.model import LinearModel

        return LinearModel.restore(loss_named(self.loss), arrays, settings)
