"""Columns that are kept as the file has them: a table's ids, and its free text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_NO_NAME = re.compile(r"column \d+|Unnamed: [\d.]+|")


class IdTexts(Sequence[str]):
    """An array of texts or whole numbers, seen as texts. NaN is an empty text.

    A number becomes text only when it is asked for, since a million texts are slow to make.
    """

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, at: Any) -> Any:
        if not isinstance(at, slice):
            return self[at : at + 1 or None][0]
        values = self.array[at].tolist()
        if self.array.dtype.kind == "f":
            return [f"{value:.0f}" if value == value else "" for value in values]
        return list(map(str, values))

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 10_000):
            yield from self[start : start + 10_000]


@dataclass(frozen=True)
class Ids:
    name: str
    values: Sequence[str]
    """One for each sample, empty where it is missing. Samples that were added later have none."""

    def of_rows(self, rows: np.ndarray) -> "Ids":
        """Return the ids of some rows. Added samples, which have none, must come last."""
        values = self.values
        array = values.array if isinstance(values, IdTexts) else np.array(values, object)
        return Ids(self.name, IdTexts(array[rows[rows < len(array)]]))

    def as_list(self) -> "Ids":
        """Return the same with its values in a plain list, as a project saves them."""
        return Ids(self.name, list(self.values))

    def sample_name(self, row: int) -> str:
        """Name a sample, as in "PassengerId 17". The name is empty if the sample has no id."""
        value = self.values[row] if row < len(self.values) else ""
        return value and f"{'id' if _NO_NAME.fullmatch(self.name) else self.name} {value}"
