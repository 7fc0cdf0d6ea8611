"""Kept runs side by side: which are shown, for which class, and whether their gap is noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.platforms import key_names
from lcgui.core.base.tasks import Task
from lcgui.core.comparing.comparison import Difference, paired_bootstrap
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.comparing.rankings import Ranking, ranking_of
from lcgui.core.data import scores
from lcgui.core.learning.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class RunComparison:
    rankings: list[Ranking | str]
    """Each run's curves for one class, or a sentence on why it has none."""
    difference: Difference | None
    """The difference in score, if there are exactly two runs, scored on the same samples."""

    def verdict(self, names: Sequence[str]) -> str:
        if self.difference:
            return self.difference.sentence(*names)
        if len(names) == 2:
            return "These two were not scored on the same samples."
        return key_names(
            "Select two runs (Ctrl+click) to see whether their difference could be chance."
        )


def side_by_side(runs: Sequence[KeptRun], class_name: str) -> Task[RunComparison]:
    results = [run.result for run in runs]
    rankings = [ranking_of(each.evaluation, each.rankings, class_name) for each in results]
    if len(runs) != 2 or runs[1].outdated or not runs[0].comparable(runs[1].document):
        return RunComparison(rankings, None)
    first, second = (each.evaluation for each in results)
    score = scores.main_score(runs[0].document.data.counts)
    return RunComparison(rankings, (yield from paired_bootstrap(first, second, score)))


def selection(
    runs: Sequence[KeptRun], listed: Sequence[KeptRun], chosen: Sequence[KeptRun]
) -> list[KeptRun]:
    """Return the runs to select when the list changes from `listed` to `runs`.

    A new run is shown beside the one before it, if the two can be compared.
    """
    if (still := [run for run in chosen if run in runs]) and set(runs) <= set(listed):
        return still
    return [run for run in runs[:-3:-1] if run is runs[-1] or run.comparable(runs[-1].document)]


def ranked_class(evaluation: Evaluation, wanted: str | None) -> tuple[str, list[str]]:
    """Return the class that is ranked against the rest, and the classes to choose from."""
    if evaluation.positive is not None:
        return evaluation.class_names[evaluation.positive], []
    names = [evaluation.class_names[code] for code in evaluation.shown_codes]
    return wanted if wanted in names else next(iter(names), ""), names


def confusion_at(evaluation: Evaluation, ranking: Ranking, index: int) -> np.ndarray | None:
    """Return the confusion matrix at another threshold, or None unless there are two classes."""
    if len(evaluation.shown_codes) != 2:
        return None
    order = sorted(evaluation.shown_codes, key=lambda code: code == evaluation.positive)
    counts = evaluation.confusion.copy()
    counts[np.ix_(order, order)] = ranking.confusion(index)
    return counts
