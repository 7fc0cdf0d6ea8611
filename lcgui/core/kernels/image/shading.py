"""Colouring regions, and stamping many points, in 0xAARRGGBB pixels."""

import numpy as np

from lcgui.core.kernels.vector.compiling import inline, kernel
from lcgui.core.kernels.vector.instructions import borrow

Array = np.ndarray


@inline
def _faded(colour: int, keep: int) -> int:
    """Scale each channel of a colour by keep / 256."""
    red_blue = ((colour & 0xFF00FF) * keep >> 8) & 0xFF00FF
    return red_blue | ((colour & 0xFF00) * keep >> 8) & 0xFF00


@kernel()
def shade(
    codes: Array, certainty: Array, tied: Array, other: Array, tints: Array, ink: int, reach: int,
    first: int, last: int, near: Array, out: Array,
) -> int:  # fmt: skip
    """Colour rows `first` to `last`, and count the pixels where `other` disagrees.

    A pixel takes `tints[code, certainty]`; `certainty`, `tied` and `other` may be empty. It darkens
    towards `ink` with the share of the pixels within `reach` that are of another class, which draws
    a smooth boundary; in stripes where `other` disagrees; and in finer ones across those if `tied`.
    `near` is scratch for a row of uint16.
    """
    codes, certainty, tied, other, near, out = borrow((codes, certainty, tied, other, near, out))
    height, width = codes.shape
    full = (2 * reach + 1) * reach
    stripe, hatch = 8 * reach, 6 * reach
    disagreeing = 0
    for y in range(first, last):
        here, pixels = codes[y], out[y]
        if len(certainty):
            levels = certainty[y]
            for x in range(width):
                pixels[x] = tints[here[x], levels[x]]
        else:
            for x in range(width):
                pixels[x] = tints[here[x], 0]
        if len(tied):
            ties = tied[y]
            for shift in range(reach):
                for x in range((y + shift) % hatch, width, hatch):
                    if ties[np.uint64(x)]:
                        pixels[x] = 0xFF000000 | _faded(pixels[x], 256 - 120) + _faded(ink, 120)
        if len(other):
            theirs = other[y]
            for x in range(width):
                if here[x] != theirs[x]:
                    disagreeing += 1
                    weight = 150 if (x + y) % stripe < 2 * reach else 30
                    pixels[x] = 0xFF000000 | _faded(pixels[x], 256 - weight) + _faded(ink, weight)
        for x in range(width):
            near[x] = 0
        for row in range(max(y - reach, 0), min(y + reach + 1, height)):
            for shift in range(-reach, reach + 1):
                start, stop = max(-shift, 0), max(min(width - shift, width), 0)
                mine, counts = here[start:stop], near[start:stop]
                beside = codes[row, start + shift : stop + shift]
                for x in range(len(mine)):
                    counts[x] += mine[x] != beside[x]
        for x in range(width):
            if near[x]:
                weight = min(near[x] * 125 // full, 190)
                pixels[x] = 0xFF000000 | _faded(pixels[x], 256 - weight) + _faded(ink, weight)
    return disagreeing


@kernel()
def stamp(places: Array, kinds: Array, sprites: Array, first: int, last: int, out: Array) -> None:
    """Blend `sprites[kind]`, premultiplied, about each place (x, y) into rows `first` to `last`."""
    size = sprites.shape[1]
    width = out.shape[1]
    # Several interleaved passes, so that in sorted data the last class does not bury the others.
    for offset in range(8):
        for index in range(offset, len(places), 8):
            x, y = places[index, 0] - size / 2, places[index, 1] - size / 2
            if not (-size < x < width and first - size - 1 < y < last):
                continue
            left, top = int(np.floor(x + 0.5)), int(np.floor(y + 0.5))
            sprite = sprites[kinds[index]]
            for row in range(max(first - top, 0), min(last - top, size)):
                for column in range(max(-left, 0), min(width - left, size)):
                    colour = sprite[row, column]
                    if colour:
                        below = _faded(out[top + row, left + column], 255 - (colour >> 24))
                        out[top + row, left + column] = 0xFF000000 | colour + below
