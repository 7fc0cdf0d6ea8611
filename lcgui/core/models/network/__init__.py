"""A small neural network: hidden layers of ReLU or tanh units, with softmax on top."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.glossary import define
from lcgui.core.learning.params import Setting
from lcgui.core.learning.solvers import AUTO, solver
from lcgui.core.linear.declaration import DescendingLearner

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings

USUAL_SOLVER = "adam"
_LARGE_VALUES = 200_000


class _LayersSetting(Setting):
    """A setting for the units of each hidden layer, such as (16, 8)."""

    @property
    def annotation(self) -> Any:
        return tuple[int, ...]

    def checked(self, value: Any) -> tuple[int, ...]:
        sizes = [value] if isinstance(value, Integral) else value
        if (
            isinstance(sizes, Sequence)
            and 1 <= len(sizes) <= self.parts
            and all(isinstance(x, Integral) and self.least <= int(x) <= self.most for x in sizes)
        ):
            return tuple(map(int, sizes))
        raise LcguiError(
            f"{self.title} must be 1 to {self.parts} layers of {self.least} to {self.most:,} "
            f"units each, such as 16 or 16x8, not {value!r}."
        )

    def parse(self, text: str) -> tuple[int, ...]:
        try:
            return self.checked([int(word) for word in re.split("[,x×]", text.lower())])
        except ValueError:
            return self.checked(text)


class Network(DescendingLearner):
    title = "Network"
    about = define("network")
    family = "Neural networks"
    menu_order = 60
    estimator = "NetworkClassifier"
    own: ClassVar = {
        "hidden": _LayersSetting(
            "hidden units", "--hidden",
            "How many units each hidden layer has, for one to three layers, such as 16 or 16x8.",
            tuple, default=(16,), parts=3, least=1, most=1024, brief="{} units",
            suggested=((2,), (4,), (8,), (16,), (32,), (16, 8)),
        ),
        "activation": Setting(
            "activation", "--activation",
            f"{define('activation')} ReLU makes negative sums 0. tanh keeps all between −1 and 1.",
            str, default="relu", choices={"relu": "ReLU", "tanh": "tanh"},
        ),
    }  # fmt: skip
    shared = (*DescendingLearner.shared, "terms", "penalty")
    starting_settings: ClassVar = {
        "solver": USUAL_SOLVER, "step_size": None, "iterations": 800, "lam": 1e-3,
        "batch_size": 16, "degree": 1, "standardize": None, "terms": None, "penalty": "l2",
    }  # fmt: skip
    smooth = False  # ReLU has no gradient at zero
    convex = False
    layered = True

    def automatic_solver(self, settings: Settings, samples: int) -> str:
        return USUAL_SOLVER

    def unused_params(self, settings: Settings) -> set[str]:
        """Return the settings that have no effect. The seed always draws the first weights."""
        return super().unused_params(settings) - {"seed"}

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """Return few lambdas and short runs, since a network has no warm start."""
        grid = super().grid(data)
        if data.X.size > _LARGE_VALUES:
            return grid | {"iterations": (100,), "lam": grid["lam"][-3:-2]}
        return grid | {"iterations": (200,), "lam": grid["lam"][-4:-1:2]}

    def cost(self, settings: Settings) -> float:
        kind = solver(USUAL_SOLVER if settings.solver == AUTO else settings.solver)
        hidden = settings.hidden
        units = sum(a * b for a, b in zip((16, *hidden), hidden, strict=False)) / 16
        return settings.iterations * (2 + units / 4) * (10 if kind.stochastic else 1)

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        from lcgui.core.models.network.training import train

        if settings.solver == AUTO:
            settings = replace(settings, solver=USUAL_SOLVER)
        if settings.solver not in self.solvers:
            title = solver(settings.solver).title
            others = ", ".join(solver(name).title for name in self.solvers)
            raise LcguiError(f"A network has no {title}. Use one of {others}.")
        return train(problem, settings, curves)

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.models.network.model import NetworkModel

        return NetworkModel.restore(arrays, settings)


LEARNER = Network()
