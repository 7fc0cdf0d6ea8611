"""Looking closer at evaluations: thresholds, PR and ROC curves, and whether a gap is noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lcgui.core import scores
from lcgui.core.errors import LcguiError
from lcgui.core.evaluation import Evaluation
from lcgui.core.tasks import Progress, Task

RESAMPLES = 2000
_BLOCK_VALUES = 200_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class against the rest, at every threshold. Index 0 calls nothing positive."""

    thresholds: np.ndarray
    """Descending from infinity. A sample is called positive when its support is at least this."""
    hits: np.ndarray
    false_alarms: np.ndarray
    own: int
    """The index that calls as many samples positive as the model itself did."""

    @cached_property
    def recall(self) -> np.ndarray:
        return self.hits / self.hits[-1]

    @cached_property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / self.false_alarms[-1]

    @cached_property
    def precision(self) -> np.ndarray:
        """Undefined at index 0, where the next value stands in so that a curve can be drawn."""
        values = self.hits[1:] / (self.hits + self.false_alarms)[1:]
        return np.concatenate([values[:1], values])

    def curve(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of the "pr" or the "roc" curve."""
        if kind == "pr":
            return self.recall, self.precision
        return self.false_alarm_rate, self.recall

    def area(self, kind: str) -> float:
        """The average precision, or the area under the ROC curve."""
        x, y = self.curve(kind)
        return float(np.diff(x) @ y[1:] if kind == "pr" else np.trapezoid(y, x))

    def nearest(self, kind: str, x: float, y: float) -> int:
        """The index of the point of a curve that is closest to (x, y)."""
        across, up = self.curve(kind)
        return int(((across - x) ** 2 + (up - y) ** 2).argmin())

    def confusion(self, index: int) -> np.ndarray:
        """[[TN, FP], [FN, TP]]."""
        hits, false_alarms = self.hits[index], self.false_alarms[index]
        return np.array(
            [[self.false_alarms[-1] - false_alarms, false_alarms], [self.hits[-1] - hits, hits]]
        )

    def scores(self, index: int) -> dict[str, float]:
        return scores.from_confusion(self.confusion(index), positive=1)


def rank(evaluation: Evaluation, code: int) -> Ranking:
    """Order the samples by the model's support for one class."""
    name = evaluation.class_names[code]
    truth = evaluation.actual == code
    if code not in evaluation.known:
        raise LcguiError(f"The model was not trained on the class {name}.")
    if truth.all() or not truth.any():
        raise LcguiError(f"The curves need samples both in and out of the class {name}.")
    support = evaluation.support[:, np.searchsorted(evaluation.known, code)]
    levels, level_of = np.unique(support, return_inverse=True)
    hits, false_alarms = (
        np.cumsum(np.bincount(level_of[part], minlength=len(levels) + 1)[::-1])
        for part in (truth, ~truth)
    )
    own = np.abs(hits + false_alarms - np.count_nonzero(evaluation.predicted == code)).argmin()
    return Ranking(np.concatenate([[np.inf], levels[::-1]]), hits, false_alarms, int(own))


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
    classes = len(first.class_names)
    # Samples with the same truth and the same two answers are interchangeable, so drawing a count
    # for each such kind is the same as drawing samples, and its cost does not grow with the data.
    shape = (classes,) * 3
    keys = np.ravel_multi_index((first.actual, first.predicted, second.predicted), shape)
    kinds, sizes = np.unique(keys, return_counts=True)
    actual, *answers = np.unravel_index(kinds, shape)

    def gaps(counts: np.ndarray) -> np.ndarray:
        def by_class(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
            cells = np.arange(len(weights))[:, None] * classes + codes
            sums = np.bincount(cells.ravel(), weights.ravel(), len(weights) * classes)
            return sums.reshape(-1, classes)

        truly = by_class(actual, counts)
        one, other = (
            scores.from_counts(
                by_class(actual, counts * (said == actual)),
                by_class(said, counts),
                truly,
                first.positive,
            )[score]
            for said in answers
        )
        return np.nan_to_num(one) - np.nan_to_num(other)

    random = np.random.default_rng(seed)
    block = max(_BLOCK_VALUES // max(len(kinds), classes), 1)
    resampled = []
    for done in range(0, RESAMPLES, block):
        yield Progress(done, RESAMPLES, "Resampling")
        draws = min(block, RESAMPLES - done)
        resampled.append(gaps(random.multinomial(len(keys), sizes / len(keys), draws)))
    low, high = np.percentile(np.concatenate(resampled), [2.5, 97.5])
    return Difference(score, float(gaps(sizes[None])[0]), float(low), float(high))


@dataclass(frozen=True, eq=False)
class Review:
    """Some evaluations, side by side."""

    rankings: list[Ranking | str]
    """For each, the curves of one class, or why it has none."""
    difference: Difference | None
    """Between the first two."""


def review(evaluations: Sequence[Evaluation], class_name: str, paired: bool) -> Task[Review]:
    """`paired` says that the first two were scored on the same samples."""
    rankings: list[Ranking | str] = []
    for evaluation in evaluations:
        yield Progress(len(rankings), len(evaluations), "Ranking")
        try:
            if class_name not in evaluation.class_names:
                raise LcguiError(f"The data had no class {class_name}.")
            rankings.append(rank(evaluation, evaluation.class_names.index(class_name)))
        except LcguiError as error:
            rankings.append(str(error))
    if not paired:
        return Review(rankings, None)
    first, second = evaluations[:2]
    score = scores.main_score(first.positive)
    return Review(rankings, (yield from paired_bootstrap(first, second, score)))
