"""The bootstrap: how far chance moves a score, and whether a gap is more than noise."""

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
    """The first model's score less the second's, with its 95% interval."""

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
            lead = f"{first} and {second} are level in {title}"
        else:
            ahead, behind = (first, second) if self.value > 0 else (second, first)
            lead = f"{ahead} leads {behind} by {abs(self.value):.3f} in {title}"
        low, high = (self.low, self.high) if self.value >= 0 else (-self.high, -self.low)
        interval = f"95% interval {low + 0:+.3f} to {high + 0:+.3f}".replace("-", "−")
        if low == high == 0:
            return f"{lead[0].upper()}{lead[1:]}, in every resample."
        verdict = "more than noise" if self.clear else "within noise"
        return f"{lead[0].upper()}{lead[1:]} ({interval}): {verdict}."


def paired_bootstrap(
    first: Evaluation, second: Evaluation, score: str, seed: int = 0
) -> Task[Difference]:
    """Resample the samples, the same ones for both models. An undefined score counts as 0."""
    if not len(first.actual) or not np.array_equal(first.actual, second.actual):
        raise LcguiError("The two runs were not scored on the same samples.")
    drawn = (yield from _resampled([first, second], seed))[score]
    low, high = np.percentile(drawn[0] - drawn[1], [2.5, 97.5])
    one, other = np.nan_to_num([first.scores[score], second.scores[score]])
    return Difference(score, float(one - other), float(low), float(high))


def intervals(evaluation: Evaluation, seed: int = 0) -> Task[dict[str, tuple[float, float]]]:
    """The 95% interval of each score that is defined. With no mistake, resampling shows none."""
    drawn = yield from _resampled([evaluation], seed)
    return {
        name: (float(low), float(high))
        for name in drawn
        if not np.isnan(evaluation.scores[name])
        for low, high in [np.percentile(drawn[name], [2.5, 97.5])]
        if low < high
    }


def _resampled(evaluations: Sequence[Evaluation], seed: int) -> Task[dict[str, np.ndarray]]:
    """Each score as (evaluations, RESAMPLES), all evaluations being of the same samples."""
    first = evaluations[0]
    classes = len(first.class_names)
    # Samples with the same truth and the same answers are interchangeable, so drawing a count for
    # each such kind is the same as drawing samples, and its cost does not grow with the data.
    shape = (classes,) * (1 + len(evaluations))
    keys = np.ravel_multi_index((first.actual, *(each.predicted for each in evaluations)), shape)
    kinds, sizes = np.unique(keys, return_counts=True)
    actual, *answers = np.unravel_index(kinds, shape)

    def by_class(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        cells = np.arange(len(weights))[:, None] * classes + codes
        sums = np.bincount(cells.ravel(), weights.ravel(), len(weights) * classes)
        return sums.reshape(-1, classes)

    random = np.random.default_rng(seed)
    block = max(_BLOCK_VALUES // max(len(kinds), classes), 1)
    drawn = {name: np.empty((len(answers), RESAMPLES)) for name in scores.SCORES}
    for done in range(0, RESAMPLES, block):
        yield Progress(done, RESAMPLES, "Resampling")
        counts = random.multinomial(len(keys), sizes / len(keys), min(block, RESAMPLES - done))
        truly = by_class(actual, counts)
        for place, said in enumerate(answers):
            hits, called = by_class(actual, counts * (said == actual)), by_class(said, counts)
            for name, values in scores.from_counts(hits, called, truly, first.positive).items():
                drawn[name][place, done : done + block] = np.nan_to_num(values)
    return drawn
