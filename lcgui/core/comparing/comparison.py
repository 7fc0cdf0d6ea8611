"""The bootstrap: a score's confidence interval, and whether a difference is more than noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data import scores
from lcgui.core.learning.evaluation import Evaluation

RESAMPLES = 2000
_BLOCK_VALUES = 200_000


@dataclass(frozen=True)
class Difference:
    """The first model's score minus the second's, with its 95% interval."""

    score: str
    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0

    def sentence(self, first: str, second: str) -> str:
        title = scores.TITLES[self.score]
        if abs(self.value) < 0.0005:
            lead = f"{first} and {second} have the same {title}"
        else:
            ahead, behind = (first, second) if self.value > 0 else (second, first)
            lead = f"{ahead} beats {behind} by {abs(self.value):.3f} in {title}"
        low, high = (self.low, self.high) if self.value >= 0 else (-self.high, -self.low)
        interval = f"95% interval {low + 0:+.3f} to {high + 0:+.3f}".replace("-", "−")
        if low == high == 0:
            return f"{lead[0].upper()}{lead[1:]}."
        verdict = (
            "The difference is unlikely to be chance"
            if self.clear
            else "Any difference could be chance"
        )
        return f"{lead[0].upper()}{lead[1:]} ({interval}). {verdict}."


def paired_bootstrap(
    first: Evaluation, second: Evaluation, score: str, seed: int = 0
) -> Task[Difference]:
    """Compare two models on the same resamples. An undefined score counts as 0."""
    if not len(first.actual) or not np.array_equal(first.actual, second.actual):
        raise LcguiError("The two runs were not scored on the same samples.")
    resampled = (yield from _resampled([first, second], seed))[score]
    low, high = np.percentile(resampled[0] - resampled[1], [2.5, 97.5])
    one, other = np.nan_to_num([first.scores[score], second.scores[score]])
    return Difference(score, float(one - other), float(low), float(high))


def intervals(evaluation: Evaluation, seed: int = 0) -> Task[dict[str, tuple[float, float]]]:
    """Return the 95% interval of each score that is defined.

    A score that is the same in every resample has none, as when there is no mistake.
    """
    resampled = yield from _resampled([evaluation], seed)
    return {
        name: (float(low), float(high))
        for name in resampled
        if not np.isnan(evaluation.scores[name])
        for low, high in [np.percentile(resampled[name], [2.5, 97.5])]
        if low < high
    }


def _resampled(evaluations: Sequence[Evaluation], seed: int) -> Task[dict[str, np.ndarray]]:
    """Return each score as (evaluations, RESAMPLES).

    All evaluations must be of the same samples.
    """
    first = evaluations[0]
    classes = len(first.class_names)
    # Samples with the same true and predicted classes are interchangeable. So drawing a count for
    # each such group is the same as drawing samples, and its cost does not grow with the data.
    shape = (classes,) * (1 + len(evaluations))
    keys = np.ravel_multi_index((first.actual, *(each.predicted for each in evaluations)), shape)
    groups, sizes = np.unique(keys, return_counts=True)
    actual, *predictions = np.unravel_index(groups, shape)

    def by_class(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        cells = np.arange(len(weights))[:, None] * classes + codes
        sums = np.bincount(cells.ravel(), weights.ravel(), len(weights) * classes)
        return sums.reshape(-1, classes)

    random = np.random.default_rng(seed)
    drawn = math.ceil(len(keys) / max(each.design_effect for each in evaluations))
    block = max(_BLOCK_VALUES // max(len(groups), classes), 1)
    resampled = {name: np.empty((len(predictions), RESAMPLES)) for name in scores.SCORES}
    for done in range(0, RESAMPLES, block):
        yield Progress(done, RESAMPLES, "Resampling")
        counts = random.multinomial(drawn, sizes / len(keys), min(block, RESAMPLES - done))
        true_counts = by_class(actual, counts)
        for index, predicted in enumerate(predictions):
            hits, predicted_counts = (
                by_class(actual, counts * (predicted == actual)),
                by_class(predicted, counts),
            )
            for name, values in scores.from_counts(
                hits, predicted_counts, true_counts, first.positive
            ).items():
                resampled[name][index, done : done + block] = np.nan_to_num(values)
    return resampled
