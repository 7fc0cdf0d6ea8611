"""The SVM with an RBF kernel: scikit-learn's `SVC`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.library_declaration import LibraryLearner, class_weight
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


class RbfSvm(LibraryLearner):
    title = "RBF SVM"
    about = define("RBF SVM")
    family = "Kernels"
    menu_order = 54
    own: ClassVar = {
        "gamma": Setting(
            "gamma", "--gamma",
            f"{define('gamma')} Auto is 1 divided by the number of features and their variance.",
            float, default=None, slider=(1e-4, 1000), log=True, least=1e-300, automatic=True,
            suggested=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0),
        ),
        "c": Setting(
            "C", "--c",
            "The cost of a training sample on the wrong side of its margin. A larger value fits "
            "the training samples more closely.",
            float, default=1.0, slider=(0.01, 1000), log=True, least=1e-9, most=1_000_000,
            suggested=(0.01, 0.1, 1.0, 10.0, 100.0, 1000.0),
        ),
    }  # fmt: skip
    shared = ("standardize", "balance")
    plotted = "gamma"
    standardized = predicts_slowly = True

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """Return the values to tune over. Few features need a narrower kernel."""
        factors: tuple[float, ...] = (1, 4, 16) if data.features <= 4 else (0.25, 1, 3)
        costs: tuple[float, ...] = (1.0, 10.0, 100.0) if data.samples <= 2000 else (1.0, 10.0)
        if data.samples > 10_000 or data.X.size > 2_000_000:
            slow = data.samples**2 * (15 + data.features) > 2e10
            factors, costs = (1,) if slow else factors[1:], (10.0,)
        gammas = tuple(float(f"{factor / data.features:.2g}") for factor in factors)
        return self.balance_grid(data) | {"gamma": gammas, "c": costs}

    def seconds(self, settings: Settings, size: Size) -> float:
        from lcgui.core.models.rbf_svm.training import precomputes

        work = 20 + size.features / 20 if precomputes(*size[:2]) else 15 + size.features
        return 3e-3 + 4e-10 * size.samples**2 * work + 2e-5 * size.classes**2

    def library_model(self, settings: Settings) -> Any:
        """Return the estimator. With `break_ties`, the highest score always wins."""
        from sklearn.svm import SVC

        weight = class_weight(settings)
        return SVC(C=settings.c, gamma=settings.gamma, class_weight=weight, break_ties=True)

    def library_script(self, run: Run, settings: Settings) -> list[Any]:
        from sklearn.preprocessing import StandardScaler

        return [StandardScaler(with_std=bool(settings.standardize)), self.library_model(settings)]

    def fitting(self, problem: Problem, settings: Settings) -> Task[Model]:
        from lcgui.core.models.rbf_svm.training import fitting

        return fitting(self, problem, settings)

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        run: Any = yield from super().train(problem, settings, curves)
        return replace(run, settings=replace(run.settings, gamma=run.model.gamma))

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.models.rbf_svm.model import KernelModel

        return KernelModel.restore(arrays)

    def copy_of(self, estimator: Any) -> Model | None:
        from lcgui.core.models.rbf_svm.training import copy_of

        return copy_of(estimator)

    def diagnose(self, run: Run) -> Diagnosis | None:
        found, settings = super().diagnose(run), run.settings
        if found is None:
            return None
        width = settings.gamma * run.problem.data.features if settings.standardize else 1
        too_far = (
            width > 1.5 or settings.c > 1
            if found.fault == "overfit"
            else width < 0.5 or settings.c < 1
        )
        reset = "Reset gamma and C", {"gamma": None, "c": 1.0}
        return found.with_remedies(reset) if too_far else found


LEARNER = RbfSvm()
