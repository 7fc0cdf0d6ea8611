"""The objective and its gradient in one pass: each tile is used twice while it is in cache.

A point is a flat float64 vector: for each row of scores, its weights and then its bias.
"""

from typing import NamedTuple

import numpy as np

from lcgui.core.kernels.linear.arithmetic import add_scaled, add_up, copy, dot, fill, shrunk
from lcgui.core.kernels.linear.losses import measure, tally
from lcgui.core.kernels.vector.compiling import ANY_ORDER, FUSED, inner, kernel
from lcgui.core.kernels.vector.products import (
    TILE_COLUMNS,
    TILE_ROWS,
    VECTOR_BYTES,
    blend,
    dots,
    row_blend,
)


class PassInputs(NamedTuple):
    """What a pass reads, and its room to work in. Each block of tiles has its own results."""

    tiles: np.ndarray
    """(tiles, samples, width), or when `narrow` (tiles, width, samples)."""
    narrow: bool
    targets: np.ndarray
    """(tiles, samples) class numbers; -1 for padding."""
    shares: np.ndarray
    """(tiles, samples) sample weights, which add up to 1."""
    code: int
    rows: int
    penalty: np.ndarray
    """Lambda for each entry of a point."""
    sparse: bool
    """Whether the penalty is L1."""
    weights: np.ndarray
    """(points * rows, width) in the type of the tiles."""
    bias: np.ndarray
    """(points * rows,)"""
    fines: np.ndarray
    """(points,) the penalty's part of the objective."""
    scores: np.ndarray
    """(blocks, a multiple of rows, samples)"""
    spare: np.ndarray
    """(blocks, 3, samples)"""
    losses: np.ndarray
    """(blocks, points)"""
    counts: np.ndarray
    """(blocks, points, 2, classes), with no classes when counts are not wanted."""
    slopes: np.ndarray
    """(blocks, rows, width) for a single point, with no rows when the gradient is not wanted."""
    bias_slopes: np.ndarray
    """(blocks, rows)"""


@kernel(fastmath=FUSED)
def pack(job: PassInputs, points: np.ndarray) -> None:
    """Make (points, size) the ones that the next pass scores."""
    length = points.shape[1] // job.rows
    for index in range(len(points)):
        point = points[index]
        job.fines[index] = _fine(point, job.penalty, job.sparse)
        for row in range(job.rows):
            end = (row + 1) * length - 1
            copy(job.weights[index * job.rows + row], point[row * length : end])
            job.bias[index * job.rows + row] = point[end]


@inner(fastmath=ANY_ORDER)
def _fine(point: np.ndarray, penalty: np.ndarray, sparse: bool) -> float:
    fine = size = 0.0
    for j in range(len(point)):
        fine += penalty[j] * point[j] * point[j]
        size += point[j] * point[j]
    if sparse:
        fine = 0.0
        for j in range(len(point)):
            fine += 2 * penalty[j] * abs(point[j])
    return fine / 2 if size < 1e200 else np.inf  # beyond that, predictions could overflow


@kernel(fastmath=FUSED)
def score_block(job: PassInputs, block: int) -> None:
    """Score the packed points on one block of tiles."""
    rows, slopes, spare = job.rows, job.slopes[block], job.spare[block]
    losses, counts, bias_slopes = job.losses[block], job.counts[block], job.bias_slopes[block]
    fill(losses, 0.0)
    for index in range(len(counts)):
        for own in range(counts.shape[2]):
            counts[index, 0, own] = counts[index, 1, own] = 0
    for row in range(len(slopes)):
        fill(slopes[row], 0.0)
        bias_slopes[row] = 0.0

    together = job.scores.shape[1] // rows
    sides = 2 if len(slopes) else 1
    pace = fetch_pace(len(job.weights), sides)
    tiles, blocks = len(job.tiles), len(job.losses)
    for number in range(block * tiles // blocks, (block + 1) * tiles // blocks):
        tile, targets, shares = job.tiles[number], job.targets[number], job.shares[number]
        ahead = np.intp(tile.ctypes.data) + job.tiles.strides[0]
        for first in range(0, len(losses), together):
            weights = job.weights[first * rows : (first + together) * rows]
            scores = job.scores[block][: len(weights)]
            for row in range(len(scores)):
                fill(scores[row], job.bias[first * rows + row])
            ahead = multiply(job.narrow, weights, tile, scores, ahead, pace)
            for index in range(len(scores) // rows):
                own_scores = scores[index * rows : (index + 1) * rows]
                if counts.size:
                    tally(own_scores, targets, spare, counts[first + index])
                measure(job.code, own_scores, targets, shares, spare)
                losses[first + index] += dot(spare[0], shares)
            if len(slopes):
                multiply(not job.narrow, scores, tile, slopes, ahead, pace)
                for row in range(rows):
                    bias_slopes[row] += add_up(scores[row])


@inner(inline=True)
def fetch_pace(rows: int, products: int) -> int:
    """The next tile arrives from memory evenly, over all the products that read this one."""
    sweeps = products * ((rows + TILE_ROWS - 1) // TILE_ROWS)
    return min(TILE_COLUMNS * VECTOR_BYTES // sweeps, 128)


@inner(fastmath=FUSED)
def multiply(
    plain: bool, A: np.ndarray, B: np.ndarray, out: np.ndarray, ahead: int, pace: int
) -> int:
    return blend(A, B, out, ahead, pace) if plain else dots(A, B, out, ahead, pace)


@kernel(fastmath=FUSED)
def gather(job: PassInputs, point: np.ndarray, gradient: np.ndarray, counts: np.ndarray) -> float:
    """Add up the blocks' results for a single point, and return its objective.

    At the L1 penalty's corner the gradient is the least of the slopes there: 0 if a weight is best
    left at zero.
    """
    for j in range(len(point)):
        gradient[j] = job.penalty[j] * (np.sign(point[j]) if job.sparse else point[j])
    length = len(point) // job.rows
    loss = 0.0
    for block in range(len(job.losses)):
        loss += job.losses[block, 0]
        for row in range(job.rows):
            end = (row + 1) * length - 1
            add_scaled(gradient[row * length : end], 1.0, job.slopes[block, row])
            gradient[end] += job.bias_slopes[block, row]
        for side in range(2):
            for own in range(counts.shape[1]):
                before = counts[side, own] if block else 0
                counts[side, own] = before + job.counts[block, 0, side, own]
    if job.sparse:
        for j in range(len(point)):
            if point[j] == 0:
                gradient[j] = shrunk(gradient[j], job.penalty[j])
    return loss + job.fines[0]


@kernel(fastmath=FUSED)
def score_samples(
    across: bool,
    weights: np.ndarray,
    bias: np.ndarray,
    terms: np.ndarray,
    room: np.ndarray,
    out: np.ndarray,
) -> bool:
    """Put Wx + b for the first rows of `terms` in `out`, and say whether it is all finite.

    `weights` is transposed if `across`. Unlike BLAS, this rounds a sample alike in any company.
    """
    for i in range(room.shape[0]):
        for j in range(room.shape[1]):
            room[i, j] = 0.0
    faults = 0
    if across:
        row_blend(terms, weights, room, terms.ctypes.data, 0)
        for i in range(len(out)):
            for row in range(len(bias)):
                out[i, row] = score = room[i, row] + bias[row]
                faults += not abs(score) < 1e300
    else:
        multiply(False, weights, terms, room, np.intp(terms.ctypes.data), 0)
        for row in range(len(bias)):
            for i in range(len(out)):
                out[i, row] = score = room[row, i] + bias[row]
                faults += not abs(score) < 1e300
    return faults == 0
