"""The plane in which the canvas shows data."""

from dataclasses import dataclass, field

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.canvas import stacks
from lcgui.core.data import columns
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.document.view import Window
from lcgui.core.features import preprocess
from lcgui.core.formats.column_text import MISSING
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
    categories: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """For an axis of categories, their names. They stand at 0, 1, 2 and so on."""
    _stacks: dict[int, tuple[np.ndarray, stacks.Stacks]] = field(default_factory=dict, init=False)

    @classmethod
    def of_two_features(cls, data: Dataset) -> "Plane":
        x, y = data.feature_names
        return cls(data.X, (x, y), equal=data.layout.kind == "drawn")

    def fitted(self) -> Window:
        """Fit a window around the points. An axis of few values gets room for their pies."""
        points = self.points[np.isfinite(self.points).all(1)]
        if len(points) and not self.equal:
            points = np.array([points.min(0), points.max(0)], np.float64)
            for axis, some in enumerate(self.points[:: len(self.points) // 2000 + 1].T):
                values = len(self.categories[axis]) or len(np.unique(some[np.isfinite(some)]))
                if self.categories[axis] or (1 < values <= 12 and len(some) > 3 * values):
                    margin = np.ptp(points[:, axis]) / max(values - 1, 1) / 2
                    points[:, axis] += -margin, margin
            if not self.is_flat:  # room for the names, and for the notes at the top
                left = 0.2 * bool(self.categories[1])
                points += np.ptp(points, 0) * np.array([[-left, -0.04], [0, 0.1]])
        return Window.around(points, self.equal)

    def stacked(self, codes: np.ndarray) -> stacks.Stacks:
        """Return the points that lie at one place. They are counted only once."""
        if id(codes) not in self._stacks:
            self._stacks[id(codes)] = codes, stacks.stacks(self.points, codes)
        return self._stacks[id(codes)][1]

    def first_window(self) -> Window:
        """Return the window to open with: the usual square if the drawn points fit in it."""
        usual = self.equal and self.basis is None and not (np.abs(self.points) > 1.05).any()
        return Window() if usual else self.fitted()

    def restrict(self, model: Model | None) -> Model | None:
        """Return the model that equals `model` on this plane, if there is one."""
        if model is None or self.origin is None or self.basis is None:
            return model
        return model.section(self.origin, self.basis) if self.is_flat else None

    @property
    def is_flat(self) -> bool:
        """Whether it is a plane among the features. No straight line meets three categories."""
        return max(map(len, self.categories)) <= 2


def axis_names(data: Dataset) -> list[str]:
    """Name the axis that each feature gives. One of a category gives all of its column."""
    names = list(data.feature_names)
    for column, span in zip(data.layout.columns, data.layout.spans, strict=True):
        if column.categories is not None:
            names[span] = [column.name] * column.width
    return names


def _axis(
    data: Dataset, feature: int, origin: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return the samples' places on a feature's axis, and the names of any categories.

    The axis is also written into `origin` and `direction`.
    """
    column, span = next(x for x in columns.columns_of(data).items() if feature < x[1].stop)
    if column.categories is None:
        origin[feature], direction[feature] = 0, 1
        if column.words is None and feature == span.start:
            origin[feature + 1 : span.stop] = 0  # the value is not missing
        return data.X[:, feature], ()
    origin[span] = columns.features_of(column, 0)
    direction[span] = columns.features_of(column, min(1, column.width - 1)) - origin[span]
    places = columns.values_of(column, data.X[:, span])
    names = column.categories + (MISSING,) * bool(np.isnan(places).any())
    return np.nan_to_num(places, nan=len(column.categories)), names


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
    if data.features == 1:
        basis[0], origin[0] = 1, 0
        points = np.column_stack([data.X[:, 0], np.arange(1.0, data.samples + 1)])
        return Plane(points, (data.feature_names[0], "row"), origin, basis)
    if axes is not None:
        (x, across), (y, up) = (_axis(data, axes[n], origin, basis[n]) for n in range(2))
        first, second = map(axis_names(data).__getitem__, axes)
        basis[1] *= first != second
        points = np.column_stack([x, y]).astype(np.float64)
        return Plane(points, (first, second), origin, basis, categories=(across, up))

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
