"""A network's shape: where each layer lies in a point, and the kernels' scratch arrays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lcgui.core.learning.fitted import Cutoff
from lcgui.core.linear.losses import SOFTMAX
from lcgui.core.linear.model import shifted
from lcgui.core.linear.prepared import aligned, round_up

if TYPE_CHECKING:
    from lcgui.core.kernels.network.passes import PassScratch


@dataclass(frozen=True)
class NetworkShape:
    """The sizes of a network's layers, and its activation function."""

    sizes: tuple[int, ...]
    """The number of terms, of units in each hidden layer, and of classes."""
    activation: str

    @cached_property
    def size(self) -> int:
        """The number of weights and biases in a point."""
        return sum(units * (inputs + 1) for inputs, units in pairwise(self.sizes))

    def tables(self, points: np.ndarray) -> list[np.ndarray]:
        """Return, for each layer, a view of (..., size) as (..., units, weights and then bias)."""
        tables, start = [], 0
        for inputs, units in pairwise(self.sizes):
            end = start + units * (inputs + 1)
            tables.append(points[..., start:end].reshape(*points.shape[:-1], units, inputs + 1))
            start = end
        return tables

    def shifted(self, points: np.ndarray, cutoff: Cutoff) -> np.ndarray:
        """Shift the last biases, so that the highest score decides as the cutoff does."""
        points = points.copy()
        last = self.tables(points)[-1]
        last[...] = shifted(last, SOFTMAX, cutoff)
        return points

    def scratch(self, width: int, height: int, dtype: np.dtype | type) -> "PassScratch":
        """Allocate the kernels' scratch arrays for padded tiles of so many terms and samples."""
        from lcgui.core.kernels.network.passes import PassScratch
        from lcgui.core.kernels.vector.products import TILE_COLUMNS

        layers, units = len(self.sizes) - 1, round_up(max(self.sizes[1:]), TILE_COLUMNS)
        inputs = round_up(max(self.sizes[1:-1], default=0), TILE_COLUMNS)
        return PassScratch(
            np.array(self.sizes, np.intp),
            self.activation == "tanh",
            first=aligned((2, self.sizes[1], width), dtype),
            later=np.zeros((2, layers, units, inputs), dtype),
            back=np.zeros((layers, inputs, units), dtype),
            bias=np.zeros((2, layers, units)),
            values=aligned((2, layers, units, height), dtype),
            spare=aligned((3, height), np.float64),
        )

    def scratch_values(self, width: int, height: int) -> int:
        """Estimate how many numbers `scratch` allocates."""
        later = 3 * max(self.sizes[1:-1]) + 2 * height
        return 2 * self.sizes[1] * width + (len(self.sizes) - 1) * max(self.sizes[1:]) * later
