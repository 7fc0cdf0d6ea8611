"""Resizing a grey picture for one level of a pyramid."""

import numpy as np

from lcgui.core.kernels.vector.compiling import kernel

Array = np.ndarray


def resize(source: np.ndarray, pad: int, out: np.ndarray) -> None:
    """Fill `out` bilinearly, repeating the edge for `pad` pixels on every side.

    It reads two pixels each way, so reduce by no more than half.
    """
    lefts, shares = np.empty((2, out.shape[1]), np.uint32)
    _resize(source, pad, lefts, shares, np.zeros(source.shape[1] + 1, np.uint16), out)


@kernel()
def _resize(source: Array, pad: int, lefts: Array, shares: Array, line: Array, out: Array) -> None:
    height, width = source.shape
    rows, columns = out.shape[0] - 2 * pad, out.shape[1] - 2 * pad
    for x in range(columns):
        at = min(max((x + 0.5) * width / columns - 0.5, 0), width - 1)
        lefts[x], shares[x] = int(at), int((at - int(at)) * 256 + 0.5)
    following = line[1:]
    for y in range(rows):
        at = min(max((y + 0.5) * height / rows - 0.5, 0), height - 1)
        above, below = source[int(at)], source[min(int(at) + 1, height - 1)]
        lower = int((at - int(at)) * 256 + 0.5)
        for x in range(width):
            line[x] = above[x] * (256 - lower) + below[x] * lower
        whole = out[y + pad]
        inner = whole[pad:]
        for x in range(columns):
            left, right = np.int64(line[lefts[x]]), np.int64(following[lefts[x]])
            inner[x] = ((left << 8) + (right - left) * shares[x] + 0x8000) >> 16
        for x in range(pad):
            whole[x], inner[columns + x] = inner[0], inner[columns - 1]
    for y in range(pad):
        first, last, top, bottom = out[pad], out[pad + rows - 1], out[y], out[pad + rows + y]
        for x in range(len(top)):
            top[x], bottom[x] = first[x], last[x]
