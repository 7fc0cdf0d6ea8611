"""Each channel of each pixel as a feature."""

import math

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.features.declaration import ImageFeature, Shape, Template, colour_limit


def _describe(images: np.ndarray) -> Task[np.ndarray]:
    """Flatten each picture. The result is a view, so the pictures are held only once."""
    yield from ()
    return images.reshape(len(images), math.prod(images.shape[1:]))


def _caption(shape: Shape) -> str:
    if shape[2] == 1:
        return "The weights as a picture: light raises the class's score, and dark lowers it."
    return "The weights as a picture: pictures that look like it raise the class's score."


def _draw_shades(row: np.ndarray, shape: Shape, contrast: float, most_pixels: int) -> np.ndarray:
    levels = (row / colour_limit(row)).clip(-1, 1) * contrast
    return np.rint(127.5 + 127.5 * levels).astype(np.uint8).reshape(shape)


def _spread(row: np.ndarray, shape: Shape) -> np.ndarray:
    return row.reshape(shape).sum(2)


FEATURE = ImageFeature(
    "pixels", "Each pixel's value.", math.prod, _describe, Template(_caption, _draw_shades, _spread)
)
