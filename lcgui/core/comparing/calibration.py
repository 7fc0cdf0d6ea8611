"""Calibration: how often a class is the true one, against the probability that it was given."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.learning.fitted import Measure

BINS = 10
OBSERVED = "share that is in the class"
"""The name of the vertical axis of a reliability diagram."""


@dataclass(frozen=True)
class Calibration:
    """The dots of a reliability diagram: one for each bin that has samples."""

    measure: Measure
    predicted: tuple[float, ...] = ()
    """Each bin's mean probability."""
    observed: tuple[float, ...] = ()
    """The share of each bin's samples that are in the class."""
    counts: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        """Check the bins, since they may come from a damaged project."""
        fits = len(self.predicted) == len(self.observed) == len(self.counts)
        if not fits or min(self.counts, default=1) < 1:
            raise LcguiError("A calibration is damaged: its bins do not match.")

    @classmethod
    def of(cls, truth: np.ndarray, support: np.ndarray, measure: Measure) -> Self:
        """Put the samples in bins of equal width, as scikit-learn's `calibration_curve` does."""
        if measure == "score":
            return cls(measure)
        bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], support)
        used = (counts := np.bincount(bins)) > 0
        predicted, observed = (
            tuple((np.bincount(bins, each)[used] / counts[used]).tolist())
            for each in (np.nan_to_num(support), truth)
        )
        return cls(measure, predicted, observed, tuple(counts[used].tolist()))

    @property
    def axis(self) -> str:
        """The name of the horizontal axis."""
        return "share of the vote" if self.measure == "vote" else "predicted probability"


def why_missing(calibration: Calibration | None) -> str:
    """Return a sentence on why there is no diagram to draw, or "" if there is one."""
    if calibration is None:
        return "An earlier version of lcgui saved this result, without its calibration."
    if calibration.counts:
        return ""
    return "This model gives scores and no probabilities, so it has no reliability diagram."
