"""One pass for several objectives over the same tiles, which are then read from memory once."""

import numpy as np

from lcgui.core.kernels.linear.losses import measure_inline
from lcgui.core.kernels.linear.objective import PassInputs, fetch_pace, multiply
from lcgui.core.kernels.vector.compiling import FUSED, kernel
from lcgui.core.kernels.vector.instructions import borrow
from lcgui.core.kernels.vector.rows import add_up, dot, fill


@kernel(fastmath=FUSED)
def score_together(stack: PassInputs, block: int) -> None:
    """Score one block for each objective of a stack, bit for bit as `score_block` does.

    It counts no predictions. The objectives' weights, biases, targets, shares and results follow
    each other in the stack.
    """
    stack = borrow(stack)
    rows, tiles, blocks = stack.rows, len(stack.tiles), len(stack.losses)
    scores, spare, losses = stack.scores[block], stack.spare[block], stack.losses[block]
    slopes, bias_slopes = stack.slopes[block], stack.bias_slopes[block]
    fill(losses, 0.0)
    fill(bias_slopes, 0.0)
    for row in range(len(slopes)):
        fill(slopes[row], 0.0)
    pace = fetch_pace(len(scores), 2)
    for number in range(block * tiles // blocks, (block + 1) * tiles // blocks):
        tile = stack.tiles[number]
        ahead = np.intp(tile.ctypes.data) + stack.tiles.strides[0]
        for row in range(len(scores)):
            fill(scores[row], stack.bias[row])
        ahead = multiply(stack.narrow, stack.weights, tile, scores, ahead, pace)
        for index in range(len(losses)):
            at, own_scores = index * tiles + number, scores[index * rows : (index + 1) * rows]
            targets, shares = stack.targets[at], stack.shares[at]
            measure_inline(stack.code, own_scores, targets, shares, spare)
            losses[index] += dot(spare[0], shares)
        multiply(not stack.narrow, scores, tile, slopes, ahead, pace)
        for row in range(len(scores)):
            bias_slopes[row] += add_up(scores[row])
