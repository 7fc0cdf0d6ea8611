"""An image pyramid: a photograph at many sizes, as blocks of features for a linear model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from PIL import Image

from lcgui.core.base import threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import Task
from lcgui.core.features import image
from lcgui.core.features.declaration import Shape, Sliding
from lcgui.core.formats.boxes.albums import USUAL_PIXELS, Photograph

FACTOR = 1.1
USUAL_BLOCKS = USUAL_PIXELS // 16
MOST_BLOCKS = 400_000
"""The limit on blocks in the first level. All levels have six times as many, of 144 bytes each."""
_PAD = 3 / 8
"""The padding, as a share of the window's shorter side.

It gives an object at the edge its margin.
"""
_PRODUCTS = 4_000_000


@cache
def sliding_features() -> str:
    """Return the name of the image feature that photographs are scanned with."""
    return next(name for name in image.names() if image.feature(name).sliding)


@cache
def _sliding() -> Sliding:
    sliding = image.feature(sliding_features()).sliding
    assert sliding is not None
    return sliding


@dataclass(frozen=True)
class Geometry:
    """How windows of one shape lie on a level."""

    shape: Shape
    stride: int
    pad: int
    span: tuple[int, int]
    """A window's rows and columns of blocks."""

    @staticmethod
    @cache
    def of(shape: Shape) -> "Geometry":
        image.feature(sliding_features()).count(shape)  # refuses crops that are too small
        stride = _sliding().stride(shape)
        rows, columns, _ = _sliding().blocks(np.zeros(shape[:2], np.uint8), stride).shape
        return Geometry(shape, stride, round(min(shape[:2]) * _PAD), (rows, columns))

    def usual_zoom(self, size: tuple[int, int], most_zoom: float = 1) -> float:
        most = min(USUAL_PIXELS, USUAL_BLOCKS * self.stride**2)
        return min(math.sqrt(most / math.prod(size)), most_zoom)

    def level_sizes(self, size: tuple[int, int], zoom: float) -> list[tuple[int, int]]:
        """Return each level's width and height, down to where the window only just fits."""
        height, width, _ = self.shape
        if math.prod(x * zoom + 2 * self.pad for x in size) > MOST_BLOCKS * self.stride**2:
            raise LcguiError(
                f"Objects so small take too much memory to find in {size[0]} x {size[1]} pixels. "
                "Raise the smallest size, or cut the photograph up."
            )
        levels: list[tuple[int, int]] = []
        while True:
            level_width, level_height = (round(side * zoom) for side in size)
            room = min(level_width - width, level_height - height) + 2 * self.pad
            if room < 0 or min(level_width, level_height) < 1:
                return levels
            levels.append((level_width, level_height))
            zoom /= FACTOR


@dataclass(frozen=True, eq=False)
class Level:
    size: tuple[int, int]
    blocks: np.ndarray
    """(rows, columns, values) the features of the picture at this size, padded."""


@dataclass(frozen=True, eq=False)
class Pyramid:
    photograph: Photograph
    picture: Image.Image
    """The photograph in colour, no larger than the first level needs."""
    geometry: Geometry
    zoom: float
    levels: list[Level]

    def windows(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return (n, 4) the boxes of some windows, in the photograph's pixels."""
        (height, width, _), stride = self.geometry.shape, self.geometry.stride
        x, y = columns * stride - self.geometry.pad, rows * stride - self.geometry.pad
        scale = np.divide(self.photograph.size, self.levels[level].size)
        return np.column_stack([x, y, x + width, y + height]) * np.tile(scale, 2)

    def features(self, level: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return (n, features) the features of some windows, in the same order as a crop's."""
        every = sliding_window_view(self.levels[level].blocks, self.geometry.span, (0, 1))
        chosen = every.transpose(0, 1, 3, 4, 2)[rows, columns]
        return chosen.reshape(len(rows), math.prod(chosen.shape[1:]))

    def scores(self, level: int, weights: np.ndarray) -> np.ndarray:
        """Return (rows, columns) each window's dot product with a row of weights."""
        blocks, (high, wide) = self.levels[level].blocks, self.geometry.span
        rows, columns, values = blocks.shape
        parts = weights.astype(np.float32).reshape(high * wide, values)
        out = np.empty((rows - high + 1, columns - wide + 1), np.float32)
        band = max(_PRODUCTS // (len(parts) * columns), high)
        for top in range(0, len(out), band):
            # Multiply each block by each part of the weights once. Each window sums its own pairs.
            products = parts @ blocks[top : top + band + high - 1].reshape(-1, values).T
            part, item = products.strides
            wanted = out[top : top + band]
            length = (len(wanted) - 1) * columns + out.shape[1]
            steps = wide * part + columns * item, part + item, item
            sums = np.empty(len(wanted) * columns, np.float32)
            as_strided(products, (high, wide, length), steps).sum((0, 1), out=sums[:length])
            wanted[:] = sums.reshape(-1, columns)[:, : out.shape[1]]
        return out

    def score_maps(self, weights: np.ndarray, bias: float) -> list[np.ndarray]:
        with threads.serial_blas():
            return [self.scores(at, weights) + np.float32(bias) for at in range(len(self.levels))]

    def crop(self, window: np.ndarray) -> np.ndarray:
        return self.photograph.crop(self.picture, window, self.geometry.shape)


def build(photograph: Photograph, shape: Shape, zoom: float) -> Task[Pyramid]:
    """Build a photograph's pyramid.

    `zoom` is the first level's size, divided by the photograph's.
    """
    from lcgui.core.kernels.image.resizing import resize

    geometry = Geometry.of(shape)
    sizes = geometry.level_sizes(photograph.size, zoom)
    picture = photograph.decoded(zoom)
    halves, levels = [picture.convert("L")], {}
    while min(halves[-1].size) > 1 and sizes and halves[-1].width >= 2 * sizes[-1][0]:
        half = halves[-1].width // 2, halves[-1].height // 2
        halves.append(halves[-1].resize(half, Image.Resampling.BOX))
    sources = [np.array(each) for each in reversed(halves)]

    def work(indices: Iterator[int]) -> Iterator[float]:
        for index in indices:
            width, height = sizes[index]
            source = next((each for each in sources if each.shape[1] >= width), sources[-1])
            grey = np.empty((height + 2 * geometry.pad, width + 2 * geometry.pad), np.uint8)
            resize(source, geometry.pad, grey)
            levels[index] = Level(sizes[index], _sliding().blocks(grey, geometry.stride))
            yield 1

    yield from run_workers(work, range(len(sizes)), f"Scanning {photograph.name}")
    return Pyramid(photograph, picture, geometry, zoom, [levels[at] for at in range(len(sizes))])
