"""HOG features: 9 orientations, square cells, blocks of 2 x 2 cells, normalised by L2-Hys.

They equal `skimage.feature.hog` of the grey picture.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import Task
from lcgui.core.features.declaration import ImageFeature, Shape, Sliding, Template, colour_limit

ORIENTATIONS = 9
_BATCH_PIXELS = 250_000


def cell_size(height: int, width: int) -> int:
    """Return the side of a cell: 8 pixels, or fewer if that would leave under four cells a side."""
    return max(1, min(8, min(height, width) // 4))


def feature_shape(height: int, width: int) -> tuple[int, int, int, int, int]:
    """Return the features' shape: (block row, block column, cell row, cell column, orientation)."""
    if min(height, width) < 2:
        raise LcguiError(f"Pictures of {width} x {height} pixels are too small for HOG.")
    cell = cell_size(height, width)
    return height // cell - 1, width // cell - 1, 2, 2, ORIENTATIONS


@cache
def _bins() -> np.ndarray:
    steps = np.arange(-255.0, 256.0)
    degrees = np.rad2deg(np.arctan2(steps[:, None], steps)) % 180
    return (degrees // (180 / ORIENTATIONS)).astype(np.uint8).ravel()


def describe(images: np.ndarray) -> Task[np.ndarray]:
    """Compute (samples, features) float32 from (samples, height, width, 1 or 3) uint8 pictures."""
    from lcgui.core.kernels.image import hog

    samples, height, width, _ = images.shape
    rows, columns, *_ = feature_shape(height, width)
    out = np.empty((samples, rows, columns, 4 * ORIENTATIONS), np.float32)
    cell, bins, batch = cell_size(height, width), _bins(), _BATCH_PIXELS // (height * width) + 1

    def work(starts: Iterator[int]) -> Iterator[float]:
        for start in starts:
            # Writable and contiguous, so that the kernel is compiled only once.
            part = np.require(images[start : start + batch], requirements=("C", "W"))
            hog.describe(part, cell, bins, out[start : start + batch])
            yield 1

    yield from run_workers(work, range(0, samples, batch), "Computing HOG features")
    return out.reshape(samples, rows * columns * 4 * ORIENTATIONS)


def _blocks(grey: np.ndarray, cell: int) -> np.ndarray:
    from lcgui.core.kernels.image import hog

    rows, columns = (side // cell - 1 for side in grey.shape)
    out = np.empty((1, rows, columns, 4 * ORIENTATIONS), np.float32)
    hog.describe(np.require(grey[None, :, :, None], requirements=("C", "W")), cell, _bins(), out)
    return out[0]


@cache
def _strokes(size: int) -> np.ndarray:
    """Draw (orientations, size, size) a line along the edge that each orientation detects."""
    down, across = np.mgrid[:size, :size] - (size - 1) / 2
    angles = (np.pi * (np.arange(ORIENTATIONS) + 0.5) / ORIENTATIONS)[:, None, None]
    aside = np.abs(across * np.cos(angles) + down * np.sin(angles))
    line = (size / 16 + 0.5 - aside).clip(0, 1) * (size / 2 - np.hypot(down, across)).clip(0, 1)
    return line.astype(np.float32)


def cell_weights(row: np.ndarray, height: int, width: int) -> np.ndarray:
    """Sum HOG weights over the blocks of each cell, to (cell rows, cell columns, orientations)."""
    blocks = row.reshape(feature_shape(height, width))
    rows, columns = blocks.shape[:2]
    cells = np.zeros((rows + 1, columns + 1, ORIENTATIONS))
    for down, across in np.ndindex(2, 2):
        cells[down : down + rows, across : across + columns] += blocks[:, :, down, across]
    return cells


def _draw_strokes(row: np.ndarray, shape: Shape, contrast: float, most_pixels: int) -> np.ndarray:
    cells = cell_weights(row, *shape[:2])
    rows, columns, _ = cells.shape
    size = min(
        max(math.isqrt(most_pixels // (rows * columns)), 7), 64, 640 // max(rows, columns) + 7
    )
    light = (1.15 * cells / colour_limit(cells)).clip(0, 1) ** 1.2 * contrast * 255
    picture = np.zeros((rows, size, columns, size), np.float32)
    for stroke, levels in zip(
        _strokes(size), light.astype(np.float32).transpose(2, 0, 1), strict=True
    ):
        np.maximum(picture, levels[:, None, :, None] * stroke[:, None], out=picture)
    return picture.reshape(rows * size, columns * size, 1).astype(np.uint8)


def _spread(row: np.ndarray, shape: Shape) -> np.ndarray:
    height, width, _ = shape
    cell = cell_size(height, width)
    levels = np.kron(cell_weights(row, height, width).sum(2), np.full((cell, cell), cell**-2.0))
    return np.pad(levels, ((0, height % cell), (0, width % cell)))


FEATURE = ImageFeature(
    "HOG",
    "Histograms of the directions of edges.",
    lambda shape: math.prod(feature_shape(*shape[:2])),
    describe,
    Template(
        lambda shape: (
            "Each short line is an edge that raises the class's score. "
            "A brighter line raises it more."
        ),
        _draw_strokes,
        _spread,
    ),
    sliding=Sliding(lambda shape: cell_size(*shape[:2]), _blocks),
)
