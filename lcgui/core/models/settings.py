"""Every model parameter, declared once.

Sliders, command-line options, checks, sweeps and saved files all come from here. The module
imports no NumPy, so that `lcgui --help` is quick.
"""

from dataclasses import dataclass, field, fields
from typing import Any

from lcgui.core.base import limits
from lcgui.core.base.param import Param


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
        type=int, slider=(1, 10), least=1, most=limits.DEGREE,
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
