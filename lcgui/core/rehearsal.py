"""Runs each fast path once on small synthetic data, so that numba compiles and caches it."""

import os
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from lcgui.core import models
from lcgui.core.base.tasks import finish
from lcgui.core.canvas import shading
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.data.examples import Recipe
from lcgui.core.data.grid import Grid
from lcgui.core.document import Document
from lcgui.core.kernels.cache import Cache
from lcgui.core.models.settings import Settings

_SETTINGS = (
    Settings("softmax", solver="bgd", iterations=3),
    Settings("knn", k=3),
    Settings("logistic", solver="sgd", iterations=3),
    Settings("logistic", solver="lbfgs", iterations=3),
    Settings("boosted", solver="bgd", iterations=3, rounds=2),
    Settings("network", iterations=3),
    Settings("knn", k=3, metric="l1"),
)


def _marker() -> str:
    """The name of an empty entry in the cache, which says that the others are there.

    The window asks for it, so file times stand in for versions, which are slow to look up.
    """
    specs = find_spec("numba"), find_spec("numpy")
    times = [Path(spec.origin).stat().st_mtime for spec in specs if spec and spec.origin]
    return repr(["rehearsed", sys.version, times])


def is_due() -> bool:
    """Whether there are kernels to compile, and a place to keep them."""
    cache = Cache()
    return cache.read(_marker()) is None and cache.is_writable()


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    cache = Cache()
    _rehearse()
    cache.write(_marker(), b"")


def _rehearse() -> None:
    """In the order in which a new user is likely to need them."""
    from lcgui.core.features import image, pictures
    from lcgui.core.kernels.image.resizing import resize

    grid = Grid((-1, 1, -1, 1), (64, 64))
    for count in (150, 5000):
        for settings in _SETTINGS:
            document = Document.example(Recipe(count=count), settings)
            model = finish(models.train(document.problem(), settings)).model
            regions = finish(model.regions(grid))
            model.predict_with_support(document.data.X)
            finish(model.regions(grid, (model, regions)))
    pixels, _ = shading.shade(regions, None, np.zeros((3, 256), np.uint32), 0, 1)
    shading.stamp(np.zeros((1, 2)), np.zeros(1, np.int32), np.zeros((1, 3, 3), np.uint32), pixels)

    images = np.random.default_rng(0).integers(0, 256, (1200, 32, 32, 3), np.uint8)
    codes = np.arange(len(images), dtype=np.int32) % 2
    data = finish(pictures.dataset_from_images(images, codes, [0, 1], ReadOptions()))
    resize(images[0, :, :, 0].copy(), 1, np.empty((8, 8), np.uint8))
    wide = Dataset(
        data.X.astype(np.float32), codes, [0, 1], layout=replace(data.layout, kind="study")
    )
    quick = [name for name in image.names() if not image.feature(name).slow]
    for each in (wide, *(finish(pictures.with_features(data, name)) for name in quick)):
        for settings in _SETTINGS:
            finish(models.train(Document.of(each).problem(), settings)).model.predict_with_support(
                each.X[:9]
            )
