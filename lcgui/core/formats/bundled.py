"""The data sets that need no file: scikit-learn's small ones, and the synthetic pedestrians."""

from dataclasses import replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.data.dataset import Column, Dataset, Layout, ReadOptions
from lcgui.core.features import image

BUNDLED = {
    "iris": "Iris",
    "wine": "Wine",
    "breast_cancer": "Breast cancer",
    "digits": "Digits",
    "pedestrians": "Synthetic pedestrians",
}
_DIGIT_WHITE = 16
_DEFAULTS = ReadOptions()


def load(key: str, options: ReadOptions = _DEFAULTS) -> Task[Dataset]:
    """Load one of `BUNDLED`. Digits and pedestrians are pictures, and use `options.features`."""
    if key not in BUNDLED:
        raise LcguiError(f"There is no bundled data set {key!r}; there are {', '.join(BUNDLED)}.")
    image.feature(options.features)  # an unknown one is refused, also for a table
    yield Progress(0, 0, f"Loading {BUNDLED[key]}")
    if key == "pedestrians":
        data = yield from _pedestrians(1000, 0, options, None)
    else:
        data = yield from _from_scikit_learn(key, options)
    return replace(data, name=BUNDLED[key], bundled=key)


def load_bundled(key: str, features: str = _DEFAULTS.features) -> Dataset:
    """Load a bundled data set, such as "iris" or "digits"."""
    return finish(load(key, ReadOptions(features=features)))


def has_test(key: str | None) -> bool:
    """Whether a bundled data set comes with a separate test set."""
    return key == "pedestrians"


def load_test(key: str, like: Layout) -> Task[Dataset]:
    """Load the test set, with the same kind of features as the training set."""
    if not has_test(key):
        raise LcguiError(f"{BUNDLED.get(key, key)} has no separate test set.")
    data = yield from _pedestrians(400, 1, _DEFAULTS, like)
    return replace(data, name=f"{BUNDLED[key]} (test)", bundled=key)


def _pedestrians(count: int, seed: int, options: ReadOptions, like: Layout | None) -> Task[Dataset]:
    from lcgui.core.data import synthetic
    from lcgui.core.features import pictures

    images, codes = yield from synthetic.pedestrians(count, seed)
    classes = list(synthetic.CLASSES)
    return (yield from pictures.dataset_from_images(images, codes, classes, options, like))


def _from_scikit_learn(key: str, options: ReadOptions) -> Task[Dataset]:
    from sklearn import datasets

    from lcgui.core.features import pictures

    source = getattr(datasets, f"load_{key}")()
    labels, codes = np.unique(source.target_names[source.target], return_inverse=True)
    if key == "digits":
        images = np.rint(source.images * 255 / _DIGIT_WHITE).astype(np.uint8)
        return (yield from pictures.dataset_from_images(images, codes, labels.tolist(), options))
    layout = Layout("table", tuple(Column(str(name)) for name in source.feature_names), "class")
    return Dataset(source.data, codes.astype(np.int32), labels.tolist(), layout=layout)
