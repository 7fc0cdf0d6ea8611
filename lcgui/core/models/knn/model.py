"""k nearest neighbours: the model, and its predictions and scores against k."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.limits import CLASSES, MODEL_BYTES, check_memory
from lcgui.core.base.pacing import slices, stretch
from lcgui.core.base.tasks import Progress, Task, finish, relay
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import BLOCK_VALUES, Preprocessor, in_blocks, learn
from lcgui.core.models.curves import Curves, timed
from lcgui.core.models.knn import votes
from lcgui.core.models.knn.choosing_k import count_calls, curve_steps, folds_partition
from lcgui.core.models.knn.neighbours import Index, is_complete
from lcgui.core.models.linear.prepared import make_room
from lcgui.core.models.run import Learner, Model, Run
from lcgui.core.models.settings import PARAMS, Settings

if TYPE_CHECKING:
    from lcgui.core.models.knn.regions import Picture

Keeper = Callable[[slice, np.ndarray, np.ndarray], None]
"""Takes a batch's place among the samples, its distances and its neighbours."""

_BATCH_NEIGHBOURS, _BATCH_VALUES = 500_000, 8_000_000
_WHAT = "Finding neighbours"


@dataclass(frozen=True, eq=False)
class KnnModel:
    """The training samples, ready to be searched."""

    index: Index
    """Holds the samples as distances see them: filled, and standardised if the model is."""
    labels: np.ndarray
    """(len(rows),) int16 indices into `classes`."""
    classes: np.ndarray
    rows: np.ndarray
    k: int
    learnt: Preprocessor | None = None
    """None if the training rows were used as they are."""
    standardized: bool = False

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
        return self.learnt or finish(learn(self.index.points, everything, standardize=False))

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
        from lcgui.core.models.knn.regions import render

        before = None
        if previous and isinstance(previous[0], KnnModel) and previous[1].grid == grid:
            before = previous[0]._picture(grid), previous[1].codes
        return Regions(grid, (yield from render(self._picture(grid), before)))

    def section(self, origin: np.ndarray, basis: np.ndarray) -> None:
        return None

    def search(
        self, X: np.ndarray, k: int, keep: Keeper, rows: np.ndarray | None = None
    ) -> Task[None]:
        """Find k neighbours for some rows of X, or for all, a batch at a time."""
        X = Preprocessor.plain(self.features).checked(X)
        count = len(X if rows is None else rows)
        size = min(_BATCH_NEIGHBOURS // (k + len(self.classes)), _BATCH_VALUES // self.features)
        for part in slices(count, size):
            if part.start:
                yield Progress(part.start, count, _WHAT)
            batch = self._prepared(X[part] if rows is None else X.take(rows[part], axis=0))
            task = self.index.search(batch, k, count)
            keep(part, *(yield from stretch(task, part.start, part.stop, count, _WHAT)))

    def arrays(self) -> dict[str, np.ndarray]:
        """What `restore` needs, beside the settings."""
        arrays = {"points": self.index.points, "codes": self.classes[self.labels]}
        arrays |= {"rows": self.rows, "standardized": np.array(self.standardized)}
        return arrays | self.preprocessor.arrays()

    def _prepared(self, X: np.ndarray) -> np.ndarray:
        if self.standardized or not is_complete(X):
            X = self.preprocessor.apply(X)
            is_complete(X)  # standardising can take a value out of range
        return X

    def _picture(self, grid: Grid) -> "Picture":
        from lcgui.core.models.knn.regions import Picture

        if self.features != 2:
            raise LcguiError(f"Regions need a model of two features, not {self.features:,}.")
        if not np.isfinite(grid.bounds).all():
            raise LcguiError(f"The bounds must be finite, not {grid.bounds}.")
        height, width = grid.shape
        edges = np.column_stack([np.resize(axis, max(grid.shape)) for axis in (grid.xs, grid.ys)])
        xs, ys = self._prepared(edges).T
        samples = self.index.points, self.labels, self.classes
        return Picture(*samples, self.k, self.metric, xs[:width], ys[:height])


def standardizes(data: Dataset, settings: Settings) -> bool:
    """Left to us, only tables are standardised: other data has one unit for all its features.

    Two features stay as the canvas shows them, unless one would drown the other.
    """
    if settings.standardize is None:
        return data.layout.kind == "table" and (data.features > 2 or data.lopsided)
    return settings.standardize


def fit(problem: Problem, settings: Settings) -> KnnModel:
    """Remember the training rows. Any index over them is built when a search first needs it."""
    return finish(fitting(problem, settings))


def fitting(problem: Problem, settings: Settings) -> Task[KnnModel]:
    """`fit`, as a task."""
    X, rows = problem.data.X, problem.train
    if not len(rows):
        raise LcguiError("There are no training samples. Add some, or hold fewer out.")
    codes, standardize = problem.data.codes.take(rows), standardizes(problem.data, settings)
    if not standardize:
        whole = np.array_equal(rows, np.arange(len(X)))
        _claim_memory(problem, 0 if whole else X.itemsize)
        points = X if whole else X.take(rows, axis=0)
        if is_complete(points):
            return _model(points, codes, rows, settings)
        del points
    _claim_memory(problem, 8)
    learnt = yield from learn(X, rows, standardize=standardize)
    points = np.empty((len(rows), X.shape[1]))
    size = max(BLOCK_VALUES // X.shape[1], 1)
    yield from in_blocks(lambda part: learnt.write(X, rows[part], points[part]), len(rows), size)
    return replace(_model(points, codes, rows, settings), learnt=learnt, standardized=standardize)


def _claim_memory(problem: Problem, value_bytes: int) -> None:
    """Beside its copy of the training rows, a search keeps another in float32."""
    samples, features = len(problem.train), problem.data.features
    need = samples * features * (value_bytes + 4)
    check_memory(
        f"kNN on {samples:,} samples of {features:,} features", need, "Use a linear model."
    )
    if need > MODEL_BYTES / 3:
        make_room(need)


def _model(points: np.ndarray, codes: np.ndarray, rows: np.ndarray, settings: Settings) -> KnnModel:
    present = np.bincount(codes) > 0
    labels = (np.cumsum(present) - 1).astype(np.int16).take(codes)
    classes = np.flatnonzero(present).astype(np.int32)
    index = Index(points, settings.metric)
    return KnnModel(index, labels, classes, rows, min(settings.k, len(rows)))


def restore(arrays: Mapping[str, np.ndarray], settings: Settings) -> KnnModel:
    """The model that gave these `arrays`. They are checked, since the kernels trust them."""
    learnt = Preprocessor.restore(arrays)
    names = "points", "codes", "rows", "standardized"
    points, codes, rows, flag = (np.asarray(arrays.get(name)) for name in names)
    count = codes.size
    for name, sound in (
        ("codes", lambda: _are_indices(codes, count) and codes.max() < CLASSES),
        ("rows", lambda: _are_indices(rows, count)),
        ("points", lambda: points.shape == (count, learnt.features) and points.dtype.kind in "fiu"),
        ("points", lambda: is_complete(points)),
        ("standardized", lambda: flag.shape == () and flag.dtype == bool),
    ):
        if not sound():
            raise LcguiError(f"The saved model is damaged: its {name!r} is missing or malformed.")
    model = _model(points, codes.astype(np.int32), rows.astype(np.intp), settings)
    return replace(model, learnt=learnt if flag else learnt.unscaled(), standardized=bool(flag))


def _are_indices(array: np.ndarray, count: int) -> bool:
    return count > 0 and array.shape == (count,) and array.dtype.kind in "iu" and array.min() >= 0


def predict_ks(
    model: KnnModel, X: np.ndarray, ks: Sequence[int], rows: np.ndarray | None = None
) -> Task[np.ndarray]:
    """(len(ks), samples) the codes that each k predicts for X, or its `rows`, from one search."""
    used = np.array([model.with_k(k).k for k in ks])
    codes = np.empty((len(used), len(X if rows is None else rows)), np.int32)

    def keep(part: slice, _: np.ndarray, which: np.ndarray) -> None:
        codes[:, part] = model.classes[votes.winners(model.labels[which], used)]

    yield from model.search(X, int(used.max()), keep, rows)
    return codes


def cross_predict(
    data: Dataset,
    folds: Sequence[tuple[np.ndarray, np.ndarray]],
    ks: Sequence[int],
    settings: Settings,
) -> Task[list[np.ndarray]]:
    """`predict_ks` for each fold of (training rows, validation rows).

    The finished folds are each progress report's `partial`.
    """
    held_out = sum(len(held) for _, held in folds)
    what = f"Trying {len(ks):,} values of k on {held_out:,} samples"
    check_memory(what, 4 * len(ks) * held_out, "Try fewer values.")
    if not standardizes(data, settings) and folds_partition(data, folds, max(ks)):
        whole = fit(Problem.whole(data), settings)
        if whole.learnt is None and whole.index.shares_pairs(max(ks)):
            task = whole.index.search_across([held for _, held in folds], max(ks))
            found = yield from relay(task, lambda now: replace(now, what=_WHAT, partial=[]))
            return [whole.classes[votes.winners(whole.labels[one], np.array(ks))] for one in found]

    results: list[np.ndarray] = []

    def each() -> Task[None]:
        for fold, (rows, held) in enumerate(folds):
            place = fold, fold, len(folds), _WHAT
            if fold:
                yield Progress(*place[1:])
            model = yield from stretch(fitting(Problem(data, rows), settings), *place)
            task = predict_ks(model, data.X, ks, held)
            results.append((yield from stretch(task, fold, fold + 1, len(folds), _WHAT)))

    yield from relay(each(), lambda now: replace(now, partial=results[:]))
    return results


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    """With curves, a training sample is its own nearest neighbour."""
    return timed(_train(problem, settings, curves))


def _train(problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    model = yield from fitting(problem, settings)
    count = len(model.rows)
    steps = curve_steps(problem, settings.k) if scored else np.union1d(model.k, settings.k)
    curves = Curves(problem, len(steps), (), scored)
    message = f"The {model.k:,} nearest of {count:,} training samples vote."
    if settings.k > count:
        message = f"k is above the number of training samples, so all {count:,} of them vote."
    elif model.k == 1:
        message = f"The nearest of {count:,} training samples decides."
    settings = replace(settings, standardize=model.standardized)
    run = Run(problem, settings, model, model.with_k, steps, curves.lines, "converged", message, 0)

    done, total = 0, sum(map(len, curves.rows.values()))
    for column, rows in reversed(curves.rows.items()):  # validation, which matters more, is first
        lines = {name: line.copy() for name, line in curves.lines.items()}
        so_far = replace(run, curves=lines, status="running")
        task = count_calls(model, problem.data, rows, np.minimum(steps, count))
        counts = yield from stretch(task, done, done + len(rows), total, _WHAT, so_far)
        curves.score(column, 0, counts)
        done += len(rows)
    return run


LEARNER = Learner(("k", "metric", "standardize"), "k", train)
