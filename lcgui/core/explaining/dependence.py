"""Partial dependence: the mean prediction if every sample had the same value in one column."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.data import columns
from lcgui.core.data.dataset import Column
from lcgui.core.data.problem import Problem
from lcgui.core.formats.column_text import value_text
from lcgui.core.learning.chunked import in_chunks
from lcgui.core.learning.fitted import Measure, Model

MOST_ROWS, MOST_VALUES = 500, 25


@dataclass(frozen=True, eq=False)
class Dependence:
    column: Column
    values: np.ndarray
    """The values that were tried, as `columns.values_of` gives them."""
    codes: list[int]
    support: np.ndarray
    """(len(values), len(codes)) the mean support for each class."""
    measure: Measure
    samples: int

    @property
    def names(self) -> list[str]:
        return [value_text(self.column, value) for value in self.values]

    @property
    def caption(self) -> str:
        return (
            f"The mean {self.measure} if {counted(self.samples, 'validation sample')} all had this "
            "value, and kept their others. It describes the model, and not a cause."
        )


def dependence(model: Model, problem: Problem, name: str) -> Task[Dependence]:
    data = problem.data
    column, span = next(x for x in columns.columns_of(data).items() if x[0].name == name)
    if column.words is not None:
        raise LcguiError("Text has no single value to vary. Why lists the words of each sample.")
    trained = columns.values_of(column, data.X[columns.some_rows(problem.train, 20_000), span])
    values, sizes = np.unique(trained, return_counts=True)
    if column.categories is not None:
        values = values[np.argsort(-sizes, kind="stable")[:MOST_VALUES]]
    elif len(values := values[~np.isnan(values)]) > MOST_VALUES:
        low, high = np.nanquantile(trained, [0.01, 0.99])
        low, high = (low, high) if low < high else (values[0], values[-1])
        values = np.linspace(low, high, MOST_VALUES)
    if not len(values):
        raise LcguiError("No training sample has a value in this column.")
    X, means = data.X[columns.some_rows(problem.validation, MOST_ROWS)].astype(np.float64), []
    for value in values:
        X[:, span] = columns.features_of(column, value)
        parts = yield from in_chunks(lambda some: model.predict_with_support(some)[1].sum(0), X)
        means.append(sum(parts) / len(X))
    return Dependence(
        column, values, model.classes.tolist(), np.array(means), model.measure, len(X)
    )
