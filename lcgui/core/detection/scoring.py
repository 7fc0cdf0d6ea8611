"""Scores detections against true boxes, by the rules of COCO at an overlap of 0.5."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lcgui.core.detection.boxes import Detections
from lcgui.core.formats.boxes.albums import Truth
from lcgui.core.formats.boxes.geometry import areas, overlaps, shared

LEAST_OVERLAP = 0.5
FALSE, RIGHT, IGNORED = 0, 1, 2
_LEAST_RIGHT = 10
RECALLS = np.linspace(0, 1, 101)
FALSE_ALARMS = np.unique(np.geomspace(0.01, 10, 100).round(2))
"""The numbers of false alarms per photograph at which the miss rate is plotted."""


def match_boxes(found: Detections, truth: Truth) -> np.ndarray:
    """Return (len(found),) whether each box is `RIGHT`, `FALSE` or `IGNORED`.

    From the best score down, each box is matched to the unmatched true box that it overlaps most.
    Any other is ignored if it lies mostly within a crowd, or would match a difficult object.
    """
    boxes, ignored, crowds = truth
    overlap, out = overlaps(found.boxes, boxes[~ignored]), np.full(len(found), FALSE)
    within = shared(found.boxes, boxes[crowds]) >= LEAST_OVERLAP * areas(found.boxes)[:, None]
    difficult = overlaps(found.boxes, boxes[ignored & ~crowds]) >= LEAST_OVERLAP
    out[within.any(1) | difficult.any(1)] = IGNORED
    for row in np.flatnonzero((overlap >= LEAST_OVERLAP).any(1)):
        if overlap[row, best := overlap[row].argmax()] >= LEAST_OVERLAP:
            out[row], overlap[:, best] = RIGHT, 0
    return out


@dataclass(frozen=True, eq=False)
class Curve:
    """The precision-recall curve: what is found as the threshold falls past each of `scores`."""

    scores: np.ndarray
    right: np.ndarray
    """How many of the boxes so far are right."""
    objects: int
    photographs: int

    @classmethod
    def of(cls, results: Sequence[tuple[Detections, Truth]]) -> "Curve | None":
        """Compute the curve over some photographs. None if they have no object to find."""
        objects = sum(int((~truth.ignored).sum()) for _, truth in results)
        if not objects:
            return None
        scores = np.concatenate([found.scores for found, _ in results])
        outcomes = np.concatenate([match_boxes(*result) for result in results])
        order = np.argsort(-scores, kind="stable")
        order = order[outcomes[order] != IGNORED]
        return cls(scores[order], np.cumsum(outcomes[order] == RIGHT), objects, len(results))

    @cached_property
    def precision(self) -> np.ndarray:
        return self.right / np.arange(1, len(self.right) + 1)

    @cached_property
    def recall(self) -> np.ndarray:
        return self.right / self.objects

    @cached_property
    def false_alarms(self) -> np.ndarray:
        """The false alarms per photograph, at each threshold."""
        return (np.arange(1, len(self.right) + 1) - self.right) / self.photographs

    @property
    def best_threshold(self) -> float | None:
        """The threshold with the best F1, midway to the next box. None if too few are right."""
        if self.right.max(initial=0) < _LEAST_RIGHT:
            return None
        best = (self.right / (np.arange(1, len(self.right) + 1) + self.objects)).argmax()
        return round(float(self.scores[best : best + 2].mean()), 2)

    @cached_property
    def best_precisions(self) -> np.ndarray:
        """For each of `RECALLS`, the best precision at that recall or more."""
        best = np.maximum.accumulate(np.append(self.precision, 0)[::-1])[::-1]
        return best[np.searchsorted(self.recall, RECALLS)]

    @property
    def average_precision(self) -> float:
        return float(self.best_precisions.mean())

    @cached_property
    def miss_rates(self) -> np.ndarray:
        return np.array([self.miss_rate(most) for most in FALSE_ALARMS])

    @cached_property
    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """Recall and precision at each right box, to plot."""
        right = np.diff(self.right, prepend=0) > 0
        return self.recall[right].round(3), self.precision[right]

    def miss_rate(self, false_alarms: float) -> float:
        """Return the lowest miss rate with at most so many false alarms per photograph."""
        return 1 - float(self.recall[self.false_alarms <= false_alarms].max(initial=0))

    def at(self, threshold: float) -> tuple[int, int]:
        """Return how many boxes above a threshold are right, and how many are false."""
        shown = int((self.scores > threshold).sum())
        right = int(self.right[shown - 1]) if shown else 0
        return right, shown - right

    def table(self) -> tuple[list[str], list[list[float]]]:
        header = ["score", "precision", "recall", "miss rate", "false alarms per image"]
        columns = self.scores, self.precision, self.recall, 1 - self.recall, self.false_alarms
        return header, np.column_stack(columns).tolist()
