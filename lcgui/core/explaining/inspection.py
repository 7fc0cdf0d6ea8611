"""The prediction for one sample or one new picture, and its nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.features.image import feature
from lcgui.core.learning.fitted import Editable, InstanceBased, Measure, Model
from lcgui.core.models.knn.model import KnnModel, under_each_metric


@dataclass(frozen=True, eq=False)
class InspectedSample:
    """A row of the data, a test sample, or a picture that was resized to the data's shape."""

    data: Dataset
    row: int | None
    picture: np.ndarray | None
    name: str
    outside: tuple[np.ndarray, int | None] | None = None
    """For a test sample, its (1, features) row and its code."""

    @classmethod
    def of_row(cls, data: Dataset, row: int) -> "InspectedSample":
        picture = None if data.images is None else data.images[row]
        name = data.sample_name(row)
        return cls(data, row, picture, name)

    @property
    def code(self) -> int | None:
        if self.outside is not None:
            return self.outside[1]
        return None if self.row is None else int(self.data.codes[self.row])

    def features(self) -> Task[np.ndarray]:
        """Return its (1, features) row."""
        if self.outside is not None:
            return self.outside[0]
        if self.row is not None:
            return self.data.X[self.row, None]
        assert self.picture is not None
        return (yield from feature(self.data.options.features).describe(self.picture[None]))


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's prediction for one sample.

    The predicted class is first, and the others follow by falling support.
    """

    codes: np.ndarray
    support: np.ndarray
    """Each class's support: see `Model.predict_with_support`."""
    scores: np.ndarray | None
    """Raw scores, such as Wx + b. With one row of W, the other class has the opposite."""
    measure: Measure

    @property
    def predicted(self) -> int:
        return int(self.codes[0])

    def summary(self, names: list[str]) -> str:
        """Return a short text such as "cat, 87%"."""
        share = "" if self.measure == "score" else f", {self.support[0]:.0%}"
        return names[self.predicted] + share


def prediction_of(model: Model, sample: InspectedSample) -> Task[Prediction]:
    x = yield from sample.features()
    (predicted,), (support,) = model.predict_with_support(x)
    order = np.lexsort((-support, model.classes != predicted))
    scores = support[order] if model.measure == "score" else None
    if isinstance(model, Editable):
        (row,) = model.scores(x)
        scores = (np.r_[-row, row] if len(row) == 1 else row)[order]
    return Prediction(model.classes[order], support[order], scores, model.measure)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A sample's nearest training rows under each metric."""

    rows: dict[str, np.ndarray]
    """For each metric, rows of the data, nearest first."""
    distances: dict[str, np.ndarray]
    standardized: bool


class NeighbourFinder:
    """Finds the nearest training rows under both metrics.

    It keeps its index for the next search.
    """

    def __init__(
        self, problem: Problem, standardize: bool | None, ready: Model | None = None
    ) -> None:
        """Make a finder. If `ready` is kNN on the same rows, its copy of them is shared."""
        self.problem, self.standardize = problem, standardize
        self._ready = ready if isinstance(ready, InstanceBased) else None
        self._models: dict[str, KnnModel] = {}
        self._latest: tuple[InspectedSample, int, Neighbours] | None = None

    def nearest(self, sample: InspectedSample, count: int) -> Task[Neighbours]:
        if self._latest is None or self._latest[:2] != (sample, count):
            self._latest = sample, count, (yield from self._search(sample, count))
        return self._latest[2]

    def _search(self, sample: InspectedSample, count: int) -> Task[Neighbours]:
        if not self._models:
            self._models = yield from under_each_metric(self.problem, self.standardize, self._ready)
            self._ready = None
        x = yield from sample.features()
        rows, distances = {}, {}
        for metric, model in self._models.items():
            (distances[metric],), (indices,) = model.kneighbors(x, count)
            rows[metric] = model.rows[indices]
        return Neighbours(rows, distances, model.standardized)


def distance_text(distance: float) -> str:
    return f"{distance:,.0f}" if 100 <= distance < 1e9 else f"{distance:.3g}"
