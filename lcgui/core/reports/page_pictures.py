"""Compresses a web page's pictures. Each holds only what differs from an earlier frame's."""

import io
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from PIL import Image

RATIO = 1.5
"""The pictures' pixels for each logical pixel."""
_LOW_BITS, _THREADS = 0x030303, 2

Pixels = dict[str, np.ndarray]
"""A frame's pictures by name, each as (height, width) opaque ARGB."""


class Picture(NamedTuple):
    name: str
    width: int
    height: int
    webp: bytes


def base_of(number: int) -> int:
    """Return the earlier frame on top of which a frame is drawn. Frame 0 is whole.

    Half of the frames build on the one just before, and yet none needs more than 8 others.
    """
    return number & (number - 1)


def compressed(frames: Iterable[Pixels], has_photographs: bool) -> Iterator[list[Picture]]:
    """Compress each frame's pictures, while the next ones are drawn."""
    bases: dict[int, Pixels] = {}
    waiting: deque[Future[list[Picture]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for number, pixels in enumerate(frames):
            base = bases.get(base_of(number), {})
            bases = {n: x for n, x in bases.items() if n <= base_of(number)} | {number: pixels}
            waiting.append(pool.submit(_pictures, pixels, base, has_photographs))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)


def _pictures(frame: Pixels, base: Pixels, has_photographs: bool) -> list[Picture]:
    """A drawing keeps 6 bits of each colour, and is transparent where it equals its base."""
    pictures, below = [], dict(enumerate(base.values()))
    for place, (name, pixels) in enumerate(frame.items()):
        if not has_photographs:
            pixels = pixels | _LOW_BITS
            if place in below and below[place].shape == pixels.shape:
                pixels *= pixels != below[place] | _LOW_BITS
        (height, width), file = pixels.shape, io.BytesIO()
        image = Image.frombytes("RGBA", (width, height), pixels.tobytes(), "raw", "BGRA")
        quality = 80 if has_photographs else 30  # without loss, it is only the effort
        image.save(file, "WEBP", lossless=not has_photographs, method=3, quality=quality)
        pictures.append(Picture(name, round(width / RATIO), round(height / RATIO), file.getvalue()))
    return pictures
