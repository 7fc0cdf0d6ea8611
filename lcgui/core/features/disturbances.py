"""Disturbances: changes to a picture's pixels that do not change what it shows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from lcgui.core.base.param import Param


def _amount(title: str, help_: str, most: int) -> Param:
    return Param(title, "", help_, int, slider=(0, most), most=most)


DISTURBANCES = {
    "shift": _amount("shift", "Move the picture to the right, by this share of its width.", 40),
    "rotate": _amount("rotate", "Turn the picture clockwise, by this many degrees.", 90),
    "scale": _amount("scale", "Enlarge the picture about its centre, by this share.", 100),
    "darken": _amount("darken", "Make the picture darker by this share.", 90),
    "cover": _amount("cover", "Hide this share of the picture behind a grey box.", 60),
    "clutter": _amount("clutter", "Scatter random patches over this share of the picture.", 50),
}
"""The disturbances by name. An amount of 0 leaves the picture as it is."""
_PATCHES = 12
"""The number of patches of clutter along the shorter side."""
_GREY = 128


def unit(name: str) -> str:
    return "°" if name == "rotate" else "%"


def _moved(images: np.ndarray, shift: float, degrees: float, zoom: float) -> np.ndarray:
    """Shift, rotate and scale pictures, with bilinear interpolation.

    The border is extended, since a black frame would add edges.
    """
    samples, height, width, channels = images.shape
    ys, xs = np.mgrid[:height, :width].reshape(2, -1)
    ys, xs = ys - (height - 1) / 2, xs - (width - 1) / 2 - shift * width
    cos, sin = math.cos(math.radians(degrees)) / zoom, math.sin(math.radians(degrees)) / zoom
    y = (cos * ys - sin * xs + (height - 1) / 2).clip(0, height - 1)
    x = (sin * ys + cos * xs + (width - 1) / 2).clip(0, width - 1)
    # With a pixel of every sample side by side, each look-up copies one long run.
    pixels = np.ascontiguousarray(images.transpose(1, 2, 0, 3)).reshape(height, width, -1)
    out = np.full((height * width, samples * channels), 0.5, np.float32)
    for row, down in ((np.floor(y), 1 - y % 1), (np.ceil(y), y % 1)):
        for column, across in ((np.floor(x), 1 - x % 1), (np.ceil(x), x % 1)):
            if (share := (down * across).astype(np.float32)).any():
                out += pixels[row.astype(int), column.astype(int)] * share[:, None]
    moved = out.astype(np.uint8).reshape(height, width, samples, channels)
    return np.ascontiguousarray(moved.transpose(2, 0, 1, 3))


def _clutter(picture: np.ndarray, share: float, seed: int) -> None:
    height, width, channels = picture.shape
    side = max(min(height, width) // _PATCHES, 1)
    grid = (-(-height // side), -(-width // side))
    random = np.random.default_rng(seed)
    colours = random.integers(0, 256, (*grid, channels), np.uint8)
    # The same ranks at every share, so that more clutter only adds to what is there.
    for y, x in np.argwhere(random.random(grid) < share):
        picture[y * side : (y + 1) * side, x * side : (x + 1) * side] = colours[y, x]


def disturbed(images: np.ndarray, amounts: Mapping[str, float], seeds: Sequence[int]) -> np.ndarray:
    """Return a disturbed copy of (samples, height, width, channels) uint8 pictures.

    Each picture has one of `seeds`, which places its clutter.
    """
    shift, rotate, scale, darken, cover, clutter = (amounts.get(name, 0) for name in DISTURBANCES)
    if shift or rotate or scale:
        out = _moved(images, shift / 100, rotate, 1 + scale / 100)
    else:
        out = images.copy()
    if cover:
        height, width = (round(side * math.sqrt(cover / 100)) for side in out.shape[1:3])
        top, left = (out.shape[1] - height) // 2, (out.shape[2] - width) // 2
        out[:, top : top + height, left : left + width] = _GREY
    if clutter:
        for picture, seed in zip(out, seeds, strict=True):
            _clutter(picture, clutter / 100, seed)
    if darken:
        out = (out * np.float32(1 - darken / 100) + np.float32(0.5)).astype(np.uint8)
    return out
