"""The objective over the two weights of a two-class model, and the paths that descend it."""

from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.grid import Grid
from lcgui.core.models.linear.fitting import Fit, Setup, set_up
from lcgui.core.models.linear.model import LinearModel
from lcgui.core.models.run import Run
from lcgui.core.models.settings import Settings

_SLICE_COST = 400_000_000
_FARTHEST = 4
"""The picture reaches at most this many times as far as the minimum: a wild path leaves it."""


@dataclass(frozen=True, eq=False)
class LossSurface:
    grid: Grid
    """A square of weights as the model trains them: the first across, the second up."""
    values: np.ndarray
    """(height, width) the objective at each pixel centre, with the bias held at the minimum's."""
    minimum: np.ndarray
    """(2,) the best weights."""
    paths: dict[str, np.ndarray]
    """For "bgd" and "sgd", (iterations + 1, 2) weights; fewer if it diverged."""


def has_surface(run: Run) -> bool:
    """Whether the run is of a linear model with two classes, and two features as they are."""
    model = run.model
    straight = isinstance(model, LinearModel) and model.preprocessor.straight
    return straight and len(model.classes) == run.problem.data.features == 2


def loss_surface(run: Run, pixels: int = 96) -> Task[LossSurface]:
    """The surface under a run, with the paths that BGD and SGD take at its settings."""
    if not (has_surface(run) and isinstance(run.model, LinearModel)):
        raise LcguiError(
            "The loss surface needs a linear model of degree 1, two classes and two features."
        )
    problem, loss, paths = run.problem, run.model.loss, {}
    free = Settings(model=run.settings.model, lam=run.settings.lam, balance=run.settings.balance)
    best = yield from set_up(problem, replace(free, standardize=run.settings.standardize), loss)
    lowest = best.model((yield from _path(best))[-1], problem.classes)
    for solver in ("sgd", "bgd"):
        setup = yield from set_up(problem, replace(run.settings, solver=solver), loss)
        points = yield from _path(setup)
        paths[solver] = _in_plane(points.reshape(len(points), -1, 3)[..., :2])
    minimum = _in_plane(lowest.weights)
    grid = Grid(_frame(minimum, list(paths.values())), (pixels, pixels))

    points = np.empty((pixels * pixels, len(lowest.bias), 3))
    points[:, 0, :2] = -grid.points()
    points[:, -1, :2], points[..., 2] = grid.points(), lowest.bias
    points, values = points.reshape(len(points), -1), np.empty(len(points))
    size = _SLICE_COST // setup.training.cost + 1
    for start in range(0, len(points), size):
        if start:
            yield Progress(start, len(points), "Measuring the loss surface")
        values[start : start + size] = setup.training.values(points[start : start + size])[0]
    return LossSurface(grid, values.reshape(grid.shape), minimum, paths)


def _in_plane(weights: np.ndarray) -> np.ndarray:
    """Two rows of weights stay each other's negative, so the later class's stands for both."""
    return (
        weights[..., 0, :] if weights.shape[-2] == 1 else np.diff(weights, axis=-2)[..., 0, :] / 2
    )


def _path(setup: Setup) -> Task[np.ndarray]:
    fit, parts = Fit(setup, setup.training, setup.first_point()), []
    for stretch in fit.stretches():
        parts.append(stretch.points)
        if not fit.ended:
            yield Progress(fit.recorded, setup.settings.iterations, "Tracing the descent")
    return np.concatenate(parts)


def _frame(minimum: np.ndarray, paths: list[np.ndarray]) -> tuple[float, float, float, float]:
    start = paths[0][0]
    reach = max(abs(minimum - start).max(), abs(minimum).max() / 2) or 1.0
    seen = np.vstack([minimum, *paths]).clip(
        minimum - _FARTHEST * reach, minimum + _FARTHEST * reach
    )
    (x, y), half = (seen.min(0) + seen.max(0)) / 2, 0.8 * max(np.ptp(seen, axis=0).max(), reach)
    return x - half, x + half, y - half, y + half
