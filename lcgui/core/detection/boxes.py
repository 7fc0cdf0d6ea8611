"""Boxes are (n, 4) arrays of left, top, right and bottom, in a photograph's pixels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

MOST_KEPT = 300
_VOTING = 0.5
_SAME = 0.6
"""Boxes whose intersection over union is this high are taken for sightings of one object."""


@dataclass(frozen=True, eq=False)
class Found:
    """Boxes by falling score."""

    boxes: np.ndarray
    scores: np.ndarray
    windows: np.ndarray
    """The window in which each was seen."""

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray | slice) -> "Found":
        return Found(self.boxes[rows], self.scores[rows], self.windows[rows])

    def above(self, threshold: float) -> "Found":
        return self[self.scores > threshold]


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def sizes(boxes: np.ndarray) -> np.ndarray:
    """(n, 4) width, height, width, height: to go with a box's four sides."""
    return np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def corners(boxes: np.ndarray) -> np.ndarray:
    """(n, 4) left, top, left, top."""
    return np.tile(boxes[:, :2], 2)


def shared(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(len(some), len(others)) the area of each intersection."""
    left, top, right, bottom = some.T[:, :, None]
    across = np.minimum(right, others[:, 2]) - np.maximum(left, others[:, 0])
    down = np.minimum(bottom, others[:, 3]) - np.maximum(top, others[:, 1])
    return np.maximum(across, 0) * np.maximum(down, 0)


def overlaps(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(len(some), len(others)) intersection over union."""
    both = shared(some, others)
    return both / np.maximum(areas(some)[:, None] + areas(others) - both, 1e-12)


def _greedily(found: Found, most: int, clashes: Callable[[np.ndarray], np.ndarray]) -> Found:
    alive = np.ones(len(found), bool)
    kept: list[int] = []
    while alive.any() and len(kept) < most:
        kept.append(best := int(alive.argmax()))
        alive &= ~clashes(found.boxes[best : best + 1])[0]
        alive[best] = False
    return found[np.array(kept, int)]


def suppressed(found: Found, overlap: float) -> Found:
    """Drop each box that shares more than `overlap` of the smaller one with a better, kept box."""
    every, area = found.boxes, areas(found.boxes)
    return _greedily(
        found, MOST_KEPT, lambda box: shared(box, every) > overlap * np.minimum(area, areas(box))
    )


def distinct(found: Found, most: int) -> Found:
    """The best boxes, without those that are nearly the same as a better one."""
    return _greedily(found, most, lambda box: overlaps(box, found.boxes) >= _SAME)


def voted(kept: Found, every: Found) -> Found:
    """Each kept box becomes the mean of those that overlap it, the weaker counting for less."""
    behind = np.minimum(every.scores - kept.scores[:, None], 0)
    weights = (overlaps(kept.boxes, every.boxes) > _VOTING) * np.exp(behind / 2)
    means = np.einsum("kn,ns->ks", weights, every.boxes) / weights.sum(1, keepdims=True)
    return replace(kept, boxes=means)
