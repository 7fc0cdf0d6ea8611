"""The objective and its gradient in one pass: each tile is used twice while it is in cache.

A point is a flat float64 vector: for each row of scores, its weights and then its bias.
"""

from typing import NamedTuple

import numpy as np

from lcgui.core.kernels.linear.arithmetic import shrunk
from lcgui.core.kernels.linear.losses import measure_inline, tally
from lcgui.core.kernels.vector.compiling import ANY_ORDER, FUSED, inline, inner, kernel
from lcgui.core.kernels.vector.instructions import borrow, no_unrolling
from lcgui.core.kernels.vector.products import (
    TILE_COLUMNS,
    TILE_ROWS,
    VECTOR_BYTES,
    blend,
    dots,
    row_blend,
)
from lcgui.core.kernels.vector.rows import add_scaled, add_up, copy, dot, fill

Array = np.ndarray


class PassInputs(NamedTuple):
    """The inputs, scratch arrays and results of a pass. Each block of tiles has its own."""

    tiles: np.ndarray
    """(tiles, samples, width), or when `narrow` (tiles, width, samples)."""
    narrow: bool
    targets: np.ndarray
    """(tiles, samples) class numbers; -1 for padding."""
    shares: np.ndarray
    """(tiles, samples) sample weights, which add up to 1."""
    code: int
    rounding: np.ndarray
    """(1,) the width over which the hinge's corner is rounded. It is 0 unless L-BFGS sets it."""
    rows: int
    penalty: np.ndarray
    """Lambda for each entry of a point."""
    sparse: bool
    """Whether the penalty is L1."""
    weights: np.ndarray
    """(points * rows, width) in the type of the tiles."""
    bias: np.ndarray
    """(points * rows,)"""
    penalty_values: np.ndarray
    """(points,) the penalty's part of the objective."""
    scores: np.ndarray
    """(blocks, a multiple of rows, samples)"""
    spare: np.ndarray
    """(blocks, 3, samples)"""
    losses: np.ndarray
    """(blocks, points)"""
    rounding_sums: np.ndarray
    """(2, blocks) what the rounding adds to a single point's loss, and its duality gap."""
    counts: np.ndarray
    """(blocks, points, 2, classes), with no classes when counts are not wanted."""
    slopes: np.ndarray
    """(blocks, rows, width) for a single point, with no rows when the gradient is not wanted."""
    bias_slopes: np.ndarray
    """(blocks, rows)"""


def pack(job: PassInputs, points: np.ndarray) -> None:
    """Copy (points, size) into the job's weights and biases, for the next pass to score."""
    _pack(points, job.rows, job.penalty, job.sparse, job.weights, job.bias, job.penalty_values)


@kernel(fastmath=FUSED)
def _pack(
    points: Array, rows: int, penalty: Array, sparse: bool,
    weights: Array, bias: Array, fines: Array,
) -> None:  # fmt: skip
    """Do the work of `pack`. A few arrays are much quicker to pass than a whole job."""
    points, weights = borrow((points, weights))
    length = points.shape[1] // rows
    for index in range(len(points)):
        point = points[index]
        fines[index] = _penalty_value(point, penalty, sparse)
        for row in range(rows):
            end = (row + 1) * length - 1
            copy(weights[index * rows + row], point[row * length : end])
            bias[index * rows + row] = point[end]
    no_unrolling()


@inner(fastmath=ANY_ORDER)
def _penalty_value(point: np.ndarray, penalty: np.ndarray, sparse: bool) -> float:
    """Return the penalty's part of the objective."""
    total = size = 0.0
    for j in range(len(point)):
        total += penalty[j] * point[j] * point[j]
        size += point[j] * point[j]
    if sparse:
        total = 0.0
        for j in range(len(point)):
            total += 2 * penalty[j] * abs(point[j])
    no_unrolling()
    return total / 2 if size < 1e200 else np.inf  # beyond that, predictions could overflow


