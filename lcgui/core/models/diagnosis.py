"""What is wrong with a finished run, in one plain sentence, and the setting that would mend it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.features import preprocess
from lcgui.core.models import learner
from lcgui.core.models.run import TRAIN, VALIDATION, Run
from lcgui.core.models.settings import PARAMS
from lcgui.core.models.solvers import solver

OVERFIT_GAP = 0.08
"""How far training accuracy must exceed validation accuracy, beside being more than chance."""
UNSCALED = 10
"""Features count as unscaled when their typical size is this far from 1, or from one another's."""
STILL_FALLING = 0.01
"""An unconverged run is remarked on if its last quarter gained this much loss, or barely began."""

Remedy = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Diagnosis:
    fault: str
    """One of leak, diverged, unscaled, unstable, one class, neglect, unconverged and overfit."""
    sentence: str
    remedy: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    """The remedy, as changes to the settings."""
    drop: str | None = None
    """Or else a column to leave out."""

    def mended(self, remedy: Remedy) -> "Diagnosis":
        return replace(self, remedy=remedy[0], changes=remedy[1])


def diagnose(run: Run) -> Diagnosis | None:
    """The gravest fault, or None for a healthy run. The run must have its curves."""
    return learner(run.settings.model).diagnose(run) if len(run.problem.classes) > 1 else None


def of_descent(run: Run, simplify: Callable[[Run], Remedy | None]) -> Diagnosis | None:
    """For a model that a solver trains. `simplify` finds its remedy for overfitting."""
    if wild := _wild(run):
        return wild
    if found := one_class(run, -1):
        return _why_one_class(run, found.sentence.removesuffix("."))
    if (found := overfit(run, -1)) and (remedy := simplify(run)):
        return found.mended(remedy)
    return _slow(run)


def _unscaled(run: Run) -> str:
    """How the features' sizes are off, if they are."""
    if run.settings.standardize:
        return ""
    rows = run.problem.train[:: max(len(run.problem.train) // 200, 1)]
    X = run.problem.data.X
    blocks = slices(len(rows), preprocess.BLOCK_VALUES // X.shape[1])
    squares = sum((np.nan_to_num(X[rows[part]].astype(float)) ** 2).sum(0) for part in blocks)
    sizes = np.sqrt(np.divide(squares, len(rows)))
    sizes = sizes[sizes > 0]
    if not len(sizes):
        return ""
    if sizes.max() > UNSCALED * sizes.min():
        return f"the features are unscaled, with sizes from {sizes.min():.2g} to {sizes.max():.3g}"
    if not 1 / UNSCALED < sizes.max() < UNSCALED:
        return f"the features are unscaled, with sizes near {sizes.max():.3g}"
    return ""


def _wild(run: Run) -> Diagnosis | None:
    if run.status not in ("diverged", "unstable"):
        return None
    settings = run.settings
    symptom = "The run diverged" if run.status == "diverged" else "The loss swings"
    stable = "Use a stable step size", {"step_size": None}
    if (settings.step_size or 0) * settings.lam >= 2:
        cause = "step size times lambda is 2 or more, so lower one of them"
        return Diagnosis(run.status, f"{symptom}: {cause}.", *stable)
    if cause := _unscaled(run):
        return Diagnosis(
            "unscaled", f"{symptom}, since {cause}.", "Standardise", {"standardize": True}
        )
    sentence = f"{symptom}: each step overshoots, so lower the step size."
    return Diagnosis(run.status, sentence, *stable)


def one_class(run: Run, index: int) -> Diagnosis | None:
    """Whether the model at a place in the curves always gives the same answer."""
    problem = run.problem
    counts = np.bincount(problem.data.codes[problem.train])
    largest = int(counts.argmax())
    accuracy, recall = (run.curves[name][index, TRAIN] for name in ("accuracy", "recall"))
    if problem.positive is None:
        its_recall = 1 / len(problem.classes)
    else:
        its_recall = float(problem.positive == largest)
    if not np.allclose([accuracy, recall], [counts[largest] / counts.sum(), its_recall], 1e-9):
        return None
    name = problem.data.class_names[largest]
    return Diagnosis("one class", f"The model only ever predicts the largest class, {name}.")


def _why_one_class(run: Run, sentence: str) -> Diagnosis:
    problem, settings = run.problem, run.settings
    if settings.lam > 0.01:
        cause = "lambda holds the weights near zero"
        return Diagnosis("one class", f"{sentence}: {cause}.", "Lower lambda", {"lam": 1e-3})
    if run.status == "unconverged":
        return Diagnosis("one class", f"{sentence}: it has not trained enough.", *_hasten(run))
    most = min(preprocess.max_degree(*problem.data.X.shape), 3 if problem.data.features < 20 else 1)
    if settings.degree < most:
        cause = "this boundary is too simple to set the others apart"
        degree = {"degree": settings.degree + 1}
        return Diagnosis("one class", f"{sentence}: {cause}.", "Raise the degree", degree)
    return Diagnosis("one class", f"{sentence}.", "Try kNN", {"model": "knn"})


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


def raise_lambda(run: Run) -> Remedy:
    lam = min(max(10 * run.settings.lam, 0.01), PARAMS["lam"].slider[1])
    safe = (run.settings.step_size or 0) * lam < 0.5
    return f"Raise lambda to {lam:g}", {"lam": lam} if safe else {"lam": lam, "step_size": None}


def best_step(run: Run, index: int, simpler: slice) -> Remedy | None:
    """The best of the simpler steps. If none beats `index`, the gap is the model's nature."""
    accuracy, axis = run.curves["accuracy"][:, VALIDATION], learner(run.settings.model).axis
    if axis is None or not len(accuracy[simpler]) or accuracy[simpler].max() <= accuracy[index]:
        return None
    best = int(run.steps[simpler][accuracy[simpler].argmax()])
    return f"Set {axis.setting} to {best}", {axis.setting: best}


def ending(run: Run) -> str:
    """A descent's status in a word or two."""
    if run.status != "unconverged":
        return run.status
    return "not converged" if _still_falling(run) else "nearly converged"


def _still_falling(run: Run) -> bool:
    losses = run.curves["loss"][:, TRAIN]
    gain, whole = losses[3 * (len(losses) - 1) // 4] - losses[-1], losses[0] - losses[-1]
    return bool(gain >= min(STILL_FALLING, whole / 10))


def _slow(run: Run) -> Diagnosis | None:
    if run.status != "unconverged" or "loss" not in run.curves or not _still_falling(run):
        return None
    cause = _unscaled(run) or "the loss is still falling"
    return Diagnosis("unconverged", f"The run has not converged: {cause}.", *_hasten(run))


def _hasten(run: Run) -> Remedy:
    settings = run.settings
    if solver(settings.solver).takes_steps:
        if _unscaled(run):
            return "Standardise", {"standardize": True, "step_size": None}
        for name in learner(settings.model).solvers:
            if not solver(name).takes_steps:
                changes = {"solver": name, "iterations": max(settings.iterations, 800)}
                return f"Finish with {solver(name).title}", changes
    more = int(min(max(4 * settings.iterations, 800), PARAMS["iterations"].most))
    return f"Run {more:,} iterations", {"iterations": more, "step_size": None}
