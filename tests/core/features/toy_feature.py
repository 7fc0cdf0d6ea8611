"""A toy image feature: the mean brightness of each row of pixels."""

import numpy as np

from lcgui.core.features.declaration import ImageFeature, Template, colour_limit


def _describe(images):
    yield from ()
    return images.mean((2, 3), dtype=np.float32)


def _draw(row, shape, contrast, most_pixels):
    levels = 127.5 + 127.5 * contrast * (row / colour_limit(row)).clip(-1, 1)
    return np.tile(levels.astype(np.uint8)[:, None, None], (1, shape[1], 1))


FEATURE = ImageFeature(
    "stripes",
    "The brightness of each row.",
    lambda shape: shape[0],
    _describe,
    Template(lambda shape: "A light stripe speaks for the class.", _draw),
)
