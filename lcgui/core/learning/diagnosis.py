"""What is wrong with a finished run, in one plain sentence, and the setting that would mend it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.features import preprocess
from lcgui.core.learning.params import BY_F1
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import TIED, TRAIN, VALIDATION, Run
from lcgui.core.learning.settings import PARAMS
from lcgui.core.learning.solvers import solver
from lcgui.core.learning.thresholds import applies

OVERFIT_GAP = 0.08
"""How far training accuracy must exceed validation accuracy, beside being more than chance."""
UNSCALED = 10
"""Features count as unscaled when their typical size is this far from 1, or from one another's."""
STILL_FALLING = 0.01
"""An unconverged run is remarked on if its last quarter gained this much loss, or barely began."""
UNEVEN = 1.5
"""A class counts as rare when the largest has this many times its samples."""
SWING = 0.2
"""How far training accuracy must jump, late in a converged run, to be remarked on."""

Remedy = tuple[str, dict[str, Any]]
BALANCE: Remedy = "Balance the classes", {"balance": True}
THRESHOLD: Remedy = "Threshold by F1", {"threshold": BY_F1}


@dataclass(frozen=True)
class Diagnosis:
    fault: str
    """One of leak, diverged, unscaled, unstable, swinging, one class, neglect, unconverged and
    overfit."""
    sentence: str
    remedy: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    """The remedy, as changes to the settings."""
    drop: str | None = None
    """Or else a column to leave out."""
    other: Remedy | None = None
    """A second way to mend it."""

    def mended(self, first: Remedy | None = None, *others: Remedy) -> "Diagnosis":
        if first is None:
            return self
        return replace(self, remedy=first[0], changes=first[1], other=next(iter(others), None))


def diagnose(run: Run) -> Diagnosis | None:
    """The gravest fault, or None for a healthy run. The run must have its curves."""
    return learner(run.settings.model).diagnose(run) if len(run.problem.classes) > 1 else None


def of_descent(run: Run, simplify: Callable[[Run], Remedy | None]) -> Diagnosis | None:
    """For a model that a solver trains. `simplify` finds its remedy for overfitting."""
    if wild := _wild(run):
        return wild
    if scores_swing(run):
        return _why_swinging(run)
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
    if settings.step_size is None:
        cause = "the automatic step has not shrunk enough yet"
        return Diagnosis(run.status, f"{symptom}: {cause}.", *_longer(run))
    sentence = f"{symptom}: each step overshoots, so lower the step size."
    return Diagnosis(run.status, sentence, *stable)


def scores_swing(run: Run) -> bool:
    """Whether the loss has levelled off while each pass's noise still changes many answers."""
    if run.status != "converged" or "accuracy" not in run.curves:
        return False
    late = run.curves["accuracy"][run.steps >= 0.75 * run.steps[-1], TRAIN]
    jumps = int(np.count_nonzero(abs(np.diff(late)) > SWING))
    return solver(run.settings.solver).stochastic and jumps > 1


def _why_swinging(run: Run) -> Diagnosis:
    losses, symptom = run.curves["loss"][:, TRAIN], "The loss is level, but the scores swing"
    if run.settings.lam > 0.01 and losses[-1] > 0.97 * losses[0]:
        sentence = f"{symptom}: lambda holds the weights near zero, so the batches' noise decides."
        return Diagnosis("swinging", sentence, "Lower lambda", {"lam": 1e-3})
    sentence = f"{symptom}: the batches' noise moves the boundary across many samples."
    return Diagnosis("swinging", sentence, "Use BGD", {"solver": "bgd", "step_size": None})


def _only_largest(run: Run) -> np.ndarray:
    """For each step, whether every training sample is given the largest class."""
    problem = run.problem
    share = np.mean(problem.data.codes[problem.train] == problem.majority)
    if problem.positive is None:
        its_recall = 1 / len(problem.classes)
    else:
        its_recall = float(problem.positive == problem.majority)
    accuracy, recall = (run.curves[name][:, TRAIN] for name in ("accuracy", "recall"))
    return np.isclose(accuracy, share, 1e-9) & np.isclose(recall, its_recall, 1e-9)


