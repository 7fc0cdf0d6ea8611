"""Deciding among classes from an SVM for each pair of them, as scikit-learn's `SVC` does.

`parts[i, j, x]` is what the support vectors of class i add at sample x, in the pair with the jth of
the other classes. A pair's score is positive for its earlier class.
"""

import numpy as np

from lcgui.core.kernels.linear.regions import UNSURE, Array, decide
from lcgui.core.kernels.vector.compiling import kernel
from lcgui.core.kernels.vector.instructions import borrow


@kernel()
def vote(parts: Array, bias: Array, tie_break: float, scores: Array, lines: Array) -> None:
    """Fill (classes, samples) `scores`: the pairs won, plus a fraction that breaks ties.

    With two classes they are the pair's score and its negative. Of the four `lines`, the first two
    get the winner's lowest score in any pair (or 0), and the smallest size of any pair's score.
    """
    lines = borrow(lines)
    lead, smallest, lowest, total = lines[0], lines[1], lines[2], lines[3]
    count, samples = scores.shape
    for x in range(samples):
        lead[x], smallest[x] = 0, np.inf
    for own in range(count):
        for x in range(samples):
            scores[own, x], lowest[x], total[x] = 0, np.inf, 0
        for other in range(count):
            if other == own:
                continue
            i, j, sign = min(own, other), max(own, other), 1.0 if own < other else -1.0
            offset = bias[i * (2 * count - i - 1) // 2 + j - i - 1]
            for x in range(samples):
                score = parts[i, j - 1, x] + parts[j, i, x] + offset
                scores[own, x] += (score >= 0) == (sign > 0)
                total[x] += sign * score
                lowest[x], smallest[x] = min(lowest[x], sign * score), min(smallest[x], abs(score))
        for x in range(samples):
            lead[x] = max(lead[x], lowest[x])
            fraction = tie_break * total[x] / (3 * (abs(total[x]) + 1))
            scores[own, x] = total[x] if count == 2 else scores[own, x] + fraction


@kernel()
def paint_votes(
    scores: Array, lines: Array, slack: float, classes: Array, spare: Array, codes: Array,
    shades: Array,
) -> int:  # fmt: skip
    """Paint pixels from what `vote` filled. Return whether any is unsure."""
    unsure = decide(scores, slack, classes, spare, codes)
    for x in range(len(codes)):
        close = lines[1, x] < slack
        codes[x] = UNSURE if close else codes[x]
        shades[x] = np.int32(255 * min(lines[0, x], 1.0))
        unsure += close
    return unsure > 0
