"""kNN regions by tiles, each of which hands a shorter list of points to its 4 x 4 parts.

The parts are tested together, one in each lane. At every pixel of a tile, the vote is that of the
`need` nearest of its *doubtful* points, added to the votes of those that were sure further up. A
sure point stays on the list only if it may be the nearest of its class, and so *settle* a tie.
"""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from lcgui.core.kernels.vector.compiling import inline, inner, kernel
from lcgui.core.kernels.vector.instructions import borrow
from lcgui.core.kernels.vector.lanes import (
    LANES,
    at_most,
    first_bit,
    higher,
    if_less,
    less,
    load,
    lower,
    spread,
    store,
    term,
)
from lcgui.core.kernels.vector.squares import SIDE, crossed, fill, opposite, point, sides

ROOT = 1024
"""The side of the largest tile. It is the first part of level 0, which lists all the points."""
LEVELS = 6
ALL = (1 << LANES) - 1
"""A bit for each part."""
ROW = 2 * LANES
"""The bit of a list's entry at which the point's row starts."""
LEFT, TOP, PENDING, MIXED, FIRST, END, CLASSES = range(7)
NEED, CODE, TIED = range(0, 3 * LANES, LANES)
SURE, DOUBTFUL, NEAR, FAR, TALLY = range(0, 5 * LANES, LANES)
SLOTS_EACH, SLOTS_SPARE = 4, 17
"""A list is long if its doubtful points exceed `SLOTS_EACH * need + SLOTS_SPARE`."""
_ROUNDING = 4e-15


class RegionInputs(NamedTuple):
    """The points, pixels and outputs, which all threads share."""

    points: np.ndarray
    labels: np.ndarray
    codes: np.ndarray
    """The code to paint for each class."""
    xs: np.ndarray
    ys: np.ndarray
    l1: bool
    k: int
    edits: np.ndarray
    """(edits, 2). If there are any, tiles that none reaches are left alone."""
    out: np.ndarray
    tied: np.ndarray
    """For each pixel, whether another class has as many votes as the winner. It may be empty."""


class RegionScratch(NamedTuple):
    """One thread's working memory. All but the last two have a row for each level's tile."""

    tiles: np.ndarray
    """`LEFT` and `TOP`; bits for the parts that are `PENDING`, and `MIXED`; its list's `FIRST` and
    `END`; and the number of `CLASSES` still in."""
    lists: np.ndarray
    """Sure points end at place k, and doubtful ones follow in the order of their rows. An entry
    has bits for the parts where it is doubtful, bits for those where it may settle, and its row."""
    rivals: np.ndarray
    """The classes still in."""
    alive: np.ndarray
    """For each class, bits for the parts where it may win or tie."""
    tallies: np.ndarray
    """For each class, lanes of its `SURE` and `DOUBTFUL` votes, and of the bounds `NEAR` and `FAR`
    on its nearest member."""
    answers: np.ndarray
    """Lanes of a mixed part's `NEED`, and of another's `CODE` and whether it is `TIED`."""
    lows: np.ndarray
    highs: np.ndarray


@inline
def _bounds(place: Any, edges: Any, reference: Any, margin: Any, l1: bool) -> tuple:
    """Return the range, over each part, of a point's distance less that of a reference point.

    Along each axis that difference is monotonic, so its extremes are at the sides.
    """
    gaps = term(place - edges, l1) - reference
    others = opposite(gaps)
    high = higher(gaps, others)
    slack = (high + margin) * _ROUNDING
    return crossed(lower(gaps, others) - slack), crossed(high + slack)


@inner()
def _ranked(values: np.ndarray, count: int, rank: int) -> tuple:
    """Return each lane's value of that rank in `count` sets, and its copies up to that rank."""
    low, high = spread(inf), spread(-inf)
    if rank > count:
        return low, low
    for j in range(count):
        each = load(values, j * LANES)
        low, high = lower(each, low), higher(each, high)
    # Close in on it: `before` values are below `low`, and `within` are not above `high`.
    before, within, passes = spread(0.0), spread(count), 0
    while True:
        high = if_less(before, rank - 1, high, low)
        low = if_less(rank, within, low, high)
        if not less(low, high):
            return low, rank - before
        passes += 1
        share = (rank - 0.5 - before) / (within - before - 1.0) if passes < 8 else spread(0.5)
        pivot = low + (high - low) * share
        pivot = if_less(pivot, high, higher(pivot, low), low)
        inside, below, above = spread(0.0), low, high
        for j in range(count):
            each = load(values, j * LANES)
            inside = if_less(pivot, each, inside, inside + 1.0)
            below = if_less(pivot, each, below, higher(each, below))
            above = if_less(pivot, each, lower(each, above), above)
        low, before = if_less(inside, rank, above, low), if_less(inside, rank, inside, before)
        high, within = if_less(inside, rank, high, below), if_less(inside, rank, within, inside)


