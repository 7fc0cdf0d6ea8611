"""One run of a model, as the wall and the learning curve make many of: its cost and its scores."""

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import rankings, sweep
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning import registry
from lcgui.core.learning.declaration import Size
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings


def is_quick(data: Dataset, settings: Settings, runs: float = 1) -> bool:
    """Whether so many runs may start automatically."""
    seconds = registry.learner(settings.model).likely_seconds(settings, Size.of(data))
    return runs * seconds < sweep.QUICK_SECONDS


def scores_on(run: Run, rows: np.ndarray) -> Task[dict[str, float]]:
    """Compute each of `scores.ALL` on some rows of the run's data."""
    data, positive = run.problem.data, run.problem.positive
    scored, ranked = yield from rankings.evaluate_ranked(run.model, data, rows, positive)
    return scored.scores | rankings.areas(scored, ranked)
