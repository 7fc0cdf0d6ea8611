"""The faults of a run of descent, such as diverging or stopping early, and their remedies."""

from collections.abc import Callable

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.features import preprocess
from lcgui.core.learning.diagnosis import Diagnosis, Remedy, for_rare_class, one_class, overfit
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import TRAIN, Run
from lcgui.core.learning.settings import PARAMS
from lcgui.core.learning.solvers import solver

UNSCALED = 10
"""Features count as unscaled when their typical size is this far from 1, or from one another's."""
STILL_FALLING = 0.01
"""The fall in loss over the last quarter from which an unconverged run is reported."""
SWING = 0.2
"""The jump in training accuracy, late in a converged run, that counts as a swing."""
_LARGE_LAMBDA = "Lambda is so large that the weights stay near zero."


def of_descent(run: Run, simplify: Callable[[Run], Remedy | None]) -> Diagnosis | None:
    """Return the worst fault of a run of descent. `simplify` finds the remedy for overfitting."""
    if unstable := _why_unstable(run):
        return unstable
    if scores_swing(run):
        return _why_swinging(run)
    if found := one_class(run, -1):
        return _why_one_class(run, found)
    if (found := overfit(run, -1)) and (remedy := simplify(run)):
        return found.with_remedies(remedy)
    return _why_unconverged(run)


def _unscaled(run: Run) -> str:
    """Say how the features are unscaled, or nothing if they are not."""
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
        return (
            f"The features have very different scales, from {sizes.min():.2g} to {sizes.max():.3g}."
        )
    if not 1 / UNSCALED < sizes.max() < UNSCALED:
        return f"The features have a scale of {sizes.max():.3g}, and training works best near 1."
    return ""


def _why_unstable(run: Run) -> Diagnosis | None:
    if run.status not in ("diverged", "unstable"):
        return None
    settings = run.settings
    diverged = run.status == "diverged"
    symptom = "Training diverged." if diverged else "The loss is not falling steadily."
    stable = "Use a stable step size", {"step_size": None}
    if (settings.step_size or 0) * settings.lam >= 2:
        cause = "Step size × lambda must be below 2, so lower one of them."
        return Diagnosis(run.status, f"{symptom} {cause}", *stable)
    if cause := _unscaled(run):
        return Diagnosis("unscaled", f"{symptom} {cause}", "Standardise", {"standardize": True})
    if settings.step_size is None:
        cause = "The automatic step size needs more iterations to become small enough."
        return Diagnosis(run.status, f"{symptom} {cause}", *_longer_remedy(run))
    sentence = f"{symptom} The step size is too large."
    return Diagnosis(run.status, sentence, *stable)


def scores_swing(run: Run) -> bool:
    """Return whether the loss has levelled off while noise still changes many predictions."""
    if run.status != "converged" or "accuracy" not in run.curves:
        return False
    late = run.curves["accuracy"][run.steps >= 0.75 * run.steps[-1], TRAIN]
    jumps = int(np.count_nonzero(abs(np.diff(late)) > SWING))
    return solver(run.settings.solver).stochastic and jumps > 1


def _why_swinging(run: Run) -> Diagnosis:
    losses = run.curves["loss"][:, TRAIN]
    symptom = "The loss is flat, but the scores jump up and down."
    if run.settings.lam > 0.01 and losses[-1] > 0.97 * losses[0]:
        sentence = f"{symptom} {_LARGE_LAMBDA}"
        return Diagnosis("swinging", sentence, "Lower lambda", {"lam": 1e-3})
    sentence = f"{symptom} Each random batch moves the boundary past many samples."
    return Diagnosis(
        "swinging", sentence, "Use the BGD solver", {"solver": "bgd", "step_size": None}
    )


def _why_one_class(run: Run, found: Diagnosis) -> Diagnosis:
    if run.settings.lam > 0.01 and run.model.cutoff is None:
        return found.with_cause(_LARGE_LAMBDA).with_remedies(
            ("Lower lambda", {"lam": 1e-3}),
            *for_rare_class(run, learner(run.settings.model).params),
        )
    return one_class_other_cause(run, found)


def one_class_other_cause(run: Run, found: Diagnosis) -> Diagnosis:
    """Add to `found` why the model predicts one class, when lambda is not the reason."""
    problem, settings, remedies = (
        run.problem,
        run.settings,
        for_rare_class(run, learner(run.settings.model).params),
    )
    if run.status == "unconverged" and not (remedies and _nearly_level(run)):
        return found.with_cause("It has not trained enough.").with_remedies(_faster_remedy(run))
    if remedies:
        cause = "The other classes have too few samples to affect the loss much."
        if run.model.cutoff:
            cause = "All the samples are on the same side of the threshold."
        return found.with_cause(cause).with_remedies(*remedies)
    most = min(preprocess.max_degree(*problem.data.X.shape), 3 if problem.data.features < 20 else 1)
    if settings.degree < most:
        cause = "Its boundary is too simple to separate the classes."
        degree = {"degree": settings.degree + 1}
        return found.with_cause(cause).with_remedies(("Raise the degree", degree))
    return found.with_remedies(("Try kNN", {"model": "knn"}))


def raise_lambda(run: Run) -> Remedy | None:
    lam = min(max(10 * run.settings.lam, 0.01), PARAMS["lam"].slider[1])
    if lam <= run.settings.lam:
        return None
    safe = (run.settings.step_size or 0) * lam < 0.5
    return f"Raise lambda to {lam:.4g}", {"lam": lam} if safe else {"lam": lam, "step_size": None}


def _nearly_level(run: Run) -> bool:
    if "loss" not in run.curves:
        return True
    losses = run.curves["loss"][:, TRAIN]
    gain, whole = losses[3 * (len(losses) - 1) // 4] - losses[-1], losses[0] - losses[-1]
    return bool(gain < min(STILL_FALLING, whole / 10))


def _why_unconverged(run: Run) -> Diagnosis | None:
    if run.status != "unconverged" or _nearly_level(run):
        return None
    cause = _unscaled(run) or "The loss is still falling."
    return Diagnosis("unconverged", f"Training has not converged. {cause}", *_faster_remedy(run))


def _faster_remedy(run: Run) -> Remedy:
    settings = run.settings
    if solver(settings.solver).uses_step_size:
        if _unscaled(run):
            return "Standardise", {"standardize": True, "step_size": None}
        for name in learner(settings.model).solvers:
            if not solver(name).uses_step_size:
                changes = {"solver": name, "iterations": max(settings.iterations, 800)}
                return f"Use the {solver(name).title} solver", changes
    return _longer_remedy(run)


def _longer_remedy(run: Run) -> Remedy:
    more = int(min(max(4 * run.settings.iterations, 800), PARAMS["iterations"].most))
    return f"Run {more:,} iterations", {"iterations": more, "step_size": None}
