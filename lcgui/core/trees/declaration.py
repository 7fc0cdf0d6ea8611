"""The base class of the kinds of model that are made of trees. Importing it imports no NumPy."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.glossary import define
from lcgui.core.learning.library_declaration import LibraryLearner
from lcgui.core.learning.params import Setting

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.declaration import Size
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run
    from lcgui.core.learning.settings import Settings
    from lcgui.core.trees.model import TreeModel

MAX_DEPTH = Setting(
    "depth", "--max-depth", f"{define('depth')} With none, there is no limit.",
    int, default=None, slider=(1, 16), least=1, most=10_000, automatic=True, endless=True,
    brief="depth {}", suggested=(1, 2, 3, 4, 5, 6, 8, 10, 12, 16),
)  # fmt: skip
MIN_LEAF = Setting(
    "leaf size", "--min-leaf",
    "The fewest training samples that a leaf may have. Auto is 1, and for boosting 20, or a fifth "
    "of the samples if that is less.",
    int, default=None, slider=(1, 100), log=True, least=1, most=10_000_000, automatic=True,
    brief="leaf size {}", suggested=(1, 2, 5, 10, 20, 50),
)  # fmt: skip
TREES = Setting(
    "trees", "--trees",
    "How many trees there are. With more than two classes, boosting has so many for each class.",
    int, default=100, slider=(1, 500), log=True, least=1, most=10_000,
    brief="{} trees", suggested=(1, 2, 5, 10, 20, 50, 100, 200),
)  # fmt: skip
FIRST_ROUNDS = 4
"""How many rounds a run shows first. During a drag, they are all that there is time for."""


class TreeLearner(LibraryLearner):
    """A kind of model whose fits are `TreeModel`s."""

    shared: tuple[str, ...] = ("seed", "balance")
    starting_settings: ClassVar[Mapping[str, Any]] = {"max_depth": None, "min_leaf": None}
    has_trees = True

    @property
    def model_type(self) -> type[TreeModel]:
        raise NotImplementedError

    def filled_in(self, settings: Settings, samples: int) -> Settings:
        """Return the settings with their automatic choices made."""
        return replace(settings, min_leaf=settings.min_leaf or 1)

    def grow(
        self, X: np.ndarray, y: np.ndarray, settings: Settings, live: bool
    ) -> Iterator[dict[str, Any]]:
        """Fit, and yield fields of the model: each time, `trees` are those that are new.

        If `live`, someone is watching, so the first trees should come at once.
        """
        raise NotImplementedError

    def stays_here(self, settings: Settings, size: Size, live: bool) -> bool:
        """Say whether to grow in this process. A run that nobody watches must not delay others."""
        from lcgui.core.learning.library import LONGEST_CALL_SECONDS

        return self.seconds(settings, size) < LONGEST_CALL_SECONDS / (1 if live else 4)

    def train(self, problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
        from lcgui.core.learning.curves import timed
        from lcgui.core.trees.training import Growth, train

        growth = Growth(self.model_type, self.grow, self.stays_here)
        return timed(
            train(self, growth, problem, self.filled_in(settings, len(problem.train)), curves)
        )

    def restore(self, arrays: Mapping[str, np.ndarray], settings: Settings) -> Model:
        from lcgui.core.features.preprocess import Preprocessor, saved_array
        from lcgui.core.learning.checks import saved_classes
        from lcgui.core.trees.nodes import Trees

        classes, filling = saved_classes(arrays), Preprocessor.restore(arrays).unscaled()
        width = len(classes) if self.model_type.averaged else 1
        trees = Trees.restore(arrays, filling.features, len(classes), width)
        start = saved_array(arrays, "start", classes.shape)
        return self.model_type(trees, filling, classes, start)

    def library_script(self, run: Run, settings: Settings) -> list[Any]:
        from lcgui.core.trees.training import needs_scaling

        return [] if needs_scaling(run.problem) else [self.library_model(settings)]


def sorting_seconds(size: Size, features: float, settings: Settings) -> float:
    """Estimate the time to grow one tree that sorts some of the features at each node."""
    bits = math.log2(size.samples + 1)
    levels = min(bits, settings.max_depth or bits)
    return 1e-3 + 4.5e-9 * size.samples * features * bits * levels * (1 + size.classes / 50)
