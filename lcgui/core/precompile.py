"""Runs each fast path once on small synthetic data, so that numba compiles and caches it.

Several processes may run it at once: each takes the next part that no other has begun.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from lcgui.core.base.platforms import lower_priority
from lcgui.core.base.tasks import finish
from lcgui.core.canvas import shading
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.data.examples import Recipe
from lcgui.core.data.grid import Grid
from lcgui.core.document import Document
from lcgui.core.kernels.cache import Cache
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings

_SETTINGS = (
    Settings("softmax", solver="bgd", iterations=3),
    Settings("network", iterations=3),
    Settings("knn", k=4),
    Settings("boosted", solver="bgd", iterations=3, rounds=2),
    Settings("logistic", solver="lbfgs", iterations=3),
    Settings("logistic", solver="sgd", iterations=3),
    Settings("knn", k=3, metric="l1"),
)
"""In the order in which a new user is likely to need them. The window begins with kNN itself.

Momentum and Adam have the kernels of BGD, and so have all the losses.
"""


def _on_points(settings: Settings) -> None:
    grid = Grid((-1, 1, -1, 1), (64, 64))
    for count in (150, 5000):
        document = Document.example(Recipe(count=count), settings)
        model = finish(registry.train(document.problem(), settings)).model
        regions = finish(model.regions(grid))
        model.predict_with_support(document.data.X)
        finish(model.regions(grid, (model, regions)))
    pixels, _ = shading.shade(regions, None, np.zeros((3, 256), np.uint32), 0, 1)
    shading.stamp(np.zeros((1, 2)), np.zeros(1, np.int32), np.zeros((1, 3, 3), np.uint32), pixels)


def _fit_and_predict(data: Dataset, settings: Settings) -> None:
    """A few samples and many, which kNN searches for in different ways."""
    model = finish(registry.train(Document.of(data).problem(), settings)).model
    for count in (9, 300):
        model.predict_with_support(data.X[:count])


def _on_tables(settings: Settings) -> None:
    X = np.random.default_rng(0).random((1200, 60))
    _fit_and_predict(Dataset(X, np.arange(len(X), dtype=np.int32) % 3, [0, 1, 2]), settings)


def _on_pictures(settings: Settings) -> None:
    from lcgui.core.features import image, pictures
    from lcgui.core.kernels.image.resizing import resize

    random = np.random.default_rng(0)
    # Of unlike brightness, so that kNN can rule out most pairs.
    images = random.integers(0, 16, (1200, 32, 32, 3), np.uint8)
    images += random.integers(0, 240, (len(images), 1, 1, 1), np.uint8)
    codes = np.arange(len(images), dtype=np.int32) % 3
    data = finish(pictures.dataset_from_images(images, codes, [0, 1, 2], ReadOptions()))
    resize(images[0, :, :, 0].copy(), 1, np.empty((8, 8), np.uint8))
    wide = Dataset(
        data.X.astype(np.float32), codes, [0, 1, 2], layout=replace(data.layout, kind="study")
    )
    quick = [name for name in image.names() if not image.feature(name).slow]
    for each in (wide, *(finish(pictures.with_features(data, name)) for name in quick)):
        _fit_and_predict(each, settings)


def _side_by_side() -> None:
    """The pass that the large runs of a sweep share. Short ones would never meet."""
    from lcgui.core.features.preprocess import Preprocessor
    from lcgui.core.kernels.linear.together import score_together
    from lcgui.core.linear import losses, objective, prepared

    rows = np.arange(2)
    tiles = finish(prepared.lay_out(np.eye(2), rows, Preprocessor.plain(2), np.float32))
    one = objective.LinearObjective(tiles, losses.LOGISTIC, 2, rows, None, 0.1)
    score_together(one.job(np.zeros((1, one.size)), counting=False, gradient=True), 0)


def _parts() -> dict[str, Callable[[], object]]:
    """By the name of an empty entry in the cache, which says that the part's kernels are there.

    The window asks for them, so file times stand in for versions, which are slow to look up.
    """
    specs = find_spec("numba"), find_spec("numpy")
    times = [Path(spec.origin).stat().st_mtime for spec in specs if spec and spec.origin]
    parts: dict[str, Callable[[], object]] = {
        f"{settings}{play.__name__}": partial(play, settings)
        for play in (_on_points, _on_tables, _on_pictures)
        for settings in _SETTINGS
    }
    parts["curved"] = partial(_on_points, Settings("network", iterations=3, degree=2))
    parts["sweeps"] = _side_by_side
    return {repr([name, sys.version, times]): play for name, play in parts.items()}


def is_due() -> bool:
    """Whether there are kernels to compile, and a place to keep them."""
    cache = Cache()
    return any(cache.read(name) is None for name in _parts()) and cache.is_writable()


def main() -> None:
    lower_priority()
    cache = Cache()
    for name, play in _parts().items():
        with cache.claim(name, patience=0) as ours:
            if ours and cache.read(name) is None:
                play()
                cache.write(name, b"")


if __name__ == "__main__" and is_due():
    main()