@inline
def _mark_points(
    inputs: RegionInputs, scratch: RegionScratch, level: int, part: int, edges: Any, need: int
) -> Any:
    """Mark where each point matters, and tally its class. Return how many too many are doubtful."""
    points, labels, l1, lows, highs = (
        inputs.points,
        inputs.labels,
        inputs.l1,
        scratch.lows,
        scratch.highs,
    )
    tile, entries, tallies = scratch.tiles[level], scratch.lists[level], scratch.tallies[level]
    first, start, end = tile[FIRST], inputs.k + 1, tile[END]

    # The nearer the reference is to the points that matter, the tighter their bounds.
    least, most = spread(inf), spread(-inf)
    for j in range(first, end):
        place = point(points, entries[j] >> ROW)
        least, most = lower(place, least), higher(place, most)
    reference = term(lower(higher((edges + opposite(edges)) * 0.5, least), most) - edges, l1)
    margin = (reference + opposite(reference)) * 2.0 + 1e-290

    # A point is sure if it is wholly below the floor, and out if it is above the ceiling. A long
    # list has few sure points, and the least bounds of a few slots give almost as low a ceiling.
    slots = SLOTS_EACH * need + SLOTS_SPARE
    short, slot = end - start <= slots, 0
    for j in range(first, end):
        row = entries[j] >> ROW
        low, high = _bounds(point(points, row), edges, reference, margin, l1)
        if short:
            at = labels[row] * TALLY
            store(tallies, at + NEAR, lower(low, load(tallies, at + NEAR)))
            store(tallies, at + FAR, lower(high, load(tallies, at + FAR)))
            store(lows, slot * LANES, low)
        elif j >= start + slots:
            high = lower(high, load(highs, slot * LANES))
        store(highs, slot * LANES, high)
        slot = slot + (j >= start) if slot + 1 < slots else 0
    ceiling, _ = _ranked(highs, min(end - start, slots), need)
    floor = _ranked(lows, end - start, need + 1)[0] if short else spread(-inf)

    tile[PENDING] = ALL
    if len(inputs.edits) and need == inputs.k:  # after sure votes, the ceiling is short of the kth
        tile[PENDING] = 0
        for j in range(len(inputs.edits)):
            low, _ = _bounds(point(inputs.edits, j), edges, reference, margin, l1)
            tile[PENDING] |= at_most(low, ceiling)

    places, spare = spread(need), spread(-need)
    for j in range(first, end):
        row = entries[j] >> ROW
        low, high = _bounds(point(points, row), edges, reference, margin, l1)
        at, settles, doubts = labels[row] * TALLY, -(entries[j] >> (LANES + part) & 1), 0
        if j >= start:
            doubts, unsure = at_most(low, ceiling), if_less(ceiling, low, 0.0, 1.0)
            settles, spare = settles & doubts, spare + unsure
            if short:
                sure = if_less(high, floor, 1.0, 0.0)
                store(tallies, at + SURE, load(tallies, at + SURE) + sure)
                doubts, unsure, places = doubts & at_most(floor, high), unsure - sure, places - sure
            store(tallies, at + DOUBTFUL, load(tallies, at + DOUBTFUL) + unsure)
        entries[j] = (
            row << ROW | (settles & at_most(low, load(tallies, at + FAR))) << LANES | doubts
        )
    store(scratch.answers[level], NEED, places)
    return spare


@inline
def _decide_parts(inputs: RegionInputs, scratch: RegionScratch, level: int, spare: Any) -> None:
    """Find which classes are still in for each part, and which parts have one answer all over."""
    tile, entries, tallies = scratch.tiles[level], scratch.lists[level], scratch.tallies[level]
    rivals, alive, answers = scratch.rivals[level], scratch.alive[level], scratch.answers[level]
    lead, reach, second = spread(0.75), spread(inf), spread(0.0)  # to be in takes a whole vote
    for i in range(tile[CLASSES]):
        at = rivals[i] * TALLY
        fewest = load(tallies, at + SURE) + higher(load(tallies, at + DOUBTFUL) - spare, 0.0)
        far = load(tallies, at + FAR)
        reach = if_less(lead, fewest, far, if_less(fewest, lead, reach, lower(far, reach)))
        second, lead = higher(second, lower(fewest, lead)), higher(fewest, lead)
    code, top, staying, winning, two_stay, two_win = lead, lead, 0, 0, 0, 0
    for i in range(tile[CLASSES]):
        one = rivals[i]
        at = one * TALLY
        best = load(tallies, at + SURE) + lower(load(tallies, at + DOUBTFUL), load(answers, NEED))
        standing = if_less(reach, load(tallies, at + NEAR), best - 0.5, best)
        code = if_less(standing, lead, code, inputs.codes[one])
        top = if_less(standing, lead, top, best)
        stays, wins = at_most(lead, best), at_most(lead, standing)
        two_stay, two_win = two_stay | staying & stays, two_win | winning & wins
        staying, winning, alive[one] = staying | stays, winning | wins, stays
    store(answers, CODE, code)
    store(answers, TIED, if_less(second, top, 0.0, 1.0))
    mixed, end = two_win | two_stay & less(second, top), tile[FIRST]
    for j in range(tile[FIRST], tile[END]):
        row = entries[j] >> ROW
        marks = entries[j] & ((alive[inputs.labels[row]] & mixed) << LANES | mixed)
        entries[end] = row << ROW | marks
        end += marks != 0
    tile[MIXED], tile[END] = mixed, end


