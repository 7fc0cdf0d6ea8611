"""Bounding-box regression: where the object lies in a window.

A placing is (4, features + 2), with a row for each of left, top, right and bottom, in shares of the
window. Its last column is the usual place. The others are weights and a bias, which move each side
according to the window's features.
"""

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.search import Search
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.boxes.geometry import corners, default_place, sizes

_RIDGE = 100.0
_MOST_SHIFT = 0.4
"""The furthest that a side may move, as a share of the usual box."""
_STEPS = 30


def usual_place(placing: np.ndarray | None, shape: Shape, search: Search) -> np.ndarray:
    """Return (4,) the object's usual place, with any width and height that the user has set."""
    place = default_place(shape) if placing is None else placing[:, -1]
    centre, (width, height) = (place[:2] + place[2:]) / 2, place[2:] - place[:2]
    half = np.array([search.width or width, search.height or height]) / 2
    return np.r_[centre - half, centre + half]


def boxes_in(
    windows: np.ndarray, place: np.ndarray, shifts: np.ndarray | None = None
) -> np.ndarray:
    reach = _MOST_SHIFT * sizes(place[None])
    places = place if shifts is None else place + shifts.clip(-reach, reach)
    return corners(windows) + places * sizes(windows)


def shifts_of(features: np.ndarray, placing: np.ndarray) -> np.ndarray:
    return features @ placing[:, :-2].T.astype(np.float32) + placing[:, -2]


def places_of(boxes: np.ndarray, windows: np.ndarray) -> np.ndarray:
    return (boxes - corners(windows)) / sizes(windows)


def fit(features: np.ndarray, places: np.ndarray, usual: np.ndarray) -> Task[np.ndarray]:
    """Fit a ridge regression of the places of true boxes on their windows' features.

    It uses conjugate gradients, which need no square matrix and can be interrupted.
    """
    mean, centre = features.mean(0), places.mean(0)
    X = features - mean
    residual = (X.T @ (places - centre).astype(np.float32)).astype(float)
    weights, direction = np.zeros_like(residual), residual.copy()
    for step in range(_STEPS):
        product = X.T @ (X @ direction.astype(np.float32)) + _RIDGE * direction
        before = (residual**2).sum(0) + 1e-30
        length = before / ((direction * product).sum(0) + 1e-30)
        weights += length * direction
        residual -= length * product
        direction = residual + (residual**2).sum(0) / before * direction
        yield Progress(step, _STEPS, "Fitting the boxes")
    return np.column_stack([weights.T, centre - mean @ weights - usual, usual])
