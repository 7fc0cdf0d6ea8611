"""kNN regions by a quadtree, in which each tile hands its quarters a shorter list of points.

A tile's list keeps the order of the rows. At every pixel of the tile, the vote is that of the
`need` nearest points of the list, added to the `banked` votes of points that were taken off it.
"""

from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from lcgui.core.kernels.vector.compiling import inner, kernel
from lcgui.core.kernels.vector.lanes import (
    LANES,
    at_most,
    bit_count,
    first_bit,
    higher,
    highest,
    if_less,
    less,
    load,
    lower,
    lowest,
    spread,
    store,
    term,
)

LEAF = 4
"""The side of the smallest tile, which has one pixel in each lane."""
_DIRECT = 160
"""A tile is worked out pixel by pixel once its points times its leaves come to no more."""
_BISECTIONS = 12
_ROUNDING = 4e-15
_MIXED, _UNREACHED = -1, -2


class Scene(NamedTuple):
    """What all threads share."""

    across: np.ndarray
    """For each column of leaves, its 16 pixels' x."""
    down: np.ndarray
    """For each row of leaves, its 16 pixels' y."""
    l1: bool
    k: int
    codes: np.ndarray
    """The code to paint for each class."""
    edits: np.ndarray
    """(2, a multiple of 16) x and y. If there are any, tiles that none reaches are left alone."""
    out: np.ndarray
    tied: np.ndarray
    """Like `out`, whether another class has as many votes as the winner. Empty if none can."""


class Desk(NamedTuple):
    """One thread's working memory. The class after the last stands for all that are out."""

    tiles: np.ndarray
    """A stack of (top, left, size, level), where `level` is that of the parent's list."""
    lists: np.ndarray
    """For each level: where its list starts, its length, `need`, and the classes still in."""
    boxes: np.ndarray
    """For each level, x0, x1, y0 and y1 of its list."""
    rivals: np.ndarray
    banked: np.ndarray
    x: np.ndarray
    y: np.ndarray
    label: np.ndarray
    low: np.ndarray
    high: np.ndarray
    kept: np.ndarray
    distances: np.ndarray
    counts: np.ndarray
    """For each class: its sure votes, its possible further ones, and its label from here on."""
    nearest: np.ndarray
    """For each class, bounds on the distance of its nearest member."""
    votes: np.ndarray


@inner(inline=True)
def _bounds(x: Any, y: Any, view: tuple, l1: bool) -> tuple:
    """The range, over a tile, of the points' distances less that of one reference point.

    Along each axis that difference is monotonic, so its extremes are at the tile's edges.
    """
    x0, x1, y0, y1, left, right, top, bottom, margin = view
    a, b = term(x - x0, l1) - left, term(x - x1, l1) - right
    c, d = term(y - y0, l1) - top, term(y - y1, l1) - bottom
    high = higher(a, b) + higher(c, d)
    slack = (high + margin) * _ROUNDING
    return lower(a, b) + lower(c, d) - slack, high + slack


@inner(inline=True)
def _cuts(
    low: np.ndarray, high: np.ndarray, count: int, need: int, least: float, most: float
) -> tuple:
    """A point is surely among the nearest if wholly below the first, and not if above the other."""
    floor, floor_end, ceiling_start, ceiling = least, most, least, most
    for _ in range(_BISECTIONS):
        a, b = (floor + floor_end) * 0.5, (ceiling_start + ceiling) * 0.5
        begun = ended = 0
        for j in range(0, count, LANES):
            begun += bit_count(less(load(low, j), a))
            ended += bit_count(less(load(high, j), b))
        floor = a if begun <= need else floor
        floor_end = a if begun >= need else floor_end
        ceiling_start = b if ended <= need else ceiling_start
        ceiling = b if ended >= need else ceiling
        if (begun == need) & (ended == need):
            break
    above, below = spread(inf), spread(-inf)
    for j in range(0, count, LANES):
        lows, highs = load(low, j), load(high, j)
        above = if_less(lows, floor, above, lower(lows, above))
        below = if_less(ceiling, highs, below, higher(highs, below))
    return lowest(above), highest(below)


