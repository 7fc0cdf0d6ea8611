"""How a parameter is declared, and the parameters that several models or solvers read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Final, Literal

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.param import Param
from lcgui.core.features import terms

if TYPE_CHECKING:
    from lcgui.core.data.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class Setting(Param):
    """A parameter of a model or a solver: a field of `Settings`."""

    default: Any
    brief: str = ""
    """Its form in a summary, such as "λ {}". Without one, a number follows the title."""
    suggested: tuple[Any, ...] = ()
    """The values that a sweep offers. The default is its choices, or values along its slider."""
    most_useful: Callable[[int, int], float] = lambda samples, features: math.inf
    """Gives the largest value that is worth suggesting, for so many samples and features."""
    slider_end: Callable[[int, int, int], float] | None = None
    """Gives the end of its slider, for so many training samples, samples and features."""
    extra: bool = False
    """Whether it is rarely needed. It is then under "More", and not mentioned at its default."""
    apart: bool = False
    """Whether its choices get a line of their own, as a slider does."""
    parts: int = 0
    """The most items in its value, if that is a tuple of whole numbers."""

    @property
    def annotation(self) -> Any:
        """The type of its field, against which saved files are checked."""
        return self.type | None if self.automatic else self.type

    @property
    def unset(self) -> str:
        """The word for None."""
        return "auto" if self.automatic else "none"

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
        "How far each step follows the gradient. With none, a stable one is derived.",
        float, default=None, slider=(1e-5, 100), log=True, least=1e-300, automatic=True,
        brief="step {}", suggested=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    ),
    "iterations": Setting(
        "iterations", "--iterations",
        "Passes over the training data. L-BFGS stops sooner, once it has converged.",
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
        suggested=(1, 2, 3, 4, 5, 6), most_useful=_useful_degree,
        slider_end=lambda _, samples, features: min(_max_degree(samples, features), 10),
    ),
    "terms": _TermsSetting(
        "terms", "--terms",
        f"For two features, what the model sees in their place: some of {'+'.join(terms.TERMS)}.",
        str, default=terms.PLAIN_FEATURES, extra=True,
        suggested=("x+y", "r", "xy", "x2+y2", "r+theta", "x+y+x2+y2+xy"),
    ),
    "penalty": Setting(
        "penalty", "--penalty",
        "L2 is λ/2 times the sum of the squared weights. L1 is λ times the sum of their sizes, and "
        "makes some exactly zero.",
        str, default="l2", choices={"l2": "L2", "l1": "L1"}, brief="{} penalty", extra=True,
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
    "threshold": _ThresholdSetting(
        "threshold", "--threshold",
        "Of two classes, the positive one is predicted from this probability, share of the vote or "
        "score on. With auto it is chosen by F1, on folds of the training rows.",
        float, default=None, slider=(0, 1), extra=True,
        suggested=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    ),
}  # fmt: skip