@inline
def _vote(
    inputs: RegionInputs, scratch: RegionScratch, level: int, part: int, edges: Any, need: int
) -> tuple:
    """Return the codes and ties of 4 x 4 pixels, by the same arithmetic as `predict`."""
    points, labels, codes, distances = inputs.points, inputs.labels, inputs.codes, scratch.highs
    tile, entries, tallies = scratch.tiles[level], scratch.lists[level], scratch.tallies[level]
    start, count = inputs.k + 1, tile[END] - inputs.k - 1
    for j in range(count):
        each = crossed(term(point(points, entries[start + j] >> ROW) - edges, inputs.l1))
        store(distances, j * LANES, each)
    last, places = _ranked(distances, count, need)
    for j in range(count):  # of those exactly as far as the last, the earliest rows vote
        each, at = load(distances, j * LANES), labels[entries[start + j] >> ROW] * TALLY
        level_with = if_less(last, each, 0.0, lower(places, 1.0))
        places = if_less(each, last, places, places - level_with)
        store(tallies, at, load(tallies, at) + if_less(each, last, 1.0, level_with))

    most = second = code = spread(0.0)
    for i in range(tile[CLASSES]):
        one = scratch.rivals[level, i]
        votes = load(tallies, one * TALLY)
        code = if_less(most, votes, codes[one], code)
        second, most = higher(second, lower(votes, most)), higher(votes, most)
    if at_most(most, second):
        closest = earliest = spread(inf)
        for j in range(tile[FIRST], tile[END]):
            if entries[j] >> (LANES + part) & 1:
                row = entries[j] >> ROW
                one, each = labels[row], crossed(term(point(points, row) - edges, inputs.l1))
                each = if_less(load(tallies, one * TALLY), most, inf, each)
                turn = if_less(each, closest, -1.0, if_less(closest, each, inf, row))
                code = if_less(turn, earliest, codes[one], code)
                closest, earliest = lower(each, closest), if_less(turn, earliest, row, earliest)
    return code, if_less(second, most, 0.0, 1.0)


@inline
def _enter_part(scratch: RegionScratch, level: int, part: int, start: int) -> int:
    """Give a part its list and its classes, at the next level. Return the list's length."""
    tile, entries, below = scratch.tiles[level], scratch.lists[level], scratch.lists[level + 1]
    first, end, classes, tallies = start, start, 0, scratch.tallies[level + 1]
    for j in range(tile[FIRST], tile[END]):
        entry = below[first - 1] = below[end] = entries[j]
        doubts = entry >> part & 1
        first, end = first - (entry >> (LANES + part) & (doubts ^ 1)), end + doubts
    for i in range(tile[CLASSES]):
        one = scratch.rivals[level + 1, classes] = scratch.rivals[level, i]
        classes += scratch.alive[level, one] >> part & 1
        at = one * TALLY
        store(tallies, at + SURE, scratch.tallies[level, at + SURE + part])
        store(tallies, at + DOUBTFUL, 0.0)
        store(tallies, at + NEAR, inf)
        store(tallies, at + FAR, inf)
    tile = scratch.tiles[level + 1]
    tile[FIRST], tile[END], tile[CLASSES] = first, end, classes
    return end - first


@kernel()
def paint(inputs: RegionInputs, scratch: RegionScratch, level: int, budget: int) -> int:
    """Work on the pending parts for about `budget` points. Return the level reached, or -1."""
    inputs, scratch = borrow((inputs, scratch))
    while level >= 0 and budget > 0:
        tile, answers = scratch.tiles[level], scratch.answers[level]
        if not tile[PENDING]:
            level -= 1
            continue
        part, size = first_bit(tile[PENDING]), ROOT >> 2 * level
        tile[PENDING] ^= 1 << part
        left, top = tile[LEFT] + (part & 3) * size, tile[TOP] + (part >> 2) * size
        if (left >= len(inputs.xs)) | (top >= len(inputs.ys)):
            continue
        code, tied = spread(answers[CODE + part]), spread(answers[TIED + part])
        if tile[MIXED] >> part & 1:
            budget -= _enter_part(scratch, level, part, inputs.k + 1) + 10
            edges = sides(inputs.xs, inputs.ys, left, top, size >> 2)
            need = np.int64(answers[NEED + part])
            if size > SIDE:
                level += 1
                scratch.tiles[level, LEFT], scratch.tiles[level, TOP] = left, top
                _decide_parts(
                    inputs, scratch, level, _mark_points(inputs, scratch, level, part, edges, need)
                )
                continue
            code, tied = _vote(inputs, scratch, level + 1, part, edges, need)
        fill(inputs.out, left, top, size, code)
        # A fresh picture starts with no ties, and its untouched pages cost nothing.
        if less(0.0, tied) | len(inputs.edits):
            fill(inputs.tied, left, top, size, tied)
    return level
