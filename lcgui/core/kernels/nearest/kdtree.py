"""Searching a k-d tree: see `core.models.knn.kdtree` for its layout."""

import numpy as np

from lcgui.core.kernels.nearest.heap import offer, precedes
from lcgui.core.kernels.vector.compiling import inline, kernel
from lcgui.core.kernels.vector.lanes import LANES, at_most, first_bit, load, spread, store, term


@inline
def _to_box(boxes: np.ndarray, node: int, queries: np.ndarray, q: int, l1: bool) -> float:
    """Return the sum to a box. It is rounded as a point's is, so no point in the box is nearer."""
    result = 0.0
    for feature in range(queries.shape[1]):
        value = queries[q, feature]
        gap = max(boxes[node, 0, feature] - value, value - boxes[node, 1, feature], 0.0)
        result += term(gap, l1)
    return result


@kernel()
def search(
    leaves: np.ndarray,
    names: np.ndarray,
    boxes: np.ndarray,
    firsts: np.ndarray,
    queries: np.ndarray,
    l1: bool,
    sums: np.ndarray,
    rows: np.ndarray,
    nodes: np.ndarray,
    reaches: np.ndarray,
    budget: int,
) -> int:
    """Fill the heaps until about `budget` points are seen; return how many queries are done.

    `nodes` and `reaches` are scratch for a stack. `reaches` starts with one set of lanes.
    """
    count, features, width = leaves.shape
    for q in range(len(queries)):
        if budget < 0:
            return q
        nodes[LANES], reaches[LANES], top = 1, 0.0, LANES
        while top >= LANES:
            node, reach = nodes[top], reaches[top]
            top -= 1
            while node < count and precedes(reach, firsts[node], sums[q, 0], rows[q, 0]):
                left = _to_box(boxes, 2 * node, queries, q, l1)
                right = _to_box(boxes, 2 * node + 1, queries, q, l1)
                turn = precedes(right, firsts[2 * node + 1], left, firsts[2 * node])
                node, reach = 2 * node + turn, min(left, right)
                top += 1
                nodes[top], reaches[top] = node ^ 1, max(left, right)
            if not precedes(reach, firsts[node], sums[q, 0], rows[q, 0]):
                continue
            leaf = node - count
            budget -= width
            for start in range(0, width, LANES):
                each = spread(0.0)
                for feature in range(features):
                    values = load(leaves, (leaf * features + feature) * width + start)
                    each = each + term(values - queries[q, feature], l1)
                bits = at_most(each, sums[q, 0])
                store(reaches, 0, each)
                while bits:
                    lane = first_bit(bits)
                    bits &= bits - 1
                    offer(sums, rows, q, reaches[lane], names[leaf, start + lane])
                    budget -= 16
    return len(queries)
