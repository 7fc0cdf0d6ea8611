"""How a parameter is declared, and the parameters that several models or solvers read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Final, Literal

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.glossary import define
from lcgui.core.base.param import Param
from lcgui.core.features import terms

if TYPE_CHECKING:
    from lcgui.core.data.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class Setting(Param):
    """A parameter of a model or a solver: a field of `Settings`."""

    default: Any
    brief: str = ""
    """Its form in a summary, such as "lambda {}". Without one, a number follows the title."""
    suggested: tuple[Any, ...] = ()
    """The values that a sweep offers. The default is its choices, or values along its slider."""
    most_useful: Callable[[int, int], float] = lambda samples, features: math.inf
    """Gives the largest value that is worth suggesting, for so many samples and features."""
    slider_end: Callable[[int, int, int], float] | None = None
    """Gives the end of its slider, for so many training samples, samples and features."""
    extra: bool = False
    """Whether it is rarely changed, so that summaries and commands leave out its default."""
    parts: int = 0
    """The most items in its value, if that is a tuple of whole numbers."""

    @property
    def annotation(self) -> Any:
        """The type of its field, against which saved files are checked."""
        return self.type | None if self.automatic else self.type

    def suggestions(self, data: "Dataset") -> tuple[Any, ...]:
        """Return the values that are worth trying on this data."""
        import numpy as np

        if self.type in (str, bool, tuple):
            return self.suggested or tuple(self.choices) or (False, True)
        along = np.geomspace if self.log else np.linspace
        values = self.suggested or [self.type(float(f"{x:.2g}")) for x in along(*self.slider, 6)]
        most = self.most_useful(data.samples, data.features)
        return tuple(dict.fromkeys(value for value in values if value <= most))


def as_typed(value: Any) -> str:
    """Write a value as it is typed.

    A tuple is such as 16x8, since commas separate a sweep's values.
    """
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value)


BY_F1: Final = "auto"
"""The value of `threshold` that means: choose one by F1."""


class _ThresholdSetting(Setting):
    """A setting whose value is a number, `BY_F1`, or None for the model's usual rule."""

    @property
    def annotation(self) -> Any:
        return float | Literal["auto"] | None

    def checked(self, value: Any) -> Any:
        if value is None or (isinstance(value, str) and value == BY_F1):
            return value
        if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
            return float(value)
        raise LcguiError(f"{self.title} must be a number, auto or none, not {value!r}.")

    def parse(self, text: str) -> Any:
        words, word = {"none": None, BY_F1: BY_F1}, text.strip().lower()
        return words[word] if word in words else super().parse(text)


class _TermsSetting(Setting):
    def checked(self, value: Any) -> Any:
        return terms.spelt(value)


def _max_degree(samples: int, features: int) -> int:
    from lcgui.core.features.preprocess import max_degree

    return max_degree(samples, features)


def _useful_degree(samples: int, features: int) -> int:
    """Return the highest degree to suggest. Higher ones may fit in memory, but can take hours."""
    return min(_max_degree(samples, features), 6 if features <= 4 else 3 if features <= 15 else 2)


SHARED = {
    "step_size": Setting(
        "step size", "--step-size",
        f"{define('step size')} With auto, a safe one is worked out from the data.",
        float, default=None, slider=(1e-5, 100), log=True, least=1e-300, automatic=True,
        brief="step size {}", suggested=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    ),
    "iterations": Setting(
        "iterations", "--iterations",
        "How many times training goes through all the training samples.",
        int, default=800, slider=(1, 10_000), log=True, least=1, most=1_000_000,
        brief="{} iterations", suggested=(10, 20, 50, 100, 200, 500, 1000),
    ),
    "lam": Setting(
        "lambda", "--lambda", define("lambda"),
        float, default=1e-3, slider=(1e-6, 10), log=True,
        brief="lambda {}", suggested=(1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0),
    ),
    "batch_size": Setting(
        "batch size", "--batch-size", "How many samples SGD uses for each step.",
        int, default=1, slider=(1, 1024), log=True, least=1,
        brief="batch {}", suggested=(1, 4, 16, 64, 256),
    ),
    "degree": Setting(
        "degree", "--degree", define("degree"),
        int, default=1, slider=(1, 10), least=1, most=limits.DEGREE,
        suggested=(1, 2, 3, 4, 5, 6), most_useful=_useful_degree,
        slider_end=lambda _, samples, features: min(_max_degree(samples, features), 10),
    ),
    "terms": _TermsSetting(
        "terms", "--terms",
        "For data with two features, x and y: what the model gets in their place, such as x2+y2. "
        f"Choose from {', '.join(terms.TERMS)}. r is the distance from 0, and theta the angle.",
        str, default=terms.PLAIN_FEATURES, extra=True,
        suggested=("x+y", "r", "xy", "x2+y2", "r+theta", "x+y+x2+y2+xy"),
    ),
    "penalty": Setting(
        "penalty", "--penalty",
        "What large weights add to the loss. L2 adds lambda/2 times the sum of their squares. L1 "
        "adds lambda times the sum of their absolute values, which makes some exactly zero.",
        str, default="l2", choices={"l2": "L2", "l1": "L1"}, brief="{} penalty", extra=True,
    ),
    "init": Setting(
        "starting weights", "--init",
        "The weights before the first step: all zero, or random ones that the seed decides.",
        str, default="zero", choices={"zero": "Zero", "random": "Random"},
        brief="{} start", extra=True,
    ),
    "standardize": Setting(
        "standardise", "--standardize", define("standardise"),
        bool, default=None, automatic=True,
    ),
    "seed": Setting(
        "seed", "--seed", define("seed"),
        int, default=0, most=2**32 - 1, suggested=(0, 1, 2, 3, 4),
    ),
    "balance": Setting(
        "balance classes", "--balance",
        "Make each class count equally in the loss, however few samples it has.",
        bool, default=False, brief="balanced", extra=True,
    ),
    "threshold": _ThresholdSetting(
        "threshold", "--threshold",
        f"{define('threshold')} With auto, cross-validation picks the one with the best F1.",
        float, default=None, slider=(0, 1), extra=True,
        suggested=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    ),
}  # fmt: skip
