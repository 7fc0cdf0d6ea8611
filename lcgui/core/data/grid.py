"""A grid of pixels in the plane of two features, and a model's prediction at each pixel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Grid:
    """A grid of pixels over `bounds` (x0, x1, y0, y1).

    Row 0 is at y0, and either axis may run backwards.
    """

    bounds: Bounds
    shape: tuple[int, int]
    """Height and width."""

    @cached_property
    def xs(self) -> np.ndarray:
        """The x of each column's pixel centres."""
        return _centres(*self.bounds[:2], self.shape[1])

    @cached_property
    def ys(self) -> np.ndarray:
        """The y of each row's pixel centres."""
        return _centres(*self.bounds[2:], self.shape[0])

    def points(self) -> np.ndarray:
        """Return every pixel centre, row by row, as a (height * width, 2) array."""
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)


def _centres(start: float, end: float, count: int) -> np.ndarray:
    return start + (np.arange(count) + 0.5) * (end - start) / count


@dataclass(frozen=True, eq=False)
class Regions:
    """What a model predicts at each pixel centre of a grid."""

    grid: Grid
    codes: np.ndarray
    """The class codes, exactly as `predict` gives them: (height, width) uint16."""
    certainty: np.ndarray | None = None
    """The model's confidence, for shading only: (height, width) uint8.

    It runs from 0 for an even chance to 255 for certainty.
    """
    tied: np.ndarray | None = None
    """Whether each pixel's class won only by breaking a tie. None if there can be no ties."""
    rough: bool = False
    """Whether only some pixels are computed so far, and the others copy those."""
