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
    """From the weights, the pictures' shape, a contrast from 0 to 1 and about the most pixels to
    spend, to (height, width, 1 or 3) uint8 of any size."""
    spread: Callable[[np.ndarray, Shape], np.ndarray] | None = None
    """Shares a value for each feature among its pixels: (height, width), with the same sum."""


@dataclass(frozen=True)
class Sliding:
    """For a feature whose row is a grid of blocks, which neighbouring windows share."""

    stride: Callable[[Shape], int]
    """The pixels from one block to the next, for windows of this shape."""
    blocks: Callable[[np.ndarray, int], np.ndarray]
    """From a (height, width) uint8 picture and the stride to (rows, columns, values) float32."""


@dataclass(frozen=True)
class ImageFeature:
    title: str
    """As it is written within a sentence."""
    tip: str
    count: Callable[[Shape], int]
    """The length of a row, so that what is too large is refused before it is computed."""
    describe: Callable[[np.ndarray], Task[np.ndarray]]
    """From (samples, height, width, 1 or 3) uint8 to (samples, count) uint8 or floats."""
    template: Template | None = None
    """None where the weights cannot be drawn."""
    sliding: Sliding | None = None
    """With it, a linear model scores every window of a photograph at once."""
    slow: bool = False
    """A set of pictures takes seconds or minutes, so it is described only when the user asks."""
    libraries: tuple[str, ...] = ()
    """Those that lcgui can be installed without."""
    weights: PretrainedWeights | None = None
    """What it must fetch."""

    @property
    def needs(self) -> str:
        """The name of its weights, which projects and saved models record."""
        return f"{self.weights.repository} sha256:{self.weights.sha256}" if self.weights else ""

    def check_ready(self, needs: str = "") -> None:
        """Raises `MissingWeightsError` if a download is all that it lacks.

        `needs` is what a file recorded: other weights would give other numbers without a sign.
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


def reach(weights: np.ndarray) -> float:
    """The size of weight at which a template's colour scale ends."""
    sizes = np.abs(weights).ravel()
    sizes = sizes[:: len(sizes) // 50_000 + 1]
    return float(np.quantile(sizes, 1 - _OUTLIERS) or sizes.max() or 1)
