"""The data and the split that a model is trained on."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lcgui.core.data.dataset import Dataset
from lcgui.core.data.positive import positive_class


@dataclass(frozen=True, eq=False)
class Problem:
    """A data set with a split. It holds row numbers, so a fold costs no copy of the features."""

    data: Dataset
    train: np.ndarray
    validation: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))
    chosen_positive: int | None = None
    weights: np.ndarray | None = None
    """The weight of each training row, or None for equal weights."""
    start: tuple[np.ndarray, np.ndarray] | None = None
    """A linear model's `coef` and `intercept`, from which training starts if their shapes fit."""
    class_weights: np.ndarray | None = None
    """The weight of each of `data.classes`.

    They affect only the loss, while `weights` also affect standardising.
    """
    runs: int = 1
    """About how many runs will use this problem.

    More runs justify more preparation of the features.
    """

    @classmethod
    def whole(cls, data: Dataset, positive: int | None = None) -> "Problem":
        """Make a problem that trains on every row."""
        return cls(data, np.arange(data.samples), chosen_positive=positive)

    @cached_property
    def classes(self) -> np.ndarray:
        """The codes of the classes that have training rows, in order."""
        return np.flatnonzero(np.bincount(self.data.codes[self.train])).astype(np.int32)

    @cached_property
    def positive(self) -> int | None:
        """The code of the positive class, or None unless exactly two classes are in use."""
        return positive_class(self.data, self.chosen_positive)

    @cached_property
    def majority(self) -> int:
        """The code of the class with the most training rows."""
        return int(np.bincount(self.data.codes[self.train], minlength=1).argmax())
