"""Scoring many values of k by one search, and diagnosing the choice of k."""

import math
from collections.abc import Container, Sequence

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning.diagnosis import (
    Diagnosis,
    Remedy,
    best_step,
    for_rare_class,
    one_class,
    overfit,
)
from lcgui.core.learning.run import Run
from lcgui.core.models.knn.model import KnnModel
from lcgui.core.models.knn.neighbours import FEW_FEATURES

_CURVE_NEIGHBOURS, _CURVE_VALUES = 4_000_000, 1_000_000_000
"""The limits of work within which the curves cover every k."""
_CURVE_LEAST, _CURVE_STEPS = 50, 2_000


def curve_steps(problem: Problem, k: int) -> np.ndarray:
    """Return the values of k that the curves cover."""
    count, features = len(problem.train), problem.data.features
    samples = count + len(problem.validation)
    affordable = features <= FEW_FEATURES or samples * count * features <= _CURVE_VALUES
    last = _CURVE_NEIGHBOURS // samples if affordable else 0
    last = min(max(last, _CURVE_LEAST, k), count)
    steps = np.arange(1, min(last, _CURVE_STEPS) + 1)
    return np.union1d(steps, [*np.geomspace(len(steps), last, 100).round().astype(int), k])


def count_predictions(
    model: KnnModel, data: Dataset, rows: np.ndarray, ks: np.ndarray
) -> Task[tuple[np.ndarray, np.ndarray]]:
    """Count the predictions for some rows at each k.

    Return (len(ks), 2, classes) each class's hits and predictions, and (len(ks),) the tied votes.
    """
    ties = np.zeros(len(ks), np.int64)
    counts = np.zeros((len(ks), len(model.classes), 2), np.int64)
    as_label = np.full(len(data.classes), -1, np.int16)
    as_label[model.classes] = np.arange(len(model.classes))

    def keep(part: slice, _: np.ndarray, which: np.ndarray) -> None:
        predicted = model.winners(which, ks, ties).T
        cells = predicted * 2 + (predicted != as_label[data.codes[rows[part]]][:, None])
        cells = cells + np.arange(len(ks)) * counts[0].size
        counts[:] += np.bincount(cells.ravel(), minlength=counts.size).reshape(counts.shape)

    yield from model.search(data.X, int(ks[-1]), keep, rows)
    return counts.cumsum(2).swapaxes(1, 2), ties


def folds_partition(data: Dataset, folds: Sequence[tuple[np.ndarray, np.ndarray]], k: int) -> bool:
    """Return whether each fold trains on exactly the others' rows, and one search can hold k."""
    if data.samples * k > _CURVE_NEIGHBOURS or not folds:
        return False
    every = np.arange(data.samples)
    return np.array_equal(np.sort(np.concatenate([held for _, held in folds])), every) and all(
        len(rows) >= k and np.array_equal(rows, np.delete(every, held)) for rows, held in folds
    )


def diagnose(run: Run, params: Container[str]) -> Diagnosis | None:
    """Diagnose a k that is too large or too small."""
    problem, chosen = run.problem, run.settings.k
    index = run.at(min(chosen, len(problem.train)))
    if index is None:
        return None
    if found := one_class(run, index):
        counts = np.bincount(problem.data.codes[problem.train])
        k = max(min(math.isqrt(int(counts[counts > 0].min())), chosen - 1), 1)
        found = found.with_cause("That class wins every vote among the k neighbours.")
        # Suggest the k at which further advice would end, and only if that fixes the fault.
        lower = run.at(k)
        if lower is None or one_class(run, lower):
            lower = 0
        k = int(run.steps[lower])
        remedy = _larger_k(run, lower) or (f"Set k to {k}", {"k": k})
        remedies = [] if one_class(run, lower) else [remedy]
        return found.with_remedies(*remedies, *for_rare_class(run, params))
    if (found := overfit(run, index)) and (larger := _larger_k(run, index)):
        return found.with_remedies(larger)
    return None


def _larger_k(run: Run, index: int) -> Remedy | None:
    return best_step(run, "k", index, slice(index + 1, None)) if overfit(run, index) else None
