"""What a model learns from."""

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
    """(len(train),) sample weights, or None for equal ones."""
    start: tuple[np.ndarray, np.ndarray] | None = None
    """A linear model's `coef` and `intercept`, to train on from if their shapes fit."""
    class_weights: np.ndarray | None = None
    """(len(data.classes),) they weigh the loss alone, where `weights` also weigh standardising."""
    runs: int = 1
    """About how many are to come, which decides how much work on the features pays."""

    @classmethod
    def whole(cls, data: Dataset, positive: int | None = None) -> "Problem":
        """Train on every row."""
        return cls(data, np.arange(data.samples), chosen_positive=positive)

    @cached_property
    def classes(self) -> np.ndarray:
        """The codes of the classes that have training rows, in order."""
        return np.flatnonzero(np.bincount(self.data.codes[self.train])).astype(np.int32)

    @cached_property
    def positive(self) -> int | None:
        """With two classes in use, the code of the positive one; otherwise None."""
        return positive_class(self.data, self.chosen_positive)

    @cached_property
    def majority(self) -> int:
        """The code of the class with the most training rows: the baseline's only answer."""
        return int(np.bincount(self.data.codes[self.train], minlength=1).argmax())
