"""The losses and their slopes, over a tile of scores with a row for each class.

With a single row, that row scores class 1 against class 0. `spare` is (3, samples) of float64.
"""

import numpy as np

from lcgui.core.kernels.linear.arithmetic import decay, log
from lcgui.core.kernels.linear.codes import HINGE_CODE, LOGISTIC_CODE, SOFTMAX_CODE, SQUARES_CODE
from lcgui.core.kernels.vector.compiling import ANY_ORDER, FUSED, inline, inner, kernel
from lcgui.core.kernels.vector.instructions import no_unrolling
from lcgui.core.kernels.vector.rows import copy, fill

Array = np.ndarray


def _measure(
    code: int, scores: Array, targets: Array, shares: Array, spare: Array, rounding: float
) -> tuple[float, float]:
    """Put each sample's loss in `spare[0]`; replace each score by its slope times the share.

    With a `rounding`, the hinge's slopes are those of a rounded hinge, but its losses are still the
    true ones. Return the two sums of `_hinge`, which are otherwise 0.
    """
    if code == LOGISTIC_CODE:
        _logistic(scores, targets, shares, spare)
    elif code == SOFTMAX_CODE:
        softmax(scores, targets, shares, spare)
    elif code == HINGE_CODE:
        return _hinge(scores, targets, shares, spare, rounding)
    elif code == SQUARES_CODE:  # the slope of half the squared score probes the data's curvature
        fill(spare[0], 0.0)
        for row in range(len(scores)):
            for i in range(scores.shape[1]):
                scores[row, i] *= shares[i]
    else:  # `Loss` refuses other codes. Were one to come, NaN would show the fault.
        fill(spare[0], np.nan)
    return 0.0, 0.0


measure, measure_inline = kernel(fastmath=FUSED)(_measure), inline(_measure)


@inner(fastmath=FUSED)
def _logistic(scores: Array, targets: Array, shares: Array, spare: Array) -> None:
    """Compute the logistic loss and its slopes, as `_measure` describes."""
    rows, samples = scores.shape
    losses, first = spare[0], spare[1]
    fill(losses, 0.0)
    fill(first, 1.0)
    for row in range(rows):
        own = row + (rows == 1)
        for i in range(samples):
            sign = -1.0 if targets[i] == own else 1.0
            logit = sign * scores[row, i]
            odds = decay(abs(logit))
            losses[i] += 0.0 if logit < 0 else logit
            first[i] *= 1 + odds  # one logarithm of the product serves all the rows
            scores[row, i] = sign * shares[i] * (odds if logit < 0 else 1.0) / (1 + odds)
        if row % 512 == 511 or row == rows - 1:
            for i in range(samples):
                losses[i] += log(first[i])
                first[i] = 1.0
    no_unrolling()


@inner(fastmath=FUSED)
def softmax(scores: Array, targets: Array, shares: Array, spare: Array) -> None:
    """Compute the softmax loss and its slopes, as `_measure` describes."""
    rows, samples = scores.shape
    losses, first, second = spare[0], spare[1], spare[2]
    fill(losses, 0.0)
    fill(first, -np.inf)
    fill(second, 0.0)
    for row in range(rows):
        for i in range(samples):
            first[i] = max(first[i], scores[row, i])
    for row in range(rows):
        for i in range(samples):
            behind = first[i] - scores[row, i]
            losses[i] += behind if targets[i] == row else 0.0
            odds = decay(behind)
            second[i] += odds
            scores[row, i] = odds
    for i in range(samples):
        losses[i] += log(second[i])
        second[i] = 1 / second[i]
    for row in range(rows):
        for i in range(samples):
            scores[row, i] = shares[i] * (scores[row, i] * second[i] - (targets[i] == row))
    no_unrolling()


@inner(fastmath=ANY_ORDER)
def _hinge(
    scores: Array, targets: Array, shares: Array, spare: Array, rounding: float
) -> tuple[float, float]:
    """Compute the hinge loss and its slopes, as `_measure` describes.

    The rounded hinge's slope rises evenly from 0 to 1, over a width of `rounding` about the corner.
    Return what that adds to the mean loss, and the duality gap: at the rounded objective's minimum,
    the true objective is at most so far above its own.
    """
    rows, samples = scores.shape
    losses, first, second = spare[0], spare[1], spare[2]
    fill(losses, 0.0)
    fill(first, 0.0)
    fill(second, 0.0)
    for row in range(rows):
        for i in range(samples):
            score = scores[row, i]
            first[i] += score if targets[i] == row else 0.0
    total = squares = 0.0
    for row in range(rows):
        if rounding:
            steepness = 1 / rounding
            for i in range(samples):
                excess = scores[row, i] - first[i] + 1
                excess = -rounding if targets[i] == row else excess
                part = min(max(excess * steepness + 0.5, 0.0), 1.0)
                inside, slope = min(part, 1 - part), shares[i] * part
                total += shares[i] * inside
                squares += shares[i] * inside * inside
                losses[i] += 0.0 if excess <= 0 else excess
                second[i] += slope
                scores[row, i] = slope
            continue
        for i in range(samples):
            excess = scores[row, i] - first[i] + 1
            safe = (targets[i] == row) | (excess <= 0)
            slope = shares[i] * (0.0 if safe else 1.0)
            losses[i] += 0.0 if safe else excess
            second[i] += slope
            scores[row, i] = slope
    for row in range(rows):
        for i in range(samples):
            scores[row, i] -= second[i] * (targets[i] == row)
    no_unrolling()
    return rounding * squares / 2, rounding * (total / 2 - squares)


@inline
def sample_slopes(code: int, scores: np.ndarray, target: int) -> None:
    """Replace one sample's scores by their slopes. SGD takes one sample at a time."""
    rows = len(scores)
    if code == LOGISTIC_CODE:
        for row in range(rows):
            sign = -1.0 if target == row + (rows == 1) else 1.0
            logit = sign * scores[row]
            odds = decay(abs(logit))
            scores[row] = sign * (odds if logit < 0 else 1.0) / (1 + odds)
    elif code == SOFTMAX_CODE:
        top, total = scores[0], 0.0
        for row in range(1, rows):
            top = max(top, scores[row])
        for row in range(rows):
            scores[row] = decay(top - scores[row])
            total += scores[row]
        for row in range(rows):
            scores[row] = scores[row] / total - (row == target)
    elif code == HINGE_CODE:
        own, total = scores[target], 0.0
        for row in range(rows):
            scores[row] = (row != target) & (scores[row] - own + 1 > 0)
            total += scores[row]
        scores[target] = -total
    else:
        for row in range(rows):
            scores[row] = np.nan


@inner(fastmath=FUSED)
def tally(scores: np.ndarray, targets: np.ndarray, spare: np.ndarray, counts: np.ndarray) -> None:
    """Add each class's hits to `counts[0]` and its predictions to `counts[1]`.

    A sample with a negative target is padding.
    """
    rows, samples = scores.shape
    best, winner = spare[0], spare[1]
    fill(winner, 0.0)
    if rows == 1:
        fill(best, 0.0)
    else:
        copy(best, scores[0])
    for row in range(rows > 1, rows):
        own = float(row + (rows == 1))
        for i in range(samples):
            score, top, leader = scores[row, i], best[i], winner[i]
            winner[i] = own if score > top else leader
            best[i] = max(top, score)
    for own in range(counts.shape[1]):
        hits = called = 0
        for i in range(samples):
            hits += (winner[i] == own) & (targets[i] == own)
            called += (winner[i] == own) & (targets[i] >= 0)
        counts[0, own] += hits
        counts[1, own] += called
    no_unrolling()
