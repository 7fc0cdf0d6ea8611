"""Objectives: what a solver sees of a model. Each is a function of one flat vector, the point."""

from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from lcgui.core.kernels.linear.gradient_descent import SgdInputs
    from lcgui.core.kernels.linear.objective import PassInputs


class Objective(Protocol):
    """A loss to minimise, over points of `size` numbers."""

    size: int
    classes: int

    @property
    def cost(self) -> int:
        """The work of one pass, roughly in units of a tenth of a nanosecond."""

    def values(self, points: np.ndarray, counting: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Return the objective at each of (points, size), and (points, 2, classes) counts.

        The counts are each class's hits and predictions. They are empty unless `counting`.
        """

    def gradient(self, point: np.ndarray) -> np.ndarray: ...


class BatchedObjective(Objective, Protocol):
    """An objective that SGD can minimise without the kernels."""

    samples: int

    def batch_gradient(self, point: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Estimate the gradient from some of the samples."""


class CompiledObjective(Objective, Protocol):
    """An objective that the kernels can minimise for many iterations in a single call."""

    model_size: int
    """The number of weights in the model. It exceeds `size` in the span of the rows."""

    @property
    def curvatures(self) -> np.ndarray:
        """(size,) the largest curvature along each weight, for standardised terms."""

    @property
    def tolerance(self) -> float:
        """The smallest relative change in the loss that its precision can show."""

    def job(self, points: np.ndarray, counting: bool, gradient: bool) -> "PassInputs": ...

    @property
    def is_large(self) -> bool:
        """Whether a pass is shared among the cores. If not, many run in one call of the kernel."""

    def score(self, job: "PassInputs") -> None: ...

    def shuffled(self, batch: int, seed: int) -> "SgdInputs": ...