@kernel(fastmath=FUSED)
def score_block(job: PassInputs, block: int) -> None:
    """Score the packed points on one block of tiles."""
    job = borrow(job)
    rows, slopes, spare = job.rows, job.slopes[block], job.spare[block]
    losses, counts, bias_slopes = job.losses[block], job.counts[block], job.bias_slopes[block]
    rounding, sums = job.rounding[0], job.rounding_sums
    sums[0, block] = sums[1, block] = 0.0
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
                added, gap = measure_inline(job.code, own_scores, targets, shares, spare, rounding)
                sums[0, block] += added
                sums[1, block] += gap
                losses[first + index] += dot(spare[0], shares)
            if len(slopes):
                multiply(not job.narrow, scores, tile, slopes, ahead, pace)
                for row in range(rows):
                    bias_slopes[row] += add_up(scores[row])
    no_unrolling()


@inline
def fetch_pace(rows: int, products: int) -> int:
    """Return the `pace` at which the products of one tile fetch the next, evenly."""
    sweeps = products * ((rows + TILE_ROWS - 1) // TILE_ROWS)
    return min(TILE_COLUMNS * VECTOR_BYTES // sweeps, 128)


@kernel(fastmath=FUSED)
def multiply(
    plain: bool, A: np.ndarray, B: np.ndarray, out: np.ndarray, ahead: int, pace: int
) -> int:
    """Add `A @ B` to `out` if `plain`, and otherwise `A @ B.T`. See `vector.products`.

    As a `kernel` it is compiled once for all its callers.
    """
    return blend(A, B, out, ahead, pace) if plain else dots(A, B, out, ahead, pace)


def gather(job: PassInputs, point: np.ndarray, gradient: np.ndarray, counts: np.ndarray) -> float:
    """Add up the blocks' results for a single point, and return its objective.

    At the L1 penalty's corner the gradient is the least of the slopes there: 0 if a weight is best
    left at zero.
    """
    return job.penalty_values[0] + _gather(
        job.losses, job.counts, job.slopes, job.bias_slopes, job.penalty, job.sparse,
        point, gradient, counts,
    )  # fmt: skip


pack_inline, gather_inline = inline(pack), inline(gather)
"""The same two functions, for kernels to call."""


@kernel(fastmath=FUSED)
def _gather(
    losses: Array, block_counts: Array, slopes: Array, bias_slopes: Array, penalty: Array,
    sparse: bool, point: Array, gradient: Array, counts: Array,
) -> float:  # fmt: skip
    """Do the work of `gather`, and return the loss without the penalty."""
    slopes, gradient = borrow((slopes, gradient))
    rows = bias_slopes.shape[1]
    for j in range(len(point)):
        gradient[j] = penalty[j] * (np.sign(point[j]) if sparse else point[j])
    length = len(point) // rows
    loss = 0.0
    for block in range(len(losses)):
        loss += losses[block, 0]
        for row in range(rows):
            end = (row + 1) * length - 1
            add_scaled(gradient[row * length : end], 1.0, slopes[block, row])
            gradient[end] += bias_slopes[block, row]
        for side in range(2):
            for own in range(counts.shape[1]):
                before = counts[side, own] if block else 0
                counts[side, own] = before + block_counts[block, 0, side, own]
    if sparse:
        for j in range(len(point)):
            if point[j] == 0:
                gradient[j] = shrunk(gradient[j], penalty[j])
    no_unrolling()
    return loss


@kernel(fastmath=FUSED)
def score_samples(
    across: bool,
    weights: np.ndarray,
    bias: np.ndarray,
    terms: np.ndarray,
    scratch: np.ndarray,
    out: np.ndarray,
) -> bool:
    """Put Wx + b for the first rows of `terms` in `out`, and say whether it is all finite.

    `weights` is transposed if `across`. Unlike with BLAS, a sample's score does not depend on
    the other samples.
    """
    for i in range(scratch.shape[0]):
        for j in range(scratch.shape[1]):
            scratch[i, j] = 0.0
    not_finite = 0
    if across:
        row_blend(terms, weights, scratch, terms.ctypes.data, 0)
        for i in range(len(out)):
            for row in range(len(bias)):
                out[i, row] = score = scratch[i, row] + bias[row]
                not_finite += not abs(score) < 1e300
    else:
        multiply(across, weights, terms, scratch, np.intp(terms.ctypes.data), np.intp(0))
        for row in range(len(bias)):
            for i in range(len(out)):
                out[i, row] = score = scratch[row, i] + bias[row]
                not_finite += not abs(score) < 1e300
    no_unrolling()
    return not_finite == 0
