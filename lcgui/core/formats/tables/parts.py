"""Some rows of a table, with their cells told into numbers and words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.cells import Decimal


class Unsettled(str):
    """The cell NA. It stays a word until `Table.settle_na`, since it may be a name."""


@dataclass(frozen=True)
class Coded:
    """A column as its distinct values, and each row's index into them, or -1 for none."""

    codes: np.ndarray
    values: list

    @classmethod
    def of(cls, items: Sequence) -> "Coded":
        index = {item: code for code, item in enumerate(dict.fromkeys(items))}
        return cls(np.fromiter(map(index.__getitem__, items), np.int32, len(items)), list(index))

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def renamed(self, values: Sequence) -> "Coded":
        """With new values for the old. Equal ones merge, and None stands for no value."""
        index: dict = {}
        codes = [-1 if new is None else index.setdefault(new, len(index)) for new in values]
        if len(index) == len(self.values):
            return Coded(self.codes.astype(np.int32, copy=False), list(index))
        return Coded(np.array([*codes, -1], np.int32).take(self.codes), list(index))

    def stripped(self) -> "Coded":
        """Of text: without the spaces around it, and with no value where nothing is left."""
        texts = list(map(str.strip, self.values))
        return (
            self
            if texts == self.values and all(texts)
            else self.renamed([x or None for x in texts])
        )

    def of_rows(self, rows: slice) -> "Coded":
        """With only the values that these rows have, in the same order."""
        codes = self.codes[rows]
        present = np.flatnonzero(np.bincount(codes + 1, minlength=1)[1:])
        if len(present) == len(self.values):
            return Coded(codes.astype(np.int32, copy=False), self.values)
        places = np.full(len(self.values) + 1, -1, np.int32)
        places[present] = np.arange(len(present))
        return Coded(places.take(codes), [self.values[code] for code in present.tolist()])


@dataclass
class Part:
    """Some rows. A table is never joined into one array, which would double its memory."""

    numbers: np.ndarray
    """(rows, columns) floats: NaN where a cell is missing or is a word."""
    lines: np.ndarray
    """(rows,) where each row is in the file."""
    words: dict[int, Coded] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return self.numbers.shape[1]

    def column(self, at: int) -> np.ndarray:
        return self.numbers[:, at]

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if len(columns) * 8 < self.width:
            return self.numbers[np.ix_(rows, columns)]
        return self.numbers[rows].take(columns, axis=1)

    def extent(self) -> tuple[np.ndarray, np.ndarray]:
        """Each column's least and greatest number, or NaN if it has none."""
        block = self.numbers
        if self.width < 32:  # NumPy reduces short rows slowly
            block = np.asfortranarray(block)
        return np.fmin.reduce(block), np.fmax.reduce(block)

    def gaps(self) -> np.ndarray:
        """For each column, how many cells are not numbers."""
        return np.isnan(self.numbers).sum(axis=0)

    def copy(self, first: int, rows: np.ndarray | None, out: np.ndarray) -> int:
        """Fill `out` with some rows, or all, of the columns from `first` on. Counts the gaps."""
        block = self.numbers[:, first : first + out.shape[1]]
        out[:] = block = block if rows is None else block[rows]
        return int(np.count_nonzero(np.isnan(out if out.flags.c_contiguous else block)))

    def put(self, column: int, texts: Coded, decimal: Decimal) -> None:
        """Fill a column from its cells' text."""
        if cells.are_words(texts.values):
            self.numbers[:, column] = math.nan
            self.words[column] = texts
            return
        numbers, others = _plain_numbers(texts.values, decimal)
        names: list[str | None] = [None] * len(numbers)
        for at in others:
            text = texts.values[at]
            if isinstance(value := cells.meaning(text, decimal), str):
                names[at] = value
            elif "NA" in text and cells.clean(text) == "NA":
                names[at] = Unsettled("NA")
            else:
                numbers[at] = value
        self.numbers[:, column] = np.append(numbers, math.nan).take(texts.codes)
        if any(names):
            self.words[column] = texts.renamed(names)

    def put_words(self, column: int, words: Coded) -> None:
        """Fill a column with cells that are names, whatever they look like. None is missing."""
        self.numbers[:, column] = math.nan
        if None in words.values:
            words = words.renamed(words.values)
        if words.values:
            self.words[column] = words

    def texts(self, column: int) -> list[str]:
        """A column's cells, for people."""
        numbers = self.column(column)
        if (words := self.words.get(column)) is None:
            return cells.all_shown(numbers)
        texts = np.array([*words.values, ""], object)[words.codes]
        texts[words.codes < 0] = cells.all_shown(numbers[words.codes < 0])
        return texts.tolist()

    def with_empty_rows(self, lines: np.ndarray) -> "Part":
        places = np.searchsorted(self.lines, lines)
        return Part(
            np.insert(self.numbers, places, np.nan, axis=0),
            np.insert(self.lines, places, lines),
            {at: Coded(np.insert(x.codes, places, -1), x.values) for at, x in self.words.items()},
        )

    @classmethod
    def of(
        cls,
        flat: Sequence[str],
        lines: Sequence[int],
        decimal: Decimal,
        as_written: Sequence[int] = (),
    ) -> "Part":
        """From the text of the cells, row after row."""
        width = len(flat) // len(lines)
        mixed = as_written or _all_numbers(flat[:width], decimal) is None
        if not mixed and (numbers := _all_numbers(flat, decimal)) is not None:
            return cls(numbers.reshape(-1, width), np.array(lines))
        part = cls(np.empty((len(lines), width), order="F"), np.array(lines))
        for column in range(width):
            texts = flat[column::width]
            if column in as_written:
                part.put_words(column, Coded.of(texts).stripped())
            elif (numbers := _all_numbers(texts, decimal)) is None:
                part.put(column, Coded.of(texts), decimal)
            else:
                part.numbers[:, column] = numbers
        return part


def _plain_numbers(texts: list[str], decimal: Decimal) -> tuple[np.ndarray, Iterable[int]]:
    """The numbers that can be read at once, and the places of the other texts, which get NaN."""
    numbers = np.full(len(texts), math.nan)
    likely = np.array([text[-1:].isdigit() for text in texts], bool)
    if (found := _all_numbers(list(compress(texts, likely.tolist())), decimal)) is None:
        return numbers, range(len(texts))
    numbers[likely] = found
    return numbers, np.flatnonzero(~likely).tolist()


def _all_numbers(texts: Sequence[str], decimal: Decimal) -> np.ndarray | None:
    try:
        numbers = np.fromiter(map(float, texts), np.float64, len(texts))
    except ValueError:
        return None
    # Python reads "1_2" and "Infinity" as numbers, and knows nothing of grouping by points.
    joined = "".join(texts)
    misread = (
        "_" in joined or (decimal in cells.COMMA_MARKS and "." in joined) or np.isinf(numbers).any()
    )
    return None if misread else numbers