@inner(inline=True)
def _narrow(
    scene: Scene, desk: Desk, level: int, x0: float, x1: float, y0: float, y1: float
) -> int:
    """Twice the class of a whole tile, and one more if it is tied throughout.

    Or else `_MIXED`, with the tile's list at the next level.
    """
    lists, boxes, rivals, banked = desk.lists, desk.boxes, desk.rivals, desk.banked
    x, y, label, low, high, kept = desk.x, desk.y, desk.label, desk.low, desk.high, desk.kept
    counts, nearest, l1, beaten = desk.counts, desk.nearest, scene.l1, len(scene.codes)
    start, count, need, classes = lists[level, 0], lists[level, 1], lists[level, 2], lists[level, 3]

    # The nearer the reference is to the points that matter, the tighter their bounds.
    u = min(max((x0 + x1) * 0.5, boxes[level, 0]), boxes[level, 1])
    v = min(max((y0 + y1) * 0.5, boxes[level, 2]), boxes[level, 3])
    a, b, c, d = term(u - x0, l1), term(u - x1, l1), term(v - y0, l1), term(v - y1, l1)
    view = (x0, x1, y0, y1, a, b, c, d, 2 * (a + b + c + d) + 1e-290)
    least, most = spread(inf), spread(-inf)
    for j in range(0, count, LANES):
        lows, highs = _bounds(load(x, start + j), load(y, start + j), view, l1)
        store(low, j, lows)
        store(high, j, highs)
        least, most = lower(lows, least), higher(highs, most)
    floor, ceiling = _cuts(low, high, count, need, lowest(least), highest(most))

    edits = scene.edits.shape[1]
    if edits and need == scene.k:  # with votes banked, the ceiling may be short of the kth
        reached = 0
        for j in range(0, edits, LANES):
            lows, _ = _bounds(load(scene.edits, j), load(scene.edits, edits + j), view, l1)
            reached |= at_most(lows, ceiling)
        if not reached:
            return _UNREACHED

    for i in range(classes):
        one = rivals[level, i]
        counts[one, 0], counts[one, 1] = banked[level, one], 0
        nearest[one, 0] = nearest[one, 1] = inf
    left = 0
    sure = np.int64(0)
    for j in range(0, count, LANES):
        bits = at_most(load(low, j), ceiling)
        while bits:
            at = j + first_bit(bits)
            bits &= bits - 1
            one, unsure = label[start + at], np.int64(high[at] >= floor)
            counts[one, unsure] += 1
            nearest[one, 0] = min(nearest[one, 0], low[at])
            nearest[one, 1] = min(nearest[one, 1], high[at])
            kept[left] = at
            left += 1
            sure += 1 - unsure

    leader, lead, lead_reach, second = -1, -1, inf, -1
    for i in range(classes):
        one = rivals[level, i]
        fewest = counts[one, 0] + max(0, counts[one, 1] - (left - need))
        second = max(second, min(fewest, lead))
        if (fewest > lead) | ((fewest == lead) & (nearest[one, 1] < lead_reach)):
            leader, lead, lead_reach = one, fewest, nearest[one, 1]
    alive = winners = 0
    ties = len(scene.tied) > 0
    for i in range(classes):
        one = rivals[level, i]
        best = counts[one, 0] + min(need - sure, counts[one, 1])
        wins = (best > lead) | ((best == lead) & (nearest[one, 0] <= lead_reach))
        stays = wins | (ties & (best == lead) & (best > 0))
        winners += wins
        counts[one, 2] = one if stays else beaten
        rivals[level + 1, alive] = one
        banked[level + 1, one] = banked[level, one]
        alive += stays
    if alive == 1:
        return 2 * leader
    if (winners == 1) & (second == counts[leader, 0] + min(need - sure, counts[leader, 1])):
        return 2 * leader + 1

    # A sure point stays on the list only if it may have to settle a tied vote.
    first = end = start + (count + LANES - 1) // LANES * LANES
    counts[beaten, 2], nearest[beaten, 1] = beaten, -inf
    a, b, c, d = inf, -inf, inf, -inf
    for i in range(left):
        at = kept[i]
        one, u, v = counts[label[start + at], 2], x[start + at], y[start + at]
        if (high[at] < floor) & (low[at] > nearest[one, 1]):
            banked[level + 1, one] += 1
            need -= 1
        else:
            x[end], y[end], label[end] = u, v, one
            end += 1
            a, b, c, d = min(a, u), max(b, u), min(c, v), max(d, v)
    if (a == b) & (c == d):  # copies of one point, of which only the earliest count
        end = first + need
    store(x, end, nan)
    level += 1
    lists[level, 0], lists[level, 1] = first, end - first
    lists[level, 2], lists[level, 3] = need, alive
    boxes[level, 0], boxes[level, 1], boxes[level, 2], boxes[level, 3] = a, b, c, d
    return _MIXED


