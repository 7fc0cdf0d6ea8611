"""A model's variance: its boundaries when it is trained again on resamples of its samples."""

from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.canvas.shading import edges
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.learning import chunked, registry
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.settings import Settings

RESAMPLES = 20
_KEY = f"thin lines: {RESAMPLES} resamples, which disagree on {{:.0%}} of the points"
LONGEST_KEY = _KEY.format(1)


def resampled_models(
    problem: Problem, settings: Settings, step: int | None
) -> Task[tuple[Model, ...]]:
    """Train on bootstrap samples. Each class keeps its size, so that none is lost.

    The models are those at `step`, if there is one. Progress reports hold the models so far.
    """
    random, codes = np.random.default_rng(settings.seed), problem.data.codes[problem.train]
    by_class = [problem.train[codes == code] for code in problem.classes]
    models: tuple[Model, ...] = ()
    for done in range(RESAMPLES):
        rows = np.sort(np.concatenate([random.choice(own, len(own)) for own in by_class]))
        training = registry.train(replace(problem, train=rows), settings, curves=False)
        run = yield from scale_progress(training, done, done + 1, RESAMPLES, "Resampling", models)
        models += (registry.model_at(run, step),)
        yield Progress(done + 1, RESAMPLES, "Resampling", models)
    return models


@dataclass(frozen=True, eq=False)
class Boundaries:
    """The boundaries of some models on one grid."""

    models: tuple[Model, ...]
    grid: Grid
    counts: np.ndarray
    """How many of the boundaries pass through each pixel."""
    first: np.ndarray
    """The first model's prediction for each point."""
    disputed: np.ndarray
    """Whether any of the models differs from that."""

    @property
    def key(self) -> str:
        if len(self.models) < RESAMPLES:
            return f"thin lines: {len(self.models)} of {RESAMPLES} resamples"
        return _KEY.format(self.disputed.mean())


def boundaries(
    models: tuple[Model, ...], grid: Grid, points: np.ndarray, before: Boundaries | None = None
) -> Task[Boundaries]:
    """Find the models' boundaries. Those that `before` has are not drawn again.

    Progress reports hold the boundaries so far.
    """
    nothing = np.zeros(len(points), bool)
    found = Boundaries((), grid, np.zeros(grid.shape, np.uint8), nothing, nothing)
    alike = before and before.grid == grid and len(before.first) == len(points)
    if before and alike and before.models == models[: len(before.models)]:
        found = before
    for model in models[len(found.models) :]:
        span = len(found.models), len(found.models), len(models), "", found
        codes = (yield from scale_progress(model.regions(grid), *span)).codes
        said = yield from scale_progress(chunked.predict(model, points), *span)
        first = found.first if found.models else said
        counts, disputed = found.counts + edges(codes), found.disputed | (said != first)
        found = Boundaries((*found.models, model), grid, counts, first, disputed)
        yield Progress(len(found.models), len(models), "", found)
    return found
