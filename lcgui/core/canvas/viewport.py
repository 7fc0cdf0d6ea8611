"""Converting between the data's units and the canvas's pixels."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lcgui.core.data.grid import Bounds, Grid
from lcgui.core.document.view import LARGEST, Window


@dataclass(frozen=True)
class Viewport:
    """A window shown on a canvas of some size. Pixels count from the top left."""

    window: Window
    width: float
    height: float

    @cached_property
    def unit(self) -> np.ndarray:
        """(2,) the size of one pixel in the data's units. y is negative, since pixels run down."""
        box = self.window
        across = max(box.width / self.width, box.height / self.height / box.aspect)
        return np.array([across, -across * box.aspect])

    def to_pixels(self, points: np.ndarray, ratio: float = 1.0) -> np.ndarray:
        """Convert (..., 2) points to logical pixels or, given their `ratio`, to device pixels."""
        out = np.array(points, np.float64, order="C")
        axes = zip(
            (self.window.x, self.window.y), self.unit, (self.width, self.height), strict=True
        )
        for axis, (centre, unit, size) in enumerate(axes):  # NumPy is slow along an axis of two
            out[..., axis] = (out[..., axis] - centre) * (ratio / unit) + size * ratio / 2
        return out

    def to_data(self, pixels: np.ndarray) -> np.ndarray:
        offsets = np.asarray(pixels, np.float64) - (self.width / 2, self.height / 2)
        return offsets * self.unit + (self.window.x, self.window.y)

    @cached_property
    def bounds(self) -> Bounds:
        """The left, right, top and bottom edges, in the data's units."""
        (left, top), (right, bottom) = self.to_data(np.array([(0, 0), (self.width, self.height)]))
        return float(left), float(right), float(top), float(bottom)

    def grid(self, ratio: float) -> Grid:
        """Return the grid of device pixels, top row first. `ratio` of them make a logical pixel."""
        columns, rows = max(round(self.width * ratio), 1), max(round(self.height * ratio), 1)
        right, bottom = self.to_data(np.array([columns, rows]) / ratio)
        return Grid((self.bounds[0], float(right), self.bounds[2], float(bottom)), (rows, columns))

    def panned(self, pixels: np.ndarray) -> Window:
        """Return the window after the picture is dragged by so many pixels."""
        dx, dy = pixels * self.unit
        return replace(self.window, x=float(self.window.x - dx), y=float(self.window.y - dy))

    def zoomed(self, factor: float, pixel: np.ndarray) -> Window:
        """Return the window magnified about a pixel, within the precision of floating point."""
        box = self.window
        finest = np.maximum(np.abs([box.x, box.y]) * 1e-14, 1 / LARGEST)
        unit = np.abs(self.unit) / factor
        if (factor > 1 and (unit < finest).any()) or (factor < 1 and unit.max() > LARGEST):
            return box
        anchor = self.to_data(pixel)
        x, y = (anchor + (np.array([box.x, box.y]) - anchor) / factor).tolist()
        return Window(x, y, box.width / factor, box.height / factor, box.aspect)

    def within(self, points: np.ndarray, pixel: np.ndarray, radius: float) -> np.ndarray:
        """Return the rows of the points within `radius` pixels of a pixel, nearest first."""
        centre = self.to_data(pixel)
        column = np.flatnonzero(np.abs(points[:, 0] - centre[0]) <= radius * self.unit[0])
        distances = np.hypot(*((points[column] - centre) / self.unit).T)
        order = np.argsort(distances, kind="stable")
        return column[order[distances[order] <= radius]]


def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Return round values between two ends, each with its label."""
    rough = (high - low) / max(most, 1)
    if not 0 < rough < math.inf:
        return []
    power = math.floor(math.log10(rough))
    step = next(size for size in (1, 2, 5, 10) if size * 10.0**power >= rough) * 10.0**power
    digits = max(math.ceil(math.log10(max(abs(low), abs(high)) / step + 1)) + 1, 6)
    values = (index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [(value, f"{value:.{digits}g}".replace("-", "−")) for value in values]