@inner(inline=True)
def _leaf(scene: Scene, desk: Desk, level: int, top: int, left: int) -> None:
    """Paint 4 x 4 pixels, by the same arithmetic as `predict`."""
    lists, label, distances, votes = desk.lists, desk.label, desk.distances, desk.votes
    start, count, need = lists[level, 0], lists[level, 1], lists[level, 2]
    x, y = load(scene.across, left * LEAF), load(scene.down, top * LEAF)
    low, high = spread(inf), spread(-inf)
    for j in range(count):
        each = term(x - desk.x[start + j], scene.l1) + term(y - desk.y[start + j], scene.l1)
        store(distances, j * LANES, each)
        low, high = lower(each, low), higher(each, high)

    # Close in on each pixel's last neighbour: `before` points are nearer than `low`, and `within`
    # are no farther than `high`.
    before, within, passes = spread(0.0), spread(count), 0
    while True:
        high = if_less(before, need - 1, high, low)
        low = if_less(need, within, low, high)
        if not less(low, high):
            break
        passes += 1
        share = (need - 0.5 - before) / (within - before - 1.0) if passes < 8 else spread(0.5)
        pivot = low + (high - low) * share
        pivot = if_less(pivot, high, higher(pivot, low), low)
        inside, below, above = spread(0.0), low, high
        for j in range(count):
            each = load(distances, j * LANES)
            inside = if_less(pivot, each, inside, inside + 1.0)
            below = if_less(pivot, each, below, higher(each, below))
            above = if_less(pivot, each, lower(each, above), above)
        low, before = if_less(inside, need, above, low), if_less(inside, need, inside, before)
        high, within = if_less(inside, need, high, below), if_less(inside, need, within, inside)

    most = spread(1.0)
    store(votes, len(scene.codes) * LANES, -inf)
    for i in range(lists[level, 3]):
        one = desk.rivals[level, i]
        store(votes, one * LANES, desk.banked[level, one])
    room = need - before  # for those exactly as far as the last neighbour, earliest row first
    for j in range(count):
        each, at = load(distances, j * LANES), label[start + j] * LANES
        tied = if_less(low, each, 0.0, lower(room, 1.0))
        room = if_less(each, low, room, room - tied)
        total = load(votes, at) + if_less(each, low, 1.0, tied)
        store(votes, at, total)
        most = higher(total, most)
    closest, winner = spread(inf), spread(0.0)
    for j in range(count):
        one = label[start + j]
        each = if_less(load(votes, one * LANES), most, inf, load(distances, j * LANES))
        winner = if_less(each, closest, one, winner)
        closest = lower(each, closest)

    out = scene.out
    store(distances, 0, winner)
    for lane in range(LANES):
        row, column = top + lane // LEAF, left + lane % LEAF
        if (row < out.shape[0]) & (column < out.shape[1]):
            out[np.uint64(row), np.uint64(column)] = scene.codes[np.uint64(distances[lane])]
    if len(scene.tied):
        leaders = spread(0.0)
        for i in range(lists[level, 3]):
            total = load(votes, desk.rivals[level, i] * LANES)
            leaders = if_less(total, most, leaders, leaders + 1.0)
        store(distances, 0, leaders)
        for lane in range(LANES):
            row, column = top + lane // LEAF, left + lane % LEAF
            if (row < out.shape[0]) & (column < out.shape[1]):
                scene.tied[np.uint64(row), np.uint64(column)] = distances[lane] > 1


@kernel()
def paint(scene: Scene, desk: Desk, pending: int, budget: int) -> int:
    """Work on the stack's `pending` tiles for about `budget` points; return how many remain."""
    tiles, out, across, down = desk.tiles, scene.out, scene.across, scene.down
    while pending and budget > 0:
        pending -= 1
        top, left = tiles[pending, 0], tiles[pending, 1]
        size, level = tiles[pending, 2], tiles[pending, 3]
        bottom, right = min(top + size, out.shape[0]), min(left + size, out.shape[1])
        x0, x1 = across[left * LEAF], across[min((left + size) * LEAF, len(across)) - 1]
        y0, y1 = down[top * LEAF], down[min((top + size) * LEAF, len(down)) - 1]
        budget -= desk.lists[level, 1] + 100
        verdict = _narrow(scene, desk, level, x0, x1, y0, y1)
        if verdict >= 0:
            code = scene.codes[verdict >> 1]
            for row in range(top, bottom):
                for column in range(left, right):
                    out[np.uint64(row), np.uint64(column)] = code
            # A fresh picture starts with no ties, and its untouched pages cost nothing.
            if len(scene.tied) and (verdict & 1 or scene.edits.shape[1]):
                for row in range(top, bottom):
                    for column in range(left, right):
                        scene.tied[np.uint64(row), np.uint64(column)] = verdict & 1
        elif verdict == _MIXED:
            work = desk.lists[level + 1, 1] * (size // LEAF) * (size // LEAF)
            direct = (size == LEAF) | (work <= _DIRECT)
            step = LEAF if direct else size // 2
            for row in range(top, bottom, step):
                for column in range(left, right, step):
                    if direct:
                        _leaf(scene, desk, level + 1, row, column)
                        budget -= 4 * desk.lists[level + 1, 1]
                    else:
                        tiles[pending, 0], tiles[pending, 1] = row, column
                        tiles[pending, 2], tiles[pending, 3] = step, level + 1
                        pending += 1
    return pending
