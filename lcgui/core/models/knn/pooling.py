"""A lower bound on the distance between pictures, from the means of runs of their bytes.

The mean of a run's differences is no larger than they are, under either metric. Nearby pixels are
alike, so it is not much smaller either. So an eighth of the work rules out most pairs, exactly.
"""

from collections.abc import Iterator

import numpy as np

from lcgui.core.base.pacing import run_workers, slices
from lcgui.core.base.tasks import Task
from lcgui.core.kernels.vector.byte_sums import LEAST_FEATURES

RUN = 8
_LEAST_QUERIES = 128
"""The fewest queries for pooling. Pooling a row costs as much as measuring half so many."""
_BLOCK_BYTES = 250_000


def is_worthwhile(queries: int, points: np.ndarray, k: int) -> bool:
    """Return whether pooling saves time: rows are long bytes, the job is large and k is small."""
    long = points.dtype == np.uint8 and points.shape[1] >= 2 * RUN * LEAST_FEATURES
    return long and queries >= _LEAST_QUERIES and len(points) >= 512 + 64 * k


def pool(X: np.ndarray) -> Task[np.ndarray]:
    """Return (samples, runs) the means of the whole runs of bytes, rounded down."""
    means = np.empty((len(X), X.shape[1] // RUN), np.uint8)
    words = X[:, : means.shape[1] * RUN].view(np.uint64)
    odd, ones = np.uint64(0x00FF_00FF_00FF_00FF), np.uint64(0x0001_0001_0001_0001)

    def worker(parts: Iterator[slice]) -> Iterator[float]:
        for part in parts:  # NumPy's own sum over so short an axis is ten times slower
            pairs = (words[part] & odd) + (words[part] >> 8 & odd)
            means[part] = pairs * ones >> 51  # the top 16 bits hold the sum of all four
            yield 1

    yield from run_workers(worker, slices(len(X), _BLOCK_BYTES // X.shape[1]))
    return means


def upper_bound(sums: np.ndarray, runs: int, l1: bool) -> np.ndarray:
    """Return the largest sum between two rows' means, if the rows' own sum is at most `sums`.

    Rounding down moves each difference of two means by less than one.
    """
    return sums / RUN + runs if l1 else (np.sqrt(sums / RUN) + runs**0.5) ** 2
