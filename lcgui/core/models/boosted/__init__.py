"""AdaBoost of logistic models."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.declaration import Axis
from lcgui.core.learning.params import Setting
from lcgui.core.linear.declaration import DescendingLearner

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings


class AdaBoost(DescendingLearner):
    title = "AdaBoost"
    about = define("AdaBoost")
    family = "Ensembles"
    menu_order = 50
    estimator = "BoostedLogisticClassifier"
    own: ClassVar = {
        "rounds": Setting(
            "rounds", "--rounds", "The most logistic models that AdaBoost combines.",
            int, default=10, slider=(1, 100), log=True, least=1, most=10_000,
            brief="{} rounds", suggested=(1, 2, 5, 10, 15, 20),
        ),
    }  # fmt: skip
    shared = (*DescendingLearner.shared, "terms", "penalty")
    axis = Axis(
        "rounds", "round", "Error and vote",
        series=(("error", "weighted error"), ("vote", "weight in the vote")), log=False,
    )  # fmt: skip

    @property
    def main_param(self) -> str:
        return "rounds"

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """Return the values to tune over.

        Every round is a whole descent, so there are few lambdas.
        """
        grid = super().grid(data)
        return grid | {"lam": grid["lam"][2::2], "rounds": (1, 2, 5, 10)}

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        from lcgui.core.models.boosted.training import train

        return train(problem, settings, curves)

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.models.boosted.model import BoostedModel

        return BoostedModel.restore(arrays, settings)

    def cost(self, settings: Settings) -> float:
        return settings.rounds * super().cost(settings)

    def diagnose(self, run: Run) -> Diagnosis | None:
        from lcgui.core.learning.diagnosis import best_step
        from lcgui.core.linear.diagnosis import of_descent

        return of_descent(run, lambda run: best_step(run, "rounds", -1, slice(-1)))

    def ending(self, run: Run, settings: Settings) -> str:
        return run.message


LEARNER = AdaBoost()
