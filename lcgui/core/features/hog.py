"""HOG features: 9 orientations, square cells, blocks of 2 x 2 cells, normalised by L2-Hys.

They equal `skimage.feature.hog` of the grey picture.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import paced
from lcgui.core.base.tasks import Task

ORIENTATIONS = 9
_BATCH_PIXELS = 250_000


def cell_size(height: int, width: int) -> int:
    """8 pixels, or fewer where that would leave under four cells a side."""
    return max(1, min(8, min(height, width) // 4))


def feature_shape(height: int, width: int) -> tuple[int, int, int, int, int]:
    """The features as (block row, block column, cell row, cell column, orientation)."""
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
    """(samples, features) float32, for (samples, height, width, 1 or 3) uint8 pictures."""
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

    yield from paced(work, range(0, samples, batch), "Computing HOG features")
    return out.reshape(samples, rows * columns * 4 * ORIENTATIONS)
