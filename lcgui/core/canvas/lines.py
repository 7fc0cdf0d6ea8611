"""The lines on which a linear model's scores are zero, and moving them by hand."""

from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.canvas.viewport import Viewport
from lcgui.core.document import Document
from lcgui.core.learning.fitted import Editable

MOST_MARGINS = 10


@dataclass(frozen=True, eq=False)
class ScoreLine:
    """The line on which `weights @ point + bias` is zero. The score grows along the weights."""

    code: int
    row: int
    """Its row in W."""
    weights: np.ndarray
    bias: float

    def on_screen(self, viewport: Viewport, pixel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the line's pixel nearest to `pixel`, and the direction in which scores grow."""
        slope = self.weights * viewport.unit
        steepness = np.hypot(*slope)
        score = self.weights @ viewport.to_data(pixel) + self.bias
        return pixel - slope / steepness * (score / steepness), slope / steepness

    def through(self, point: np.ndarray) -> "ScoreLine":
        """Return the line shifted to pass through a point."""
        return replace(self, bias=float(-self.weights @ point))

    def turned(
        self, viewport: Viewport, pivot: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> "ScoreLine":
        """Return the line turned about the pixel `pivot`, by a drag from `start` to `end`."""
        turn = np.angle(complex(*(end - pivot))) - np.angle(complex(*(start - pivot)))
        slope = complex(*(self.weights * viewport.unit)) * np.exp(1j * turn)
        weights = np.array([slope.real, slope.imag]) / viewport.unit
        return replace(self, weights=weights).through(viewport.to_data(pivot))


def score_lines(model: Editable) -> tuple[ScoreLine, ...]:
    """Return a line for each row of W that is not zero. A curved model has no lines."""
    if model.coef.shape[1] != 2 or not model.preprocessor.straight:
        return ()
    rows = enumerate(zip(model.row_codes, model.coef, model.intercept, strict=True))
    return tuple(
        ScoreLine(code, row, weights, float(bias))
        for row, (code, weights, bias) in rows
        if 1e-100 < np.abs(weights).max() < 1e100
    )


@dataclass(frozen=True, eq=False)
class Margin:
    """The edge of the region in which a class leads every other by the margin."""

    code: int
    sides: np.ndarray
    """(others, 3) half-planes. In the region, each row times (x, y, 1) is at least zero."""

    def segments(self, bounds: tuple[float, float, float, float]) -> list[np.ndarray]:
        """Return the (2, 2) ends of each straight piece within a box."""
        (left, right), (low, high) = sorted(bounds[:2]), sorted(bounds[2:])
        box = [[1, 0, -left], [-1, 0, right], [0, 1, -low], [0, -1, high]]
        found = []
        for place, (*normal, offset) in enumerate(self.sides):
            if not 1e-100 < (steepness := np.hypot(*normal)) < 1e100:
                continue
            up = np.array(normal) / steepness
            foot, along = up * -offset / steepness, np.array([-up[1], up[0]])
            others = np.vstack([np.delete(self.sides, place, axis=0), box])
            distances, rate = others[:, :2] @ foot + others[:, 2], others[:, :2] @ along
            with np.errstate(all="ignore"):
                stops = -distances / rate
            first, last = stops[rate > 0].max(), stops[rate < 0].min()
            if first < last and (distances[rate == 0] >= 0).all():
                found.append(foot + np.outer([first, last], along))
        return found


def margins(model: Editable) -> tuple[Margin, ...]:
    """Return each class's margin.

    There are none for a smooth loss, a curved model, or very many classes.
    """
    if model.margin is None or not 0 < len(score_lines(model)) <= len(model.bias) <= MOST_MARGINS:
        return ()
    table = np.c_[model.coef, model.intercept]
    return tuple(
        Margin(code, table[row] - np.delete(table, row, axis=0) - [0, 0, model.margin])
        for row, code in enumerate(model.row_codes)
    )


def with_row(document: Document, model: Editable, row: int, values: np.ndarray) -> Document:
    """Start training from `model`, with one row set to `values`: its weights, then its bias."""
    coef, intercept = model.coef.copy(), model.intercept.copy()
    coef[row], intercept[row] = values[:-1], values[-1]
    return replace(document, start=(coef, intercept))
