"""A network's passes, a tile of samples at a time: every layer runs while the tile is in cache.

A point is a flat float64 vector: for each unit, layer after layer, its weights and then its bias.
"""

from typing import NamedTuple

import numpy as np

from lcgui.core.kernels.linear.arithmetic import decay
from lcgui.core.kernels.linear.losses import softmax, tally
from lcgui.core.kernels.linear.objective import fetch_pace, multiply
from lcgui.core.kernels.linear.regions import Array, decide, shade_by_probability
from lcgui.core.kernels.linear.updates import UpdateRule, move
from lcgui.core.kernels.vector.compiling import ANY_ORDER, FUSED, inline, inner, kernel
from lcgui.core.kernels.vector.instructions import borrow, no_unrolling
from lcgui.core.kernels.vector.products import TILE_COLUMNS
from lcgui.core.kernels.vector.rows import add_up, copy, dot, fill

_NEGLIGIBLE = 1e-15
"""The penalty takes a dead unit's weights ever closer to 0, and subnormal numbers are slow."""


class PassScratch(NamedTuple):
    """One thread's scratch arrays. A layer uses the top left corner of its part of each."""

    sizes: np.ndarray
    """(layers + 1,) the terms, and then the units of each layer."""
    tanh: bool
    first: np.ndarray
    """(2, units, width) the first layer's weights, and their slopes."""
    later: np.ndarray
    """(2, layers, most units, most inputs) the other layers' weights, and their slopes."""
    back: np.ndarray
    """(layers, most inputs, most units) their weights, transposed."""
    bias: np.ndarray
    """(2, layers, most units) of float64, with its slopes."""
    values: np.ndarray
    """(2, layers, most units, height) what each unit gives out, and the slope along its sum."""
    spare: np.ndarray
    """(3, height) of float64."""


class DescentSteps(NamedTuple):
    """Some steps of descent, as `move` takes them."""

    rule: UpdateRule
    memory: np.ndarray
    steps: np.ndarray
    iteration: int


@inner(fastmath=FUSED)
def _pack(scratch: PassScratch, point: np.ndarray) -> None:
    """Copy a point into the layers' weights and biases."""
    scratch, point = borrow((scratch, point))
    at = 0
    for layer in range(len(scratch.sizes) - 1):
        inputs = scratch.sizes[layer]
        for unit in range(scratch.sizes[layer + 1]):
            given = point[at : at + inputs]
            row = scratch.later[0, layer, unit] if layer else scratch.first[0, unit]
            for j in range(inputs):
                row[j] = 0.0 if abs(given[j]) < _NEGLIGIBLE else given[j]
            for j in range(inputs if layer else 0):
                scratch.back[layer, j, unit] = row[j]
            scratch.bias[0, layer, unit] = point[at + inputs]
            at += inputs + 1
    no_unrolling()


@inner(fastmath=FUSED)
def _activate(tanh: bool, sums: np.ndarray) -> None:
    if tanh:
        for i in range(len(sums)):
            odds = decay(2.0 * abs(sums[i]))
            sums[i] = np.copysign((1 - odds) / (1 + odds), sums[i])
    else:
        for i in range(len(sums)):
            value = sums[i]
            sums[i] = 0 if value < 0 else value
    no_unrolling()


@inline
def _forward(scratch: PassScratch, narrow: bool, tile: np.ndarray) -> None:
    """Fill in what each unit gives out. The last layer gives its sums."""
    layers, ahead = len(scratch.sizes) - 1, np.intp(tile.ctypes.data) + tile.nbytes
    given, weights = tile, scratch.first[0]
    for layer in range(layers):
        units = scratch.sizes[layer + 1]
        sums = scratch.values[0, layer][:units]
        for unit in range(units):
            fill(sums[unit], scratch.bias[0, layer, unit])
        if layer:
            weights = scratch.later[0, layer][:units]
        pace = 0 if layer else fetch_pace(scratch.sizes[1], 2)
        multiply(narrow or layer > 0, weights, given, sums, ahead, pace)
        for unit in range(units if layer < layers - 1 else 0):
            _activate(scratch.tanh, sums[unit])
        given = sums


