"""Points that lie at one place. The last one drawn would hide the others."""

from dataclasses import dataclass

import numpy as np

MOST = 1500
"""The most stacks that are drawn as such. A smaller one shows as its commonest class."""
KEY = "pies: the samples at one place, with their number"


@dataclass(frozen=True, eq=False)
class Stacks:
    rows: np.ndarray
    """One sample of each stack, the largest stack first."""
    counts: np.ndarray
    """(stacks, classes) the number of samples of each class."""
    single: np.ndarray
    """(samples,) whether each is drawn as usual."""


def _places(points: np.ndarray) -> np.ndarray | None:
    """Number the points' places from 0. Return None if every point has its own."""
    x, y = np.add(points.T, 0.0, dtype=np.float64, order="C").view(np.uint64)  # -0.0 becomes 0.0
    hashes = x.byteswap() * np.uint64(0x9E3779B97F4A7C15) + y
    if np.diff(np.sort(hashes)).all():
        return None
    return np.unique(hashes, return_inverse=True)[1]


def stacks(points: np.ndarray, codes: np.ndarray) -> Stacks:
    """Count the classes at each place that several points share."""
    if (places := _places(points)) is None:
        return Stacks(np.empty(0, np.intp), np.empty((0, 1), np.intp), np.ones(len(codes), bool))
    sizes, classes = np.bincount(places), int(codes.max()) + 1
    pairs = places * classes + codes
    kinds, rows, counts = np.unique(pairs, return_index=True, return_counts=True)
    by_size = np.lexsort((counts, kinds // classes))
    commonest = rows[by_size[np.diff(kinds[by_size] // classes, append=len(sizes)) > 0]]
    stacked = np.flatnonzero((sizes > 1) & np.isfinite(points[commonest]).all(1))
    largest = stacked[np.argsort(-sizes[stacked], kind="stable")[:MOST]]
    rank = np.full(len(sizes), len(largest))
    rank[largest] = np.arange(len(largest))
    table = np.zeros((len(largest) + 1, classes), np.intp)
    table[rank[kinds // classes], kinds % classes] = counts
    single = np.zeros(len(codes), bool)
    single[commonest[rank == len(largest)]] = True
    return Stacks(commonest[largest], table[:-1], single)
