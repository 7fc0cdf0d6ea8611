"""The random forest: scikit-learn's `RandomForestClassifier`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.declaration import Axis, Size
from lcgui.core.learning.library_declaration import class_weight
from lcgui.core.trees.declaration import MAX_DEPTH, MIN_LEAF, TREES, TreeLearner, sorting_seconds

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.data.dataset import Dataset
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings
    from lcgui.core.models.forest.model import Forest


class RandomForest(TreeLearner):
    title = "Random forest"
    about = define("random forest")
    family = "Ensembles"
    menu_order = 46
    own: ClassVar = {"trees": TREES, "max_depth": MAX_DEPTH, "min_leaf": MIN_LEAF}
    axis = Axis("trees", "trees", "Accuracy", curve="accuracy", gradual=True)
    quicker = "Use fewer trees, or limit the depth."

    @property
    def main(self) -> tuple[str, ...]:
        return "trees", "max_depth"

    @property
    def model_type(self) -> type[Forest]:
        from lcgui.core.models.forest.model import Forest

        return Forest

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        return self.balance_grid(data) | {"min_leaf": (5, 1), "trees": (25, 50, 100)}

    def seconds(self, settings: Settings, size: Size) -> float:
        return settings.trees * sorting_seconds(size, 0.6 * size.features**0.5, settings)

    def stays_here(self, settings: Settings, size: Size, live: bool) -> bool:
        """Also stay if someone watches and each tree is quick, so that a drag shows the first."""
        quick = self.seconds(settings, size) / settings.trees < 0.03
        return (live and quick) or super().stays_here(settings, size, live)

    def library_model(self, settings: Settings) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(
            settings.trees,
            max_depth=settings.max_depth,
            min_samples_leaf=settings.min_leaf,
            class_weight=class_weight(settings),
            random_state=settings.seed,
        )

    def grow(
        self, X: np.ndarray, y: np.ndarray, settings: Settings, live: bool
    ) -> Iterator[dict[str, Any]]:
        from lcgui.core.models.forest.growing import grow

        each = self.seconds(settings, Size(len(X), X.shape[1], int(y.max()) + 1)) / settings.trees
        return grow(self.library_model(settings), X, y, each, live)

    def copy_of(self, estimator: Any) -> Model | None:
        from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

        alike = type(estimator) in (RandomForestClassifier, ExtraTreesClassifier)
        return self.model_type.copy_of(estimator.estimators_) if alike else None

    def diagnose(self, run: Run) -> Diagnosis | None:
        """Diagnose all but overfitting: a healthy forest is right on every training sample."""
        found = super().diagnose(run)
        return None if found and found.fault == "overfit" else found


LEARNER = RandomForest()
