"""Between the data's units and the canvas's pixels."""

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
        """(2,) how far one pixel goes in the data; y is negative, since pixels run down."""
        box = self.window
        across = max(box.width / self.width, box.height / self.height / box.aspect)
        return np.array([across, -across * box.aspect])

    def to_pixels(self, points: np.ndarray, ratio: float = 1.0) -> np.ndarray:
        """(..., 2) logical pixels or, with their ratio, device pixels."""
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
        """Left, right, top and bottom."""
        (left, top), (right, bottom) = self.to_data(np.array([(0, 0), (self.width, self.height)]))
        return float(left), float(right), float(top), float(bottom)

    def grid(self, ratio: float) -> Grid:
        """The device pixels, at `ratio` of them to a logical pixel, top row first."""
        columns, rows = max(round(self.width * ratio), 1), max(round(self.height * ratio), 1)
        right, bottom = self.to_data(np.array([columns, rows]) / ratio)
        return Grid((self.bounds[0], float(right), self.bounds[2], float(bottom)), (rows, columns))

    def panned(self, pixels: np.ndarray) -> Window:
        """The window after the picture is dragged by so many pixels."""
        dx, dy = pixels * self.unit
        return replace(self.window, x=float(self.window.x - dx), y=float(self.window.y - dy))

    def zoomed(self, factor: float, pixel: np.ndarray) -> Window:
        """The window magnified about a pixel, as far as floating point can tell pixels apart."""
        box = self.window
        finest = np.maximum(np.abs([box.x, box.y]) * 1e-14, 1 / LARGEST)
        unit = np.abs(self.unit) / factor
        if (factor > 1 and (unit < finest).any()) or (factor < 1 and unit.max() > LARGEST):
            return box
        anchor = self.to_data(pixel)
        x, y = (anchor + (np.array([box.x, box.y]) - anchor) / factor).tolist()
        return Window(x, y, box.width / factor, box.height / factor, box.aspect)

    def within(self, points: np.ndarray, pixel: np.ndarray, radius: float) -> np.ndarray:
        """The rows of the points within `radius` pixels of a pixel, nearest first."""
        centre = self.to_data(pixel)
        column = np.flatnonzero(np.abs(points[:, 0] - centre[0]) <= radius * self.unit[0])
        distances = np.hypot(*((points[column] - centre) / self.unit).T)
        order = np.argsort(distances, kind="stable")
        return column[order[distances[order] <= radius]]


def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round values between two ends, with their labels."""
    rough = (high - low) / max(most, 1)
    if not 0 < rough < math.inf:
        return []
    power = math.floor(math.log10(rough))
    step = next(size for size in (1, 2, 5, 10) if size * 10.0**power >= rough) * 10.0**power
    digits = max(math.ceil(math.log10(max(abs(low), abs(high)) / step + 1)) + 1, 6)
    values = (index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [(value, f"{value:.{digits}g}".replace("-", "−")) for value in values]
