"""A rectangle of pixels in the plane of two features, and a model's answer at each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Grid:
    """Pixels over `bounds` (x0, x1, y0, y1), row 0 at y0. Either axis may run backwards."""

    bounds: Bounds
    shape: tuple[int, int]
    """Height and width."""

    @cached_property
    def xs(self) -> np.ndarray:
        """(width,) the pixel centres of a row."""
        return _centres(*self.bounds[:2], self.shape[1])

    @cached_property
    def ys(self) -> np.ndarray:
        """(height,) the pixel centres of a column."""
        return _centres(*self.bounds[2:], self.shape[0])

    def points(self) -> np.ndarray:
        """(height * width, 2) every pixel centre, row by row."""
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)


def _centres(start: float, end: float, count: int) -> np.ndarray:
    return start + (np.arange(count) + 0.5) * (end - start) / count


@dataclass(frozen=True, eq=False)
class Regions:
    """What a model predicts at each pixel centre of a grid."""

    grid: Grid
    codes: np.ndarray
    """(height, width) uint16 class codes, exactly as `predict` gives them."""
    certainty: np.ndarray | None = None
    """(height, width) uint8, for shading only: 0 for an even chance, 255 for certainty."""
    tied: np.ndarray | None = None
    """(height, width) whether only a tie rule made the class win. None if it nowhere could."""
    rough: bool = False
    """Whether only some pixels are worked out so far, and the others copy those."""
