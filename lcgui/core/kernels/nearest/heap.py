"""The k nearest so far, as a heap with the last of them on top.

`sums` and `rows` are (queries, k). `sums` starts at infinity, and holds L1 distances or the squares
of L2 ones.
"""

import numpy as np

from lcgui.core.kernels.vector.compiling import inline, kernel


@inline
def precedes(a: float, a_row: int, b: float, b_row: int) -> bool:
    return (a < b) | ((a == b) & (a_row < b_row))


@inline
def _sink(sums: np.ndarray, rows: np.ndarray, q: int, size: int, value: float, row: int) -> None:
    """Put a neighbour in the place of the top one, among the first `size`."""
    at, child, one = np.uint64(0), np.uint64(1), np.uint64(1)
    while child < np.uint64(size):
        other = min(child + one, np.uint64(size - 1))
        child += np.uint64(precedes(sums[q, child], rows[q, child], sums[q, other], rows[q, other]))
        if not precedes(value, row, sums[q, child], rows[q, child]):
            break
        sums[q, at], rows[q, at] = sums[q, child], rows[q, child]
        at, child = child, child + child + one
    sums[q, at], rows[q, at] = value, row


@inline
def offer(sums: np.ndarray, rows: np.ndarray, q: int, value: float, row: int) -> None:
    if precedes(value, row, sums[q, 0], rows[q, 0]):
        _sink(sums, rows, q, sums.shape[1], value, row)


@kernel()
def offer_all(block: np.ndarray, names: np.ndarray, sums: np.ndarray, rows: np.ndarray) -> None:
    """Offer a (queries, points) block of sums. `names` holds the points' rows."""
    for q in range(len(block)):
        for j in range(len(names)):
            if block[q, j] <= sums[q, 0]:
                offer(sums, rows, q, block[q, j], names[j])


@kernel()
def sort_heaps(sums: np.ndarray, rows: np.ndarray) -> None:
    """Turn each heap into a list, nearest first."""
    for q in range(len(sums)):
        for last in range(sums.shape[1] - 1, 0, -1):
            value, row = sums[q, last], rows[q, last]
            sums[q, last], rows[q, last] = sums[q, 0], rows[q, 0]
            _sink(sums, rows, q, last, value, row)
