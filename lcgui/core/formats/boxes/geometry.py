"""Arithmetic on boxes: (n, 4) arrays of left, top, right and bottom, in a photograph's pixels."""

import numpy as np

from lcgui.core.features.declaration import Shape

MARGIN = 0.2
"""The default margin around the object in a crop, as a share of the crop's shorter side."""


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def sizes(boxes: np.ndarray) -> np.ndarray:
    """Return (n, 4) width, height, width, height, to match a box's four sides."""
    return np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def corners(boxes: np.ndarray) -> np.ndarray:
    """Return (n, 4) left, top, left, top."""
    return np.tile(boxes[:, :2], 2)


def shared(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return (len(some), len(others)) the area of each intersection."""
    left, top, right, bottom = some.T[:, :, None]
    width = np.minimum(right, others[:, 2]) - np.maximum(left, others[:, 0])
    height = np.minimum(bottom, others[:, 3]) - np.maximum(top, others[:, 1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def overlaps(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return (len(some), len(others)) the intersection over union."""
    both = shared(some, others)
    return both / np.maximum(areas(some)[:, None] + areas(others) - both, 1e-12)


def default_place(shape: Shape) -> np.ndarray:
    """Return (4,) the object's box in shares of a crop, where nothing else is known of it."""
    margins = MARGIN * min(shape[:2]) / np.array([shape[1], shape[0]])
    return np.r_[margins, 1 - margins]


def window_around(box: np.ndarray, place: np.ndarray, shape: Shape) -> np.ndarray:
    """Return the window, in the crops' proportions, that has a box at the usual place.

    It is scaled so that the object's longer side has its usual length.
    """
    window = np.array([shape[1], shape[0]], float)
    usual = (place[2:] - place[:2]) * window
    longer = int(usual[1] >= usual[0])
    window *= (box[2:] - box[:2])[longer] / usual[longer]
    corner = (box[:2] + box[2:]) / 2 - (place[:2] + place[2:]) / 2 * window
    return np.r_[corner, corner + window]
