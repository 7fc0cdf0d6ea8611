"""Exact k nearest neighbours."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.declaration import Axis, LazyLearner
from lcgui.core.learning.params import Setting

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.declaration import SupportSink
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings


class Knn(LazyLearner):
    title = "kNN"
    about = define("kNN")
    family = "Nearest neighbours"
    menu_order = 10
    estimator = "KNNClassifier"
    own: ClassVar = {
        "k": Setting(
            "k", "--k", define("k"),
            int, default=1, slider=(1, 1000), log=True, least=1,
            brief="k = {}", suggested=(1, 3, 5, 7, 9, 15, 21, 31, 51, 101),
            most_useful=lambda samples, _: max(samples // 3, 3),
            slider_end=lambda training, *_: max(training, 1),
        ),
        "metric": Setting(
            "distance metric", "--metric",
            f"{define('metric')} L1 adds up the absolute differences. L2 is the straight line.",
            str, default="l2", choices={"l1": "L1", "l2": "L2"},
        ),
    }  # fmt: skip
    shared = ("standardize",)
    axis = Axis("k", "k =", "Accuracy", curve="accuracy")
    searching = "Finding neighbours"

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        return super().grid(data) | {"metric": ("l2", "l1")}

    def fitting(self, problem: Problem, settings: Settings) -> Task[Model]:
        from lcgui.core.models.knn.model import fitting

        return fitting(problem, settings)

    def at_step(self, model: Any, step: int) -> Model:
        return model.with_k(step)

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        from lcgui.core.models.knn.training import train

        return train(problem, settings, curves)

    def predict_folds(
        self,
        data: Dataset,
        folds: Sequence[tuple[np.ndarray, np.ndarray]],
        steps: Sequence[int],
        settings: Settings,
        support: SupportSink | None = None,
    ) -> Task[list[np.ndarray]]:
        from lcgui.core.models.knn.training import cross_predict

        return cross_predict(data, folds, steps, settings, support)

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.models.knn.model import restore

        return restore(arrays, settings)

    def standardizes(self, data: Dataset, settings: Settings) -> bool:
        from lcgui.core.models.knn.model import standardizes

        return standardizes(data, settings)

    def voters(self, settings: Settings) -> tuple[str, int]:
        return settings.metric, settings.k

    def diagnose(self, run: Run) -> Diagnosis | None:
        from lcgui.core.models.knn.choosing_k import diagnose

        return diagnose(run, self.params)

    def ending(self, run: Run, settings: Settings) -> str:
        if settings.k > len(run.problem.train):
            return "k is more than the training samples, so all of them vote"
        return "standardised" if run.settings.standardize and run.problem.data.features == 2 else ""


LEARNER = Knn()
