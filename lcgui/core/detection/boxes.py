"""The boxes that a detector finds, and how those on the same object are merged."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.formats.boxes.geometry import areas, overlaps, shared

MOST_KEPT = 300
_VOTING_OVERLAP = 0.5
_SAME_OVERLAP = 0.6
"""The intersection over union from which two boxes count as the same object."""


@dataclass(frozen=True, eq=False)
class Detections:
    """Boxes, in descending order of score."""

    boxes: np.ndarray
    scores: np.ndarray
    windows: np.ndarray
    """The window in which each box was found."""

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray | slice) -> "Detections":
        return Detections(self.boxes[rows], self.scores[rows], self.windows[rows])

    def above(self, threshold: float) -> "Detections":
        return self[self.scores > threshold]


def _keep_greedily(
    found: Detections, most: int, conflicts: Callable[[np.ndarray], np.ndarray]
) -> Detections:
    """Keep up to `most` boxes, best first, and skip each that conflicts with a kept one."""
    remaining = np.ones(len(found), bool)
    kept: list[int] = []
    while remaining.any() and len(kept) < most:
        kept.append(best := int(remaining.argmax()))
        remaining &= ~conflicts(found.boxes[best : best + 1])[0]
        remaining[best] = False
    return found[np.array(kept, int)]


def suppressed(found: Detections, overlap: float) -> Detections:
    """Do non-maximum suppression.

    A box is dropped if it overlaps a better, kept box by more than `overlap` of the smaller one.
    """
    every, area = found.boxes, areas(found.boxes)
    return _keep_greedily(
        found,
        MOST_KEPT,
        lambda box: shared(box, every) > overlap * np.minimum(area, areas(box)),
    )


def distinct(found: Detections, most: int) -> Detections:
    """Return the best boxes, without those that are nearly the same as a better one."""
    return _keep_greedily(found, most, lambda box: overlaps(box, found.boxes) >= _SAME_OVERLAP)


def voted(kept: Detections, candidates: Detections) -> Detections:
    """Replace each kept box with the mean of those that overlap it. Lower scores weigh less."""
    score_gaps = np.minimum(candidates.scores - kept.scores[:, None], 0)
    weights = (overlaps(kept.boxes, candidates.boxes) > _VOTING_OVERLAP) * np.exp(score_gaps / 2)
    means = np.einsum("kn,ns->ks", weights, candidates.boxes) / weights.sum(1, keepdims=True)
    return replace(kept, boxes=means)
