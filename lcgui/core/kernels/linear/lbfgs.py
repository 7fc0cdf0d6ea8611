"""L-BFGS with a line search. Its whole state is in arrays, so it can stop after any trial point.

It needs a smooth loss, so it minimises a hinge whose corner is rounded, and sharpens the corner
each time that it has converged. The losses that it records are those of the true hinge.
"""

from typing import NamedTuple

import numpy as np

from lcgui.core.kernels.linear.objective import PassInputs, gather_inline, pack_inline, score_block
from lcgui.core.kernels.linear.updates import stop_at_zero
from lcgui.core.kernels.vector.compiling import ANY_ORDER, FUSED, inner, kernel
from lcgui.core.kernels.vector.instructions import borrow, no_unrolling
from lcgui.core.kernels.vector.rows import add_scaled, add_up, copy, dot

STATE = np.dtype(
    [(name, np.float64) for name in ("loss", "slope", "step", "gain", "added", "gap")]
    + [(name, np.int64) for name in ("accepted", "pairs", "calm", "sharpened")]
)
CONVERGED_STEPS = 3
"""How many steps in a row must gain almost nothing before it has converged."""
FIRST_ROUNDING = 1.0
"""The width over which the hinge's corner is rounded at first."""
_SHARPENING = 0.25
"""The factor from one width to the next."""
_SMALL_GAIN = 0.1
"""A step gains almost nothing if it gains less than this share of what the rounding adds."""
_SMALL_GAP = 1e-4
"""The corner is sharp enough when the duality gap is this share of the loss."""


class LbfgsState(NamedTuple):
    state: np.ndarray
    """(1,) of `STATE`."""
    tolerance: float
    scaling: np.ndarray
    """The first guess at the inverse Hessian's diagonal."""
    vectors: np.ndarray
    """(5, size) the trial point and its gradient, the best point and its, and the direction."""
    moves: np.ndarray
    """(history, size) the latest steps, in a ring."""
    changes: np.ndarray
    """(history, size) what each did to the gradient."""
    numbers: np.ndarray
    """(2, history) the product of each move and change, and scratch space."""


@kernel(fastmath=FUSED)
def minimise(
    job: PassInputs,
    scored: bool,
    search: LbfgsState,
    points: np.ndarray,
    losses: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Record accepted points until `points` is full or there is no gain, and return how many.

    `scored` says that the caller has shared one pass among threads: only that trial is tested.
    """
    job, search, points, counts = borrow((job, search, points, counts))
    state, vectors = search.state[0], search.vectors
    trial, trial_gradient, point, direction = vectors[0], vectors[1], vectors[2], vectors[4]
    done = 0
    while done < len(points) and state.calm < CONVERGED_STEPS:
        for block in range(0 if scored else len(job.losses)):
            score_block(job, block)
        true_loss = gather_inline(job, trial, trial_gradient, counts[done])
        added, gap = add_up(job.rounding_sums[0]), add_up(job.rounding_sums[1])
        loss = true_loss + added
        negligible = max(search.tolerance * max(state.loss, 1e-3), _SMALL_GAIN * state.added)
        expected = -state.step * state.slope
        if state.sharpened:  # the best point was measured again, which is not an iteration
            state.loss, state.added, state.gap, state.sharpened = loss, added, gap, 0
            copy(vectors[3], trial_gradient)
            _choose_direction(search, job.penalty, job.sparse)
        elif not state.accepted or loss <= state.loss - 1e-4 * expected:
            if state.accepted:
                state.calm = state.calm + 1 if state.loss - loss <= negligible else 0
                _add_to_history(search)
            state.accepted += 1
            state.loss, state.added, state.gap, losses[done] = loss, added, gap, true_loss
            copy(points[done], trial)
            copy(point, trial)
            copy(vectors[3], trial_gradient)
            done += 1
            if job.sparse and state.calm == CONVERGED_STEPS - 1:
                state.pairs = 0  # a corner may be in the way, but never of the steepest descent
            _choose_direction(search, job.penalty, job.sparse)
        elif negligible < expected < np.inf:  # go back to the bottom of a parabola, within reason
            share = expected / (2 * (loss - state.loss + expected))
            state.step *= min(share, 0.5) if share > 0.1 else 0.1
        elif job.sparse and state.pairs:
            state.pairs = 0
            _choose_direction(search, job.penalty, job.sparse)
        else:
            state.calm = CONVERGED_STEPS
        if state.calm >= CONVERGED_STEPS and state.gap > _SMALL_GAP * max(state.loss, 1e-3):
            job.rounding[0] *= _SHARPENING
            state.calm, state.sharpened, state.step = 0, 1, 0.0
        copy(trial, point)
        add_scaled(trial, state.step, direction)
        if job.sparse:
            stop_at_zero(job.penalty, point, trial, vectors[:0])
        pack_inline(job, vectors[:1])
        if scored:
            break
    return done


@inner(fastmath=ANY_ORDER)
def _add_to_history(search: LbfgsState) -> None:
    """Add the latest step, and its change of the gradient, to the history."""
    state, vectors = search.state[0], search.vectors
    slot = state.pairs % len(search.moves)
    move, change = search.moves[slot], search.changes[slot]
    curvature = length = 0.0
    for j in range(len(move)):
        move[j] = vectors[0, j] - vectors[2, j]
        change[j] = vectors[1, j] - vectors[3, j]
        curvature += move[j] * change[j]
        length += change[j] * search.scaling[j] * change[j]
    if curvature > 0 and length > 0:
        search.numbers[0, slot] = curvature
        state.gain = curvature / length
        state.pairs += 1
    else:  # the objective is convex, so rounding has taken over: start afresh
        state.pairs = 0
    no_unrolling()


@inner(fastmath=FUSED)
def _choose_direction(search: LbfgsState, penalty: np.ndarray, sparse: bool) -> None:
    """Choose the next direction by the two-loop recursion."""
    search = borrow(search)
    state, gradient, direction = search.state[0], search.vectors[3], search.vectors[4]
    curvatures, shares = search.numbers[0], search.numbers[1]
    history = len(curvatures)
    oldest = max(state.pairs - history, 0)
    for j in range(len(direction)):
        direction[j] = -gradient[j]
    for pair in range(state.pairs - 1, oldest - 1, -1):
        slot = pair % history
        shares[slot] = dot(search.moves[slot], direction) / curvatures[slot]
        add_scaled(direction, -shares[slot], search.changes[slot])
    gain = state.gain if state.pairs else 1.0
    for j in range(len(direction)):
        direction[j] *= gain * search.scaling[j]
    for pair in range(oldest, state.pairs):
        slot = pair % history
        share = dot(search.changes[slot], direction) / curvatures[slot]
        add_scaled(direction, shares[slot] - share, search.moves[slot])
    if sparse:
        for j in range(len(direction)):  # a weight leaves zero only downhill
            if penalty[j] > 0 and search.vectors[2, j] == 0 and direction[j] * gradient[j] >= 0:
                direction[j] = 0.0
    state.slope = dot(gradient, direction)
    state.step = 1.0 if state.pairs else min(1.0, 1 / np.sqrt(dot(direction, direction)))
    if not state.slope < 0:
        state.calm = CONVERGED_STEPS
    no_unrolling()
