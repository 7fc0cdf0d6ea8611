"""Regions of a sum of trees, with no work for each tree at each pixel.

Each leaf is a rectangle of pixels. Its values are added at the four corners, with opposite signs.
Running sums across and then down turn the corners into the sum of all the trees at every pixel.
"""

import numpy as np

from lcgui.core.kernels.linear.regions import Array, decide, shade_by_probability
from lcgui.core.kernels.vector.compiling import inner, kernel
from lcgui.core.kernels.vector.instructions import borrow


def tree_rows(
    nodes: tuple[Array, ...], start: Array, averaged: bool, slack: float, classes: Array,
    xs: Array, ys: Array, codes: Array, shades: Array,
) -> int:  # fmt: skip
    """Paint a band of rows, and return the number of unsure pixels.

    `nodes` is feature, threshold, children, roots, columns and values. The sums begin at `start`.
    They are shaded as shares if `averaged`, and otherwise by their softmax.
    """
    corners = np.zeros((len(ys) + 1, len(classes), len(xs) + 1))
    changed = np.zeros(len(ys) + 1, bool)
    # Each rectangle on the stack has pixels of its own, and is cut from the one that is under it.
    _add_corners(*nodes, xs, ys, np.empty((len(xs) + len(ys), 5), np.int64), corners, changed)
    scratch = start[:, None].repeat(len(xs), 1), np.empty((3, len(xs))), np.empty(len(xs), "f4")
    return _paint(corners, changed, averaged, slack, classes, *scratch, codes, shades)


@inner()
def _first_change(centres: Array, first: int, end: int, threshold: float) -> int:
    """Return the first pixel on the other side of a threshold from `first`, or `end`."""
    side, low, high = centres[first] > threshold, first, end
    while high - low > 1:
        middle = (low + high) // 2
        if (centres[middle] > threshold) == side:
            low = middle
        else:
            high = middle
    return high


@kernel()
def _add_corners(
    feature: Array, threshold: Array, children: Array, roots: Array, columns: Array, values: Array,
    xs: Array, ys: Array, stack: Array, corners: Array, changed: Array,
) -> None:  # fmt: skip
    xs, ys, stack = borrow((xs, ys, stack))
    for tree in range(len(columns)):
        stack[0, 0], stack[0, 2], stack[0, 4] = roots[tree], len(xs), len(ys)
        stack[0, 1] = stack[0, 3] = 0
        top = 0
        while top >= 0:
            node = stack[top, 0]
            if children[node, 0] == node:
                left, right, low, high = stack[top, 1], stack[top, 2], stack[top, 3], stack[top, 4]
                changed[low] = changed[high] = True
                for column in range(values.shape[1]):
                    value, own = values[node, column], columns[tree] + column
                    corners[low, own, left] += value
                    corners[low, own, right] -= value
                    corners[high, own, left] -= value
                    corners[high, own, right] += value
                top -= 1
                continue
            centres, at = (ys, 3) if feature[node] else (xs, 1)
            first, end = stack[top, at], stack[top, at + 1]
            side = np.int64(centres[first] > threshold[node])
            cut = _first_change(centres, first, end, threshold[node])
            if cut < end:
                for part in range(5):
                    stack[top + 1, part] = stack[top, part]
                stack[top, 0], stack[top, at] = children[node, 1 - side], cut
                top += 1
                stack[top, at + 1] = cut
            stack[top, 0] = children[node, side]


@kernel()
def _paint(
    corners: Array, changed: Array, averaged: bool, slack: float, classes: Array, sums: Array,
    spare: Array, total: Array, codes: Array, shades: Array,
) -> int:  # fmt: skip
    classes, sums, spare, total = borrow((classes, sums, spare, total))
    codes, shades = borrow((codes, shades))
    unsure, in_row, width, count = 0, 0, codes.shape[1], len(classes)
    for y in range(len(codes)):
        if not changed[y]:
            for x in range(width):
                codes[y, x], shades[y, x] = codes[y - 1, x], shades[y - 1, x]
            unsure += in_row
            continue
        for own in range(count):
            across = 0.0
            for x in range(width):
                across += corners[y, own, x]
                sums[own, x] += across
        in_row = decide(sums, slack, classes, spare, codes[y])
        unsure += in_row
        if not averaged:
            shade_by_probability(False, sums, spare[0], total, shades[y])
            continue
        for x in range(width):
            total[x] = 0
        for own in range(count):
            for x in range(width):
                total[x] += np.float32(sums[own, x])
        for x in range(width):
            lead = np.float32(count * spare[0, x]) / total[x] - np.float32(1)
            shades[y, x] = np.int32(lead * np.float32(255 / (count - 1)) + np.float32(0.5))
    return unsure
