"""One pass for several objectives over the same tiles, which are then read from memory once."""

import numpy as np

from lcgui.core.kernels.linear.arithmetic import add_up, dot, fill
from lcgui.core.kernels.linear.losses import measure
from lcgui.core.kernels.linear.objective import PassInputs, fetch_pace, multiply
from lcgui.core.kernels.vector.compiling import FUSED, kernel


@kernel(fastmath=FUSED)
def score_together(stack: PassInputs, block: int) -> None:
    """What `score_block` gives each job of a stack, bit for bit. It counts no predictions.

    The jobs' weights, biases, targets, shares and results follow each other in the stack.
    """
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
        for job in range(len(losses)):
            targets, shares = (
                stack.targets[job * tiles + number],
                stack.shares[job * tiles + number],
            )
            measure(stack.code, scores[job * rows : (job + 1) * rows], targets, shares, spare)
            losses[job] += dot(spare[0], shares)
        multiply(not stack.narrow, scores, tile, slopes, ahead, pace)
        for row in range(len(scores)):
            bias_slopes[row] += add_up(scores[row])
