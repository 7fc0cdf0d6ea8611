"""What a solver sees of a model: a function of one flat vector, the point."""

from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from lcgui.core.kernels.linear.gradient_descent import Shuffled
    from lcgui.core.kernels.linear.objective import PassInputs


class Objective(Protocol):
    size: int
    classes: int

    @property
    def cost(self) -> int:
        """The work of one pass, roughly in units of a tenth of a nanosecond."""

    def values(self, points: np.ndarray, counting: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """At each of (points, size): the objective, and (2, classes) counts.

        The counts are each class's hits and predictions, and empty unless `counting`.
        """

    def gradient(self, point: np.ndarray) -> np.ndarray: ...


class BatchedObjective(Objective, Protocol):
    """One that SGD can descend without the kernels."""

    samples: int

    def batch_gradient(self, point: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The gradient as some of the samples estimate it."""


class CompiledObjective(Objective, Protocol):
    """One that the kernels can descend for many iterations in a single call."""

    model_size: int
    """How many weights a point stands for: more than `size`, if it is in the span of the rows."""

    @property
    def curvatures(self) -> np.ndarray:
        """(size,) the most that it bends along each weight, for standardised terms."""

    @property
    def tolerance(self) -> float:
        """The least relative gain that its precision can show."""

    def job(self, points: np.ndarray, counting: bool, gradient: bool) -> "PassInputs": ...

    @property
    def is_large(self) -> bool:
        """Whether a pass is shared among the cores. Small ones run on within the kernel."""

    def score(self, job: "PassInputs") -> None: ...

    def shuffled(self, batch: int, seed: int) -> "Shuffled": ...
