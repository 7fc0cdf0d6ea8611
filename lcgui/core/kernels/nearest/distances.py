"""Distances in many features: more than one set of lanes."""

import numpy as np

from lcgui.core.kernels.nearest.heap import offer
from lcgui.core.kernels.vector.compiling import inline, kernel
from lcgui.core.kernels.vector.instructions import no_unrolling
from lcgui.core.kernels.vector.lanes import (
    LANES,
    first_bit,
    if_less,
    less,
    load,
    positions,
    spread,
    term,
    total,
)


@inline
def _sum(queries: np.ndarray, q: int, points: np.ndarray, j: int, l1: bool) -> float:
    features = queries.shape[1]
    a, b, last = q * features, j * features, features - LANES
    each = spread(0.0)
    for at in range(0, last, LANES):
        each = each + term(load(queries, a + at) - load(points, b + at), l1)
    rest = term(load(queries, a + last) - load(points, b + last), l1)
    return total(each + if_less(positions(), -features % LANES, 0.0, rest))


@kernel()
def measure(queries: np.ndarray, points: np.ndarray, l1: bool, out: np.ndarray) -> None:
    """Put every pair's sum in `out`, in float64."""
    for first in range(0, len(points), 4):  # which stay in the cache while the queries pass
        for q in range(len(queries)):
            for j in range(first, min(first + 4, len(points))):
                out[q, j] = _sum(queries, q, points, j, l1)
    no_unrolling()


@kernel()
def centre(
    X: np.ndarray, origin: np.ndarray, factor: float, out: np.ndarray, squares: np.ndarray
) -> None:
    """Shift and scale rows into float32, and give their squared lengths."""
    features = X.shape[1]
    for i in range(len(X)):
        for at in range(features):
            out[i, at] = (X[i, at] - origin[at]) * factor
        each, last = spread(0.0), features - LANES
        for at in range(0, last, LANES):
            each = each + term(load(out, i * features + at), False)
        rest = term(load(out, i * features + last), False)
        squares[i] = total(each + if_less(positions(), -features % LANES, 0.0, rest))


@kernel()
def screen(
    products: np.ndarray,
    count: int,
    query_squares: np.ndarray,
    point_squares: np.ndarray,
    error: float,
    queries: np.ndarray,
    points: np.ndarray,
    first: int,
    uppers: np.ndarray,
    upper_rows: np.ndarray,
    sums: np.ndarray,
    rows: np.ndarray,
    shortlist: np.ndarray,
) -> None:
    """Measure exactly, and offer, those of `count` points from `first` that may be near enough.

    A rough squared distance is out by less than `error` times the two squared lengths. `uppers`
    and `upper_rows` are heaps of the least upper bounds. `products` is (queries, count), flat. It
    and `point_squares` have a set of lanes to spare. An overflow gives NaN, which rules out none.
    """
    for q in range(len(queries)):
        own, listed = query_squares[q], 0
        for start in range(0, count, LANES):
            both = load(point_squares, first + start) + own
            lowers = both * (1 - error) - load(products, q * count + start) * 2.0
            bits = ~less(uppers[q, 0], lowers) & ((1 << min(LANES, count - start)) - 1)
            while bits:
                j = start + first_bit(bits)
                bits &= bits - 1
                product = products[q * count + j]
                upper = (point_squares[first + j] + own) * (1 + error) - product * 2.0
                offer(uppers, upper_rows, q, upper, j)
                shortlist[listed] = j
                listed += 1
        for i in range(listed):
            j = shortlist[i]
            product = products[q * count + j]
            lower = (point_squares[first + j] + own) * (1 - error) - product * 2.0
            if not uppers[q, 0] < lower:
                offer(sums, rows, q, _sum(queries, q, points, first + j, False), first + j)
