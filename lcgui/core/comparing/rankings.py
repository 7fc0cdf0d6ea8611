"""Each class against the rest, at every threshold: precision-recall and ROC curves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.comparing.calibration import Calibration
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning.evaluation import Evaluation, evaluate
from lcgui.core.learning.fitted import Measure, Model
from lcgui.core.learning.thresholds import round_between

MOST_THRESHOLDS = 100_000
"""The limit on samples times classes. Above it, only thresholds that shape the curves are kept."""
_BLOCK_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class against the rest, at every threshold.

    At index 0, no sample is predicted positive.
    """

    thresholds: np.ndarray
    """The thresholds, descending from index 1. Support of at least this is predicted positive."""
    hits: np.ndarray
    false_alarms: np.ndarray
    own: int
    """The index that predicts as many positives as the model itself did."""
    calibration: Calibration | None = None
    """It is stored, since thinning drops thresholds that it needs. Older results have none."""

    def __post_init__(self) -> None:
        """Check the arrays, since they may come from a damaged project."""
        counts = (self.hits, self.false_alarms)
        if not (
            self.thresholds.ndim == 1
            and 0 <= self.own < len(self.thresholds)
            and all(part.shape == self.thresholds.shape for part in counts)
            and all(part[0] == 0 < part[-1] and (np.diff(part) >= 0).all() for part in counts)
            and (self.hits + self.false_alarms)[1] > 0
        ):
            raise LcguiError("A kept run is damaged: its thresholds and counts do not match.")

    @cached_property
    def recall(self) -> np.ndarray:
        return self.hits / self.hits[-1]

    @cached_property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / self.false_alarms[-1]

    @cached_property
    def precision(self) -> np.ndarray:
        """The precision at each threshold. It is undefined at index 0, which repeats index 1."""
        values = self.hits[1:] / (self.hits + self.false_alarms)[1:]
        return np.concatenate([values[:1], values])

    def curve(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the x and y of the "pr" or the "roc" curve."""
        if kind == "pr":
            return self.recall, self.precision
        return self.false_alarm_rate, self.recall

    def area(self, kind: str) -> float:
        """Return the average precision, or the area under the ROC curve."""
        x, y = self.curve(kind)
        return float(np.diff(x) @ y[1:] if kind == "pr" else np.trapezoid(y, x))

    def influence(self, truth: np.ndarray, support: np.ndarray) -> np.ndarray:
        """Return (2, samples): how AUC and average precision change with each sample's weight.

        The ranking must be that of these samples, with every threshold.
        """
        hits, alarms = self.hits[1:], self.false_alarms[1:]
        new_hits, new_alarms = np.diff(self.hits), np.diff(self.false_alarms)
        auc, ap = self.area("roc"), self.area("pr")

        def from_here_on(counts: np.ndarray) -> np.ndarray:
            return np.cumsum((new_hits * (counts / (hits + alarms) ** 2))[::-1])[::-1]

        of_positive = (
            (1 - (alarms - new_alarms / 2) / alarms[-1] - auc) / hits[-1],
            (self.precision[1:] - ap + from_here_on(alarms)) / hits[-1],
        )
        of_negative = (
            ((hits - new_hits / 2) / hits[-1] - auc) / alarms[-1],
            -from_here_on(hits) / hits[-1],
        )
        places = np.searchsorted(-self.thresholds[1:], -support).clip(max=len(hits) - 1)
        return np.where(truth, np.array(of_positive)[:, places], np.array(of_negative)[:, places])

    def nearest(self, kind: str, x: float, y: float) -> int:
        """Return the index of the point of a curve that is closest to (x, y)."""
        xs, ys = self.curve(kind)
        return int(((xs - x) ** 2 + (ys - y) ** 2).argmin())

    def coarse(self, most: int) -> "Ranking":
        """Keep at most about `most` thresholds, evenly spaced along the precision-recall curve."""
        if len(self.hits) <= most:
            return self
        along = np.cumsum(np.hypot(*np.diff(self.curve("pr"), prepend=0))[1:])
        spread = 1 + np.searchsorted(along, np.linspace(0, along[-1], most // 2))
        kept = np.unique([0, self.own, len(along), *spread, *(spread - 1)])
        return self.only(kept)

    def only(self, kept: np.ndarray) -> "Ranking":
        """Keep some of the thresholds, by their ascending indices. `own` must be among them."""
        counts = self.thresholds[kept], self.hits[kept], self.false_alarms[kept]
        return Ranking(*counts, int(np.searchsorted(kept, self.own)), self.calibration)

    def level(self, index: int) -> float:
        """Return a threshold for a model that predicts exactly the same positives as `index`."""
        thinned = 2 * (self.hits[-1] + self.false_alarms[-1]) > MOST_THRESHOLDS
        if thinned or index + 1 == len(self.thresholds):
            return float(self.thresholds[index])
        return round_between(self.thresholds[index + 1], self.thresholds[index])

    def confusion(self, index: int) -> np.ndarray:
        """Return the confusion matrix [[TN, FP], [FN, TP]]."""
        hits, false_alarms = self.hits[index], self.false_alarms[index]
        return np.array(
            [[self.false_alarms[-1] - false_alarms, false_alarms], [self.hits[-1] - hits, hits]]
        )

    def scores(self, index: int) -> dict[str, float]:
        return scores.from_confusion(self.confusion(index), positive=1)


Rankings = dict[int, Ranking]
"""The rankings by class code.

A class is left out if the model does not know it, or if it has all the samples or none.
"""


def evaluate_ranked(
    model: Model,
    data: Dataset,
    rows: np.ndarray | None,
    positive: int | None,
    watch_class: Callable[[int, np.ndarray], object] = lambda *_: None,
) -> Task[tuple[Evaluation, Rankings]]:
    """Evaluate a model and compute its curves. Very many classes are ranked in several passes.

    `watch_class` is called with each class's code, and every sample's support for it.
    """
    width = max(_BLOCK_VALUES // max(data.samples if rows is None else len(rows), 1), 2)
    rankings: Rankings = {}
    for first in range(0, len(model.classes), width):
        chunks: list[np.ndarray] = []
        gather = partial(_gather, chunks, slice(first, first + width))
        scored = yield from evaluate(model, data, rows, positive, gather)
        for place, code in enumerate(scored.known[first : first + width].tolist()):
            yield Progress(first + place, len(scored.known), "Ranking")
            support = np.concatenate([np.empty(0), *(chunk[place] for chunk in chunks)])
            rankings |= ranked(scored, code, support, model.measure)
            watch_class(code, support)
    return scored, rankings


class AreaIntervals:
    """Computes the 95% intervals of AUC and average precision. Call it with each class's support.

    Resampling would rank every sample 2,000 times. So the variance is the sum of the samples'
    squared influences, which for AUC is DeLong's method.
    """

    def __init__(self, actual: np.ndarray, positive: int | None) -> None:
        self._actual, self._influence = actual, np.zeros((2, len(actual)))
        self._codes = np.unique(actual).tolist() if positive is None else [positive]

    def __call__(self, code: int, support: np.ndarray) -> None:
        if code in self._codes and (ranking := _full_ranking(self._actual == code, support)):
            self._influence += ranking.influence(self._actual == code, support) / len(self._codes)

    def around(
        self, areas: dict[str, float], design_effect: float = 1.0
    ) -> dict[str, tuple[float, float]]:
        """Return each area's interval. It is symmetric in log odds, so it stays within 0 to 1."""
        norms = np.linalg.norm(self._influence, axis=1) * design_effect**0.5
        errors = dict(zip(scores.RANKING, norms, strict=True))
        return {
            name: (float(x / (x + (1 - x) * factor)), float(x / (x + (1 - x) / factor)))
            for name, x in areas.items()
            if 0 < x < 1 and errors[name] > 1e-12
            for factor in [np.exp(1.96 * errors[name] / (x * (1 - x)))]
        }


def _gather(chunks: list[np.ndarray], classes: slice, support: np.ndarray) -> None:
    chunks.append(support[:, classes].T.copy())


def areas(evaluation: Evaluation, rankings: Rankings) -> dict[str, float]:
    """Compute the same as `from_support`, from rankings that already exist."""
    actual = evaluation.actual
    unknown = {
        code: _full_ranking(actual == code, np.zeros(len(actual)))
        for code in np.setdiff1d(actual, evaluation.known).tolist()
    }
    return _mean_areas(actual, evaluation.positive, (unknown | rankings).get)


def from_support(
    actual: np.ndarray, known: np.ndarray, support: np.ndarray, positive: int | None
) -> dict[str, float]:
    """Compute AUC and average precision from (samples, len(known)) support for the codes `known`.

    They are the positive class's or, with None, the mean of each class that occurs against the
    rest. A class that the model does not know has the same support everywhere.
    """
    columns, nothing = dict(zip(known.tolist(), support.T, strict=True)), np.zeros(len(actual))
    return _mean_areas(
        actual, positive, lambda code: _full_ranking(actual == code, columns.get(code, nothing))
    )


def _mean_areas(
    actual: np.ndarray, positive: int | None, ranking_for: Callable[[int], Ranking | None]
) -> dict[str, float]:
    codes = np.unique(actual).tolist() if positive is None else [positive]
    each = [
        (x.area("roc"), x.area("pr")) if x else (np.nan, np.nan) for x in map(ranking_for, codes)
    ]
    return dict(zip(scores.RANKING, np.mean(each, 0).tolist(), strict=True))


def _full_ranking(truth: np.ndarray, support: np.ndarray, positives: int = 0) -> Ranking | None:
    """Rank at every threshold. `positives` is how many samples the model predicted positive."""
    if truth.all() or not truth.any():
        return None
    levels = np.unique(support)[::-1]
    hits, false_alarms = (
        np.concatenate([[0], len(part) - np.searchsorted(part, levels)])
        for part in (np.sort(support[truth]), np.sort(support[~truth]))
    )
    own = int(np.abs(hits + false_alarms - positives).argmin())
    return Ranking(np.concatenate([[np.nan], levels]), hits, false_alarms, own)


def ranked(
    evaluation: Evaluation, code: int, support: np.ndarray, measure: Measure | None = None
) -> Rankings:
    """Order the samples by their (samples,) support for one class.

    Without the `measure` of that support, the ranking has no calibration.
    """
    positives = int(np.count_nonzero(evaluation.predicted == code))
    if (whole := _full_ranking(evaluation.actual == code, support, positives)) is None:
        return {}
    if measure:
        bins = Calibration.of(evaluation.actual == code, support, measure)
        whole = replace(whole, calibration=bins)
    if len(support) * len(evaluation.known) <= MOST_THRESHOLDS:
        return {code: whole}
    # Where thresholds add only false alarms, both curves are straight lines.
    kept = np.r_[True, whole.hits[2:] > whole.hits[:-2], True]
    kept[whole.own] = True
    return {code: whole.only(np.flatnonzero(kept))}


def ranking_of(evaluation: Evaluation, rankings: Rankings, name: str) -> Ranking | str:
    """Return a class's curves, or a sentence on why it has none."""
    if name not in evaluation.class_names:
        return f"The data had no class {name}."
    if (code := evaluation.class_names.index(name)) not in evaluation.known:
        return f"The model was not trained on the class {name}."
    return rankings.get(code, f"The curves need samples both in and out of the class {name}.")
