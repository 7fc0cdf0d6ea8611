"""The four ways to choose a hyperparameter, averaged over many splits.

In each split, one fifth of the data stays untouched, another is used as the test set, and models
learn from the rest. The user's own test set is not used, since one of the ways would spoil it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median_low
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, relay
from lcgui.core.comparing.cross_validation import score_cells
from lcgui.core.comparing.folds import Folds
from lcgui.core.comparing.sweep import candidates
from lcgui.core.data import scores, splits
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning.settings import PARAMS, Settings

PARTS = 5
LEAST_SAMPLES = 20
_SAMPLES_IN_ALL = 10_000
"""Sets the number of splits. Larger data needs fewer, since its scores vary less."""
_FOLDS = 3
"""Where the folds begin among a split's scores. The training part and two fifths come first."""

WAYS = {
    "On training data": "Too high: the model has already seen these samples.",
    "On test data": "Too high: the same samples both choose and score.",
    "On a validation split": "Fair: the test set has no part in the choice.",
    "By cross-validation": "Fair too, and the choice depends less on chance.",
}


@dataclass(frozen=True, eq=False)
class Way:
    title: str
    seen: np.ndarray
    """The score by which this way chooses in the first split, for each value."""
    pick: int
    """The index of the value that it chooses: the median over the splits."""
    promised: float
    """The mean score that someone who chose this way would report: the training or test score."""
    delivered: float
    """The mean score on the untouched samples."""
    splits: tuple[tuple[int, float, float], ...] = ()
    """The last three fields, for each split. Results of earlier versions have none."""

    @property
    def each(self) -> np.ndarray:
        """(splits, 3) each split's `pick`, `promised` and `delivered`."""
        return np.array(self.splits or [(self.pick, self.promised, self.delivered)])

    @property
    def deviations(self) -> list[float]:
        """The standard deviations of `promised` and `delivered`. Empty if there is one split."""
        return self.each[:, 1:].std(0).tolist() if len(self.splits) > 1 else []


@dataclass(frozen=True, eq=False)
class FourWays:
    name: str
    values: tuple[int | float, ...]
    score: str
    ways: tuple[Way, ...]
    untouched: np.ndarray
    """The score on the untouched samples of the first split, for each value."""
    sizes: tuple[int, int, int]
    """The numbers of training, test and untouched samples in the first split."""
    chance: float | None = None
    """Half the width of a score's 95% interval. Only results of earlier versions have it."""

    def __post_init__(self) -> None:
        """Check the values, since they may come from a damaged project."""
        shapes = {self.untouched.shape, *(way.seen.shape for way in self.ways)}
        picks = [pick for way in self.ways for pick in (way.pick, *way.each[:, 0])]
        if not (
            self.name in PARAMS
            and self.score in scores.SCORES
            and shapes == {(len(self.values),)}
            and len(self.ways) == len(WAYS)
            and all(0 <= pick < len(self.values) for pick in picks)
            and min(self.sizes) > 0
        ):
            raise LcguiError("A result of the four ways is damaged.")

    @property
    def account(self) -> str:
        """Sentences on how the samples were split, and how far the scores can be trusted."""
        (train, test, untouched), count = self.sizes, len(self.ways[0].each)
        how = f"the mean ± standard deviation over {count} splits. In each, about"
        ending = " Each split is used again with these two sets swapped, so that luck cancels out."
        if count == 1:
            how = "on one split:"
            by = f" by {self.chance:.2f}" if self.chance else ""
            ending = f" Chance alone can move a score{by}."
        return (
            f"Scores are {scores.TITLES[self.score]}, {how} {train:,} samples train, {test:,} are "
            f"the test set, and {untouched:,} stay untouched to stand for new data.{ending}"
        )

    def table(self) -> tuple[list[str], list[list[Any]]]:
        title = scores.TITLES[self.score]
        header = [f"promised {title}", f"untouched {title}"]
        header += [f"deviation of {name}" for name in header if self.ways[0].deviations]
        return ["chosen", PARAMS[self.name].title, *header], [
            [way.title, self.values[way.pick], way.promised, way.delivered, *way.deviations]
            for way in self.ways
        ]


def held_out_parts(data: Dataset) -> list[tuple[int, int]]:
    """Return the pairs of fifths that are held out: the untouched one, and the test set.

    In the order of time, only the two latest can be.
    """
    pairs = [(2 * at % PARTS, (2 * at + gap) % PARTS) for gap in (1, 2) for at in range(PARTS)]
    return pairs[: 1 if data.in_time_order else max(_SAMPLES_IN_ALL // max(data.samples, 1), 2)]


def four_ways(
    problem: Problem, settings: Settings, name: str, values: Sequence[Any]
) -> Task[FourWays]:
    """Choose among the values in each way, on each split.

    Each pair of held-out fifths gives two splits, by swapping roles. A fifth that is easy by chance
    then raises the promised and the untouched scores equally, so their gap is not chance.
    """
    data, seed, shuffle = problem.data, settings.seed, not problem.data.ordered
    if data.samples < LEAST_SAMPLES:
        raise LcguiError(f"The four ways need {LEAST_SAMPLES} samples or more, to split them up.")
    part_of = splits.parts(data, np.arange(data.samples), PARTS, shuffle, seed)
    if data.groups and part_of.max() < PARTS - 1:
        raise LcguiError(
            f"Split by {data.groups.title}, the data has too few groups for four ways."
        )
    pairs: list[splits.Pair] = []
    ends = []
    for held in held_out_parts(data):
        train = np.flatnonzero(~np.isin(part_of, held))
        try:
            folds = splits.fold_pairs(data, train, PARTS, shuffle, seed)
        except LcguiError:  # these groups have one class, so the split is left out
            if not pairs:
                raise
            continue
        pairs += [(train, train), *((train, np.flatnonzero(part_of == x)) for x in held), *folds]
        ends.append(len(pairs))
    cells = yield from relay(
        score_cells(
            Folds(data, tuple(pairs), problem.positive, "the four ways"),
            candidates(settings, {name: values}),
        ),
        lambda now: replace(now, what="Choosing in four ways", partial=None),
    )
    if all(cell.failed for cell in cells):
        raise LcguiError(cells[0].message)

    score = scores.main_score(data.counts)
    table: np.ndarray = np.full((len(pairs), len(cells)), np.nan)
    for column, cell in enumerate(cells):
        if not cell.failed:
            table[:, column] = np.nan_to_num(cell.values(score))
    tables = np.split(table, ends[:-1])
    if not data.in_time_order:
        tables = [x for each in tables for x in (each, each[[0, 2, 1, *range(_FOLDS, len(each))]])]
    ways = tuple(_way(place, tables) for place in range(len(WAYS)))
    sizes = len(pairs[0][1]), len(pairs[2][1]), len(pairs[1][1])
    return FourWays(name, tuple(values), score, ways, table[1], sizes)


def _way(place: int, tables: list[np.ndarray]) -> Way:
    """Choose in one of the `WAYS`, from each split's (3 + folds, values) scores."""
    seen, outcomes = [], []
    for training, untouched, test, *folds in tables:
        # The first of the folds serves as the validation split.
        seen.append((training, test, folds[0], np.mean(folds, 0))[place])
        pick = int(np.nanargmax(seen[-1].round(12)))
        outcomes.append((pick, float((test if place else training)[pick]), float(untouched[pick])))
    picks, promised, delivered = zip(*outcomes, strict=True)
    means = fmean(promised), fmean(delivered)
    return Way(list(WAYS)[place], seen[0], median_low(picks), *means, tuple(outcomes))
