"""k nearest neighbours: the model, and its scores against k."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lcgui.core import scores, votes
from lcgui.core.dataset import Dataset
from lcgui.core.errors import LcguiError
from lcgui.core.grid import Grid, Regions
from lcgui.core.neighbours import Index
from lcgui.core.params import PARAMS, Settings
from lcgui.core.problem import Problem
from lcgui.core.run import TRAIN, VALIDATION, Learner, Model, Run
from lcgui.core.tasks import Progress, Task, finish, relay

BATCH_NEIGHBOURS = 1_000_000
BATCH_VALUES = 8_000_000
"""Samples are searched in batches of at most so many neighbours and feature values."""
CURVE_NEIGHBOURS = 4_000_000
"""The curves run to as high a k as so many neighbours allow..."""
CURVE_LEAST = 50
"""...and at least this far."""
CURVE_STEPS = 2_000


@dataclass(frozen=True, eq=False)
class KnnModel:
    """The training samples, ready to be searched."""

    index: Index
    """Holds the samples as distances see them: filled, and standardised if `scale` is set."""
    labels: np.ndarray
    """(len(rows),) int16 indices into `classes`."""
    classes: np.ndarray
    rows: np.ndarray
    k: int
    learnt_fill: np.ndarray | None = None
    """None if the training rows lack nothing, so that it can wait until a sample does."""
    mean: np.ndarray | None = None
    scale: np.ndarray | None = None

    @property
    def metric(self) -> str:
        return self.index.metric

    @cached_property
    def fill(self) -> np.ndarray:
        """(features,) what stands in for a missing value."""
        if self.learnt_fill is not None:
            return self.learnt_fill
        from lcgui.core.preprocess import learn

        return finish(learn(self.index.points, np.arange(len(self.rows)), standardize=False)).fill

    def with_k(self, k: int) -> "KnnModel":
        return replace(self, k=min(PARAMS["k"].checked(k), len(self.rows)))

    def kneighbors(self, X: np.ndarray, k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """(samples, k) distances, and indices into `rows`: nearest first."""
        k = self.k if k is None else self.with_k(k).k
        distances, indices = np.empty((len(X), k)), np.empty((len(X), k), np.intp)

        def keep(part: slice, near: np.ndarray, which: np.ndarray) -> None:
            distances[part], indices[part] = near, which

        finish(self.search(X, k, keep))
        return distances, indices

    def predict(self, X: np.ndarray) -> np.ndarray:
        return finish(predict_ks(self, X, [self.k]))[0]

    def judge(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        codes, shares = np.empty(len(X), np.int32), np.empty((len(X), len(self.classes)))

        def keep(part: slice, _: np.ndarray, which: np.ndarray) -> None:
            winners, counts = votes.tally(self.labels[which], len(self.classes))
            codes[part], shares[part] = self.classes[winners], counts / self.k

        finish(self.search(X, self.k, keep))
        return codes, shares

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        codes = yield from predict_ks(self, grid.points(), [self.k])
        return Regions(grid, codes.reshape(grid.shape).astype(np.uint16))

    def section(self, origin: np.ndarray, basis: np.ndarray) -> None:
        return None

    def search(
        self, X: np.ndarray, k: int, keep: Callable[[slice, np.ndarray, np.ndarray], None]
    ) -> Task[None]:
        """Hand `keep` each batch's place in `X`, its distances and its neighbours."""
        features = self.index.points.shape[1]
        if X.ndim != 2 or X.shape[1] != features:
            raise LcguiError(f"The model takes {features} features, not {X.shape[-1]}.")
        size = max(1, min(BATCH_NEIGHBOURS // (k + len(self.classes)), BATCH_VALUES // features))
        for start in range(0, len(X), size):
            batch = self._prepared(X[start : start + size])
            task = _stretch(self.index.search(batch, k), start, len(batch), len(X))
            keep(slice(start, start + size), *(yield from task))

    def _prepared(self, X: np.ndarray) -> np.ndarray:
        if _has_gaps(X):
            X = np.where(np.isnan(X), self.fill, X)
        return X if self.scale is None else (X - self.mean) / self.scale

    def arrays(self) -> dict[str, np.ndarray]:
        """Everything that `restore` needs, beside the settings."""
        arrays = {"points": self.index.points, "codes": self.classes[self.labels]}
        arrays |= {"rows": self.rows, "fill": self.fill}
        if self.mean is not None and self.scale is not None:
            arrays |= {"mean": self.mean, "scale": self.scale}
        return arrays


def _has_gaps(X: np.ndarray) -> bool:
    return X.dtype.kind == "f" and bool(np.isnan(X.min()))


def _stretch(task: Task, start: float, length: float, total: float) -> Task:
    """Report a task's progress as one stretch of a longer job."""
    what = "Finding neighbours"
    return relay(task, lambda now: Progress(start + now.fraction * length, total, what))


def _take(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return X if np.array_equal(rows, np.arange(len(X))) else X.take(rows, axis=0)


def _model(points: np.ndarray, codes: np.ndarray, rows: np.ndarray, settings: Settings) -> KnnModel:
    present = np.bincount(codes) > 0
    labels = (np.cumsum(present) - 1).astype(np.int16).take(codes)
    classes = np.flatnonzero(present).astype(np.int32)
    index = Index(points, settings.metric)
    return KnnModel(index, labels, classes, rows, min(settings.k, len(rows)))


def standardizes(data: Dataset, settings: Settings) -> bool:
    """Left to us, only tables are standardised: other data has one unit for all its features."""
    if settings.standardize is None:
        return data.layout.kind == "table" and data.features > 2
    return settings.standardize


def fitting(problem: Problem, settings: Settings) -> Task[KnnModel]:
    """`fit`, as a task."""
    data, rows = problem.data, problem.train
    if not len(rows):
        raise LcguiError("There are no training samples. Add some, or hold out fewer.")
    model = _model(_take(data.X, rows), data.codes.take(rows), rows, settings)
    standardize = standardizes(data, settings)
    if not standardize and not _has_gaps(model.index.points):
        return model
    from lcgui.core.preprocess import learn

    learnt = yield from learn(data.X, rows, standardize=standardize)
    model = replace(model, learnt_fill=learnt.fill)
    if standardize:
        model = replace(model, mean=learnt.mean, scale=learnt.scale)
    return replace(model, index=Index(model._prepared(model.index.points), settings.metric))


def fit(problem: Problem, settings: Settings) -> KnnModel:
    """Remember the training rows. Any index over them is built when a search first needs it."""
    return finish(fitting(problem, settings))


def restore(arrays: Mapping[str, np.ndarray], settings: Settings) -> KnnModel:
    """The model that gave these `arrays`."""
    model = _model(arrays["points"], arrays["codes"], arrays["rows"], settings)
    return replace(
        model, learnt_fill=arrays["fill"], mean=arrays.get("mean"), scale=arrays.get("scale")
    )


def predict_ks(model: KnnModel, X: np.ndarray, ks: Sequence[int] | np.ndarray) -> Task[np.ndarray]:
    """(len(ks), samples) the codes predicted with each k, from one search."""
    used = np.minimum(ks, len(model.rows))
    codes = np.empty((len(used), len(X)), np.int32)

    def keep(part: slice, _: np.ndarray, which: np.ndarray) -> None:
        codes[:, part] = model.classes[votes.winners(model.labels[which], used)]

    yield from model.search(X, int(used.max()), keep)
    return codes


def cross_predict(
    data: Dataset,
    folds: Sequence[tuple[np.ndarray, np.ndarray]],
    ks: Sequence[int],
    settings: Settings,
) -> Task[list[np.ndarray]]:
    """`predict_ks` for each fold of (training rows, validation rows)."""
    results: list[np.ndarray] = []
    for fold, (rows, held) in enumerate(folds):
        model = fit(Problem(data, rows), settings)
        task = _stretch(predict_ks(model, data.X[held], ks), fold, 1, len(folds))
        results.append((yield from relay(task, lambda now: replace(now, partial=results[:]))))
    return results


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    began = time.perf_counter()
    model = yield from fitting(problem, settings)
    data, count = problem.data, len(model.rows)
    steps, lines = np.array([settings.k]), {}
    if curves:
        steps = np.union1d(np.arange(1, min(count, 2000) + 1), steps)
        lines = {name: np.full((len(steps), 2), np.nan) for name in scores.SCORES}
        for column, rows in ((TRAIN, problem.train), (VALIDATION, problem.validation)):
            if len(rows):
                codes = yield from predict_ks(model, data.X[rows], steps)
                for step, predicted in enumerate(codes):
                    counts = scores.confusion(data.codes[rows], predicted, len(data.classes))
                    for name, value in scores.from_confusion(counts, problem.positive).items():
                        lines[name][step, column] = value
    message = f"The {model.k:,} nearest of {count:,} training samples vote."
    if settings.k > count:
        message = f"k is above the number of training samples, so all {count:,} of them vote."
    settings = replace(settings, standardize=model.scale is not None)
    seconds = time.perf_counter() - began
    return Run(problem, settings, model, model.with_k, steps, lines, "converged", message, seconds)


LEARNER = Learner(("k", "metric", "standardize"), "k", train)
