"""Each kernel against NumPy or scikit-image, on odd sizes."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.feature import hog as reference_hog

from lcgui.core.base.tasks import finish
from lcgui.core.canvas import shading
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.features.image import hog


@pytest.mark.parametrize("shape", [(2, 2, 1), (9, 13, 3), (35, 67, 1)])
def test_hog(shape):
    images = np.random.default_rng(0).integers(256, size=(2, *shape), dtype=np.uint8)
    cell = (hog.cell_size(*shape[:2]),) * 2
    for image, found in zip(images, finish(hog.describe(images)), strict=True):
        grey = np.asarray(Image.fromarray(image.squeeze()).convert("L"))
        assert_allclose(found, reference_hog(grey, 9, cell, (2, 2)), atol=1e-5)


def blue(pixels):
    """The tests paint in this one channel."""
    assert (pixels >> 8 == 0xFF0000).all()
    return pixels & 255


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (11, 67)])
@pytest.mark.parametrize("reach", [1, 3])
@pytest.mark.parametrize("plain", [True, False])
def test_shade(shape, reach, plain):
    random, grid, ink = np.random.default_rng(0), Grid((0, 1, 0, 1), shape), 40
    codes, theirs = (random.random((2, *shape)) < 0.1).astype(np.uint16)
    levels = random.integers(256, size=shape, dtype=np.uint8)
    tints = random.integers(256, size=(2, 256), dtype=np.uint32) | np.uint32(0xFF000000)
    tied = (random.random(shape) < 0.5) & (not plain)
    mine = Regions(grid, codes) if plain else Regions(grid, codes, levels, tied)
    pixels, share = shading.shade(mine, None if plain else Regions(grid, theirs), tints, ink, reach)

    differs = (codes != theirs) & (not plain)
    stripes = np.where(np.indices(shape).sum(0) % (8 * reach) < 2 * reach, 150, 30) * differs
    padded = np.pad(codes.astype(float), reach, constant_values=np.nan)
    gaps = abs(sliding_window_view(padded, (2 * reach + 1,) * 2) - codes[..., None, None])
    edges = np.minimum((gaps > 0).sum((2, 3)) * 125 // ((2 * reach + 1) * reach), 190)
    expected = blue(tints)[codes, 0 if plain else levels]
    down, across = np.indices(shape)
    hatching = 120 * tied * ((across - down) % (6 * reach) < reach)
    for weight in (hatching, stripes, edges):
        expected = expected * (256 - weight) // 256 + ink * weight // 256
    assert_array_equal(blue(pixels), expected)
    assert share == differs.mean()


@pytest.mark.parametrize("shape", [(1, 1), (13, 35)])
def test_stamp_at_and_beyond_the_edges(shape):
    random = np.random.default_rng(0)
    places = random.uniform(-5, np.add(shape[::-1], 5), (99, 2))
    kinds, inks = np.arange(99, dtype=np.int32) % 2, random.integers(100, size=(2, 5, 5))
    pixels = np.full(shape, 0xFF0000FF, np.uint32)
    shading.stamp(places, kinds, (127 << 24 | inks).astype(np.uint32), pixels)
    expected = np.full(np.add(shape, 20), 255)
    for index in sorted(range(99), key=lambda index: index % 8):
        x, y = np.floor(places[index] - 2).astype(int) + 10
        expected[y : y + 5, x : x + 5] = expected[y : y + 5, x : x + 5] // 2 + inks[kinds[index]]
    assert_array_equal(blue(pixels), expected[10:-10, 10:-10])


@pytest.mark.parametrize(
    ("shape", "to", "pad"), [((1, 1), (3, 2), 0), ((37, 51), (21, 33), 3), ((9, 7), (31, 17), 5)]
)
def test_resizing(shape, to, pad):
    from skimage.transform import resize as reference

    from lcgui.core.kernels.image.resizing import resize

    source = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    out = np.empty(np.add(to, 2 * pad), np.uint8)
    resize(source, pad, out)
    wanted = reference(source, to, 1, "edge", anti_aliasing=False, preserve_range=True)
    assert_allclose(out, np.pad(wanted, pad, "edge"), atol=1.5)
