"""The splits on which settings are compared: one validation split, or stratified folds."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.dataset import Dataset
from lcgui.core.errors import LcguiError
from lcgui.core.problem import Problem

DEFAULT_FOLDS = 5
ALWAYS_TRAINS = -1
_CLASSES_NAMED = 5


@dataclass(frozen=True, eq=False)
class Folds:
    """Some rows of a data set, each held out in one fold at most."""

    data: Dataset
    rows: np.ndarray
    fold_of: np.ndarray
    """(len(rows),) the fold in which each row validates, or `ALWAYS_TRAINS`."""
    count: int
    positive: int | None
    description: str
    notes: tuple[str, ...] = ()

    def problem(self, fold: int) -> Problem:
        held = self.fold_of == fold
        return Problem(self.data, self.rows[~held], self.rows[held], self.positive)


def stratified(codes: np.ndarray, count: int, shuffle: bool, seed: int = 0) -> np.ndarray:
    """Each row's fold. They equal `StratifiedKFold`'s, without the second it takes to import."""
    random = np.random.RandomState(seed)
    by_class = np.argsort(codes, kind="stable")
    _, starts = np.unique(codes[by_class], return_index=True)
    fold_of = np.empty(len(codes), np.int32)
    dealt = 0
    for rows in sorted(np.split(by_class, starts)[1:], key=lambda rows: rows[0]):
        # Each class is dealt on from where the last ended, which evens out the folds' sizes.
        places = np.sort(np.arange(dealt, dealt + len(rows)) % count)
        fold_of[rows] = random.permutation(places) if shuffle else places
        dealt += len(rows)
    return fold_of


def cross_validation(
    problem: Problem, count: int = DEFAULT_FOLDS, shuffle: bool | None = None, seed: int = 0
) -> Folds:
    """Stratified folds over all of a problem's rows: by default shuffled, unless that leaks."""
    data = problem.data
    rows = np.sort(np.concatenate([problem.train, problem.validation]))
    if count < 2:
        raise LcguiError(f"Cross-validation needs 2 folds or more, not {count}.")
    if count > len(rows):
        raise LcguiError(f"{count:,} folds need as many samples, and there are {len(rows):,}.")
    if shuffle is None:
        shuffle = not data.ordered
    codes = data.codes[rows]
    order = "shuffled" if shuffle else "in order"
    return Folds(
        data,
        rows,
        stratified(codes, count, shuffle, seed),
        count,
        problem.positive,
        f"{count}-fold cross-validation, stratified, {order}",
        _scarce(data, np.bincount(codes), count),
    )


def validation_split(problem: Problem) -> Folds:
    """A problem's own split, as one fold."""
    held = len(problem.validation)
    if not held:
        raise LcguiError("No samples are held out: raise the validation share, or use folds.")
    rows = np.concatenate([problem.train, problem.validation])
    fold_of = np.repeat(np.array([ALWAYS_TRAINS, 0], np.int32), [len(problem.train), held])
    description = f"a validation split of {held:,} samples"
    return Folds(problem.data, rows, fold_of, 1, problem.positive, description)


def _scarce(data: Dataset, counts: np.ndarray, folds: int) -> tuple[str, ...]:
    codes = np.flatnonzero((counts > 0) & (counts < folds))
    if not len(codes):
        return ()
    named = [f"{data.class_names[code]} ({counts[code]})" for code in codes[:_CLASSES_NAMED]]
    if len(codes) > _CLASSES_NAMED:
        named.append(f"and {len(codes) - _CLASSES_NAMED} more")
    subject = "The class" if len(codes) == 1 else "The classes"
    verb = "has" if len(codes) == 1 else "have"
    return (f"{subject} {', '.join(named)} {verb} too few samples to be in all {folds} folds.",)
