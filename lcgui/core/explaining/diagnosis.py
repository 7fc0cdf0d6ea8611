"""What is wrong with a finished run, in one plain sentence, and the setting that would mend it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.features import preprocess
from lcgui.core.models import learner
from lcgui.core.models.run import TRAIN, VALIDATION, Run
from lcgui.core.models.settings import PARAMS

OVERFIT_GAP = 0.08
"""How far training accuracy must exceed validation accuracy, beside being more than chance."""
UNSCALED = 10
"""Features count as unscaled when their typical size is this far from 1, or from one another's."""
STILL_FALLING = 0.01
"""An unconverged run is remarked on if its last quarter gained this much loss, or barely began."""


@dataclass(frozen=True)
class Diagnosis:
    fault: str
    """One of diverged, unscaled, unstable, one class, unconverged and overfit."""
    sentence: str
    remedy: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    """The remedy, as changes to the settings."""


def diagnose(run: Run) -> Diagnosis | None:
    """The gravest fault, or None for a healthy run. The run must have its curves."""
    if len(run.problem.classes) < 2:
        return None
    knn = run.settings.model == "knn"
    index = run.at(min(run.settings.k, len(run.problem.train))) if knn else len(run.steps) - 1
    if index is None:
        return None
    return _wild(run) or _one_class(run, index) or _overfit(run, index) or _slow(run)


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


def _one_class(run: Run, index: int) -> Diagnosis | None:
    problem, settings = run.problem, run.settings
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
    sentence = f"The model only ever predicts the largest class, {name}"
    if settings.model == "knn":
        k = max(min(math.isqrt(int(counts[counts > 0].min())), settings.k - 1), 1)
        remedy = (f"Set k to {k}", {"k": k}) if k < settings.k else ()
        return Diagnosis("one class", f"{sentence}: it outvotes the rest.", *remedy)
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


def _overfit(run: Run, index: int) -> Diagnosis | None:
    settings, accuracy, held = run.settings, run.curves["accuracy"], len(run.problem.validation)
    if held < 10:
        return None
    trained, validated = accuracy[index]
    if trained - validated < max(OVERFIT_GAP, 2 * math.sqrt(validated * (1 - validated) / held)):
        return None
    sentence = (
        f"The model overfits: it is right on {trained:.0%} of the training data, "
        f"but on only {validated:.0%} of the validation data."
    )
    axis = learner(settings.model).axis
    if axis == "iterations":
        lam = min(max(10 * settings.lam, 0.01), PARAMS["lam"].slider[1])
        safe = (settings.step_size or 0) * lam < 0.5
        changes = {"lam": lam} if safe else {"lam": lam, "step_size": None}
        return Diagnosis("overfit", sentence, f"Raise lambda to {lam:g}", changes)
    simpler = slice(index + 1, None) if axis == "k" else slice(index)
    candidates = accuracy[simpler, VALIDATION]
    if not len(candidates) or candidates.max() <= validated:
        return None  # the gap is the model's nature, and no simpler setting does better
    best = int(run.steps[simpler][candidates.argmax()])
    return Diagnosis("overfit", sentence, f"Set {axis} to {best}", {axis: best})


def ending(run: Run) -> str:
    """A linear model's status in a word or two."""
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


def _hasten(run: Run) -> tuple[str, dict[str, Any]]:
    settings = run.settings
    if settings.solver != "lbfgs":
        if _unscaled(run):
            return "Standardise", {"standardize": True, "step_size": None}
        if "lbfgs" in learner(settings.model).solvers:
            return "Finish with L-BFGS", {
                "solver": "lbfgs",
                "iterations": max(settings.iterations, 800),
            }
    more = int(min(max(4 * settings.iterations, 800), PARAMS["iterations"].most))
    return f"Run {more:,} iterations", {"iterations": more, "step_size": None}
