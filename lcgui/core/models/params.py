"""How a parameter is declared, and the parameters that several models or solvers read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lcgui.core.base import limits
from lcgui.core.base.param import Param


@dataclass(frozen=True, kw_only=True)
class Setting(Param):
    """A parameter of a model or a solver: a field of `Settings`."""

    default: Any
    brief: str = ""
    """Its form in a summary, such as "λ {}". Without one, a number follows the title."""
    suggested: tuple[Any, ...] = ()
    """What a sweep offers to try. Without any: its choices, or values along its slider."""
    worth: Callable[[int, int], float] = lambda samples, features: math.inf
    """The most that is worth suggesting, for so many samples and features."""
    slider_end: Callable[[int, int, int], float] | None = None
    """Where its slider ends, for so many training samples, samples and features."""
    extra: bool = False
    """Whether it is for few occasions: under "More", and unmentioned while at its default."""


def _most_degree(samples: int, features: int) -> int:
    from lcgui.core.features.preprocess import max_degree

    return max_degree(samples, features)


def _useful_degree(samples: int, features: int) -> int:
    """What merely fits in memory can still take hours."""
    return min(_most_degree(samples, features), 6 if features <= 4 else 3 if features <= 15 else 2)


SHARED = {
    "step_size": Setting(
        "step size", "--step-size",
        "How far each step follows the gradient. With none, a stable one is derived.",
        float, default=None, slider=(1e-5, 100), log=True, least=1e-300, automatic=True,
        brief="step {}", suggested=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    ),
    "iterations": Setting(
        "iterations", "--iterations", "Passes over the training data; for L-BFGS, a cap.",
        int, default=800, slider=(1, 10_000), log=True, least=1, most=1_000_000,
        brief="{} iterations", suggested=(10, 20, 50, 100, 200, 500, 1000),
    ),
    "lam": Setting(
        "lambda", "--lambda", "The penalty on large weights: more gives a simpler model.",
        float, default=1e-3, slider=(1e-6, 10), log=True,
        brief="λ {}", suggested=(1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0),
    ),
    "batch_size": Setting(
        "batch size", "--batch-size", "Samples in each step of SGD.",
        int, default=1, slider=(1, 1024), log=True, least=1,
        brief="batch {}", suggested=(1, 4, 16, 64, 256),
    ),
    "degree": Setting(
        "degree", "--degree", "Adds products of features up to this degree: curved boundaries.",
        int, default=1, slider=(1, 10), least=1, most=limits.DEGREE,
        suggested=(1, 2, 3, 4, 5, 6), worth=_useful_degree,
        slider_end=lambda _, samples, features: min(_most_degree(samples, features), 10),
    ),
    "standardize": Setting(
        "standardise", "--standardize",
        "Shift and scale each feature to mean 0 and deviation 1, as learnt from the training rows.",
        bool, default=None, automatic=True,
    ),
    "seed": Setting(
        "seed", "--seed", "The same seed gives the same splits and the same run.",
        int, default=0, most=2**32 - 1, suggested=(0, 1, 2, 3, 4),
    ),
    "balance": Setting(
        "balance classes", "--balance",
        "Weigh the samples so that each class counts equally in the loss, however rare it is.",
        bool, default=False, brief="balanced", extra=True,
    ),
}  # fmt: skip
