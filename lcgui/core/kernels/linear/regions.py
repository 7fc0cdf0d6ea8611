"""Regions of models whose scores are sums of terms in x and y, a row of pixels at a time.

In score m, `table[m, i, j]` multiplies x**i * y**j, and `curved[m]` is empty or multiplies r, θ,
sin x and sin y. This is not the arithmetic of `predict`, so a pixel that is closer to a tie than
the rounding error, `slack`, is marked for `predict` to settle.
"""

import numpy as np

from lcgui.core.kernels.linear.codes import HINGE_CODE, LOGISTIC_CODE
from lcgui.core.kernels.vector.compiling import FUSED, inline, inner, kernel
from lcgui.core.kernels.vector.instructions import borrow, reinterpret
from lcgui.core.kernels.vector.rows import add_scaled, add_up, copy, dot, fill

Array = np.ndarray
UNSURE = 0xFFFF
ANGLE_ERROR = 1e-7


@inner(fastmath=FUSED)
def _curves_along(xs: np.ndarray, y: float, first: bool, curves: np.ndarray) -> None:
    """Fill (4, pixels) with r, θ, sin x and sin y. θ is a series, so that it can be vectorised."""
    if not len(curves):
        return
    radii, angles = curves[0], curves[1]
    for i in range(len(xs)):
        x = xs[i]
        long, short = max(abs(x), abs(y)), min(abs(x), abs(y))
        tangent = short / long if long > 0 else 0.0
        secant = np.sqrt(1 + tangent * tangent)
        half = tangent / (1 + secant)
        z = -half * half
        tail = 1 / 9 + z * (1 / 11 + z * (1 / 13 + z * (1 / 15)))
        angle = 2 * half * (1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * tail))))
        angle = np.pi / 2 - angle if abs(y) > abs(x) else angle
        angle = np.pi - angle if x < 0 else angle
        radii[i], angles[i] = long * secant, -angle if y < 0 else angle
    for i in range(len(xs) if first else 0):
        curves[2, i] = np.sin(xs[i])
    fill(curves[3], np.sin(y))


@inner(fastmath=FUSED)
def _score_row(
    table: np.ndarray,
    curved: np.ndarray,
    xs: np.ndarray,
    y: float,
    curves: np.ndarray,
    out: np.ndarray,
) -> None:
    degree = len(table) - 1
    for i in range(degree, -1, -1):
        factor = 0.0
        for j in range(degree - i, -1, -1):
            factor = factor * y + table[i, j]
        if i == degree:
            fill(out, factor)
        else:
            for x in range(len(xs)):
                out[x] = out[x] * xs[x] + factor
    for term in range(len(curved)):
        if curved[term]:
            add_scaled(out, curved[term], curves[term])


@inline
def _rough_decay(x: float) -> np.float32:
    """Return exp(-x) for x >= 0, to a part in a thousand: enough for shading."""
    power = np.float32(-1.442695) * np.float32(min(x, 40.0))
    whole = np.floor(power)
    rest = power - whole
    curve = np.float32(1) + rest * (
        np.float32(0.6951) + rest * (np.float32(0.2262) + rest * np.float32(0.0787))
    )
    return curve * reinterpret(np.int32((np.int32(whole) + 127) << 23), np.float32)


@inner(fastmath=FUSED)
def decide(
    keys: np.ndarray, slack: float, classes: np.ndarray, spare: np.ndarray, codes: np.ndarray
) -> int:
    """Name each pixel's best class, and count the unsure. `spare` keeps the best two keys."""
    best, second, winner = spare[0], spare[1], spare[2]
    copy(best, keys[0])
    fill(second, -np.inf)
    fill(winner, float(classes[0]))
    for row in range(1, len(keys)):
        code = float(classes[row])
        for x in range(len(codes)):
            key, top, leader = keys[row, x], best[x], winner[x]
            winner[x] = code if key > top else leader
            second[x] = max(second[x], min(key, top))
            best[x] = max(top, key)
    unsure = 0
    for x in range(len(codes)):
        sure, chosen = best[x] - second[x] >= slack, np.int32(winner[x])
        codes[x] = chosen if sure else UNSURE
        unsure += not sure
    return unsure


@inner(fastmath=FUSED)
def _shade_by_margin(spare: np.ndarray, shades: np.ndarray) -> None:
    for x in range(len(shades)):
        margin = spare[0, x] - spare[1, x]
        shades[x] = np.int32(255 * (margin if margin < 1 else 1.0) + 0.5)


