"""Finding neighbours in many features by brute force, since a tree would rule out little."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product

import numpy as np

from lcgui.core.base import threads
from lcgui.core.base.pacing import run_workers, slices, without_progress
from lcgui.core.base.tasks import Task
from lcgui.core.kernels.nearest import byte_distances, distances
from lcgui.core.kernels.nearest.heap import offer_all, sort_heaps
from lcgui.core.kernels.vector.byte_sums import LEAST_FEATURES, SIDE
from lcgui.core.kernels.vector.lanes import LANES
from lcgui.core.models.knn import pooling

_CACHE_BYTES = 400_000
"""The size of a block of queries, so that it stays in the second-level cache."""
_STEP_BYTES = 400_000_000
_PRODUCT_QUERIES, _PRODUCT_POINTS, _PRODUCT_FEATURES = 256, 4096, 1024
_LARGEST_SQUARE = 1e36
_POOLED_POINTS = 252
_SINGLE_PAIR_COST = 4
"""A pair costs so many times more when it is measured alone."""
_MOST_SKIPS = 32


def as_bytes(X: np.ndarray) -> np.ndarray | None:
    """Return X as uint8 if that loses nothing and the rows are long enough to gain, or None."""
    if X.shape[1] < LEAST_FEATURES:
        return None
    if X.dtype == np.uint8:
        return X
    narrow = np.empty(X.shape, np.uint8)
    for part in (slice(1), *slices(len(X), _CACHE_BYTES // X.shape[1])):
        with np.errstate(invalid="ignore"):
            narrow[part] = X[part]
        if not np.array_equal(narrow[part], X[part]):
            return None
    return narrow


def measure(queries: np.ndarray, points: np.ndarray, l1: bool) -> np.ndarray:
    """Return (queries, points) exact sums."""
    out = np.zeros((len(queries), len(points)))
    in_bytes = queries.dtype == points.dtype == np.uint8
    kernels = byte_distances if in_bytes and points.shape[1] >= LEAST_FEATURES else distances
    kernels.measure(_read_only(queries), _read_only(points), l1, out)
    return out


def _read_only(X: np.ndarray) -> np.ndarray:
    """Return a read-only view. numba would compile each kernel again for writable arrays."""
    view = X.view()
    view.flags.writeable = False
    return view


def _block_shape(points: np.ndarray, pooled: bool) -> tuple[int, int]:
    """Return the numbers of queries and of points that make a few milliseconds of work."""
    row = points[0].nbytes
    height = max(min(_CACHE_BYTES // row, 128) // SIDE, 1) * SIDE
    return height, min(max(_STEP_BYTES // (height * row), 4), _POOLED_POINTS if pooled else 1024)


@dataclass(eq=False)
class _BlockMeasurer:
    """Measures one thread's blocks of pairs. With `means`, it skips those surely too far."""

    queries: np.ndarray
    points: np.ndarray
    l1: bool
    means: tuple[np.ndarray, np.ndarray] | None
    _skips: int = 0
    _next_skips: int = 0

    def block(self, part: slice, chunk: slice, *limits: np.ndarray) -> np.ndarray:
        """Return (part, chunk) sums.

        One that is above all the `limits` may be given as infinite.
        """
        queries, points = self.queries[part], self.points[chunk]
        self._skips -= 1
        if self.means and self._skips < 0 and all(limit.max() < np.inf for limit in limits):
            sums = measure(self.means[0][part], self.means[1][chunk], self.l1)
            runs = self.means[0].shape[1]
            bound = reduce(
                np.maximum, (pooling.upper_bound(limit, runs, self.l1) for limit in limits)
            )
            cells = np.flatnonzero(sums <= bound)
            if len(cells) * _SINGLE_PAIR_COST < sums.size:
                self._next_skips = 0
                sums.fill(np.inf)
                pairs = _read_only(queries), _read_only(points)
                byte_distances.measure_some(*pairs, self.l1, cells, sums.ravel())
                return sums
            # The limits may not be tight yet, or these are no pictures: try ever more rarely.
            self._skips, self._next_skips = (
                self._next_skips,
                min(4 * self._next_skips + 1, _MOST_SKIPS),
            )
        return measure(queries, points, self.l1)


def scan(
    queries: np.ndarray,
    points: np.ndarray,
    l1: bool,
    sums: np.ndarray,
    rows: np.ndarray,
    pooled: np.ndarray | None = None,
) -> Task[None]:
    """Search by measuring every pair, except those that the `pooled` points rule out."""
    height, width = _block_shape(points, pooled is not None)
    chunks = slices(len(points), width)
    means = (
        None if pooled is None else ((yield from without_progress(pooling.pool(queries))), pooled)
    )

    def worker(parts: Iterator[slice]) -> Iterator[float]:
        measurer = _BlockMeasurer(queries, points, l1, means)
        for part in parts:
            for chunk in chunks:
                block = measurer.block(part, chunk, sums[part, :1])
                offer_all(block, np.arange(chunk.start, chunk.stop), sums[part], rows[part])
                yield 1 / len(chunks)
            sort_heaps(sums[part], rows[part])

    yield from run_workers(worker, slices(len(queries), height))


