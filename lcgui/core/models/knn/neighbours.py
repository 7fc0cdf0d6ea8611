"""Exact nearest neighbours, by the fastest method for the job. All give the same answer.

Neighbours are ranked by *sums*, in float64: of the absolute differences for L1, and of the squared
differences for L2. Equal sums go to the earlier row.

With few features, a small job uses NumPy alone and a large one uses `kdtree`. With many, `scans`
measures the pairs: in integers if all values are bytes, and helped by `pooling` for pictures.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_workers, slices, without_progress
from lcgui.core.base.tasks import Task

if TYPE_CHECKING:
    from lcgui.core.models.knn.kdtree import KdTree
    from lcgui.core.models.knn.scans import Float32Rows

FEW_FEATURES = 16
"""The most features that are summed in order, so that NumPy and the kernels round alike."""
SMALL_JOB = 5_000_000
"""The most pairs in a search that NumPy finishes long before numba could be imported."""
_NUMPY_PAIRS = 300_000_000
"""The total pairs after which small searches use numba too. They take as long as compiling."""
LARGEST = 1e150
"""The largest value that is allowed. Beyond it, squares could overflow."""
_FEW_QUERIES = 16
_BLOCK_PAIRS = 65_536


class NeighbourIndex:
    """Searches some points for neighbours. What a method builds is kept for the next search."""

    _numpy_pairs_left = _NUMPY_PAIRS

    def __init__(self, points: np.ndarray, metric: str) -> None:
        self.points = _plain(points)
        self.metric = metric
        self._l1 = metric == "l1"
        self._tree: KdTree | None = None
        self._float32: Float32Rows | None = None
        self._pooled: np.ndarray | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the points and the metric. The rest is laid out for this processor."""
        return {"points": self.points, "metric": self.metric}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(NeighbourIndex(state["points"], state["metric"])))

    @staticmethod
    def prefer_compiled() -> None:
        """Use numba from now on, even in small jobs. This is for callers that will run many."""
        NeighbourIndex._numpy_pairs_left = 0

    def search(
        self, queries: np.ndarray, k: int, expected: int = 0
    ) -> Task[tuple[np.ndarray, np.ndarray]]:
        """Return (queries, k) distances and rows, nearest first.

        `expected` counts all the queries of a job that comes in batches.
        """
        queries, expected = _plain(queries), max(expected, len(queries))
        sums, rows = _empty_heaps(len(queries), k)
        if self.points.shape[1] > FEW_FEATURES:
            yield from self._search_many(queries, expected, sums, rows)
        elif self._needs_tree(expected, k):
            from lcgui.core.models.knn import kdtree

            self._tree = self._tree or (yield from without_progress(kdtree.build(self.points)))
            yield from self._tree.search(queries, self._l1, sums, rows)
            self.prefer_compiled()
        else:
            NeighbourIndex._numpy_pairs_left -= len(queries) * len(self.points)
            yield from self._sort_all(queries, self.points, sums, rows)
        return (sums if self._l1 else np.sqrt(sums, out=sums)), rows

    def shares_pairs(self, k: int) -> bool:
        """Return whether a search measures every pair, so that `search_across` halves the work."""
        many = self.points.shape[1] > FEW_FEATURES
        return many and not self._is_large(k) and (self._l1 or self._bytes is not None)

    def search_across(self, groups: Sequence[np.ndarray], k: int) -> Task[list[np.ndarray]]:
        """Return, for each group of rows, (rows, k) their neighbours in the other groups."""
        from lcgui.core.models.knn import scans

        sums, rows = _empty_heaps(sum(map(len, groups)), k)
        points = self.points if self._bytes is None else self._bytes
        yield from scans.scan_across(points, groups, self._l1, sums, rows)
        return np.split(rows, np.cumsum([len(group) for group in groups[:-1]]))

    def _is_large(self, k: int) -> bool:
        """Return whether sorting all the points costs less than keeping a heap of k."""
        return k > 32 + len(self.points) // 64

    def _needs_tree(self, queries: int, k: int) -> bool:
        pairs = queries * len(self.points)
        if self._is_large(k) or pairs < _BLOCK_PAIRS // 2:
            return False
        if queries < _FEW_QUERIES:
            return self._tree is not None and NeighbourIndex._numpy_pairs_left <= 0
        return pairs > SMALL_JOB or NeighbourIndex._numpy_pairs_left <= 0

    @cached_property
    def _bytes(self) -> np.ndarray | None:
        from lcgui.core.models.knn import scans

        return scans.as_bytes(self.points)

    def _search_many(
        self, queries: np.ndarray, expected: int, sums: np.ndarray, rows: np.ndarray
    ) -> Task[None]:
        from lcgui.core.models.knn import pooling, scans

        points, narrow = self.points, scans.as_bytes(queries)
        in_bytes = False
        if narrow is not None and self._bytes is not None:
            queries, points, in_bytes = narrow, self._bytes, True
        small = expected < _FEW_QUERIES or expected * points.size < SMALL_JOB
        if self._is_large(sums.shape[1]) and sums.shape[1] > len(points) // 8:
            yield from self._sort_all(queries, points, sums, rows)
        elif in_bytes and pooling.is_worthwhile(expected, points, sums.shape[1]):
            if self._pooled is None:
                self._pooled = yield from without_progress(pooling.pool(points))
            yield from scans.scan(queries, points, self._l1, sums, rows, self._pooled)
        elif self._l1 or in_bytes or small:
            yield from scans.scan(queries, points, self._l1, sums, rows)
        else:
            self._float32 = self._float32 or (yield from without_progress(scans.to_float32(points)))
            yield from scans.screen(queries, points, self._float32, sums, rows)

    @cached_property
    def _columns(self) -> np.ndarray:
        return np.array(self.points.T, np.float64, order="C")

    def _measure(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return (queries, points) sums."""
        if points.shape[1] > FEW_FEATURES:
            from lcgui.core.models.knn import scans

            return scans.measure(queries, points, self._l1)
        sums = np.zeros((len(queries), len(points)))
        gaps, term = np.empty_like(sums), np.abs if self._l1 else np.square
        for asked, column in zip(queries.T, self._columns, strict=True):
            sums += term(np.subtract(asked[:, None], column, out=gaps), out=gaps)
        return sums

    def _sort_all(
        self, queries: np.ndarray, points: np.ndarray, sums: np.ndarray, rows: np.ndarray
    ) -> Task[None]:
        def worker(parts: Iterator[slice]) -> Iterator[float]:
            for part in parts:
                sums[part], rows[part] = _smallest(self._measure(queries[part], points), k)
                yield 1

        k, size = sums.shape[1], min(_BLOCK_PAIRS // len(points), 100_000_000 // points.size)
        yield from run_workers(worker, slices(len(queries), size))


def is_complete(X: np.ndarray) -> bool:
    """Return whether no value is missing. Raise an error if one is too large to measure with."""
    if X.dtype.kind != "f" or not X.size:
        return True
    least, most = float(X.min()), float(X.max())
    if max(-least, most) > LARGEST:
        raise LcguiError(
            "A value is infinite, or too large to work with. Rescale or remove that feature."
        )
    return least <= most


def _plain(X: np.ndarray) -> np.ndarray:
    """Return X in a form that the kernels take, and copy it only if needed."""
    known = X.dtype in (np.float64, np.float32, np.uint8)
    return np.ascontiguousarray(X, X.dtype if known else np.float64)


def _empty_heaps(queries: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full((queries, k), np.inf), np.zeros((queries, k), np.intp)


def _smallest(sums: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's k least values and their columns, as a stable sort would, but faster."""
    height, width = sums.shape
    starts = np.arange(height)[:, None]
    if k == 1:
        columns = sums.argmin(1)[:, None]
        return sums.take(columns + starts * width), columns
    if 2 * k < width:
        last = np.partition(sums, k - 1, axis=1)[:, k - 1 : k]
        chosen = sums <= last
        if np.count_nonzero(chosen) > height * k:
            spare = chosen.sum(1, keepdims=True) - k
            tied = sums == last
            chosen &= ~tied | (tied[:, ::-1].cumsum(1, dtype=np.int32)[:, ::-1] > spare)
        cells = np.flatnonzero(chosen).reshape(height, k)
        values, order = _smallest(sums.take(cells), k)
        return values, cells.take(order + starts * k) - starts * width
    order = np.argsort(sums, axis=1)
    values = sums.take(order + starts * width)
    rises = values[:, 1:] != values[:, :-1]
    if not rises.all():
        order[:, 1:] += rises.cumsum(1) << 32
        order.sort(axis=1)
        order &= (1 << 32) - 1
    return values[:, :k], order[:, :k]
