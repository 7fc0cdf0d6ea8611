"""A model's threshold: the one that the settings give, or the best by F1 on the training rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.data import splits
from lcgui.core.data.problem import Problem
from lcgui.core.learning.base_settings import BaseSettings
from lcgui.core.learning.evaluation import evaluate
from lcgui.core.learning.fitted import Cutoff, Measure, Model
from lcgui.core.learning.params import BY_F1
from lcgui.core.learning.run import Run

Trainer = Callable[[Problem, BaseSettings, bool], Task[Run]]
"""A function like `Learner.train`."""

FOLDS = 5
_LEAST_GAP = 1e-8
"""The smallest real gap between supports. Less comes from rounding, or from breaking ties."""


def applies(problem: Problem) -> bool:
    return len(problem.classes) == 2 and problem.positive is not None


def require_two_classes(problem: Problem, settings: BaseSettings) -> None:
    """Refuse a threshold unless the data has two classes.

    Training itself ignores such a threshold, since the classes of a drawing change.
    """
    if settings.threshold is not None and not applies(problem):
        count = np.count_nonzero(problem.data.counts)
        raise LcguiError(f"A threshold is for two classes, and the data has {count}.")


def check_level(cutoff: Cutoff | None, measure: Measure) -> None:
    if cutoff is not None and measure != "score" and not 0 <= cutoff.level <= 1:
        raise LcguiError(f"The threshold on a {measure} must be from 0 to 1, not {cutoff.level:g}.")


def rule(model: Model, names: list[str]) -> str:
    """Describe the threshold of a model that has one, in a sentence."""
    assert model.cutoff is not None
    name, level = names[model.classes[model.cutoff.place]], model.cutoff.level
    return f"It predicts “{name}” when the {model.measure} for it is at least {level}."


def cutoff_for(
    train: Trainer, problem: Problem, settings: BaseSettings, measure: Measure
) -> Task[Cutoff | None]:
    """Return the cutoff that the settings ask for, or None for the model's usual rule.

    `train` fits the models of the folds, if the threshold is chosen by F1.
    """
    if settings.threshold is None or not applies(problem):
        return None
    place = int(problem.classes[1] == problem.positive)
    level = settings.threshold
    if level == BY_F1:
        chosen = yield from _by_f1(train, problem, replace(settings, threshold=None), place)
        return None if chosen is None else Cutoff(place, chosen)
    cutoff = Cutoff(place, level)
    check_level(cutoff, measure)
    return cutoff


def _by_f1(
    train: Trainer, problem: Problem, settings: BaseSettings, place: int
) -> Task[float | None]:
    """Choose the threshold with the best F1, by cross-validation on the training rows."""
    data, rows, weights = problem.data, problem.train, problem.weights
    codes = data.codes[rows]
    # One row of each class has a rank beyond every fold, so that each model knows both classes.
    fold_of = (FOLDS * splits.ranks_of(data, rows=rows)).astype(int)
    for code in problem.classes:  # split by time, a class may yet lie within one fold
        if len(own := np.unique(fold_of[codes == code])) == 1:
            fold_of[fold_of == own[0]] = FOLDS
    support = np.empty(len(rows))

    def fold(held_out: np.ndarray) -> Task[None]:
        kept = None if weights is None else weights[~held_out]
        inner = replace(problem, train=rows[~held_out], validation=rows[:0], weights=kept)
        run = yield from train(inner, settings, False)
        parts: list[np.ndarray] = []
        yield from evaluate(run.model, data, rows[held_out], watch=parts.append)
        support[held_out] = np.concatenate(parts)[:, place]

    scored = fold_of < FOLDS
    for number in np.unique(fold_of[scored]).tolist():
        progress = Progress(number, FOLDS, "Choosing the threshold")
        yield from relay(fold(fold_of == number), lambda _, now=progress: now)  # type: ignore[misc]
    sample_weights = np.ones(len(rows)) if weights is None else weights
    return best_level(support[scored], codes[scored] == problem.positive, sample_weights[scored])


def best_level(support: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> float | None:
    """Return the threshold between two supports with the best F1. A tie goes to the highest."""
    order = np.argsort(-support, kind="stable")
    support, hits = support[order], (weights * positive)[order].cumsum()
    gaps = np.flatnonzero(support[:-1] - support[1:] > _LEAST_GAP)
    if not len(gaps) or not hits[-1]:
        return None
    best = gaps[np.argmax(hits[gaps] / (weights[order].cumsum()[gaps] + hits[-1]))]
    return round_between(support[best + 1], support[best])


def round_between(low: float, high: float) -> float:
    """Return a number with few digits near the middle, so that it can be shown in full."""
    shorter = (round(float(low + high) / 2, digits) + 0.0 for digits in range(16))
    return next((level for level in shorter if low < level < high), float(high))
