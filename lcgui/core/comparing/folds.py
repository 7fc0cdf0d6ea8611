"""The splits on which settings are compared: one validation split, or stratified folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.comparing.chance import Chance
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.data.splits import Pair, fold_pairs

_CLASSES_NAMED = 5


@dataclass(frozen=True)
class Protocol:
    """The description of its folds that a result keeps."""

    sizes: tuple[tuple[int, int], ...]
    """The numbers of training rows and of scored rows, for each fold."""
    shuffled: bool
    description: str
    notes: tuple[str, ...]
    baseline: scores.Baseline | None = None
    """The baseline's scores, averaged over the folds."""
    chance: Chance | None = None
    """What a model must beat. Results of earlier versions have none."""

    def beats_baseline(self, values: np.ndarray, score: str) -> bool | None:
        """Whether a model's scores on all the folds lead beyond noise. None if that is unknown."""
        if not (self.baseline and self.chance) or len(values) != len(self.chance.levels):
            return None
        return self.chance.is_beaten_by(values, score)

    def baseline_text(self, score: str) -> str:
        return f"Baseline: {self.baseline.text(score)}." if self.baseline else ""

    def no_winner(self, subject: str, score: str, highest: str) -> str:
        """Say that nothing beats the baseline. `highest` is the highest score, as text."""
        assert self.baseline and self.chance
        figure, guessed = self.baseline.figure(score), scores.shown(self.chance.level(score))
        return (
            f"{subject} clearly beats the baseline. The highest {scores.TITLES[score]} is "
            f"{highest}. Always predicting “{self.baseline.answer(score)}” gives {figure}"
            + f", and guessing at random gives {guessed}" * (guessed != figure)
            + "."
        )


@dataclass(frozen=True, eq=False)
class Folds:
    data: Dataset
    pairs: tuple[Pair, ...]
    """Each fold's training rows, and the rows on which it is scored."""
    positive: int | None
    description: str
    notes: tuple[str, ...] = ()
    shuffled: bool = False
    ranked: bool = False
    """Whether to compute `scores.RANKING` too. That costs a sort of each fold for each cell."""
    runs: int = 1
    """See `Problem.runs`."""

    @property
    def protocol(self) -> Protocol:
        sizes = tuple((len(train), len(scored)) for train, scored in self.pairs)
        each = self.baseline_scores()
        means = {x: float(np.nan_to_num(scores.of_folds(each, x)).mean()) for x in scores.ALL}
        pooled = scores.baseline(self._scored_counts.sum(0), self.positive, self.data.class_names)
        baseline = replace(pooled, scores={**means})
        groups, scored = self.data.groups, np.concatenate([rows for _, rows in self.pairs])
        effect = groups.design_effect(scored, self.data.codes[scored]) if groups else 1.0
        chance = Chance.of(self._scored_counts, each, self.positive, effect)
        return Protocol(sizes, self.shuffled, self.description, self.notes, baseline, chance)

    def baseline_scores(self) -> scores.FoldScores:
        """Return the scores, on each fold, of the constant answers that are best over all folds."""
        majority, names = int(self._scored_counts.sum(0).argmax()), self.data.class_names
        return tuple(
            scores.baseline(counts, self.positive, names, majority).scores
            for counts in self._scored_counts
        )

    @cached_property
    def _scored_counts(self) -> np.ndarray:
        """(folds, classes) the number of scored rows."""
        codes, classes = self.data.codes, len(self.data.classes)
        return np.array([np.bincount(codes[rows], minlength=classes) for _, rows in self.pairs])

    def problem(self, fold: int) -> Problem:
        return self._problems[fold]

    @cached_property
    def _problems(self) -> list[Problem]:
        """The folds' problems. They are made once, so that models share what is cached for each."""
        return [Problem(self.data, *pair, self.positive, runs=self.runs) for pair in self.pairs]


def cross_validation(
    problem: Problem, count: int, shuffle: bool | None = None, seed: int = 0
) -> Task[Folds]:
    """Make folds over all of a problem's rows.

    By default they are shuffled, unless that would leak near copies between folds. Two folds of the
    pedestrian study's files are its two halves.
    """
    data = problem.data
    rows = np.sort(np.concatenate([problem.train, problem.validation]))
    if shuffle is None:
        shuffle = not data.ordered
    pairs = fold_pairs(data, rows, count, shuffle, seed)
    notes = _small_class_notes(data, np.bincount(data.codes[rows]), count)
    if (data.layout.kind, count, shuffle, len(rows)) == ("study", 2, False, data.samples):
        from lcgui.core.formats.pedestrians.halves import given_halves

        data, (first, second) = yield from given_halves(data)
        pairs = ((second, first), (first, second))
        notes += tuple(note for note in data.notes if note not in problem.data.notes)
    order = "shuffled" if shuffle else "in order"
    how = f"stratified, {order}" + (f", split by {data.groups.title}" if data.groups else "")
    if data.groups and data.in_time_order:
        how = f"in time order, by {data.groups.title}"
    description = f"{len(pairs)}-fold cross-validation ({how})"
    return Folds(data, pairs, problem.positive, description, notes, shuffle)


def validation_split(problem: Problem) -> Folds:
    """Return a problem's own split as one fold."""
    held = len(problem.validation)
    if not held:
        raise LcguiError(
            "There are no validation samples. Raise the validation share, or use folds."
        )
    pairs = ((problem.train, problem.validation),)
    return Folds(problem.data, pairs, problem.positive, f"a validation split of {held:,} samples")


def _small_class_notes(data: Dataset, counts: np.ndarray, folds: int) -> tuple[str, ...]:
    codes = np.flatnonzero((counts > 0) & (counts < folds))
    if not len(codes):
        return ()
    named = [f"{data.class_names[code]} ({counts[code]})" for code in codes[:_CLASSES_NAMED]]
    if len(codes) > _CLASSES_NAMED:
        named.append(f"and {len(codes) - _CLASSES_NAMED} more")
    subject, verb = ("The class", "has") if len(codes) == 1 else ("The classes", "have")
    return (f"{subject} {', '.join(named)} {verb} too few samples to be in all {folds} folds.",)
