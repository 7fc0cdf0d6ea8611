"""Finding the samples that a model gets wrong, and its confidence in them."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning.chunked import in_chunks
from lcgui.core.learning.evaluation import Evaluation, evaluate
from lcgui.core.learning.fitted import InstanceBased, Model


@dataclass(frozen=True, eq=False)
class Mistakes:
    """A model's predictions on some rows. `rows` and the evaluation's arrays are in one order."""

    data: Dataset
    rows: np.ndarray
    evaluation: Evaluation
    confidence: np.ndarray
    """The support for the predicted class. For raw scores, it is the lead over the next class."""
    measure: str
    ranking: np.ndarray
    """The indices into `rows`, the most confident first."""

    def places(self, cell: tuple[int, int] | None = None) -> np.ndarray:
        """Return the mistakes, or one (true, predicted) pair's samples, most confident first."""
        actual, predicted = self.evaluation.actual, self.evaluation.predicted
        chosen = (
            actual != predicted if cell is None else (actual == cell[0]) & (predicted == cell[1])
        )
        return self.ranking[chosen[self.ranking]]

    def confidence_text(self, place: int) -> str:
        value = self.confidence[place]
        if self.measure == "score":
            return f"wins by {value:.2f}"
        return f"{value:.0%} of votes" if self.measure == "vote" else f"{value:.0%} confident"


def find_mistakes(model: Model, data: Dataset, rows: np.ndarray) -> Task[Mistakes]:
    measure, leads, strongest = model.measure, [np.empty(0)], [model.classes[:0]]

    def watch(support: np.ndarray) -> None:
        runner_up = np.partition(support, -2, axis=1)[:, -2] if measure == "score" else 0
        leads.append(support.max(1) - runner_up)
        strongest.append(model.classes[support.argmax(1)])

    evaluation = yield from evaluate(model, data, rows, watch=watch)
    confidence = np.concatenate(leads)
    # A threshold can choose the class with less support.
    lesser = np.concatenate(strongest) != evaluation.predicted
    if len(model.classes) == 2:
        confidence[lesser] = (0 if measure == "score" else 1) - confidence[lesser]
    distances = np.zeros(len(rows))
    wrong = evaluation.actual != evaluation.predicted
    if isinstance(model, InstanceBased) and wrong.any():
        # Many votes are equal, and at k = 1 all: so rank equal ones by the nearest distance.
        parts = yield from in_chunks(lambda X: model.kneighbors(X, 1)[0], data.X, rows[wrong])
        distances[wrong] = np.concatenate(parts)[:, 0]
    return Mistakes(
        data, rows, evaluation, confidence, measure, np.lexsort((distances, -confidence))
    )
