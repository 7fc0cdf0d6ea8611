"""Diagnosing a finished run: its fault in words, and the settings that would fix it."""

import math
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lcgui.core.base.words import shortened
from lcgui.core.learning.params import BY_F1
from lcgui.core.learning.run import TIED, TRAIN, VALIDATION, Run
from lcgui.core.learning.thresholds import applies

OVERFIT_GAP = 0.08
"""The smallest gap between training and validation accuracy that counts as overfitting."""
UNEVEN = 1.5
"""A class counts as rare when the largest has this many times its samples."""

Remedy = tuple[str, dict[str, Any]]
BALANCE: Remedy = "Balance the classes", {"balance": True}
THRESHOLD: Remedy = "Choose threshold by F1", {"threshold": BY_F1}


@dataclass(frozen=True)
class Diagnosis:
    """A fault of a run, and up to two remedies.

    The sentence has at most 170 characters and a remedy's text 24, to leave room for the plots.
    """

    fault: str
    """The kind of fault.

    It is one of leak, split, diverged, unscaled, unstable, swinging, one class, neglect,
    unconverged and overfit.
    """
    sentence: str
    remedy: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    """The remedy, as changes to the settings."""
    drop: tuple[str, ...] = ()
    """Columns to leave out, in place of `changes`."""
    other: Remedy | None = None
    """A second remedy."""

    def with_cause(self, cause: str) -> "Diagnosis":
        return replace(self, sentence=f"{self.sentence} {cause}")

    def with_remedies(self, first: Remedy | None = None, *others: Remedy) -> "Diagnosis":
        if first is None:
            return self
        return replace(self, remedy=first[0], changes=first[1], other=next(iter(others), None))


def _only_largest(run: Run) -> np.ndarray:
    """Return, for each step, whether every training sample is given the largest class."""
    problem = run.problem
    share = np.mean(problem.data.codes[problem.train] == problem.majority)
    if problem.positive is None:
        its_recall = 1 / len(problem.classes)
    else:
        its_recall = float(problem.positive == problem.majority)
    accuracy, recall = (run.curves[name][:, TRAIN] for name in ("accuracy", "recall"))
    return np.isclose(accuracy, share, 1e-9) & np.isclose(recall, its_recall, 1e-9)


def one_class(run: Run, index: int) -> Diagnosis | None:
    """Diagnose a model that always predicts the largest class, at an index in the curves."""
    if not _only_largest(run)[index]:
        return None
    name = shortened(run.problem.data.class_names[run.problem.majority])
    return Diagnosis("one class", f"The model always predicts the largest class, {name}.")


def for_rare_class(run: Run, params: Container[str]) -> list[Remedy]:
    """List the remedies for a rare class that are not yet in use.

    `params` are the settings that the model reads. No later advice undoes these remedies.
    """
    problem, settings, remedies = run.problem, run.settings, []
    counts = np.bincount(problem.data.codes[problem.train])
    uneven = counts.max() >= UNEVEN * counts[problem.classes].min()
    if uneven and "balance" in params and not settings.balance:
        remedies.append(BALANCE)
    rare = uneven and problem.positive != problem.majority
    settable = "threshold" in params and applies(problem)
    if settable and settings.threshold != BY_F1 and (rare or run.model.cutoff):
        remedies.append(THRESHOLD)
    return remedies


def overfit(run: Run, index: int) -> Diagnosis | None:
    accuracy, held = run.curves["accuracy"], len(run.problem.validation)
    if held < 10:
        return None
    trained, validated = accuracy[index]
    if trained - validated < max(OVERFIT_GAP, 2 * math.sqrt(validated * (1 - validated) / held)):
        return None
    sentence = (
        f"The model overfits: it is right on {trained:.0%} of the training data, "
        f"but on only {validated:.0%} of the validation data."
    )
    return Diagnosis("overfit", sentence)


def best_step(run: Run, setting: str, index: int, simpler: slice) -> Remedy | None:
    """Suggest the best of the `simpler` steps as the value of `setting`, if it beats `index`."""
    accuracy = run.curves["accuracy"][:, VALIDATION]
    accuracy = np.where(_only_largest(run), 0, accuracy)  # the advice there would undo this one
    if TIED in run.curves:  # where ties decide most votes, a large k only mimics k = 1
        accuracy = np.where(run.curves[TIED][:, VALIDATION] > 0.5, 0, accuracy)
    if not len(accuracy[simpler]) or accuracy[simpler].max() <= accuracy[index]:
        return None
    best = int(run.steps[simpler][accuracy[simpler].argmax()])
    return f"Set {setting.removeprefix('max_')} to {best}", {setting: best}
