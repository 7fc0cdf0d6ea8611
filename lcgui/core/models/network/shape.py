"""A network's shape: where each layer lies in a point, and the room that the kernels need."""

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
    from lcgui.core.kernels.network.passes import Room


@dataclass(frozen=True)
class Shape:
    sizes: tuple[int, ...]
    """The terms, the units of each hidden layer, and the classes."""
    activation: str

    @cached_property
    def size(self) -> int:
        """Of a point."""
        return sum(units * (inputs + 1) for inputs, units in pairwise(self.sizes))

    def tables(self, points: np.ndarray) -> list[np.ndarray]:
        """For each layer, a view of (..., size) as (..., units, its weights and then its bias)."""
        tables, start = [], 0
        for inputs, units in pairwise(self.sizes):
            end = start + units * (inputs + 1)
            tables.append(points[..., start:end].reshape(*points.shape[:-1], units, inputs + 1))
            start = end
        return tables

    def shifted(self, points: np.ndarray, cutoff: Cutoff) -> np.ndarray:
        """The points whose highest score decides as the cutoff does."""
        points = points.copy()
        last = self.tables(points)[-1]
        last[...] = shifted(last, SOFTMAX, cutoff)
        return points

    def scratch(self, width: int, height: int, dtype: np.dtype | type) -> "Room":
        """For tiles of so many terms and samples, padding included."""
        from lcgui.core.kernels.network.passes import Room
        from lcgui.core.kernels.vector.products import TILE_COLUMNS

        layers, units = len(self.sizes) - 1, round_up(max(self.sizes[1:]), TILE_COLUMNS)
        inputs = round_up(max(self.sizes[1:-1], default=0), TILE_COLUMNS)
        return Room(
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
        """About how many numbers `scratch` holds."""
        later = 3 * max(self.sizes[1:-1]) + 2 * height
        return 2 * self.sizes[1] * width + (len(self.sizes) - 1) * max(self.sizes[1:]) * later
