"""One decision tree: scikit-learn's `DecisionTreeClassifier`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.declaration import Axis, Size
from lcgui.core.learning.library_declaration import class_weight
from lcgui.core.learning.params import Setting
from lcgui.core.trees.declaration import MAX_DEPTH, MIN_LEAF, TreeLearner, sorting_seconds

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.data.dataset import Dataset
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings
    from lcgui.core.models.tree.model import SingleTree


class DecisionTree(TreeLearner):
    title = "Decision tree"
    about = define("decision tree")
    family = "Trees"
    menu_order = 44
    own: ClassVar = {
        "max_depth": MAX_DEPTH,
        "min_leaf": MIN_LEAF,
        "criterion": Setting(
            "impurity", "--criterion",
            f"{define('impurity')} Each question is the one that lowers it most.",
            str, default="gini", choices={"gini": "Gini", "entropy": "Entropy"}, extra=True,
        ),
    }  # fmt: skip
    starting_settings: ClassVar = {"max_depth": 4, "min_leaf": None}
    axis = Axis("max_depth", "depth", "Accuracy", curve="accuracy", log=False)
    quicker = "Limit the depth, or use fewer samples or features."

    @property
    def model_type(self) -> type[SingleTree]:
        from lcgui.core.models.tree.model import SingleTree

        return SingleTree

    def last_step(self, settings: Settings) -> int:
        return settings.max_depth or int(MAX_DEPTH.most)

    def covers_shorter_runs(self, settings: Settings) -> bool:
        """Return False: with another depth, the seed may pick another of equally good questions."""
        return False

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        slow = data.X.size > 2_000_000
        depths = (4, 8) if slow else (2, 3, 5, 8, None)
        return self.balance_grid(data) | {"max_depth": depths, "min_leaf": (5,) if slow else (5, 1)}

    def seconds(self, settings: Settings, size: Size) -> float:
        return sorting_seconds(size, size.features, settings)

    def library_model(self, settings: Settings) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(
            criterion=settings.criterion,
            max_depth=settings.max_depth,
            min_samples_leaf=settings.min_leaf,
            class_weight=class_weight(settings),
            random_state=settings.seed,
        )

    def grow(
        self, X: np.ndarray, y: np.ndarray, settings: Settings, live: bool
    ) -> Iterator[dict[str, Any]]:
        from lcgui.core.trees.nodes import copied

        trees = copied([self.library_model(settings).fit(X, y)])
        yield {"trees": trees, "criterion": settings.criterion, "balanced": settings.balance}

    def copy_of(self, estimator: Any) -> Model | None:
        from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

        alike = type(estimator) in (DecisionTreeClassifier, ExtraTreeClassifier)
        return self.model_type.copy_of([estimator]) if alike else None

    def diagnose(self, run: Run) -> Diagnosis | None:
        from lcgui.core.learning.diagnosis import best_step

        found = super().diagnose(run)
        if found and found.fault == "overfit":
            return found.with_remedies(best_step(run, "max_depth", -1, slice(1, -1)))
        return found


LEARNER = DecisionTree()
