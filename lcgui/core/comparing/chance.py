"""Judges whether the best of many tuned models beats the baseline by more than chance."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcgui.core.data import scores

STANDARD_ERRORS = 2.5
"""How far a model must lead. It is more than the usual 2, since the best of many is picked."""


@dataclass(frozen=True)
class Chance:
    """What a model that has learnt nothing scores on some folds."""

    levels: scores.FoldScores
    """Each fold's baseline or, where that is higher, the mean score of guessing at random."""
    errors: dict[str, float]
    """The standard error of each score of guessing, over all the scored rows."""

    @classmethod
    def of(
        cls,
        counts: np.ndarray,
        baseline: scores.FoldScores,
        positive: int | None,
        design_effect: float = 1.0,
    ) -> Self:
        """`counts` is (folds, classes): the scored samples. `baseline` has each fold's scores."""
        levels = tuple(
            constant | {x: max(constant[x] or 0, y) for x, y in _guessed(fold, positive).items()}
            for fold, constant in zip(counts, baseline, strict=True)
        )
        # Any two folds each train the model that scores the other, which doubles the variance.
        factor = design_effect * (2 if len(counts) > 1 else 1)
        variances = _variances(counts.sum(0), positive).items()
        return cls(levels, {name: math.sqrt(factor * max(x, 0)) for name, x in variances})

    def level(self, score: str) -> float:
        return float(scores.of_folds(self.levels, score).mean())

    def is_beaten_by(self, values: np.ndarray, score: str) -> bool:
        """Whether a model's scores, one for each fold, lead by more than noise.

        The spread of a few folds can be small by luck, and one split has none. So the standard
        error is never taken to be less than that of guessing.
        """
        leads = values - scores.of_folds(self.levels, score)
        spread = leads.std(ddof=1) / math.sqrt(len(leads)) if len(leads) > 1 else 0
        return bool(leads.mean() > STANDARD_ERRORS * max(spread, self.errors.get(score, 0)))


def _guessed(counts: np.ndarray, positive: int | None) -> dict[str, float]:
    """Return the mean scores of guessing, for those scores where it can beat a constant answer."""
    total, present = counts.sum(), counts[counts > 0]
    if len(present) < 2:
        return {}
    hits = present if positive is None else counts[positive]
    harmonic = (1 / np.arange(1, total + 1)).sum()
    ap = np.mean(hits - 1 + (total - hits) * harmonic / total) / (total - 1)
    macro = dict.fromkeys(("precision", "f1"), 1 / len(present)) if positive is None else {}
    return {"ap": float(ap), **macro}


def _variances(counts: np.ndarray, positive: int | None) -> dict[str, float]:
    """Estimate the variance of each score of guessing, from the number of samples in each class."""
    codes, total = np.flatnonzero(counts), max(counts.sum(), 2)
    shares = counts[codes] / total
    counted = np.full(len(codes), 1 / len(codes)) if positive is None else 1.0 * (codes == positive)

    def of_shuffled_labels(weights: np.ndarray) -> float:
        """The variance of a weighted sum of the classes' recalls, which then equal their F1."""
        return (weights**2 @ (1 - 2 * shares) + (weights @ shares) ** 2) / (total - 1)

    variances = dict.fromkeys(("precision", "f1", "ap"), of_shuffled_labels(counted))
    variances["accuracy"] = of_shuffled_labels(shares)
    variances["recall"] = counted**2 @ (1 / counts[codes]) * (len(codes) - 1) / len(codes) ** 2
    variances["auc"] = counted**2 @ (1 / counts[codes] + 1 / (total - counts[codes]).clip(1)) / 12
    if positive is None:  # the classes' rankings are not independent
        variances["auc"] *= len(codes) / max(len(codes) - 1, 1)
    else:  # only guesses that are mostly positive come near the baseline's F1
        share, rate = counts[positive] / total, 2 / 3
        variances["f1"] = 4 * rate * (1 - rate) * share * (1 - share) / (share + rate) ** 2 / total
    return variances
