"""The learning curve: the score against the number of training samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Task
from lcgui.core.comparing.cross_validation import Cell
from lcgui.core.comparing.folds import Folds, Protocol
from lcgui.core.comparing.single_run import scores_on
from lcgui.core.data import scores, splits
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings

SHARES = 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0
"""The shares of each fold's training rows that are tried."""
_SMALL_GAIN, _LEAST_GAIN = 0.01, 0.001


@dataclass(frozen=True)
class CurvePoint:
    samples: int
    """The number of training samples, as the mean over the folds."""
    training: Cell
    validation: Cell


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """A learning curve, finished or so far."""

    settings: Settings
    folds: Protocol
    score: str
    critical: float
    """The one-sided 5% value of Student's t for these folds."""
    points: tuple[CurvePoint, ...] = ()
    """The sizes that have been tried, the smallest first."""
    finished: bool = False

    def __post_init__(self) -> None:
        """Check the points, since they may come from a damaged project."""
        count, cells = len(self.folds.sizes), chain(*self.series.values())
        folds_fit = count > 1 and min(map(min, self.folds.sizes)) > 0 and self.folds.baseline
        cells_fit = all(cell.failed or len(cell.folds) == count for cell in cells)
        if not (folds_fit and cells_fit and self.score in scores.ALL):
            raise LcguiError("A learning curve is damaged: its scores do not match its folds.")

    @property
    def samples(self) -> list[int]:
        return [point.samples for point in self.points]

    @property
    def series(self) -> dict[str, list[Cell]]:
        return {
            "training": [point.training for point in self.points],
            "validation": [point.validation for point in self.points],
        }

    @property
    def baseline(self) -> float:
        assert self.folds.baseline
        return float(scores.of_folds((self.folds.baseline.scores,), self.score)[0])

    @property
    def notes(self) -> tuple[str, ...]:
        """The folds' notes, and a sentence on the largest size at which training went wrong."""
        bad = [point for point in self.points if point.validation.remark][-1:]
        said = (f"With {x.samples:,} training samples: {x.validation.message}" for x in bad)
        return *self.folds.notes, *said

    @property
    def verdict(self) -> str:
        """Say whether more data is likely to help, from the gain between half of it and all.

        The gain's error has Nadeau and Bengio's correction, as on the leaderboard.
        """
        if not self.finished:
            return "The curve is not finished."
        scored = [x for x in self.points if not math.isnan(x.validation.mean(self.score))]
        if len(scored) < 2 or scored[-1] is not self.points[-1]:
            return "Too few sizes have a score to show whether more data would help."
        whole = scored[-1]
        half = min(scored[:-1], key=lambda point: abs(2 * point.samples - whole.samples))
        before, after = (point.validation.values(self.score) for point in (half, whole))
        gains, (train, held) = after - before, np.sum(self.folds.sizes, 0)
        margin = self.critical * math.sqrt((1 / len(gains) + held / train) * gains.var(ddof=1))
        if gains.mean() - margin > _LEAST_GAIN:
            lead = "More data is likely to help"
        elif gains.mean() + margin < _SMALL_GAIN:
            lead = "More data is unlikely to help this model much"
        elif gains.mean() < _LEAST_GAIN:
            lead = "There is no sign that more data would help"
        else:
            lead = "It is not clear whether more data would help"
        return (
            f"{lead}: validation {scores.TITLES[self.score]} is {before.mean():.3f} with "
            f"{half.samples:,} samples, and {after.mean():.3f} with {whole.samples:,}."
        )

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """Return a header and a row for each size, for export."""
        title, header = scores.TITLES[self.score], ["training samples"]
        for part in self.series:
            header += [f"mean {part} {title}", f"deviation of {part} {title}"]
        return [*header, f"baseline {title}", "message"], [
            [
                point.samples,
                *(point.training.mean(self.score), point.training.std(self.score)),
                *(point.validation.mean(self.score), point.validation.std(self.score)),
                self.baseline,
                point.validation.message,
            ]
            for point in self.points
        ]


def learning_curve(folds: Folds, settings: Settings, score: str) -> Task[LearningCurve]:
    """Train on growing subsets of each fold's training rows, and score its validation rows."""
    from scipy.special import stdtrit

    critical = float(stdtrit(len(folds.pairs) - 1, 0.95))
    curve, done = LearningCurve(settings, folds.protocol, score, critical), 0.0
    nested = [
        splits.nested(folds.data, train, SHARES, folds.shuffled, settings.seed)
        for train, _ in folds.pairs
    ]
    # Few samples, or large groups, can make two shares the same size. The later one stays.
    by_size = {round(sum(map(len, x)) / len(x)): x for x in zip(*nested, strict=True)}
    total = sum(by_size)
    for size, subsets in by_size.items():
        span = done, done + size, total, f"{size:,} training samples", curve
        point = yield from scale_progress(_point(folds, settings, size, subsets), *span)
        curve, done = replace(curve, points=(*curve.points, point)), done + size
    return replace(curve, finished=True)


def _point(
    folds: Folds, settings: Settings, size: int, subsets: Sequence[np.ndarray]
) -> Task[CurvePoint]:
    """Score one size. Unlike `score_cells`, this scores two sets of rows from each run."""
    cells = [Cell(settings)] * 2

    def score_fold(problem: Problem) -> Task[None]:
        run = yield from registry.train(problem, settings, curves=False)
        for at, rows in enumerate((problem.train, problem.validation)):
            cells[at] = cells[at].with_ending(run.status, run.message)
            if not cells[at].failed:
                cells[at] = cells[at].with_fold((yield from scores_on(run, rows)))

    try:
        for fold, (rows, (_, held)) in enumerate(zip(subsets, folds.pairs, strict=True)):
            problem = Problem(folds.data, rows, held, folds.positive)
            yield from scale_progress(score_fold(problem), fold, fold + 1, len(subsets), "")
    except LcguiError as error:
        cells = [cell.with_error(error) for cell in cells]
    return CurvePoint(size, *cells)
