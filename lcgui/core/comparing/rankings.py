"""Each class against the rest, at every threshold: precision-recall and ROC curves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning.evaluation import Evaluation, evaluate
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.thresholds import round_between

MOST_THRESHOLDS = 100_000
"""Past this many samples times classes, only the thresholds that shape the curves are kept."""
_BLOCK_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class against the rest, at every threshold. Index 0 calls nothing positive."""

    thresholds: np.ndarray
    """Descending from index 1. A sample is called positive when its support is at least this."""
    hits: np.ndarray
    false_alarms: np.ndarray
    own: int
    """The index that calls as many samples positive as the model itself did."""

    def __post_init__(self) -> None:
        """Projects save rankings, so a damaged file can bring any arrays."""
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

    def coarse(self, most: int) -> "Ranking":
        """With about that many thresholds at most, evenly along the precision-recall curve."""
        if len(self.hits) <= most:
            return self
        along = np.cumsum(np.hypot(*np.diff(self.curve("pr"), prepend=0))[1:])
        spread = 1 + np.searchsorted(along, np.linspace(0, along[-1], most // 2))
        kept = np.unique([0, self.own, len(along), *spread, *(spread - 1)])
        own = int(np.searchsorted(kept, self.own))
        return Ranking(self.thresholds[kept], self.hits[kept], self.false_alarms[kept], own)

    def level(self, index: int) -> float:
        """A threshold for a model, that calls just the samples positive that `index` does."""
        thinned = 2 * (self.hits[-1] + self.false_alarms[-1]) > MOST_THRESHOLDS
        if thinned or index + 1 == len(self.thresholds):
            return float(self.thresholds[index])
        return round_between(self.thresholds[index + 1], self.thresholds[index])

    def confusion(self, index: int) -> np.ndarray:
        """[[TN, FP], [FN, TP]]."""
        hits, false_alarms = self.hits[index], self.false_alarms[index]
        return np.array(
            [[self.false_alarms[-1] - false_alarms, false_alarms], [self.hits[-1] - hits, hits]]
        )

    def scores(self, index: int) -> dict[str, float]:
        return scores.from_confusion(self.confusion(index), positive=1)


Rankings = dict[int, Ranking]
"""By class code. One that the model does not know, or with all samples or none, is left out."""


def evaluate_ranked(
    model: Model,
    data: Dataset,
    rows: np.ndarray | None,
    positive: int | None,
    watch: Callable[[np.ndarray], object] | None = None,
) -> Task[tuple[Evaluation, Rankings]]:
    """`evaluate`, with the curves. Very many classes are ranked in several passes."""
    width = max(_BLOCK_VALUES // max(data.samples if rows is None else len(rows), 1), 2)
    rankings: Rankings = {}
    for first in range(0, len(model.classes), width):
        chunks: list[np.ndarray] = []
        gather = partial(_gather, chunks, slice(first, first + width), None if first else watch)
        scored = yield from evaluate(model, data, rows, positive, gather)
        for place, code in enumerate(scored.known[first : first + width].tolist()):
            yield Progress(first + place, len(scored.known), "Ranking")
            support = np.concatenate([np.empty(0), *(chunk[place] for chunk in chunks)])
            rankings |= ranked(scored, code, support)
    return scored, rankings


def _gather(
    chunks: list[np.ndarray], classes: slice, watch: Callable | None, support: np.ndarray
) -> None:
    chunks.append(support[:, classes].T.copy())
    if watch:
        watch(support)


def areas(evaluation: Evaluation, rankings: Rankings) -> dict[str, float]:
    """`from_support`, where the rankings are at hand."""
    actual = evaluation.actual
    unknown = {
        code: _every(actual == code, np.zeros(len(actual)))
        for code in np.setdiff1d(actual, evaluation.known).tolist()
    }
    return _mean_areas(actual, evaluation.positive, (unknown | rankings).get)


def from_support(
    actual: np.ndarray, known: np.ndarray, support: np.ndarray, positive: int | None
) -> dict[str, float]:
    """AUC and average precision, from (samples, len(known)) support for the codes `known`.

    They are the positive class's or, with None, the mean of each class that occurs against the
    rest. A class that the model does not know has the same support everywhere.
    """
    columns, nothing = dict(zip(known.tolist(), support.T, strict=True)), np.zeros(len(actual))
    return _mean_areas(
        actual, positive, lambda code: _every(actual == code, columns.get(code, nothing))
    )


def _mean_areas(
    actual: np.ndarray, positive: int | None, of: Callable[[int], Ranking | None]
) -> dict[str, float]:
    codes = np.unique(actual).tolist() if positive is None else [positive]
    each = [(x.area("roc"), x.area("pr")) if x else (np.nan, np.nan) for x in map(of, codes)]
    return dict(zip(scores.RANKING, np.mean(each, 0).tolist(), strict=True))


def _every(truth: np.ndarray, support: np.ndarray, called: int = 0) -> Ranking | None:
    """At every threshold. `called` is how many samples the model itself called positive."""
    if truth.all() or not truth.any():
        return None
    levels = np.unique(support)[::-1]
    hits, false_alarms = (
        np.concatenate([[0], len(part) - np.searchsorted(part, levels)])
        for part in (np.sort(support[truth]), np.sort(support[~truth]))
    )
    own = int(np.abs(hits + false_alarms - called).argmin())
    return Ranking(np.concatenate([[np.nan], levels]), hits, false_alarms, own)


def ranked(evaluation: Evaluation, code: int, support: np.ndarray) -> Rankings:
    """Order the samples by their (samples,) support for one class."""
    called = int(np.count_nonzero(evaluation.predicted == code))
    if (whole := _every(evaluation.actual == code, support, called)) is None:
        return {}
    if len(support) * len(evaluation.known) <= MOST_THRESHOLDS:
        return {code: whole}
    # Inside a stretch that only adds false alarms, both curves run straight.
    kept = np.r_[True, whole.hits[2:] > whole.hits[:-2], True]
    kept[whole.own] = True
    own = int(kept[: whole.own].sum())
    return {code: Ranking(whole.thresholds[kept], whole.hits[kept], whole.false_alarms[kept], own)}


def ranking_of(evaluation: Evaluation, rankings: Rankings, name: str) -> Ranking | str:
    """A class's curves, or why it has none."""
    if name not in evaluation.class_names:
        return f"The data had no class {name}."
    if (code := evaluation.class_names.index(name)) not in evaluation.known:
        return f"The model was not trained on the class {name}."
    return rankings.get(code, f"The curves need samples both in and out of the class {name}.")
