"""Gradient boosting of trees: scikit-learn's `HistGradientBoostingClassifier`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.declaration import Axis, Size
from lcgui.core.learning.library_declaration import class_weight
from lcgui.core.trees.declaration import FIRST_ROUNDS, MAX_DEPTH, MIN_LEAF, TREES, TreeLearner

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.data.dataset import Dataset
    from lcgui.core.learning.diagnosis import Diagnosis
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings
    from lcgui.core.models.gradient_boosting.model import BoostedTrees

_MOST_LEAVES = 31
"""scikit-learn's limit on the leaves of a tree."""


class GradientBoosting(TreeLearner):
    title = "Gradient boosting"
    about = define("gradient boosting")
    family = "Ensembles"
    menu_order = 52
    own: ClassVar = {"trees": TREES, "max_depth": MAX_DEPTH, "min_leaf": MIN_LEAF}
    shared = ("step_size", *TreeLearner.shared)
    starting_settings: ClassVar = {
        "max_depth": 3,
        "min_leaf": None,
        "trees": 100,
        "step_size": None,
    }
    axis = Axis("trees", "round", "Loss", curve="loss", gradual=True)
    quicker = "Use fewer trees, or limit the depth."

    @property
    def main(self) -> tuple[str, ...]:
        return "trees", "max_depth", "step_size"

    @property
    def model_type(self) -> type[BoostedTrees]:
        from lcgui.core.models.gradient_boosting.model import BoostedTrees

        return BoostedTrees

    def filled_in(self, settings: Settings, samples: int) -> Settings:
        """Choose scikit-learn's defaults, but allow smaller leaves on under 100 samples."""
        min_leaf = settings.min_leaf or min(max(samples // 5, 1), 20)
        return replace(settings, min_leaf=min_leaf, step_size=settings.step_size or 0.1)

    def grid(self, data: Dataset) -> dict[str, tuple[Any, ...]]:
        """Return the values to tune over. Very many features get only small trees."""
        size = Size.of(data)
        wide = size.features * (size.classes if size.classes > 2 else 1) > 2000
        depths = (2,) if wide else (None,) if size.samples > 10_000 else (3, None)
        return self.balance_grid(data) | {"max_depth": depths, "trees": (10, 25, 50, 100)}

    def seconds(self, settings: Settings, size: Size) -> float:
        samples, features, classes = size
        min_leaf = self.filled_in(settings, samples).min_leaf
        leaves = min(_MOST_LEAVES, 2 ** min(settings.max_depth or 5, 5), samples / min_leaf)
        tree = leaves * (4e-5 + 1.5e-6 * features) + samples * (5e-8 + 4e-9 * features)
        binning = 4e-4 + 1e-7 * samples + settings.balance * (0.03 + 2e-6 * samples)
        return features * binning + settings.trees * (classes if classes > 2 else 1) * tree

    def library_model(self, settings: Settings) -> Any:
        """Return the estimator. It never stops early, which would hold back rows of its own."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            learning_rate=settings.step_size or 0.1,
            max_iter=settings.trees,
            max_depth=settings.max_depth,
            min_samples_leaf=settings.min_leaf,
            class_weight=class_weight(settings),
            early_stopping=False,
            random_state=settings.seed,
        )

    def grow(
        self, X: np.ndarray, y: np.ndarray, settings: Settings, live: bool
    ) -> Iterator[dict[str, Any]]:
        """Fit in a few stages that grow quickly, since each sorts the features into bins again."""
        from lcgui.core.learning.library import one_at_a_time

        estimator, done = self.library_model(settings).set_params(warm_start=True), 0
        while done < settings.trees:
            rounds = min(max(3 * done, FIRST_ROUNDS), settings.trees) if live else settings.trees
            with one_at_a_time:
                estimator.set_params(max_iter=rounds).fit(X, y)
                model = self.model_type.copy_of(estimator, X, done)
            yield {"trees": model.trees, "start": model.start}
            done = rounds

    def copy_of(self, estimator: Any) -> Model | None:
        import numpy as np
        from sklearn.ensemble import HistGradientBoostingClassifier

        if (
            type(estimator) is not HistGradientBoostingClassifier
            or estimator.is_categorical_ is not None
        ):
            return None
        return self.model_type.copy_of(estimator, np.eye(4, estimator.n_features_in_, -1))

    def diagnose(self, run: Run) -> Diagnosis | None:
        from lcgui.core.learning.diagnosis import Diagnosis, best_step
        from lcgui.core.learning.run import TRAIN

        loss, step = run.curves["loss"][:, TRAIN], run.settings.step_size or 0
        guessing = math.log(len(run.problem.classes))
        if step > 0.5 and loss[-1] > min(1.5 * loss.min(), guessing) + 0.05:
            sentence = (
                f"The training loss ends high, because the step size ({step:g}) is too large."
            )
            return Diagnosis("unstable", sentence, "Use step size 0.1", {"step_size": None})
        found = super().diagnose(run)
        if found and found.fault == "overfit":
            return found.with_remedies(best_step(run, "trees", -1, slice(-1)))
        return found


LEARNER = GradientBoosting()
