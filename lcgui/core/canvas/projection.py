"""The plane in which the canvas shows data."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.document.view import Window
from lcgui.core.features import preprocess
from lcgui.core.learning import chunked
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.registry import learner

SAMPLE_VALUES = 3_000_000
"""The principal components come from evenly spread rows with about this many values in all."""
BLOCK_VALUES = 1_000_000
MOST_SLOW_PREDICTIONS = 3000
"""If a model predicts slowly and has more samples, only validation mistakes are marked."""


@dataclass(frozen=True, eq=False)
class Plane:
    """The data's points in two coordinates, and how those map to its features."""

    points: np.ndarray
    """(samples, 2) each sample's coordinates in the plane."""
    titles: tuple[str, str]
    origin: np.ndarray | None = None
    basis: np.ndarray | None = None
    """(2, features) the axes: the point (u, v) stands for `origin + (u, v) @ basis`.

    It is None if the data has just these two features.
    """
    equal: bool = False
    """Whether both axes are in the same units."""

    @classmethod
    def of_two_features(cls, data: Dataset) -> "Plane":
        x, y = data.feature_names
        return cls(data.X, (x, y), equal=data.layout.kind == "drawn")

    def fitted(self) -> Window:
        return Window.around(self.points, self.equal)

    def first_window(self) -> Window:
        """Return the window to open with: the usual square if the drawn points fit in it."""
        usual = self.equal and self.basis is None and not (np.abs(self.points) > 1.05).any()
        return Window() if usual else self.fitted()

    def restrict(self, model: Model | None) -> Model | None:
        """Return the model that equals `model` on this plane, if there is one."""
        if model is None or self.origin is None or self.basis is None:
            return model
        return model.section(self.origin, self.basis)


def project(data: Dataset, axes: tuple[int, int] | None) -> Task[Plane]:
    """Project the data on two chosen features, or on its two principal components.

    With chosen features, the others are held at their means.
    """
    count = max(SAMPLE_VALUES // data.features, 50)
    rows = np.unique(np.linspace(0, data.samples - 1, min(count, data.samples)).astype(int))
    # A table's columns are in any units, so they are scaled. Image features share one unit.
    rescale = data.images is None and axes is None
    preprocessor = yield from preprocess.learn(data.X, rows, standardize=True)
    origin, basis = preprocessor.mean.astype(np.float64), np.zeros((2, data.features))
    names = data.feature_names
    if data.features == 1:
        basis[0], origin[0] = 1, 0
        points = np.column_stack([data.X[:, 0], np.arange(1.0, data.samples + 1)])
        return Plane(points, (names[0], "row"), origin, basis)
    if axes is not None:
        basis[0, axes[0]] = 1
        basis[1, axes[1]] = axes[0] != axes[1]
        origin[list(axes)] = 0
        titles = names[axes[0]], names[axes[1]]
        return Plane(data.X[:, list(axes)].astype(np.float64), titles, origin, basis)

    scale = preprocessor.scale if rescale else np.ones(data.features)
    yield Progress(0, data.samples, "Projecting")
    sample = data.X[rows] - origin
    sample /= scale
    directions, shares = _principal(np.nan_to_num(sample, copy=False))
    del sample
    points = np.empty((data.samples, 2))
    block, across = max(BLOCK_VALUES // data.features, 1), (directions / scale).T
    for start in range(0, data.samples, block):
        centred = data.X[start : start + block] - origin
        centred[np.isnan(centred)] = 0
        points[start : start + block] = centred @ across
        yield Progress(start, data.samples, "Projecting")
    first, second = (f"component {n + 1} ({shares[n]:.0%} of the variance)" for n in range(2))
    return Plane(points, (first, second), origin, directions * scale, equal=True)


def _principal(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two leading principal directions, and their shares of the variance."""
    directions, shares = np.eye(2, centred.shape[1]), np.zeros(2)
    length = np.linalg.norm(centred)
    if 0 < length < np.inf:
        centred /= length
        few = 100 if centred.size <= 2 * SAMPLE_VALUES else 2  # a whole SVD makes several copies
        if min(centred.shape) <= few:
            _, strengths, found = np.linalg.svd(centred, full_matrices=False)
        else:
            from scipy.sparse.linalg import svds

            start = np.random.default_rng(0).normal(size=min(centred.shape))
            _, strengths, found = svds(centred, 2, tol=1e-4, v0=start)
        order = np.argsort(-strengths)[:2]
        directions[: len(order)], shares[: len(order)] = found[order], strengths[order] ** 2
        directions *= np.sign(directions[(0, 1), np.abs(directions).argmax(1)])[:, None]
    return directions, shares


def marks_only_validation(document: Document) -> bool:
    return (
        learner(document.settings.model).predicts_slowly
        and document.data.samples > MOST_SLOW_PREDICTIONS
    )


def mistakes(model: Model, document: Document) -> Task[np.ndarray]:
    """Return (samples,) whether the model gets each one wrong, from all of its features."""
    data = document.data
    rows = np.flatnonzero(document.validates | (not marks_only_validation(document)))
    wrong = np.zeros(data.samples, bool)
    wrong[rows] = (yield from chunked.predict(model, data.X, rows)) != data.codes[rows]
    return wrong
