"""Gradient descent. Many iterations run in one call, so that they do not need the GIL."""

from typing import NamedTuple

import numpy as np

from lcgui.core.kernels.linear.arithmetic import shrunk
from lcgui.core.kernels.linear.losses import sample_slopes
from lcgui.core.kernels.linear.objective import PassInputs, gather_inline, pack_inline, score_block
from lcgui.core.kernels.linear.updates import UpdateRule, move, stop_at_zero
from lcgui.core.kernels.vector.compiling import FUSED, inner, kernel
from lcgui.core.kernels.vector.instructions import borrow, no_unrolling
from lcgui.core.kernels.vector.products import (
    TILE_ROWS,
    VECTOR_BYTES,
    prefetch,
    row_blend,
    row_dots,
)
from lcgui.core.kernels.vector.rows import copy, fill


@kernel(fastmath=FUSED)
def batch_descent(
    job: PassInputs,
    scored: bool,
    rule: UpdateRule,
    state: np.ndarray,
    iteration: int,
    steps: np.ndarray,
    points: np.ndarray,
    losses: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Record the point `state[0]` and step on from it, for each of `steps`.

    `state[1]` is scratch for the gradient, and the further rows are the memory of `move`.
    `scored` says that the caller has shared this one pass among threads already.
    """
    job, state, points, counts = borrow((job, state, points, counts))
    point, gradient, memory = state[0], state[1], state[2:]
    for index in range(len(steps)):
        for block in range(0 if scored else len(job.losses)):
            score_block(job, block)
        losses[index] = gather_inline(job, point, gradient, counts[index])
        copy(points[index], point)
        move(rule, point, gradient, memory, steps[index], iteration + index)
        if job.sparse:
            stop_at_zero(job.penalty, points[index], point, memory)
        pack_inline(job, state[:1])


class SgdInputs(NamedTuple):
    """The inputs and scratch arrays of SGD."""

    terms: np.ndarray
    """(samples or more, width)"""
    targets: np.ndarray
    shares: np.ndarray
    code: int
    lam: float
    sparse: bool
    batch: int
    seed: int
    order: np.ndarray
    """(samples,)"""
    weights: np.ndarray
    """(rows, width) in the type of the terms."""
    sums: np.ndarray
    """What the steps are added to: the weights themselves, unless the penalty is L1."""
    column: np.ndarray
    """(rows, 1) in the type of the terms."""
    bias: np.ndarray
    """(rows,)"""
    slopes: np.ndarray
    """(batch, rows)"""


@kernel(fastmath=FUSED)
def shuffle(order: np.ndarray, seed: int, iteration: int) -> None:
    """Draw a pass's order of rows by SplitMix64. Any pass can be replayed without the others."""
    state = np.uint64(seed) * np.uint64(0xD1342543DE82EF95) + (
        np.uint64(iteration) * np.uint64(0x2545F4914F6CDD1D)
    )
    for i in range(len(order)):
        state += np.uint64(0x9E3779B97F4A7C15)
        bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        other = ((bits >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
        order[i] = order[other]
        order[other] = i


@kernel(fastmath=FUSED)
def stochastic_descent(
    job: SgdInputs,
    point: np.ndarray,
    iteration: int,
    samples: int,
    steps: np.ndarray,
    points: np.ndarray,
) -> None:
    """Move the point by a pass that ends after `samples`, and record it, for each of `steps`."""
    job, point, points = borrow((job, point, points))
    rows = len(job.bias)
    length = len(point) // rows
    for index in range(len(steps)):
        for row in range(rows):
            fill(job.weights[row], 0.0)
            copy(job.weights[row], point[row * length : (row + 1) * length - 1])
            if job.sparse:
                copy(job.sums[row], job.weights[row])
            job.bias[row] = point[(row + 1) * length - 1]
        shuffle(job.order, job.seed, iteration + index)
        scale = _pass(job, samples, steps[index])
        for row in range(rows):
            for j in range(length - 1):
                point[row * length + j] = scale * job.weights[row, j]
            point[(row + 1) * length - 1] = job.bias[row]
        copy(points[index], point)
    no_unrolling()


@inner(fastmath=FUSED)
def _pass(job: SgdInputs, samples: int, step: float) -> float:
    """Run one pass, and return the factor by which `job.weights` must then be multiplied.

    The penalty shrinks that one factor: in float32 so slight a change to a weight would be lost.
    The L1 penalty of the pass so far is taken off the sum of its steps, in which the samples' noise
    cancels: taken off each step, it would leave no weight at zero.
    """
    job = borrow(job)
    terms, order, weights, column, bias = job.terms, job.order, job.weights, job.column, job.bias
    rows, count, stride = len(bias), len(order), terms.strides[0]
    reach = max(1, 1024 // stride)
    pace = VECTOR_BYTES // (2 * ((rows + TILE_ROWS - 1) // TILE_ROWS))
    scale, shrink, ahead = 1.0, 1.0 if job.sparse else 1 - step * job.lam, np.intp(0)
    for start in range(0, samples, job.batch):
        size = min(job.batch, samples - start)
        for i in range(size):
            sample, coming = order[start + i], order[min(start + i + reach, count - 1)]
            prefetch(job.targets.ctypes.data + 4 * coming)
            prefetch(job.shares.ctypes.data + 8 * coming)
            ahead = np.intp(terms.ctypes.data) + stride * np.intp(coming)
            for row in range(rows):
                column[row, 0] = 0
            ahead = row_dots(weights, terms[sample : sample + 1], column, ahead, pace)
            slopes = job.slopes[i]
            for row in range(rows):
                slopes[row] = scale * column[row, 0] + bias[row]
            sample_slopes(job.code, slopes, job.targets[sample])
        scale *= shrink
        if not 1e-6 < abs(scale) < 1e6:
            for row in range(rows):
                for j in range(weights.shape[1]):
                    weights[row, j] *= scale
            scale = 1.0
        for i in range(size):
            sample = order[start + i]
            push = -step * count / size * job.shares[sample]
            scaled_push = push / scale
            for row in range(rows):
                bias[row] += push * job.slopes[i, row]
                column[row, 0] = scaled_push * job.slopes[i, row]
            row_blend(column, terms[sample : sample + 1], job.sums, ahead, pace)
        if job.sparse:
            owed = step * job.lam * (start // job.batch + 1)
            for row in range(rows):
                for j in range(weights.shape[1]):
                    weights[row, j] = shrunk(job.sums[row, j], owed)
    no_unrolling()
    return scale
