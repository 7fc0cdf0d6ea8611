"""Every model parameter, declared once.

Sliders, command-line options, checks, sweeps and saved files all come from here. The module
imports no NumPy, so that `lcgui --help` is quick.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from lcgui.core.errors import LcguiError


@dataclass(frozen=True)
class Param:
    """One setting: what it is called, which values it takes, and how its slider runs."""

    title: str
    option: str
    help: str
    type: type
    choices: Mapping[str, str] = field(default_factory=dict)
    """For a choice: each value and its caption."""
    slider: tuple[float, float] = (0, 0)
    """The slider's ends. A typed value may lie beyond them, within `least` and `most`."""
    log: bool = False
    least: float = 0
    most: float = math.inf
    automatic: bool = False
    """Whether None is allowed, and means that the value is derived from the data."""

    def checked(self, value: Any) -> Any:
        """Return the value as a plain Python one, or raise an error that says what is allowed."""
        if value is None and self.automatic:
            return None
        if self.choices:
            if isinstance(value, str) and value.lower() in self.choices:
                return value.lower()
            wanted = "one of " + ", ".join(self.choices)
        elif self.type is bool:
            if value in (True, False):
                return bool(value)
            wanted = "true or false"
        else:
            number = isinstance(value, Integral if self.type is int else Real)
            if number and value > (2**62 if self.type is int else 1e300):
                raise LcguiError(f"{self.title} is too large to work with.")
            if number and self.least <= value <= self.most:
                return self.type(value)
            wanted = "a whole number" if self.type is int else "a number"
            if self.most < math.inf:
                wanted += f" from {self.least:,} to {self.most:,}"
            else:
                wanted += " above 0" if 0 < self.least < 1 else f" of {self.least:,} or more"
        raise LcguiError(f"{self.title} must be {wanted}, not {value!r}.")

    def parse(self, text: str) -> Any:
        """Read a value as it is typed."""
        word = text.strip().lower()
        try:
            value = _WORDS[word] if self.type is bool else self.type(word)
        except (KeyError, ValueError):
            value = None if word == "auto" and self.automatic else text
        return self.checked(value)


_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _setting(default: Any, *names: str, **details: Any) -> Any:
    title, option, help_ = names
    return field(default=default, metadata={"param": Param(title, option, help_, **details)})


@dataclass(frozen=True)
class Settings:
    """A model and all of its parameters. Each model reads the ones that it lists."""

    model: str = _setting(
        "logistic", "model", "--model", "The kind of classifier.",
        type=str,
        choices={
            "knn": "kNN", "logistic": "Logistic", "softmax": "Softmax", "svm": "SVM",
            "boosted": "AdaBoost",
        },
    )  # fmt: skip
    k: int = _setting(
        1, "k", "--k", "How many of the nearest training samples vote.",
        type=int, slider=(1, 1000), log=True, least=1,
    )  # fmt: skip
    metric: str = _setting(
        "l2", "metric", "--metric",
        "L1 sums the absolute differences; L2 is the straight-line distance.",
        type=str, choices={"l1": "L1", "l2": "L2"},
    )  # fmt: skip
    rounds: int = _setting(
        10, "rounds", "--rounds", "How many logistic models AdaBoost combines, at most.",
        type=int, slider=(1, 100), log=True, least=1, most=10_000,
    )  # fmt: skip
    solver: str = _setting(
        "auto", "solver", "--solver",
        "BGD steps once a pass, SGD once a batch; L-BFGS finds its own steps.",
        type=str, choices={"auto": "Auto", "bgd": "BGD", "sgd": "SGD", "lbfgs": "L-BFGS"},
    )  # fmt: skip
    step_size: float | None = _setting(
        None, "step size", "--step-size",
        "How far each step follows the gradient. With none, a stable one is derived.",
        type=float, slider=(1e-5, 100), log=True, least=1e-300, automatic=True,
    )  # fmt: skip
    iterations: int = _setting(
        800, "iterations", "--iterations", "Passes over the training data; for L-BFGS, a cap.",
        type=int, slider=(1, 10_000), log=True, least=1, most=1_000_000,
    )  # fmt: skip
    lam: float = _setting(
        1e-3, "lambda", "--lambda", "The penalty on large weights: more gives a simpler model.",
        type=float, slider=(1e-6, 10), log=True,
    )  # fmt: skip
    batch_size: int = _setting(
        1, "batch size", "--batch-size", "Samples in each step of SGD.",
        type=int, slider=(1, 1024), log=True, least=1,
    )  # fmt: skip
    degree: int = _setting(
        1, "degree", "--degree", "Adds products of features up to this degree: curved boundaries.",
        type=int, slider=(1, 10), least=1, most=30,
    )  # fmt: skip
    standardize: bool | None = _setting(
        None, "standardise", "--standardize",
        "Shift and scale each feature to mean 0 and deviation 1, as learnt from the training rows.",
        type=bool, automatic=True,
    )  # fmt: skip
    seed: int = _setting(
        0, "seed", "--seed", "The same seed gives the same splits and the same run.",
        type=int, most=2**32 - 1,
    )  # fmt: skip

    def __post_init__(self) -> None:
        for name, param in PARAMS.items():
            object.__setattr__(self, name, param.checked(getattr(self, name)))


PARAMS: dict[str, Param] = {item.name: item.metadata["param"] for item in fields(Settings)}
