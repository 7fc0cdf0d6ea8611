"""A network's passes, a tile of samples at a time: every layer runs while the tile is in cache.

A point is a flat float64 vector: for each unit, layer after layer, its weights and then its bias.
"""

from typing import NamedTuple

import numpy as np

from lcgui.core.kernels.linear.arithmetic import add_up, copy, decay, dot, fill
from lcgui.core.kernels.linear.codes import SOFTMAX_CODE
from lcgui.core.kernels.linear.losses import measure, tally
from lcgui.core.kernels.linear.objective import fetch_pace, multiply
from lcgui.core.kernels.linear.regions import Array, decide, shade_by_probability
from lcgui.core.kernels.linear.updates import Rule, move
from lcgui.core.kernels.vector.compiling import ANY_ORDER, FUSED, inner, kernel
from lcgui.core.kernels.vector.products import TILE_COLUMNS

_NEGLIGIBLE = 1e-15
"""The penalty takes a dead unit's weights ever closer to 0, and subnormal numbers are slow."""


class Room(NamedTuple):
    """What one thread works in. A layer uses the top left corner of its part of each array."""

    sizes: np.ndarray
    """(layers + 1,) the terms, and then the units of each layer."""
    tanh: bool
    first: np.ndarray
    """(2, units, width) the first layer's weights, and their slopes."""
    later: np.ndarray
    """(2, layers, most units, most inputs) likewise, of the other layers."""
    back: np.ndarray
    """(layers, most inputs, most units) their weights, transposed."""
    bias: np.ndarray
    """(2, layers, most units) of float64, with its slopes."""
    values: np.ndarray
    """(2, layers, most units, height) what each unit gives out, and the slope along its sum."""
    spare: np.ndarray
    """(3, height) of float64."""


class Moves(NamedTuple):
    """A stretch of descent, as `move` takes it."""

    rule: Rule
    memory: np.ndarray
    steps: np.ndarray
    iteration: int


@inner(fastmath=FUSED)
def _pack(room: Room, point: np.ndarray) -> None:
    at = 0
    for layer in range(len(room.sizes) - 1):
        inputs = room.sizes[layer]
        for unit in range(room.sizes[layer + 1]):
            given = point[at : at + inputs]
            row = room.later[0, layer, unit] if layer else room.first[0, unit]
            for j in range(inputs):
                row[j] = 0.0 if abs(given[j]) < _NEGLIGIBLE else given[j]
            for j in range(inputs if layer else 0):
                room.back[layer, j, unit] = row[j]
            room.bias[0, layer, unit] = point[at + inputs]
            at += inputs + 1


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


@inner(fastmath=FUSED)
def _forward(room: Room, narrow: bool, tile: np.ndarray) -> None:
    """Fill in what each unit gives out. The last layer gives its sums."""
    layers, ahead = len(room.sizes) - 1, np.intp(tile.ctypes.data) + tile.nbytes
    given, weights = tile, room.first[0]
    for layer in range(layers):
        units = room.sizes[layer + 1]
        sums = room.values[0, layer][:units]
        for unit in range(units):
            fill(sums[unit], room.bias[0, layer, unit])
        if layer:
            weights = room.later[0, layer][:units]
        multiply(
            narrow or layer > 0,
            weights,
            given,
            sums,
            ahead,
            0 if layer else fetch_pace(room.sizes[1], 2),
        )
        for unit in range(units if layer < layers - 1 else 0):
            _activate(room.tanh, sums[unit])
        given = sums


