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
        """The loss is convex, so a solver that stops at the minimum finds it from anywhere.

        But the span of the rows gains more, and is only for zero weights. So does company, in which
        timing would decide whose end is the start.
        """
        from lcgui.core.linear.batched_descent import takes_part
        from lcgui.core.linear.prepared import restarted
        from lcgui.core.linear.wide import in_span

        arrived = run.status == "converged" and not solver(run.settings.solver).takes_steps
        if arrived and isinstance(run.model, Editable):
            rows, terms = run.model.coef.shape
            shared = takes_part(len(problem.train), terms, rows)
            if not (shared or in_span(problem, run.settings, terms, rows)):
                return restarted(problem, (run.model.coef, run.model.intercept))
        return problem

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.linear.losses import loss_named
        from lcgui.core.linear.model import LinearModel

        return LinearModel.restore(loss_named(self.loss), arrays, settings)
