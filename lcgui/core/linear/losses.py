"""The three losses of linear models. Their inner loops are in `kernels/linear/losses.py`."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.kernels.linear.codes import (
    CODES,
    HINGE_CODE,
    LOGISTIC_CODE,
    SOFTMAX_CODE,
    SQUARES_CODE,
)
from lcgui.core.learning.discovery import named
from lcgui.core.learning.fitted import Measure


@dataclass(frozen=True)
class Loss:
    """A loss function of scores. Scores are (samples, rows); a single row is class 1 against 0."""

    name: str
    code: int
    """The number that selects it in the kernels."""
    curvature: float
    """Its largest second derivative in a score.

    The hinge is not smooth, and has a nominal value.
    """

    def __post_init__(self) -> None:
        if self.code not in CODES:
            raise LcguiError(f"The kernels have no branch for the loss {self.name!r}.")

    @property
    def smooth(self) -> bool:
        return self.code != HINGE_CODE

    @property
    def measure(self) -> Measure:
        return "probability" if self.smooth else "score"

    def rows(self, classes: int) -> int:
        """Return how many scores a sample gets."""
        return 1 if self.code == LOGISTIC_CODE and classes == 2 else classes

    def of_samples(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return (samples,) losses. `targets` counts classes from 0."""
        from lcgui.core.kernels.linear.losses import measure

        tile, spare = np.array(scores.T, np.float64, order="C"), np.empty((3, len(scores)))
        measure(self.code, tile, targets.astype(np.int32), np.ones(len(scores)), spare, 0.0)
        return spare[0]

    def support(self, scores: np.ndarray) -> np.ndarray:
        """Return (samples, classes) probabilities or, for the hinge, the scores themselves."""
        if self.code == HINGE_CODE:
            return scores
        if scores.shape[1] == 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        elif self.code == LOGISTIC_CODE:
            scores = -np.logaddexp(0, -scores)
        odds = np.exp(scores - scores.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)


LOGISTIC = Loss("logistic", LOGISTIC_CODE, 0.25)
SOFTMAX = Loss("softmax", SOFTMAX_CODE, 0.5)
HINGE = Loss("hinge", HINGE_CODE, 1.0)
SQUARES = Loss("squares", SQUARES_CODE, 1.0)
"""The squared loss, which no model uses. Its gradient multiplies by the data's second moments."""
LOSSES = {loss.name: loss for loss in (LOGISTIC, SOFTMAX, HINGE)}


def loss_named(name: str) -> Loss:
    return named(LOSSES, name, "loss")