@inner(fastmath=FUSED)
def _backward(scratch: PassScratch, narrow: bool, tile: np.ndarray, slopes: np.ndarray) -> None:
    """Back-propagate the `slopes` along the scores, and add to those of every weight."""
    scratch, tile, slopes = borrow((scratch, tile, slopes))
    ahead = np.intp(tile.ctypes.data) + 3 * tile.nbytes // 2
    for layer in range(len(scratch.sizes) - 2, -1, -1):
        for unit in range(len(slopes)):
            scratch.bias[1, layer, unit] += add_up(slopes[unit])
        inputs, pace = scratch.sizes[layer], 0 if layer else fetch_pace(scratch.sizes[1], 2)
        given, out = tile, scratch.first[1]
        if layer:
            given = scratch.values[0, layer - 1][: -(-inputs // TILE_COLUMNS) * TILE_COLUMNS]
            out = scratch.later[1, layer]
        multiply(layer == 0 and not narrow, slopes, given, out, ahead, pace)
        if layer:
            earlier = scratch.values[1, layer - 1][:inputs]
            for unit in range(inputs):
                fill(earlier[unit], 0.0)
            multiply(layer > 0, scratch.back[layer][:inputs], slopes, earlier, ahead, pace)
            for unit in range(inputs):
                row, values = earlier[unit], given[unit]
                if scratch.tanh:
                    for i in range(len(row)):
                        row[i] *= 1 - values[i] * values[i]
                else:
                    for i in range(len(row)):
                        slope = row[i]
                        row[i] = slope if values[i] > 0 else 0
            slopes = earlier
    no_unrolling()


@inner(fastmath=ANY_ORDER)
def _penalise(
    scratch: PassScratch, point: np.ndarray, l2: float, l1: float, gradient: np.ndarray
) -> float:
    """Return the penalty. Unless `gradient` is empty, move the slopes there, and add its own."""
    scratch, point, gradient = borrow((scratch, point, gradient))
    at, squares, sizes = 0, 0.0, 0.0
    for layer in range(len(scratch.sizes) - 1):
        inputs = scratch.sizes[layer]
        for unit in range(scratch.sizes[layer + 1]):
            weights = point[at : at + inputs]
            for j in range(inputs):
                squares += weights[j] * weights[j]
                sizes += abs(weights[j])
            if len(gradient):
                out = gradient[at : at + inputs]
                row = scratch.later[1, layer, unit] if layer else scratch.first[1, unit]
                for j in range(inputs):
                    out[j] = row[j] + l2 * weights[j] + l1 * np.sign(weights[j])
                fill(row, 0.0)
                gradient[at + inputs] = scratch.bias[1, layer, unit]
                scratch.bias[1, layer, unit] = 0.0
            at += inputs + 1
    no_unrolling()
    # Beyond that, predictions could overflow.
    return l2 / 2 * squares + l1 * sizes if squares < 1e100 else np.inf


@kernel(fastmath=FUSED)
def score_points(
    scratch: PassScratch,
    terms: np.ndarray,
    narrow: bool,
    targets: np.ndarray,
    shares: np.ndarray,
    l2: float,
    l1: float,
    points: np.ndarray,
    losses: np.ndarray,
    counts: np.ndarray,
    gradient: np.ndarray,
    moves: DescentSteps,
) -> None:
    """Add to each point's loss and counts. `gradient`, unless it is empty, gets the last one's.

    `terms` is the tiles one above another, of which the last may be short unless they are `narrow`.
    If `moves` has steps, each point after the first is made by a step from the one before.
    """
    scratch, terms, targets, shares = borrow((scratch, terms, targets, shares))
    points, counts, gradient, moves = borrow((points, counts, gradient, moves))
    stride = scratch.first.shape[2] if narrow else targets.shape[1]
    scores = scratch.values[0, -1][: scratch.sizes[-1]]
    for index in range(len(losses)):
        _pack(scratch, points[index])
        for number in range(len(targets)):
            tile = terms[number * stride : (number + 1) * stride]
            _forward(scratch, narrow, tile)
            if counts.size:
                tally(scores, targets[number], scratch.spare, counts[index])
            softmax(scores, targets[number], shares[number], scratch.spare)
            losses[index] += dot(scratch.spare[0], shares[number])
            if len(gradient):
                _backward(scratch, narrow, tile, scores)
        losses[index] += _penalise(scratch, points[index], l2, l1, gradient)
        if len(moves.steps):
            point, step = points[index + 1], moves.steps[index]
            copy(point, points[index])
            move(moves.rule, point, gradient, moves.memory, step, moves.iteration + index)
    no_unrolling()


@kernel(fastmath=FUSED)
def last_layer_sums(
    scratch: PassScratch, point: np.ndarray, terms: np.ndarray, tile: np.ndarray, out: np.ndarray
) -> bool:
    """Put the last layer's sums for (samples, terms) in (units, samples). Say if all is finite.

    Unlike with BLAS, a sample's sums do not depend on the other samples.
    """
    scratch, terms, tile, out = borrow((scratch, terms, tile, out))
    _pack(scratch, point)
    height, not_finite = tile.shape[1], 0
    for start in range(0, len(terms), height):
        part = terms[start : start + height]
        for j in range(part.shape[1]):
            for i in range(len(part)):
                tile[j, i] = part[i, j]
            not_finite += _count_not_finite(tile[j][: len(part)])
        not_finite += _tile_sums(scratch, tile, out, start)
    no_unrolling()
    return not_finite == 0


@inline
def _tile_sums(scratch: PassScratch, tile: np.ndarray, out: np.ndarray, start: int) -> int:
    """Put a tile's sums in `out`, from a column on. Return how many are not finite."""
    height, not_finite = tile.shape[1], 0
    _forward(scratch, np.bool_(True), tile)  # for a plain True, numba compiles `multiply` again
    for unit in range(len(out)):
        row = out[unit][start : start + height]
        copy(row, scratch.values[0, -1, unit])
        not_finite += _count_not_finite(row)
    return not_finite


@inline
def _count_not_finite(values: np.ndarray) -> int:
    count = 0
    for i in range(len(values)):
        count += not abs(values[i]) < 1e300
    return count


def paint_scores(
    scores: np.ndarray, slack: float, classes: np.ndarray, codes: np.ndarray, shades: np.ndarray
) -> int:
    """Paint pixels from (classes, pixels) scores. Return the number of unsure pixels."""
    spare, total = np.empty((3, len(codes))), np.empty(len(codes), np.float32)
    return _paint_scores(scores, slack, classes, spare, total, codes, shades)


@kernel(fastmath=FUSED)
def _paint_scores(
    scores: np.ndarray,
    slack: float,
    classes: np.ndarray,
    spare: np.ndarray,
    total: np.ndarray,
    codes: np.ndarray,
    shades: np.ndarray,
) -> int:
    scores, classes, spare = borrow((scores, classes, spare))
    total, codes, shades = borrow((total, codes, shades))
    unsure = decide(scores, slack, classes, spare, codes)
    shade_by_probability(False, scores, spare[0], total, shades)
    return unsure


def paint_plane(
    scratch: PassScratch,
    point: np.ndarray,
    tile: np.ndarray,
    slack: float,
    classes: np.ndarray,
    *band: Array,
) -> int:
    """Paint a network whose two terms are the `band`'s x and y, as `linear_rows` does.

    Return the number of unsure pixels, or -1 on overflow.
    """
    width = len(band[0])
    lines = np.empty((len(classes), width)), np.empty((3, width)), np.empty(width, np.float32)
    return _paint_plane(scratch, point, tile, slack, classes, *band, *lines)


@kernel(fastmath=FUSED)
def _paint_plane(
    scratch: PassScratch, point: Array, tile: Array, slack: float, classes: Array,
    xs: Array, ys: Array,
    codes: Array, shades: Array, scores: Array, spare: Array, total: Array,
) -> int:  # fmt: skip
    scratch, tile, classes, xs, codes, shades = borrow((scratch, tile, classes, xs, codes, shades))
    scores, spare, total = borrow((scores, spare, total))
    _pack(scratch, point)
    unsure, not_finite, height = 0, _count_not_finite(xs) + _count_not_finite(ys), tile.shape[1]
    for y in range(len(ys)):
        fill(tile[1], ys[y])
        for start in range(0, len(xs), height):
            part = xs[start : start + height]
            copy(tile[0][: len(part)], part)
            not_finite += _tile_sums(scratch, tile, scores, start)
        unsure += _paint_scores(scores, slack, classes, spare, total, codes[y], shades[y])
    no_unrolling()
    return -1 if not_finite else unsure
