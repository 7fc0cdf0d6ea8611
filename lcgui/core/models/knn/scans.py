"""Neighbours in many features, where no index rules much out and every pair is looked at."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from lcgui.core.base import threads
from lcgui.core.base.pacing import paced, slices, unmeasured
from lcgui.core.base.tasks import Task
from lcgui.core.kernels.nearest import byte_distances, distances
from lcgui.core.kernels.nearest.heap import offer_all, settle
from lcgui.core.kernels.vector.byte_sums import LEAST_FEATURES
from lcgui.core.kernels.vector.lanes import LANES

_CACHE_BYTES = 400_000
"""A block of queries stays in the second-level cache while the points pass."""
_STEP_BYTES = 400_000_000
_PRODUCT_QUERIES, _PRODUCT_POINTS, _PRODUCT_FEATURES = 256, 4096, 1024
_LARGEST_SQUARE = 1e36


def as_bytes(X: np.ndarray) -> np.ndarray | None:
    """X as uint8, if that loses nothing and the rows are long enough to gain by it."""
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
    """(queries, points) exact sums."""
    out = np.zeros((len(queries), len(points)))
    in_bytes = queries.dtype == points.dtype == np.uint8
    kernels = byte_distances if in_bytes and points.shape[1] >= LEAST_FEATURES else distances
    kernels.measure(_frozen(queries), _frozen(points), l1, out)
    return out


def _frozen(X: np.ndarray) -> np.ndarray:
    """A read-only view: numba would compile each kernel again for writable arrays."""
    view = X.view()
    view.flags.writeable = False
    return view


def _block_shape(points: np.ndarray) -> tuple[int, int]:
    """How many queries, and how many points, make a few milliseconds of work."""
    row = points[0].nbytes
    height = min(max(_CACHE_BYTES // row // 4 * 4, 4), 128)
    return height, min(max(_STEP_BYTES // (height * row), 4), 1024)


def scan(
    queries: np.ndarray, points: np.ndarray, l1: bool, sums: np.ndarray, rows: np.ndarray
) -> Task[None]:
    """Measure every pair."""
    height, width = _block_shape(points)
    chunks = slices(len(points), width)

    def worker(parts: Iterator[slice]) -> Iterator[float]:
        for part in parts:
            for chunk in chunks:
                block = measure(queries[part], points[chunk], l1)
                offer_all(block, np.arange(chunk.start, chunk.stop), sums[part], rows[part])
                yield 1 / len(chunks)
            settle(sums[part], rows[part])

    yield from paced(worker, slices(len(queries), height))


def scan_across(
    points: np.ndarray, groups: Sequence[np.ndarray], l1: bool, sums: np.ndarray, rows: np.ndarray
) -> Task[None]:
    """Each point's neighbours in the other groups, in the order of the groups' rows.

    A pair is measured once and serves both of its points.
    """
    height, width = _block_shape(points)
    names = np.concatenate(groups).astype(np.intp)
    grouped = points.take(names, axis=0)
    ends = np.cumsum([len(group) for group in groups]).tolist()
    spans = [(end - len(group), end) for end, group in zip(ends, groups, strict=True)]
    jobs = [
        (part, slices(other[1], width, other[0]))
        for (start, stop), other in combinations(spans, 2)
        for part in slices(stop, height, start)
    ]
    lock = threading.Lock()

    def worker(queue: Iterator[tuple[slice, list[slice]]]) -> Iterator[float]:
        for part, chunks in queue:
            for chunk in chunks:
                block = measure(grouped[part], grouped[chunk], l1)
                turned = block.T.copy()
                with lock:
                    offer_all(block, names[chunk], sums[part], rows[part])
                    offer_all(turned, names[part], sums[chunk], rows[chunk])
                yield 1 / len(chunks)

    yield from paced(worker, jobs)
    settle(sums, rows)


@dataclass(frozen=True, eq=False)
class Rough:
    """Rows in float32, shifted and scaled to suit it. Their products shortlist L2 neighbours."""

    origin: np.ndarray
    factor: float
    values: np.ndarray
    squares: np.ndarray
    """The rows' squared lengths, NaN where products might overflow, and a set of lanes to spare."""


def roughen(X: np.ndarray, like: Rough | None = None) -> Task[Rough]:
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
            distances.centre(_frozen(X[part]), origin, factor, values[part], squares[part])
            yield 1

    yield from paced(worker, slices(len(X), 1_000_000 // X.shape[1]))
    # The small addition makes room, in the bound on the error, for values that underflow.
    return Rough(
        origin, factor, values, np.where(squares < _LARGEST_SQUARE, squares + 1e-25, np.nan)
    )


def screen(
    queries: np.ndarray, points: np.ndarray, rough: Rough, sums: np.ndarray, rows: np.ndarray
) -> Task[None]:
    """L2 by matrix products, measuring only the points that their rounding leaves in doubt."""
    asked = yield from unmeasured(roughen(queries, rough))
    chunks = slices(len(points), _PRODUCT_POINTS)
    # A sum's rounding grows with its length, so long rows are multiplied a stretch at a time.
    stretches = slices(points.shape[1], _PRODUCT_FEATURES)
    error = (stretches[0].stop + len(stretches) + 16) * 1.01 * 2.0**-24
    parts = -(-len(queries) // (2 * _PRODUCT_QUERIES)) * 2
    height = max(-(-len(queries) // parts), 16)

    def worker(queue: Iterator[slice]) -> Iterator[float]:
        room = np.empty(height * chunks[0].stop + LANES, np.float32)
        shortlist = np.empty(chunks[0].stop, np.intp)
        for part in queue:
            heaps = sums[part].copy(), rows[part].copy(), sums[part], rows[part]
            for chunk, stretch in product(chunks, stretches):
                a, b = asked.values[part, stretch], rough.values[chunk, stretch].T
                products = room[: len(a) * b.shape[1]].reshape(len(a), -1)
                with threads.serial_blas(), np.errstate(all="ignore"):
                    if stretch.start:
                        products += a @ b
                    else:
                        np.matmul(a, b, out=products)
                if stretch is stretches[-1]:
                    bounds = room, b.shape[1], asked.squares[part], rough.squares, error
                    exact = _frozen(queries[part]), _frozen(points), chunk.start
                    distances.screen(*bounds, *exact, *heaps, shortlist)
                yield 1 / (len(chunks) * len(stretches))
            settle(sums[part], rows[part])

    yield from paced(worker, slices(len(queries), height))
