"""What an image feature declares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.features.weights import PretrainedWeights, check_libraries

Shape = tuple[int, int, int]
"""A picture's height, width and channels."""

_OUTLIERS = 0.003
"""The share of weights that may lie beyond the colour scale, so that a few do not dim the rest."""


@dataclass(frozen=True)
class Template:
    """How a row of weights, one for each feature, is shown as a picture."""

    caption: Callable[[Shape], str]
    draw: Callable[[np.ndarray, Shape, float, int], np.ndarray]
    """Draws the weights as (height, width, 1 or 3) uint8, of any size.

    It takes the weights, the pictures' shape, a contrast from 0 to 1, and about the most pixels.
    """
    spread: Callable[[np.ndarray, Shape], np.ndarray] | None = None
    """Divides each feature's value among its pixels: (height, width), with the same sum."""


@dataclass(frozen=True)
class Sliding:
    """How to compute a feature for a sliding window, if its row is a grid of shared blocks."""

    stride: Callable[[Shape], int]
    """Gives the pixels from one block to the next, for windows of a shape."""
    blocks: Callable[[np.ndarray, int], np.ndarray]
    """Gives (rows, columns, values) float32, from a (height, width) uint8 picture and a stride."""


@dataclass(frozen=True)
class ImageFeature:
    """A way to turn pictures into rows of numbers."""

    title: str
    """Its name, as it is written within a sentence."""
    tip: str
    count: Callable[[Shape], int]
    """Gives the length of a row, so that data that is too large is refused in advance."""
    describe: Callable[[np.ndarray], Task[np.ndarray]]
    """Turns (samples, height, width, 1 or 3) uint8 into (samples, count) uint8 or floats."""
    template: Template | None = None
    """How its weights are drawn, or None if they cannot be."""
    sliding: Sliding | None = None
    """How a linear model scores every window of a photograph at once, if it can."""
    slow: bool = False
    """Whether it takes seconds or minutes, and so is computed only when the user asks."""
    libraries: tuple[str, ...] = ()
    """The optional libraries that it needs."""
    weights: PretrainedWeights | None = None
    """The pretrained weights that it needs."""

    @property
    def needs(self) -> str:
        """The name of its weights, which projects and saved models record."""
        return f"{self.weights.repository} sha256:{self.weights.sha256}" if self.weights else ""

    def check_ready(self, needs: str = "") -> None:
        """Raise an error unless the feature can be computed.

        It is `MissingWeightsError` if only a download is missing. `needs` is the weights' name that
        a file recorded: other weights would silently give other numbers.
        """
        if needs and needs != self.needs:
            raise LcguiError(
                f"This was made with the weights {needs}, and this version of lcgui has no "
                f"{self.title} features with those."
            )
        check_libraries(self.title, self.libraries)
        if self.weights is not None:
            self.weights.locate()

    @property
    def obstacle(self) -> str:
        """What must be installed or fetched before `describe` can run, if anything."""
        try:
            self.check_ready()
        except LcguiError as error:
            return str(error)
        return ""

    @property
    def ready(self) -> bool:
        return not self.obstacle


def colour_limit(weights: np.ndarray) -> float:
    """Return the size of weight at which a template's colour scale ends."""
    sizes = np.abs(weights).ravel()
    sizes = sizes[:: len(sizes) // 50_000 + 1]
    return float(np.quantile(sizes, 1 - _OUTLIERS) or sizes.max() or 1)