@inner(fastmath=FUSED)
def shade_by_probability(
    sigmoids: bool, scores: np.ndarray, best: np.ndarray, total: np.ndarray, shades: np.ndarray
) -> None:
    one, count = np.float32(1), np.float32(len(scores))
    for x in range(len(shades)):
        total[x] = 0
    for row in range(len(scores)):
        if sigmoids:  # each times the same factor, so that they cannot all vanish
            for x in range(len(shades)):
                score = scores[row, x]
                behind = _rough_decay(min(best[x], 0.0) - min(score, 0.0))
                total[x] += behind / (one + _rough_decay(abs(score)))
        else:
            for x in range(len(shades)):
                total[x] += _rough_decay(best[x] - scores[row, x])
    if sigmoids:
        for x in range(len(shades)):
            total[x] *= one + _rough_decay(abs(best[x]))
    for x in range(len(shades)):
        certainty = (count / total[x] - one) / (count - one)
        shades[x] = np.int32(np.float32(255) * min(certainty, one) + np.float32(0.5))


def _scratch_lines(rows: int, curved: np.ndarray, xs: np.ndarray) -> list[np.ndarray]:
    """Allocate, for a row of pixels, `rows` lines of scores, three spare ones, and the curves."""
    return [np.empty((lines, len(xs))) for lines in (rows, 3, curved.shape[1])]


def linear_rows(
    code: int,
    table: np.ndarray,
    curved: np.ndarray,
    slack: float,
    classes: np.ndarray,
    xs: np.ndarray,
    *band: np.ndarray,
) -> int:
    """Paint each pixel with the class of the best score. Return the number of unsure pixels.

    `band` is the rows' y, and their codes and shades to fill.
    """
    scratch = *_scratch_lines(len(table), curved, xs), np.empty(len(xs), np.float32)
    return _linear_rows(code, table, curved, slack, classes, xs, *band, *scratch)


@kernel(fastmath=FUSED)
def _linear_rows(
    code: int, table: Array, curved: Array, slack: float, classes: Array, xs: Array, ys: Array,
    codes: Array, shades: Array, scores: Array, spare: Array, curves: Array, total: Array,
) -> int:  # fmt: skip
    table, curved, classes, xs, codes, shades = borrow((table, curved, classes, xs, codes, shades))
    scores, spare, curves, total = borrow((scores, spare, curves, total))
    unsure = 0
    for y in range(len(ys)):
        _curves_along(xs, ys[y], y == 0, curves)
        for row in range(len(table)):
            _score_row(table[row], curved[row], xs, ys[y], curves, scores[row])
        unsure += decide(scores, slack, classes, spare, codes[y])
        if code == HINGE_CODE:
            _shade_by_margin(spare, shades[y])
        else:
            shade_by_probability(code == LOGISTIC_CODE, scores, spare[0], total, shades[y])
    return unsure


def voting_rows(
    table: np.ndarray,
    curved: np.ndarray,
    slack: np.ndarray,
    owners: np.ndarray,
    votes: np.ndarray,
    nudges: np.ndarray,
    classes: np.ndarray,
    xs: np.ndarray,
    *band: np.ndarray,
) -> int:
    """Paint each pixel with the winner of a `BoostedModel`'s vote, as `linear_rows` does."""
    scratch = *_scratch_lines(len(classes), curved, xs), np.empty(len(xs)), np.empty(len(xs))
    return _voting_rows(table, curved, slack, owners, votes, nudges, classes, xs, *band, *scratch)


@kernel(fastmath=FUSED)
def _voting_rows(
    table: Array, curved: Array, slack: Array, owners: Array, votes: Array, nudges: Array,
    classes: Array, xs: Array, ys: Array, codes: Array, shades: Array,
    shares: Array, spare: Array, curves: Array, scores: Array, doubts: Array,
) -> int:  # fmt: skip
    table, curved, classes, xs, codes, shades = borrow((table, curved, classes, xs, codes, shades))
    shares, spare, curves, scores, doubts = borrow((shares, spare, curves, scores, doubts))
    width = len(xs)
    tie = 1e-15 * (4 + len(table)) + 2 * dot(nudges, slack)
    unsure = 0
    for y in range(len(ys)):
        _curves_along(xs, ys[y], y == 0, curves)
        fill(doubts, 0.0)
        for row in range(len(shares)):
            fill(shares[row], 0.0)
        for member in range(len(table)):
            _score_row(table[member], curved[member], xs, ys[y], curves, scores)
            share, vote, error = shares[owners[member]], votes[member], slack[member]
            nudge = nudges[member] / 2
            if nudge:
                for x in range(width):
                    share[x] += nudge * (1 + scores[x] / (1 + abs(scores[x])))
            for x in range(width):
                share[x] += vote if scores[x] > 0 else 0.0
                doubts[x] += 0.0 if abs(scores[x]) >= error else 1.0
        if len(shares) == 2:
            for x in range(width):
                shares[0, x] = 1 - shares[1, x]
        unsure += decide(shares, tie, classes, spare, codes[y])
        _shade_by_margin(spare, shades[y])
        if add_up(doubts):
            for x in range(width):
                if doubts[x]:
                    codes[y, x] = UNSURE
                    unsure += 1
    return unsure
