"""The objective over the two weights of a two-class model, and the paths that descend it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.grid import Grid
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import AUTO, solver
from lcgui.core.linear.fitting import Descent, Setup, set_up
from lcgui.core.linear.model import LinearModel
from lcgui.core.linear.updates import batches, within_pass

_SLICE_COST = 400_000_000
_FARTHEST = 4
"""The picture's limit, as a multiple of the distance to the minimum. A diverging path leaves it."""
_SHAPES = (0.6, 3.0)
"""The range of a plot's width over its height that the grid can fill, at equal scales."""
_BATCH_VERTICES, _VERTICES_A_PASS = 450, 150
_PASS_VERTICES, _EVERY_PASS = 90, 80


@dataclass(frozen=True, eq=False)
class DescentPath:
    """The weights that one solver passes through."""

    times: np.ndarray
    """(n,) each point's time in iterations. The first passes of SGD have a time for each batch."""
    points: np.ndarray
    """(n, 2) the weights. They end early if the descent diverged."""
    step: float
    """The first step size."""
    shrinks: bool

    def until(self, time: float) -> np.ndarray:
        """Return (n, 2) the vertices to draw up to a time: all early ones, and then ever fewer."""
        count = int(np.searchsorted(self.times, time + 1e-9))
        early = min(int(np.count_nonzero(self.times % 1)) + _EVERY_PASS, count)
        late = np.geomspace(early, count, _PASS_VERTICES).round().astype(int) - 1
        return self.points[np.union1d(np.arange(early), late)]


@dataclass(frozen=True, eq=False)
class LossSurface:
    """The objective on a grid of two weights, with each solver's path."""

    grid: Grid
    """The grid of weights as the model trains them: the first across, and the second up."""
    values: np.ndarray
    """(height, width) the objective at each pixel centre, with the bias held at the minimum's."""
    minimum: np.ndarray
    """(2,) the best weights."""
    paths: dict[str, DescentPath]
    """Each solver's path, by its name."""
    frame: tuple[float, float, float, float]
    """The part of the grid that must be visible."""


def has_surface(run: Run) -> bool:
    """Return whether the run is of a linear model with two classes, two features and two terms."""
    model = run.model
    return (
        isinstance(model, LinearModel)
        and len(model.classes) == run.problem.data.features == model.weights.shape[1] == 2
    )


def racers(model: str) -> list[str]:
    """Name the model's solvers that use a step size."""
    return [name for name in learner(model).solvers if solver(name).uses_step_size]


def loss_surface(
    run: Run, step_size: float | None, shown: Collection[str] | None = None, pixels: int = 96
) -> Task[LossSurface]:
    """Compute the loss surface of a run, with the path of each solver, or of those `shown`.

    With no `step_size`, each solver takes its own automatic one.
    """
    if not (has_surface(run) and isinstance(run.model, LinearModel)):
        raise LcguiError("The loss surface needs a linear model with two classes and two weights.")
    problem, loss, paths = run.problem, run.model.loss, {}
    free = replace(run.settings, solver=AUTO, step_size=None, iterations=Settings().iterations)
    best = yield from set_up(problem, free, loss)
    lowest = best.model((yield from _descend(best))[-1], problem.classes)
    for name in racers(run.settings.model):
        setup = yield from set_up(
            problem, replace(run.settings, solver=name, step_size=step_size), loss
        )
        if shown is None or name in shown:
            paths[name] = yield from _path(setup)
    minimum, start = in_plane(lowest.weights), _flat(setup.first_point()[None])[0]
    frame, bounds = _frame(minimum, start, [path.points for path in paths.values()])
    grid = Grid(bounds, (pixels, pixels))

    points: np.ndarray = np.empty((pixels * pixels, len(lowest.bias), 3))
    points[:, 0, :2] = -grid.points()
    points[:, -1, :2], points[..., 2] = grid.points(), lowest.bias
    points, values = points.reshape(len(points), -1), np.empty(len(points))
    size = _SLICE_COST // setup.training.cost + 1
    for first in range(0, len(points), size):
        if first:
            yield Progress(first, len(points), "Measuring the loss surface")
        values[first : first + size] = setup.training.values(points[first : first + size])[0]
    return LossSurface(grid, values.reshape(grid.shape), minimum, paths, frame)


def in_plane(weights: np.ndarray) -> np.ndarray:
    """Reduce W to one row: half the difference of two rows, which at the minimum are opposites."""
    return (
        weights[..., 0, :] if weights.shape[-2] == 1 else np.diff(weights, axis=-2)[..., 0, :] / 2
    )


def _flat(points: np.ndarray) -> np.ndarray:
    return in_plane(points.reshape(len(points), -1, 3)[..., :2])


def _descend(setup: Setup) -> Task[np.ndarray]:
    descent, parts = Descent(setup, setup.training, setup.first_point()), []
    for chunk in descent.chunks():
        parts.append(chunk.points)
        if not descent.ended:
            yield Progress(descent.recorded, setup.settings.iterations, "Tracing the descent")
    return np.concatenate(parts)


def _path(setup: Setup) -> Task[DescentPath]:
    assert setup.schedule is not None
    ends = yield from _descend(setup)
    times, points = [np.arange(len(ends), dtype=float)], [ends]
    count = batches(setup.problem, setup.settings)
    stops = np.arange(count)[:: count // _VERTICES_A_PASS + 1][1:]
    passes = min(_BATCH_VERTICES // len(stops), len(ends) - 1) if len(stops) else 0
    for iteration in range(passes):
        times.append(iteration + stops / count)
        for done in stops.tolist():
            points.append(within_pass(setup, ends[iteration], iteration, done)[None])
            yield Progress(iteration, passes, "Tracing the descent")
    when = np.concatenate(times)
    order, schedule = when.argsort(), setup.schedule
    return DescentPath(
        when[order], _flat(np.concatenate(points)[order]), schedule.first, schedule.shrinks
    )


def _frame(
    minimum: np.ndarray, start: np.ndarray, paths: list[np.ndarray]
) -> list[tuple[float, float, float, float]]:
    """Return the box round the paths, and the larger one that a plot may show around it."""
    distance = max(abs(minimum - start).max(), abs(minimum).max() / 2) or 1.0
    seen = np.vstack([minimum, start, *paths]).clip(
        minimum - _FARTHEST * distance, minimum + _FARTHEST * distance
    )
    x, y = (seen.min(0) + seen.max(0)) / 2
    across, up = 0.7 * np.maximum(np.ptp(seen, axis=0), distance / 2)
    around = 1.12 * max(across, up * _SHAPES[1]), 1.12 * max(up, across / _SHAPES[0])
    return [(x - a, x + a, y - b, y + b) for a, b in ((across, up), around)]