def one_class(run: Run, index: int) -> Diagnosis | None:
    """Whether the model at a place in the curves always gives the same answer."""
    if not _only_largest(run)[index]:
        return None
    name = run.problem.data.class_names[run.problem.majority]
    return Diagnosis("one class", f"The model only ever predicts the largest class, {name}.")


def for_rare_class(run: Run) -> list[Remedy]:
    """The ways left to make the model heed a smaller class. Neither is ever advised against."""
    problem, settings, remedies = run.problem, run.settings, []
    counts = np.bincount(problem.data.codes[problem.train])
    uneven = counts.max() >= UNEVEN * counts[problem.classes].min()
    params = learner(settings.model).params
    if uneven and "balance" in params and not settings.balance:
        remedies.append(BALANCE)
    rare = uneven and problem.positive != problem.majority
    settable = "threshold" in params and applies(problem)
    if settable and settings.threshold != BY_F1 and (rare or run.model.cutoff):
        remedies.append(THRESHOLD)
    return remedies


def _why_one_class(run: Run, sentence: str) -> Diagnosis:
    if run.settings.lam > 0.01 and run.model.cutoff is None:
        cause = "lambda holds the weights near zero"
        found = Diagnosis("one class", f"{sentence}: {cause}.")
        return found.mended(("Lower lambda", {"lam": 1e-3}), *for_rare_class(run))
    return one_class_beside_lambda(run, sentence)


def one_class_beside_lambda(run: Run, sentence: str) -> Diagnosis:
    """`sentence` states the fault, with no full stop."""
    problem, settings, remedies = run.problem, run.settings, for_rare_class(run)
    if run.status == "unconverged" and not (remedies and _nearly_level(run)):
        return Diagnosis("one class", f"{sentence}: it has not trained enough.", *_hasten(run))
    if remedies:
        cause = (
            "the threshold is out of reach" if run.model.cutoff else "the others count too little"
        )
        return Diagnosis("one class", f"{sentence}: {cause}.").mended(*remedies)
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


def raise_lambda(run: Run) -> Remedy | None:
    lam = min(max(10 * run.settings.lam, 0.01), PARAMS["lam"].slider[1])
    if lam <= run.settings.lam:
        return None
    safe = (run.settings.step_size or 0) * lam < 0.5
    return f"Raise lambda to {lam:g}", {"lam": lam} if safe else {"lam": lam, "step_size": None}


def best_step(run: Run, index: int, simpler: slice) -> Remedy | None:
    """The best of the simpler steps. If none beats `index`, the gap is the model's nature."""
    accuracy, axis = run.curves["accuracy"][:, VALIDATION], learner(run.settings.model).axis
    accuracy = np.where(_only_largest(run), 0, accuracy)  # the advice there would lead back
    if TIED in run.curves:  # where ties decide most votes, a large k only mimics k = 1
        accuracy = np.where(run.curves[TIED][:, VALIDATION] > 0.5, 0, accuracy)
    if axis is None or not len(accuracy[simpler]) or accuracy[simpler].max() <= accuracy[index]:
        return None
    best = int(run.steps[simpler][accuracy[simpler].argmax()])
    return f"Set {axis.setting} to {best}", {axis.setting: best}


def _nearly_level(run: Run) -> bool:
    if "loss" not in run.curves:
        return True
    losses = run.curves["loss"][:, TRAIN]
    gain, whole = losses[3 * (len(losses) - 1) // 4] - losses[-1], losses[0] - losses[-1]
    return bool(gain < min(STILL_FALLING, whole / 10))


def _slow(run: Run) -> Diagnosis | None:
    if run.status != "unconverged" or _nearly_level(run):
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
    return _longer(run)


def _longer(run: Run) -> Remedy:
    more = int(min(max(4 * run.settings.iterations, 800), PARAMS["iterations"].most))
    return f"Run {more:,} iterations", {"iterations": more, "step_size": None}
