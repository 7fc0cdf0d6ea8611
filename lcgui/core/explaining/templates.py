"""Showing a model's weights: each row of W as a picture, or as named bars."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.columns import weights_caution
from lcgui.core.data.dataset import Dataset
from lcgui.core.explaining.units import strongest
from lcgui.core.features import image
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.learning.fitted import Layered, Templated, unit_name

MOST_BARS = 30
_PIXELS = 3_000_000
"""About the most pixels in all of the templates together."""


@dataclass(frozen=True, eq=False)
class Templates:
    """A picture of the weights of each class."""

    codes: list[int]
    pictures: list[np.ndarray]
    """(height, width, channels) uint8, one for each of `codes`."""
    caption: str


@dataclass(frozen=True, eq=False)
class NamedWeights:
    """The weights of some terms, with the terms' names."""

    codes: list[int]
    names: list[str]
    weights: np.ndarray
    """(len(names), len(codes)) each term's weight for each class."""
    caption: str


class FirstLayer(Templated):
    """A network's first layer as templates. The units take the place of the classes."""

    def __init__(self, model: Layered, last: Layered, most: int) -> None:
        """Keep the `most` units that are strongest in the run's `last` model."""
        layers, self._units = model.layers(), strongest(last, most)[1]
        self.preprocessor, self._weights = model.preprocessor, layers[0][0]
        count = len(self._weights)
        self.names = [unit_name(0, unit, len(layers) - 1) for unit in range(count)]
        self.template_remark = " Each is a unit of the first layer"
        self.template_remark += f": the {most} strongest of {count:,}." if count > most else "."

    def templates(self) -> tuple[list[int], np.ndarray]:
        return self._units, self._weights[self._units]


def template_pictures(model: Templated, data: Dataset, last: Templated) -> Templates:
    """Draw a picture for each class. The contrast rises as W grows towards the `last` model's."""
    shape = data.layout.image_shape
    assert shape is not None
    feature = image.feature(data.layout.kind)
    if feature.template is None:
        return Templates([], [], f"Weights on {feature.title} cannot be drawn as a picture.")
    codes, rows = model.templates()
    growth = np.abs(rows).mean() / (np.abs(last.templates()[1]).mean() or 1)
    contrast, rows = min(float(growth), 1) ** 0.25, rows[:, : data.features]
    caption = feature.template.caption(shape)
    if isinstance(model, FirstLayer):
        caption = caption.replace("the class", "the unit")
    elif len(codes) == 1:
        codes, rows = model.classes.tolist(), np.concatenate([-rows, rows])
        caption += " The two classes have the same weights, with opposite signs."
    if model.preprocessor.degree > 1:
        caption += " Products of features are not shown."
    pictures = [feature.template.draw(row, shape, contrast, _PIXELS // len(rows)) for row in rows]
    return Templates(codes, pictures, caption + model.template_remark)


@lru_cache(1)
def term_names(features: tuple[str, ...], degree: int, chosen: tuple[str, ...]) -> list[str]:
    plain = Preprocessor.plain(len(features))
    return replace(plain, degree=degree, chosen=chosen).term_names(features)


def named(model: Templated, data: Dataset, last: Templated) -> Task[NamedWeights]:
    """Return the weights with their terms' names, those of a table by their size in `last`."""
    codes, rows = model.templates()
    preprocessor = model.preprocessor
    names = term_names(tuple(data.feature_names), preprocessor.degree, preprocessor.chosen)
    owner = "unit" if isinstance(model, FirstLayer) else "class"
    caption = (
        f"Each bar is a weight. To the right, a larger value raises the {owner}'s score. "
        "To the left, it lowers it."
    )
    chosen = np.arange(len(names))
    if len(names) > MOST_BARS or data.features > 2:
        chosen = np.argsort(-np.abs(last.templates()[1]).max(0), kind="stable")[:MOST_BARS]
    if len(names) > MOST_BARS:
        caption += f" These are the {MOST_BARS} largest of {len(names):,}."
    if (model.preprocessor.scale != 1).any():
        caption += " The weights are for standardised features."
    caption = f"{caption}{model.template_remark} {(yield from weights_caution(data))}".strip()
    return NamedWeights(codes, [names[term] for term in chosen], rows.T[chosen], caption)