@inner(fastmath=FUSED)
def _backward(room: Room, narrow: bool, tile: np.ndarray, slopes: np.ndarray) -> None:
    """From the `slopes` along the scores, add to those of every weight."""
    ahead = np.intp(tile.ctypes.data) + 3 * tile.nbytes // 2
    for layer in range(len(room.sizes) - 2, -1, -1):
        for unit in range(len(slopes)):
            room.bias[1, layer, unit] += add_up(slopes[unit])
        inputs, pace = room.sizes[layer], 0 if layer else fetch_pace(room.sizes[1], 2)
        given, out = tile, room.first[1]
        if layer:
            given = room.values[0, layer - 1][: -(-inputs // TILE_COLUMNS) * TILE_COLUMNS]
            out = room.later[1, layer]
        multiply(layer == 0 and not narrow, slopes, given, out, ahead, pace)
        if layer:
            earlier = room.values[1, layer - 1][:inputs]
            for unit in range(inputs):
                fill(earlier[unit], 0.0)
            multiply(layer > 0, room.back[layer][:inputs], slopes, earlier, ahead, pace)
            for unit in range(inputs):
                row, values = earlier[unit], given[unit]
                if room.tanh:
                    for i in range(len(row)):
                        row[i] *= 1 - values[i] * values[i]
                else:
                    for i in range(len(row)):
                        slope = row[i]
                        row[i] = slope if values[i] > 0 else 0
            slopes = earlier


@inner(fastmath=ANY_ORDER)
def _penalise(room: Room, point: np.ndarray, l2: float, l1: float, gradient: np.ndarray) -> float:
    """Return the penalty. Unless `gradient` is empty, move the slopes there, and add its own."""
    at, squares, sizes = 0, 0.0, 0.0
    for layer in range(len(room.sizes) - 1):
        inputs = room.sizes[layer]
        for unit in range(room.sizes[layer + 1]):
            weights = point[at : at + inputs]
            for j in range(inputs):
                squares += weights[j] * weights[j]
                sizes += abs(weights[j])
            if len(gradient):
                out = gradient[at : at + inputs]
                row = room.later[1, layer, unit] if layer else room.first[1, unit]
                for j in range(inputs):
                    out[j] = row[j] + l2 * weights[j] + l1 * np.sign(weights[j])
                fill(row, 0.0)
                gradient[at + inputs] = room.bias[1, layer, unit]
                room.bias[1, layer, unit] = 0.0
            at += inputs + 1
    # Beyond that, predictions could overflow.
    return l2 / 2 * squares + l1 * sizes if squares < 1e100 else np.inf


@kernel(fastmath=FUSED)
def score_points(
    room: Room,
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
    moves: Moves,
) -> None:
    """Add to each point's loss and counts. `gradient`, unless it is empty, gets the last one's.

    `terms` is the tiles one above another, of which the last may be short unless they are `narrow`.
    If `moves` has steps, each point after the first is made by a step from the one before.
    """
    stride = room.first.shape[2] if narrow else targets.shape[1]
    scores = room.values[0, -1][: room.sizes[-1]]
    for index in range(len(losses)):
        _pack(room, points[index])
        for number in range(len(targets)):
            tile = terms[number * stride : (number + 1) * stride]
            _forward(room, narrow, tile)
            if counts.size:
                tally(scores, targets[number], room.spare, counts[index])
            measure(SOFTMAX_CODE, scores, targets[number], shares[number], room.spare)
            losses[index] += dot(room.spare[0], shares[number])
            if len(gradient):
                _backward(room, narrow, tile, scores)
        losses[index] += _penalise(room, points[index], l2, l1, gradient)
        if len(moves.steps):
            point, step = points[index + 1], moves.steps[index]
            copy(point, points[index])
            move(moves.rule, point, gradient, moves.memory, step, moves.iteration + index)


@kernel(fastmath=FUSED, unrolled=True)
def respond(
    room: Room, point: np.ndarray, terms: np.ndarray, tile: np.ndarray, out: np.ndarray
) -> bool:
    """Put the last layer's sums for (samples, terms) in (units, samples). Say if all is finite.

    Unlike BLAS, this rounds a sample alike in any company.
    """
    _pack(room, point)
    height, faults = tile.shape[1], 0
    for start in range(0, len(terms), height):
        part = terms[start : start + height]
        for j in range(part.shape[1]):
            for i in range(len(part)):
                tile[j, i] = part[i, j]
            faults += _faults(tile[j][: len(part)])
        faults += _answer(room, tile, out, start)
    return faults == 0


@inner(fastmath=FUSED)
def _answer(room: Room, tile: np.ndarray, out: np.ndarray, start: int) -> int:
    """Put a tile's sums in `out`, from a column on. Return how many are not finite."""
    height, faults = tile.shape[1], 0
    _forward(room, height > 0, tile)
    for unit in range(len(out)):
        row = out[unit][start : start + height]
        copy(row, room.values[0, -1, unit])
        faults += _faults(row)
    return faults


@inner(inline=True)
def _faults(values: np.ndarray) -> int:
    count = 0
    for i in range(len(values)):
        count += not abs(values[i]) < 1e300
    return count


def paint_scores(
    scores: np.ndarray, slack: float, classes: np.ndarray, codes: np.ndarray, shades: np.ndarray
) -> int:
    """From (classes, pixels) scores, as in `linear_rows`. Returns the number of unsure pixels."""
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
    unsure = decide(scores, slack, classes, spare, codes)
    shade_by_probability(False, scores, spare[0], total, shades)
    return unsure


def paint_plane(
    room: Room, point: np.ndarray, tile: np.ndarray, slack: float, classes: np.ndarray, *band: Array
) -> int:
    """As `linear_rows`, for a network whose two terms are the `band`'s x and y. -1 on overflow."""
    width = len(band[0])
    lines = np.empty((len(classes), width)), np.empty((3, width)), np.empty(width, np.float32)
    return _paint_plane(room, point, tile, slack, classes, *band, *lines)


@kernel(fastmath=FUSED)
def _paint_plane(
    room: Room, point: Array, tile: Array, slack: float, classes: Array, xs: Array, ys: Array,
    codes: Array, shades: Array, scores: Array, spare: Array, total: Array,
) -> int:  # fmt: skip
    _pack(room, point)
    unsure, faults, height = 0, _faults(xs) + _faults(ys), tile.shape[1]
    for y in range(len(ys)):
        fill(tile[1], ys[y])
        for start in range(0, len(xs), height):
            part = xs[start : start + height]
            copy(tile[0][: len(part)], part)
            faults += _answer(room, tile, scores, start)
        unsure += _paint_scores(scores, slack, classes, spare, total, codes[y], shades[y])
    return -1 if faults else unsure
