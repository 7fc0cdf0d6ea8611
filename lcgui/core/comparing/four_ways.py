"""The four ways to choose a hyperparameter, side by side.

One fifth of the data stays untouched, another is used as the test set, and models learn
from the rest. The user's own test set is not used, since one of the ways would spoil it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.comparing.comparison import intervals
from lcgui.core.comparing.cross_validation import score_cells
from lcgui.core.comparing.folds import Folds
from lcgui.core.comparing.sweep import candidates
from lcgui.core.data import scores, splits
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.evaluation import evaluate
from lcgui.core.learning.settings import PARAMS, Settings

PARTS = 5
LEAST_SAMPLES = 20
_TRAINING, _TEST, _UNTOUCHED, _FOLDS = range(4)

WAYS = {
    "On training data": "Rewards memorising: the most flexible model wins.",
    "On test data": "The test set made the choice, so it tends to flatter.",
    "On a validation split": "The test set is scored once, so its score is honest.",
    "By cross-validation": "As honest, and the choice depends less on luck.",
}


@dataclass(frozen=True, eq=False)
class Way:
    title: str
    seen: np.ndarray
    """The score by which this way chooses, for each value."""
    pick: int
    promised: float
    """The score that someone who chose this way would report: the training or the test score."""
    delivered: float
    """The score on the untouched samples."""


@dataclass(frozen=True, eq=False)
class FourWays:
    name: str
    values: tuple[int | float, ...]
    score: str
    ways: tuple[Way, ...]
    untouched: np.ndarray
    """The score on the untouched samples, for each value."""
    sizes: tuple[int, int, int]
    """The numbers of training, test and untouched samples."""
    chance: float | None = None
    """Half the width of the 95% bootstrap interval of cross-validation's `delivered` score."""

    def __post_init__(self) -> None:
        """Check the values, since they may come from a damaged project."""
        shapes = {self.untouched.shape, *(way.seen.shape for way in self.ways)}
        if not (
            self.name in PARAMS
            and self.score in scores.SCORES
            and shapes == {(len(self.values),)}
            and len(self.ways) == len(WAYS)
            and all(0 <= way.pick < len(self.values) for way in self.ways)
            and min(self.sizes) > 0
        ):
            raise LcguiError("A result of the four ways is damaged.")

    @property
    def account(self) -> str:
        """Sentences on how the samples were split, and how far the scores can be trusted."""
        train, test, untouched = self.sizes
        chance = f" Chance alone can move a score by {self.chance:.2f}." if self.chance else ""
        return (
            f"Scores are {scores.TITLES[self.score]}. {train:,} samples train, {test:,} play the "
            f"test set, and {untouched:,} stay untouched to show what is delivered.{chance}"
        )

    def table(self) -> tuple[list[str], list[list[Any]]]:
        title = scores.TITLES[self.score]
        header = ["chosen", PARAMS[self.name].title, f"promised {title}", f"untouched {title}"]
        return header, [
            [way.title, self.values[way.pick], way.promised, way.delivered] for way in self.ways
        ]


def four_ways(
    problem: Problem, settings: Settings, name: str, values: Sequence[Any]
) -> Task[FourWays]:
    data, seed, shuffle = problem.data, settings.seed, not problem.data.ordered
    if data.samples < LEAST_SAMPLES:
        raise LcguiError(f"The four ways need {LEAST_SAMPLES} samples or more, to split them up.")
    part_of = splits.parts(data, np.arange(data.samples), PARTS, shuffle, seed)
    if data.groups and part_of.max() < PARTS - 1:
        raise LcguiError(
            f"Split by {data.groups.title}, the data has too few groups for four ways."
        )
    untouched, test, train = (np.flatnonzero(part_of.clip(0, 2) == part) for part in range(3))
    pairs = ((train, train), (train, test), (train, untouched))
    pairs_and_folds = pairs + splits.fold_pairs(data, train, PARTS, shuffle, seed)
    cells = yield from relay(
        score_cells(
            Folds(data, pairs_and_folds, problem.positive, "the four ways"),
            candidates(settings, {name: values}),
        ),
        lambda now: replace(now, what="Choosing in four ways", partial=None),
    )
    if all(cell.failed for cell in cells):
        raise LcguiError(cells[0].message)

    score = scores.main_score(data.counts)
    table: np.ndarray = np.full((len(pairs_and_folds), len(cells)), np.nan)
    for column, cell in enumerate(cells):
        if not cell.failed:
            table[:, column] = np.nan_to_num(cell.values(score))
    # The first of the folds serves as the validation split.
    choosing_scores = (table[_TRAINING], table[_TEST], table[_FOLDS], table[_FOLDS:].mean(0))
    ways: list[Way] = []
    for title, seen in zip(WAYS, choosing_scores, strict=True):
        pick = int(np.nanargmax(seen.round(12)))
        promised = table[_TEST if ways else _TRAINING, pick]
        ways.append(Way(title, seen, pick, float(promised), float(table[_UNTOUCHED, pick])))
    sizes = (len(train), len(test), len(untouched))
    last = Problem(data, train, untouched, problem.positive)
    chance = yield from relay(
        _interval_half_width(last, cells[ways[-1].pick].settings, score),
        lambda _: Progress(1, 1, "Choosing in four ways"),
    )
    return FourWays(name, tuple(values), score, tuple(ways), table[_UNTOUCHED], sizes, chance)


def _interval_half_width(problem: Problem, settings: Settings, score: str) -> Task[float | None]:
    """Return half the width of a score's 95% interval.

    It uses the bootstrap, since F1 depends on the few samples of a rare class and not on all.
    """
    run = yield from registry.train(problem, settings, curves=False)
    scored = yield from evaluate(run.model, problem.data, problem.validation, problem.positive)
    ends = (yield from intervals(scored, settings.seed)).get(score)
    return None if ends is None else (ends[1] - ends[0]) / 2
