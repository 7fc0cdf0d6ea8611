"""Boxes are (n, 4) arrays of left, top, right and bottom, in a photograph's pixels."""

from dataclasses import dataclass

import numpy as np

MOST_KEPT = 300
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


def suppressed(found: Found, overlap: float, most: int = MOST_KEPT) -> Found:
    """Drop each box that shares more than `overlap` of the smaller one with a better, kept box."""
    area, alive = areas(found.boxes), np.ones(len(found), bool)
    kept: list[int] = []
    while alive.any() and len(kept) < most:
        kept.append(best := int(alive.argmax()))
        both = shared(found.boxes[best : best + 1], found.boxes)[0]
        alive &= both <= overlap * np.minimum(area, area[best])
        alive[best] = False
    return found[np.array(kept, int)]


def distinct(found: Found, most: int) -> Found:
    """The best boxes, without those that are nearly the same as a better one."""
    alive = np.ones(len(found), bool)
    kept: list[int] = []
    while alive.any() and len(kept) < most:
        kept.append(best := int(alive.argmax()))
        alive &= overlaps(found.boxes[best : best + 1], found.boxes)[0] < _SAME
        alive[best] = False
    return found[np.array(kept, int)]
