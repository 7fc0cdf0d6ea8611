"""Runs each fast path once on small synthetic data, so that numba compiles and caches it.

Several processes may run it at once: each takes the next step that no other has begun.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from lcgui.core.base.platforms import lower_priority
from lcgui.core.base.tasks import finish
from lcgui.core.canvas import shading
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.data.examples import Recipe
from lcgui.core.data.grid import Grid
from lcgui.core.document import Document
from lcgui.core.kernels.cache import KernelCache
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.linear import losses

_SETTINGS = (
    Settings("softmax", solver="bgd", iterations=3),
    Settings("network", iterations=3),
    Settings("knn", k=4),
    Settings("boosted", solver="bgd", iterations=3, rounds=2),
    Settings("logistic", solver="lbfgs", iterations=3),
    Settings("logistic", solver="sgd", iterations=3),
    Settings("knn", k=3, metric="l1"),
)
"""The models to train, in the order in which a new user is likely to need them.

The window compiles kNN itself as it starts.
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
    """Train, and predict both a few samples and many, which kNN does in different ways."""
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


def _steps() -> dict[str, Callable[[], object]]:
    """Return the steps, by the names under which the cache records that they are done."""
    steps: dict[str, Callable[[], object]] = {
        f"{run.__name__}_{number}": partial(run, settings)
        for run in (_on_points, _on_tables, _on_pictures)
        for number, settings in enumerate(_SETTINGS)
    }
    for settings in (Settings("forest", trees=2), Settings("rbf_svm")):
        steps[settings.model] = partial(_on_points, settings)
    steps["curved"] = partial(_on_points, Settings("network", iterations=3, degree=2))
    steps["losses"] = partial(losses.LOGISTIC.of_samples, np.zeros((1, 1)), np.zeros(1))
    return steps


def is_due() -> bool:
    """Say whether there are kernels to compile, and a place to keep them."""
    cache = KernelCache()
    return cache.prepare() and not all(map(cache.is_done, _steps()))


def main() -> None:
    lower_priority()
    cache = KernelCache()
    if not cache.prepare():
        return
    for name, run in _steps().items():
        with cache.lock(name, seconds=0) as free:
            if free and not cache.is_done(name):
                run()
                cache.mark_done(name)


if __name__ == "__main__":
    main()