def scan_across(
    points: np.ndarray, groups: Sequence[np.ndarray], l1: bool, sums: np.ndarray, rows: np.ndarray
) -> Task[None]:
    """Find each point's neighbours in the other groups, in the order of the groups' rows.

    A pair is measured once, for both of its points.
    """
    row_numbers = np.concatenate(groups).astype(np.intp)
    grouped, means = points.take(row_numbers, axis=0), None
    # Under L1 a pair is cheap, and with two limits to pass too few are ruled out.
    if not l1 and pooling.is_worthwhile(len(grouped), grouped, sums.shape[1]):
        pooled = yield from without_progress(pooling.pool(grouped))
        means = pooled, pooled
    height, width = _block_shape(points, means is not None)
    ends = np.cumsum([len(group) for group in groups]).tolist()
    spans = [(end - len(group), end) for end, group in zip(ends, groups, strict=True)]
    jobs = [
        (part, slices(other[1], width, other[0]))
        for (start, stop), other in combinations(spans, 2)
        for part in slices(stop, height, start)
    ]
    lock = threading.Lock()

    def worker(queue: Iterator[tuple[slice, list[slice]]]) -> Iterator[float]:
        measurer = _BlockMeasurer(grouped, grouped, l1, means)
        for part, chunks in queue:
            for chunk in chunks:
                with lock:
                    limits = sums[part, :1].copy(), sums[chunk, 0].copy()
                block = measurer.block(part, chunk, *limits)
                transposed = block.T.copy()
                with lock:
                    offer_all(block, row_numbers[chunk], sums[part], rows[part])
                    offer_all(transposed, row_numbers[part], sums[chunk], rows[chunk])
                yield 1 / len(chunks)

    yield from run_workers(worker, jobs)
    sort_heaps(sums, rows)


@dataclass(frozen=True, eq=False)
class Float32Rows:
    """Rows in float32, shifted and scaled to suit it. Their products shortlist L2 neighbours."""

    origin: np.ndarray
    factor: float
    values: np.ndarray
    squares: np.ndarray
    """The rows' squared lengths, padded by one vector.

    They are NaN where products might overflow.
    """


def to_float32(X: np.ndarray, like: Float32Rows | None = None) -> Task[Float32Rows]:
    if like is None:
        sample = X[:: max(1, len(X) // 8)].astype(np.float64)
        origin = sample.mean(0)
        spread = float(np.abs(sample - origin).max())
        factor = 1 / spread if spread > 1e-150 else 1.0
    else:
        origin, factor = like.origin, like.factor
    values, squares = np.empty(X.shape, np.float32), np.zeros(len(X) + LANES)

    def worker(parts: Iterator[slice]) -> Iterator[float]:
        for part in parts:
            distances.centre(_read_only(X[part]), origin, factor, values[part], squares[part])
            yield 1

    yield from run_workers(worker, slices(len(X), 1_000_000 // X.shape[1]))
    # The small addition widens the bound on the error, for values that underflow.
    return Float32Rows(
        origin, factor, values, np.where(squares < _LARGEST_SQUARE, squares + 1e-25, np.nan)
    )


def screen(
    queries: np.ndarray,
    points: np.ndarray,
    rounded: Float32Rows,
    sums: np.ndarray,
    rows: np.ndarray,
) -> Task[None]:
    """Search under L2 by matrix products. Only points within their rounding error are measured."""
    asked = yield from without_progress(to_float32(queries, rounded))
    chunks = slices(len(points), _PRODUCT_POINTS)
    # A sum's rounding grows with its length, so long rows are multiplied a block at a time.
    feature_blocks = slices(points.shape[1], _PRODUCT_FEATURES)
    error = (feature_blocks[0].stop + len(feature_blocks) + 16) * 1.01 * 2.0**-24
    parts = -(-len(queries) // (2 * _PRODUCT_QUERIES)) * 2
    height = max(-(-len(queries) // parts), 16)

    def worker(queue: Iterator[slice]) -> Iterator[float]:
        scratch = np.empty(height * chunks[0].stop + LANES, np.float32)
        shortlist = np.empty(chunks[0].stop, np.intp)
        for part in queue:
            heaps = sums[part].copy(), rows[part].copy(), sums[part], rows[part]
            for chunk, columns in product(chunks, feature_blocks):
                a, b = asked.values[part, columns], rounded.values[chunk, columns].T
                products = scratch[: len(a) * b.shape[1]].reshape(len(a), -1)
                with threads.serial_blas(), np.errstate(all="ignore"):
                    if columns.start:
                        products += a @ b
                    else:
                        np.matmul(a, b, out=products)
                if columns is feature_blocks[-1]:
                    bounds = scratch, b.shape[1], asked.squares[part], rounded.squares, error
                    exact = _read_only(queries[part]), _read_only(points), chunk.start
                    distances.screen(*bounds, *exact, *heaps, shortlist)
                yield 1 / (len(chunks) * len(feature_blocks))
            sort_heaps(sums[part], rows[part])

    yield from run_workers(worker, slices(len(queries), height))
