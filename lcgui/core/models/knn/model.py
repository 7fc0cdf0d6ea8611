"""k nearest neighbours: the model, and its predictions for any k."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.limits import CLASSES, MODEL_BYTES, check_memory
from lcgui.core.base.pacing import scale_progress, slices
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import BLOCK_VALUES, Preprocessor, in_blocks, learn
from lcgui.core.learning import registry
from lcgui.core.learning.explanation import (
    MOST_LISTED,
    Explanation,
    ExplanationTable,
    Neighbourhood,
)
from lcgui.core.learning.fitted import Cutoff, InstanceBased, Measure, Model
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.learning.thresholds import cutoff_for
from lcgui.core.linear.prepared import evict_for
from lcgui.core.models.knn import votes
from lcgui.core.models.knn.neighbours import NeighbourIndex, is_complete

if TYPE_CHECKING:
    from lcgui.core.models.knn.regions import RegionSpec

BatchSink = Callable[[slice, np.ndarray, np.ndarray], None]
"""A callback for a batch's slice of the samples, its distances and its neighbours."""

_BATCH_NEIGHBOURS, _BATCH_VALUES = 500_000, 8_000_000
SEARCHING = "Finding neighbours"


@dataclass(frozen=True, eq=False)
class KnnModel(InstanceBased):
    """A kNN model: the training samples, ready to be searched."""

    index: NeighbourIndex
    """The index of the training samples. They are filled, and standardised if the model is."""
    labels: np.ndarray
    """(len(rows),) int16 indices into `classes`."""
    classes: np.ndarray
    rows: np.ndarray
    k: int
    scaler: Preprocessor | None = None
    """The preprocessor of the training rows, or None if they were used as they are."""
    standardized: bool = False
    cutoff: Cutoff | None = None

    @property
    def measure(self) -> Measure:
        return "vote"

    @property
    def metric(self) -> str:
        return self.index.metric

    @property
    def features(self) -> int:
        return self.index.points.shape[1]

    @property
    def scale(self) -> np.ndarray | None:
        """(features,) what each difference is divided by, if the model is standardised."""
        return self.preprocessor.scale if self.standardized else None

    @cached_property
    def preprocessor(self) -> Preprocessor:
        everything = np.arange(len(self.rows))
        return self.scaler or finish(learn(self.index.points, everything, standardize=False))

    def with_k(self, k: int) -> "KnnModel":
        return replace(self, k=min(PARAMS["k"].checked(k), len(self.rows)))

    def kneighbors(self, X: np.ndarray, k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return (samples, k) distances, and indices into `rows`, nearest first."""
        k = self.k if k is None else self.with_k(k).k
        distances, indices = np.empty((len(X), k)), np.empty((len(X), k), np.intp)

        def keep(part: slice, near: np.ndarray, which: np.ndarray) -> None:
            distances[part], indices[part] = near, which

        finish(self.search(X, k, keep))
        return distances, indices

    def predict(self, X: np.ndarray) -> np.ndarray:
        return finish(predict_ks(self, X, [self.k]))[0]

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        codes, shares = np.empty(len(X), np.int32), np.empty((len(X), len(self.classes)))

        def keep(part: slice, _: np.ndarray, which: np.ndarray) -> None:
            winners, counts = votes.count_votes(self.labels[which], len(self.classes))
            codes[part], shares[part] = self.classes[winners], counts / self.k

        finish(self.search(X, self.k, keep))
        return self.apply_cutoff(codes, shares)

    def winners(
        self, which: np.ndarray, ks: np.ndarray, ties: np.ndarray | None = None
    ) -> np.ndarray:
        """Return (len(ks), samples) indices into `classes`, from (samples, k) neighbours.

        The number of tied votes at each k is added to `ties`.
        """
        labels = self.labels.take(which)
        if (cutoff := self.cutoff) is None:
            return votes.winners(labels, ks, ties)
        return cutoff.places((labels == cutoff.place).cumsum(1)[:, ks - 1] / ks).T

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        from lcgui.core.models.knn.regions import render

        if self.cutoff is not None and not self.cutoff.level:  # it wins with no vote at all
            code = self.classes[self.cutoff.place]
            return Regions(grid, np.full(grid.shape, code, np.uint16))
        before = None
        if previous and isinstance(previous[0], KnnModel) and previous[1].grid == grid:
            before = previous[0]._picture(grid), (previous[1].codes, previous[1].tied)
        codes, tied = yield from render(self._picture(grid), before)
        return Regions(grid, codes, tied=tied)

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        (predicted,), (support,) = self.predict_with_support(point[None])
        winner, k = int(predicted), self.k
        distances, indices = (found[0] for found in self.kneighbors(point[None], k + 1))
        codes = self.classes[self.labels[indices[:k]]]
        votes = np.bincount(codes, minlength=winner + 1)
        ranked = sorted(
            np.flatnonzero(votes).tolist(), key=lambda code: (-votes[code], code != winner)
        )
        gap = ": " if any(names[code][-1:].isdigit() for code in ranked[:4]) else " "
        counts_text = ", ".join(f"{names[code]}{gap}{votes[code]:,}" for code in ranked[:4])
        tied = [names[code] for code in ranked if votes[code] == votes[winner]]
        if self.cutoff is not None:
            story, tied = self.explain_threshold(support, names), []
        elif len(tied) > 1:
            story = f"{' and '.join(tied[:4])} tie with {counted(votes[winner], 'vote')} each. "
            story += f"{names[winner]} wins, because it has the nearest neighbour."
        elif k == 1:
            story = f"The nearest training point is of class {names[winner]}."
        else:
            story = f"{names[winner]} wins with {votes[winner]:,} of the {k:,} votes."
        if len(distances) > k and distances[k] == distances[k - 1]:
            story += (
                " Another point is exactly as far away as the last neighbour. "
                "The one that comes first in the data is used."
            )
        if k > MOST_LISTED:
            story += f" The nearest {MOST_LISTED} are listed."

        listed = codes[:MOST_LISTED].tolist()
        rows = [(names[code], f"{n + 1}", f"{distances[n]:#.4g}") for n, code in enumerate(listed)]
        header = ("neighbour", "rank", f"{self.metric.upper()} distance")
        table = ExplanationTable(
            header,
            rows,
            listed,
            (listed.index(winner),) if len(tied) > 1 and winner in listed else (),
        )
        points, scale = self.index.points[indices[:k]], np.ones(2)
        if self.scale is not None:
            points, scale = points * self.scale + self.preprocessor.mean, self.scale
        around = Neighbourhood(points, codes, distances[k - 1] * scale, self.metric)
        summary = (
            counts_text + (", …" if len(ranked) > 4 else "") + (" (tie)" if len(tied) > 1 else "")
        )
        return Explanation(point, winner, summary, story, (table,), around)

    def search(
        self, X: np.ndarray, k: int, keep: BatchSink, rows: np.ndarray | None = None
    ) -> Task[None]:
        """Find k neighbours for some rows of X, or for all, a batch at a time."""
        X = Preprocessor.plain(self.features).checked(X)
        count = len(X if rows is None else rows)
        size = min(_BATCH_NEIGHBOURS // (k + len(self.classes)), _BATCH_VALUES // self.features)
        for part in slices(count, size):
            if part.start:
                yield Progress(part.start, count, SEARCHING)
            batch = self._prepared(X[part] if rows is None else X.take(rows[part], axis=0))
            task = self.index.search(batch, k, count)
            keep(part, *(yield from scale_progress(task, part.start, part.stop, count, SEARCHING)))

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that `restore` needs, besides the settings."""
        arrays = {"points": self.index.points, "codes": self.classes[self.labels]}
        arrays |= {"rows": self.rows, "standardized": np.array(self.standardized)}
        return arrays | self.preprocessor.arrays()

    def _prepared(self, X: np.ndarray) -> np.ndarray:
        if self.standardized or not is_complete(X):
            X = self.preprocessor.apply(X)
            is_complete(X)  # standardising can take a value out of range
        return X

    def _picture(self, grid: Grid) -> "RegionSpec":
        from lcgui.core.models.knn.regions import RegionSpec

        if self.features != 2:
            raise LcguiError(f"Regions need a model of two features, not {self.features:,}.")
        if not np.isfinite(grid.bounds).all():
            raise LcguiError(f"The bounds must be finite, not {grid.bounds}.")
        height, width = grid.shape
        edges = np.column_stack([np.resize(axis, max(grid.shape)) for axis in (grid.xs, grid.ys)])
        xs, ys = self._prepared(edges).T
        samples = self.index.points, self.labels, self.classes
        return RegionSpec(
            *samples, self.k, self.metric, xs[:width], ys[:height], self._initial_votes()
        )

    def _initial_votes(self) -> tuple[int, ...]:
        """Return extra votes for each class, so that a majority decides as the cutoff does."""
        if (cutoff := self.cutoff) is None:
            return ()
        needed = int(np.count_nonzero(np.arange(self.k + 1) / self.k < cutoff.level))
        lead = (self.k + 1 - 2 * needed) * (1 if cutoff.place else -1)
        return max(-lead, 0), max(lead, 0)


def standardizes(data: Dataset, settings: Settings) -> bool:
    """Return whether to standardise. By default only tables are, since other data has one unit.

    Two features stay as the canvas shows them, unless their spreads are very unequal.
    """
    if settings.standardize is None:
        return data.layout.kind == "table" and (data.features > 2 or data.has_unequal_scales)
    return settings.standardize


def fit(problem: Problem, settings: Settings) -> KnnModel:
    """Store the training rows. Any index over them is built when a search first needs it."""
    return finish(fitting(problem, settings))


def fitting(problem: Problem, settings: Settings) -> Task[KnnModel]:
    """Fit the model, as a task."""
    cutoff = yield from cutoff_for(registry.train, problem, settings, "vote")
    return (yield from _store_samples(problem, settings)).with_cutoff(cutoff)


def _store_samples(problem: Problem, settings: Settings) -> Task[KnnModel]:
    X, rows = problem.data.X, problem.train
    if not len(rows):
        raise LcguiError("There are no training samples. Add some, or use fewer for validation.")
    codes, standardize = problem.data.codes.take(rows), standardizes(problem.data, settings)
    if not standardize:
        whole = np.array_equal(rows, np.arange(len(X)))
        _reserve_memory(problem, 0 if whole else X.itemsize)
        points = X if whole else X.take(rows, axis=0)
        if is_complete(points):
            return _model(points, codes, rows, settings)
        del points
    _reserve_memory(problem, 8)
    scaler = yield from learn(X, rows, standardize=standardize)
    points = np.empty((len(rows), X.shape[1]))
    size = max(BLOCK_VALUES // X.shape[1], 1)
    yield from in_blocks(lambda part: scaler.write(X, rows[part], points[part]), len(rows), size)
    return replace(_model(points, codes, rows, settings), scaler=scaler, standardized=standardize)


def under_each_metric(
    problem: Problem, standardize: bool | None, ready: Model | None
) -> Task[dict[str, KnnModel]]:
    """Return a model for each metric.

    They share one copy of the training rows: that of `ready`, if it has the same.
    """
    settings = Settings("knn", standardize=standardize)
    if not (
        isinstance(ready, KnnModel)
        and ready.rows is problem.train
        and ready.standardized == standardizes(problem.data, settings)
    ):
        ready = yield from fitting(problem, settings)
    return {
        metric: replace(ready, index=NeighbourIndex(ready.index.points, metric))
        for metric in PARAMS["metric"].choices
    }


def _reserve_memory(problem: Problem, value_bytes: int) -> None:
    """Check that there is memory for a copy of the training rows, and for another in float32."""
    samples, features = len(problem.train), problem.data.features
    need = samples * features * (value_bytes + 4)
    check_memory(
        f"kNN on {samples:,} samples of {features:,} features", need, "Use a linear model."
    )
    if need > MODEL_BYTES / 3:
        evict_for(need)


def _model(points: np.ndarray, codes: np.ndarray, rows: np.ndarray, settings: Settings) -> KnnModel:
    present = np.bincount(codes) > 0
    labels = (np.cumsum(present) - 1).astype(np.int16).take(codes)
    classes = np.flatnonzero(present).astype(np.int32)
    index = NeighbourIndex(points, settings.metric)
    return KnnModel(index, labels, classes, rows, min(settings.k, len(rows)))


def restore(arrays: Mapping[str, np.ndarray], settings: Settings) -> KnnModel:
    """Rebuild a model from its `arrays`. They are checked here, since the kernels check nothing."""
    scaler = Preprocessor.restore(arrays)
    names = "points", "codes", "rows", "standardized"
    points, codes, rows, flag = (np.asarray(arrays.get(name)) for name in names)
    count = codes.size
    for name, is_valid in (
        ("codes", lambda: _are_indices(codes, count) and codes.max() < CLASSES),
        ("rows", lambda: _are_indices(rows, count)),
        ("points", lambda: points.shape == (count, scaler.features) and points.dtype.kind in "fiu"),
        ("points", lambda: is_complete(points)),
        ("standardized", lambda: flag.shape == () and flag.dtype == bool),
    ):
        if not is_valid():
            raise LcguiError(f"The saved model is damaged: its {name!r} is missing or malformed.")
    model = _model(points, codes.astype(np.int32), rows.astype(np.intp), settings)
    return replace(model, scaler=scaler if flag else scaler.unscaled(), standardized=bool(flag))


def _are_indices(array: np.ndarray, count: int) -> bool:
    return count > 0 and array.shape == (count,) and array.dtype.kind in "iu" and array.min() >= 0


def predict_ks(
    model: KnnModel,
    X: np.ndarray,
    ks: Sequence[int],
    rows: np.ndarray | None = None,
    voters: list[np.ndarray] | None = None,
) -> Task[np.ndarray]:
    """Predict (len(ks), samples) codes at each k, for X or its `rows`, from one search.

    The labels of each batch's neighbours are added to `voters`.
    """
    used = np.array([model.with_k(k).k for k in ks])
    codes = np.empty((len(used), len(X if rows is None else rows)), np.int32)

    def keep(part: slice, _: np.ndarray, which: np.ndarray) -> None:
        codes[:, part] = model.classes[model.winners(which, used)]
        if voters is not None:
            voters.append(model.labels[which])

    yield from model.search(X, int(used.max()), keep, rows)
    return codes
