"""The run of a model that is fitted in one call."""

from collections.abc import Callable

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.problem import Problem
from lcgui.core.learning.base_settings import BaseSettings
from lcgui.core.learning.checks import require_two_classes
from lcgui.core.learning.curves import Curves
from lcgui.core.learning.evaluation import evaluate
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.run import Run
from lcgui.core.learning.thresholds import Trainer, cutoff_for


def single_fit(
    fitting: Callable[[Problem, BaseSettings], Task[Model]],
    train: Trainer,
    problem: Problem,
    settings: BaseSettings,
    step: int,
    scored: bool,
) -> Task[Run]:
    """Fit a model, give it its threshold, and score it as the only step of a run."""
    require_two_classes(problem)
    model, curves = (yield from fitting(problem, settings)), Curves(problem, 1, (), scored)
    model = model.with_cutoff((yield from cutoff_for(train, problem, settings, model.measure)))
    for column, rows in curves.rows.items():
        table = (yield from evaluate(model, problem.data, rows)).confusion
        counts = np.stack([table.diagonal(), table.sum(0)])
        curves.score(column, 0, counts[None, :, problem.classes])
    steps = np.array([step])
    return Run(
        problem,
        settings,
        model,
        lambda _: model,
        steps,
        curves.lines,
        "converged",
        model.summary,
        0,
    )
