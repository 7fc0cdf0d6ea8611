"""How a run of descent ended, and what to change if it ended badly."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from lcgui.core.base.words import counted
from lcgui.core.learning.run import Run, Status
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import solver


class Ending(NamedTuple):
    """The status and message with which a run ended."""

    status: Status
    message: str


RUNNING = Ending("running", "")
WORDS: dict[Status, str] = {status: status for status in get_args(Status)}
"""Each status as it is shown to users."""
WORDS["unconverged"] = "not converged"


@dataclass(frozen=True, eq=False)
class StoppableRun(Run):
    """A run that also knows how it would have ended at each earlier step."""

    ending_at: Callable[[int], Ending]
    """Gives the ending of a run with fewer iterations or rounds.

    Like `model_at`, it may be slow.
    """


def ending_at(run: Run, step: int) -> Ending:
    """Return the status and message that a run would have had if it had stopped at `step`."""
    if isinstance(run, StoppableRun):
        return run.ending_at(step)
    return Ending(run.status, run.message)


def diverged(iteration: int, settings: Settings, step: float) -> Ending:
    return Ending(
        "diverged",
        f"Diverged at iteration {iteration:,}: the loss grew without limit. "
        "The weights from just before that are kept. " + _remedy(settings, step),
    )


def instability(losses: np.ndarray, settings: Settings, step: float) -> Ending | None:
    """Return an unstable ending if the loss ends above its start or keeps swinging."""
    tail = losses[-max(len(losses) // 4, 5) :]
    rises = np.maximum(np.diff(tail), 0)
    # A stochastic run that starts at its best can only rise, by noise.
    if losses[-1] > losses[0] * (1.05 if solver(settings.solver).stochastic else 1.001) + 1e-9:
        symptom = f"the loss rose from {losses[0]:.3g} to {losses[-1]:.3g}"
    elif np.count_nonzero(rises) > 1 and rises.mean() > max(0.02 * np.median(tail), 0.002):
        symptom = f"the loss jumps up and down between {tail.min():.3g} and {tail.max():.3g}"
    else:
        return None
    return Ending("unstable", f"Unstable: {symptom}. {_remedy(settings, step)}")


def levelled_off(losses: np.ndarray, smooth: bool, convex: bool = True) -> bool:
    """Return whether the loss hardly fell between the last two tenths of the run."""
    if len(losses) < 2:
        return False
    tenth = max(len(losses) // 10, 1)
    gain = losses[-2 * tenth : -tenth].mean() - losses[-tenth:].mean()
    if not convex:  # such a loss still falls slowly long after the predictions have settled
        return bool(gain <= 2e-3 * losses[0])
    return bool(gain <= max(1e-3 * losses[-1], 2e-5 if smooth else 2e-4 * losses[0]))


def likely_end(losses: np.ndarray, tolerance: float) -> float:
    """Estimate the iteration at which L-BFGS will converge, or infinity if nothing shows it yet.

    It stops at a relative gain of `tolerance`, and its gains shrink by a roughly constant factor.
    """
    quarter = (len(losses) - 1) // 4
    earlier = losses[-1 - 3 * quarter] - losses[-1 - 2 * quarter]
    latest, least = losses[-1 - quarter] - losses[-1], quarter * tolerance * max(losses[-1], 1e-3)
    if not 0 < latest < earlier:
        return math.inf
    quarters = 2 * math.log(latest / least) / math.log(earlier / latest) - 0.5
    return len(losses) + max(quarters, 0) * quarter


def converged(losses: np.ndarray) -> Ending:
    iterations = counted(len(losses) - 1, "iteration")
    return Ending("converged", f"Converged: the loss is {losses[-1]:.4g} after {iterations}.")


def unconverged(losses: np.ndarray, settings: Settings) -> Ending:
    remedy = "Use more iterations."
    if solver(settings.solver).uses_step_size:
        other = "raise the step size" if settings.standardize else "standardise the features"
        remedy = f"Use more iterations, or {other}."
    iterations = counted(len(losses) - 1, "iteration")
    return Ending("unconverged", f"Not converged after {iterations}. {remedy}")


def _remedy(settings: Settings, step: float) -> str:
    if settings.step_size is None and settings.standardize:
        return "Use more iterations: the automatic step size gets smaller with each one."
    if step * settings.lam >= 2 and settings.penalty == "l2":
        return (
            f"Lower lambda ({settings.lam:g}) or the step size ({step:g}): "
            "their product must be below 2."
        )
    if not settings.standardize:
        return f"Standardise the features, or lower the step size ({step:g})."
    return f"Lower the step size ({step:g})."
