"""Naive Bayes: scikit-learn's Gaussian, categorical and multinomial kinds, each on its columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.library_declaration import LibraryLearner
from lcgui.core.learning.params import Setting

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.declaration import Size
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings


class NaiveBayes(LibraryLearner):
    title = "Naive Bayes"
    about = define("naive Bayes")
    family = "Probabilities"
    menu_order = 56
    own: ClassVar = {
        "smoothing": Setting(
            "smoothing", "--smoothing",
            "This is added to every count, and this times the largest variance to every variance. "
            "Auto adds 1 to counts, and almost nothing to variances.",
            float, default=None, slider=(1e-4, 10), log=True, least=1e-100, most=1_000_000,
            automatic=True, suggested=(1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
        ),
    }  # fmt: skip
    shared = ("balance",)
    plotted = "smoothing"

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        return self.balance_grid(data) | {"smoothing": (None, 1e-3, 0.1)}

    def seconds(self, settings: Settings, size: Size) -> float:
        return 3e-3 + 2e-8 * size.samples * size.features

    def fitting(self, problem: Problem, settings: Settings) -> Task[Model]:
        from lcgui.core.models.naive_bayes.training import fitting

        return fitting(problem, settings, self.check_time(problem, settings))

    def library_script(self, run: Run, settings: Settings) -> list[Any]:
        from lcgui.core.models.naive_bayes.training import gaussian

        model: Any = run.model
        plain = len(model.measured) == run.problem.data.features
        return [gaussian(settings, len(model.classes))] if plain else []

    def diagnose(self, run: Run) -> Diagnosis | None:
        found = super().diagnose(run)
        if found and found.fault == "one class" and run.settings.smoothing:
            return found.with_remedies(("Reset the smoothing", {"smoothing": None}))
        return found

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.models.naive_bayes.model import BayesModel

        return BayesModel.restore(arrays)

    def copy_of(self, estimator: Any) -> Model | None:
        from lcgui.core.models.naive_bayes.training import copy_of

        return copy_of(estimator)


LEARNER = NaiveBayes()
