"""A network's units on the canvas: their outputs, their connections and their zero lines."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Bounds, Grid
from lcgui.core.learning.fitted import Layered, unit_name

MOST_UNITS = 16
"""The most units of a layer that are shown. More would be too small to read."""
_MAP_SIDE, _LINE_SIDE = 40, 150


@dataclass(frozen=True, eq=False)
class Layer:
    """The shown units of one layer of a network."""

    kind: Literal["inputs", "hidden", "classes"]
    title: str
    units: list[int]
    """The indices of the units that are shown."""
    names: list[str]
    maps: np.ndarray
    """(units, side, side) each unit's output over the plane, as a share of the layer's largest."""
    weights: np.ndarray
    """(units, units shown of the layer before) the weights between them."""
    bias: np.ndarray


def shown_layers(model: Layered, last: Layered, data: Dataset, bounds: Bounds) -> list[Layer]:
    """Describe the terms, each hidden layer and the classes, for a model of two features.

    The run's `last` model chooses the units to show, so that they stay the same in a replay.
    """
    points = Grid(bounds, (_MAP_SIDE, _MAP_SIDE)).points()
    layers, shown = model.layers(), strongest(last)
    features = data.feature_names if data.features == 2 else ["across", "up"]
    terms = model.preprocessor.term_names(features)
    found: list[Layer] = []
    for depth, units in enumerate(shown):
        kind: Literal["inputs", "hidden", "classes"]
        if not depth:
            values, kind, title = model.preprocessor.apply(points), "inputs", "inputs"
            names = [terms[unit] for unit in units]
        elif depth < len(layers):
            values, kind, title = model.activate(model.sums(points, depth - 1)), "hidden", "units"
            names = [unit_name(depth - 1, unit, len(layers) - 1) for unit in units]
        else:
            values, kind, title = model.predict_with_support(points)[1], "classes", "classes"
            names = [data.class_names[model.classes[unit]] for unit in units]
        count, maps = values.shape[1], values.T[units].reshape(-1, _MAP_SIDE, _MAP_SIDE)
        if kind != "classes":
            most = abs(maps).max((1, 2) if kind == "inputs" else None, keepdims=True)
            maps = maps / np.where(most > 0, most, 1)
        title = f"{len(units)} of {count:,} {title}" if len(units) < count else ""
        weights, bias = np.empty((len(units), 0)), np.zeros(len(units))
        if depth:
            weights, bias = (part[units] for part in layers[depth - 1])
            weights = weights[:, shown[depth - 1]]
        found.append(Layer(kind, title, units, names, maps, weights, bias))
    return found


def strongest(model: Layered, most: int = MOST_UNITS) -> list[list[int]]:
    """List the units with the largest weights in and out, for the terms and for each layer."""
    weights = [each for each, _ in model.layers()]
    into = [1.0, *(np.linalg.norm(each, axis=1) for each in weights)]
    out_of = [*(np.linalg.norm(each, axis=0) for each in weights), 1.0]
    return [
        sorted(np.argsort(-np.multiply(a, b), kind="stable")[:most].tolist())
        for a, b in zip(into, out_of, strict=True)
    ]


def line_of(model: Layered, layer: int, unit: int, bounds: Bounds) -> np.ndarray:
    """Return (pieces, 2, 2) the line where a hidden unit's sum is 0, or a class starts to win."""
    grid = Grid(bounds, (_LINE_SIDE, _LINE_SIDE))
    points = grid.points()
    parts = []
    for part in np.array_split(points, 10):
        sums = model.sums(part, layer)
        last = layer == len(model.layers()) - 1
        parts.append(sums[:, unit] - (np.delete(sums, unit, 1).max(1) if last else 0))
    return _zeros(points.reshape(*grid.shape, 2), np.concatenate(parts).reshape(grid.shape))


def _zeros(points: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Trace the zero contour of a grid of values, as segments.

    Each cell is cut into two triangles. If the sign changes in one, it does so on two sides.
    """
    nodes = np.dstack([points, values])
    a, b, c, d = nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]
    starts = np.stack([np.stack([a, b, c], 2), np.stack([a, c, d], 2)]).reshape(-1, 3, 3)
    ends = np.roll(starts, 1, 1)
    crossed = (starts[..., 2] > 0) != (ends[..., 2] > 0)
    starts, ends = starts[crossed], ends[crossed]
    share = starts[:, 2:] / (starts[:, 2:] - ends[:, 2:])
    return (starts + share * (ends - starts))[:, :2].reshape(-1, 2, 2)
