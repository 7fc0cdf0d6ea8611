"""Exact distances between rows of bytes, in whole numbers."""

import numpy as np

from lcgui.core.kernels.vector.byte_sums import (
    MOST_FEATURES,
    SIDE,
    l1_block,
    l1_pair,
    l2_block,
    l2_pair,
)
from lcgui.core.kernels.vector.compiling import kernel


@kernel()
def measure(queries: np.ndarray, points: np.ndarray, l1: bool, out: np.ndarray) -> None:
    """Add every pair's sum to `out`. Rows have at least `byte_sums.LEAST_FEATURES`."""
    features = queries.shape[1]
    for start in range(0, features, MOST_FEATURES):
        stop = min(start + MOST_FEATURES, features)
        for j in range(0, len(points), SIDE):
            for q in range(0, len(queries), SIDE):
                if l1:
                    sums = l1_block(queries, q, points, j, start, stop)
                else:
                    sums = l2_block(queries, q, points, j, start, stop)
                for cell in range(SIDE**2):
                    row, column = q + cell // SIDE, j + cell % SIDE
                    if (row < len(queries)) & (column < len(points)):
                        out[np.uint64(row), np.uint64(column)] += sums[cell]


@kernel()
def measure_some(
    queries: np.ndarray, points: np.ndarray, l1: bool, cells: np.ndarray, out: np.ndarray
) -> None:
    """Compute the sums at some `cells` of `out`, which is (queries, points), flat."""
    features = queries.shape[1]
    for i in range(len(cells)):
        q, j, total = cells[i] // len(points), cells[i] % len(points), 0.0
        for start in range(0, features, MOST_FEATURES):
            stop = min(start + MOST_FEATURES, features)
            if l1:
                total += l1_pair(queries, q, points, j, start, stop)[0]
            else:
                total += l2_pair(queries, q, points, j, start, stop)[0]
        out[cells[i]] = total
