"""One sample, or a picture from elsewhere: what the model makes of it, and what lies near it."""

from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.features.image import feature
from lcgui.core.models.knn import model as knn
from lcgui.core.models.knn.neighbours import Index
from lcgui.core.models.linear.model import LinearModel
from lcgui.core.models.run import Model
from lcgui.core.models.settings import PARAMS, Settings


@dataclass(frozen=True, eq=False)
class Subject:
    """A row of the data or, with no row, a picture that has been brought to the data's shape."""

    data: Dataset
    row: int | None
    picture: np.ndarray | None
    name: str

    @classmethod
    def of_row(cls, data: Dataset, row: int) -> "Subject":
        picture = None if data.images is None else data.images[row]
        return cls(data, row, picture, f"sample {row + 1:,}")

    @property
    def code(self) -> int | None:
        return None if self.row is None else int(self.data.codes[self.row])

    def features(self) -> Task[np.ndarray]:
        """(1, features)"""
        if self.row is not None:
            return self.data.X[self.row, None]
        assert self.picture is not None
        return (yield from feature(self.data.options.features).describe(self.picture[None]))


@dataclass(frozen=True, eq=False)
class Judgement:
    """The classes, the predicted one first and the others by falling support."""

    codes: np.ndarray
    support: np.ndarray
    """See `Model.judge`."""
    scores: np.ndarray | None
    """Wx + b, for a linear model. With one row of W, the other class has the opposite."""
    measure: str
    """What the support is: see `measure_of`."""

    @property
    def predicted(self) -> int:
        return int(self.codes[0])

    def summary(self, names: list[str]) -> str:
        """Such as "cat, 87%"."""
        share = "" if self.measure == "score" else f", {self.support[0]:.0%}"
        return names[self.predicted] + share


def measure_of(model: Model) -> str:
    """Whether a model's support is a "probability", a "vote" or a raw "score"."""
    if isinstance(model, LinearModel):
        return "probability" if model.loss.smooth else "score"
    return "vote"


def judged(model: Model, subject: Subject) -> Task[Judgement]:
    x = yield from subject.features()
    (predicted,), (support,) = model.judge(x)
    order = np.lexsort((-support, model.classes != predicted))
    scores = None
    if isinstance(model, LinearModel):
        (row,) = model.scores(x)
        scores = (np.r_[-row, row] if len(row) == 1 else row)[order]
    return Judgement(model.classes[order], support[order], scores, measure_of(model))


@dataclass(frozen=True, eq=False)
class Neighbours:
    rows: dict[str, np.ndarray]
    """For each metric, rows of the data, nearest first."""
    distances: dict[str, np.ndarray]
    standardized: bool


class Finder:
    """Searches a problem's training rows under both metrics, and keeps them ready for the next."""

    def __init__(
        self, problem: Problem, standardize: bool | None, ready: Model | None = None
    ) -> None:
        """If `ready` is kNN on the same rows, its copy of them is shared."""
        self.problem, self.standardize = problem, standardize
        self._settings = Settings("knn", standardize=standardize)
        scaled = knn.standardizes(problem.data, self._settings)
        self._ready = None
        if isinstance(ready, knn.KnnModel) and ready.rows is problem.train:
            self._ready = ready if ready.standardized == scaled else None
        self._models: dict[str, knn.KnnModel] = {}
        self._latest: tuple[Subject, int, Neighbours] | None = None

    def nearest(self, subject: Subject, count: int) -> Task[Neighbours]:
        if self._latest is None or self._latest[:2] != (subject, count):
            self._latest = subject, count, (yield from self._search(subject, count))
        return self._latest[2]

    def _search(self, subject: Subject, count: int) -> Task[Neighbours]:
        if not self._models:
            model = self._ready or (yield from knn.fitting(self.problem, self._settings))
            self._models = {
                metric: replace(model, index=Index(model.index.points, metric))
                for metric in PARAMS["metric"].choices
            }
        x = yield from subject.features()
        rows, distances = {}, {}
        for metric, model in self._models.items():
            (distances[metric],), (indices,) = model.kneighbors(x, count)
            rows[metric] = model.rows[indices]
        return Neighbours(rows, distances, model.standardized)


def distance_text(distance: float) -> str:
    return f"{distance:,.0f}" if 100 <= distance < 1e9 else f"{distance:.3g}"
