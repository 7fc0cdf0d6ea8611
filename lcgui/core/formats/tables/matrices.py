"""Table parts that wrap a file's matrix without copying it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lcgui.core.formats.tables.parts import Part


@dataclass
class LabelledPart(Part):
    """A part whose last column, the labels, is stored apart from the features.

    `numbers` holds only the features, and may have any numeric type.
    """

    labels: np.ndarray = field(kw_only=True)

    @property
    def width(self) -> int:
        return self.numbers.shape[1] + 1

    def _of_labels(self) -> Part:
        return Part(self.labels[:, None], self.lines)

    def column(self, at: int) -> np.ndarray:
        return self.labels if at == self.width - 1 else super().column(at)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        block = super().block(rows, np.minimum(columns, self.width - 2)).astype(np.float64)
        block[:, columns == self.width - 1] = self.labels[rows, None]
        return block

    def min_max(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = map(np.append, super().min_max(), self._of_labels().min_max())
        return low.astype(np.float64), high.astype(np.float64)

    def count_non_numbers(self) -> np.ndarray:
        return np.append(super().count_non_numbers(), self._of_labels().count_non_numbers())

    def copy(self, first: int, rows: np.ndarray | None, out: np.ndarray) -> int:
        if first + out.shape[1] < self.width:
            return super().copy(first, rows, out)
        return super().copy(first, rows, out[:, :-1]) + self._of_labels().copy(0, rows, out[:, -1:])


@dataclass
class SparsePart(Part):
    numbers: Any
    """A SciPy sparse matrix in CSR format."""

    def column(self, at: int) -> np.ndarray:
        return self.numbers[:, at : at + 1].toarray()[:, 0]

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        matrix = self.numbers[rows]
        if len(columns) * 8 < self.width:
            return matrix[:, columns].toarray()
        return matrix.toarray().take(columns, axis=1)

    def min_max(self) -> tuple[np.ndarray, np.ndarray]:
        columns, values = self.numbers.indices, self.numbers.data
        full = np.bincount(columns, minlength=self.width) == len(self.lines)
        low, high = np.where(full, np.nan, 0), np.where(full, np.nan, 0)
        np.fmin.at(low, columns, values)
        np.fmax.at(high, columns, values)
        return low, high

    def count_non_numbers(self) -> np.ndarray:
        return np.bincount(self.numbers.indices[np.isnan(self.numbers.data)], minlength=self.width)

    def copy(self, first: int, rows: np.ndarray | None, out: np.ndarray) -> int:
        matrix = self.numbers if rows is None else self.numbers[rows]
        columns = matrix.indices - first
        wanted = (columns >= 0) & (columns < out.shape[1])
        places = np.repeat(np.arange(len(out)), np.diff(matrix.indptr))
        out[:] = 0
        out[places[wanted], columns[wanted]] = values = matrix.data[wanted]
        return int(np.count_nonzero(np.isnan(values)))
