"""A block of a table's rows, with the cells parsed into numbers and words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.cells import DecimalMark


class UnresolvedNA(str):
    """The cell NA, which may be a name or a missing value. `Table.resolve_na` decides."""


@dataclass(frozen=True)
class Factorized:
    """A column as its distinct values and each row's index into them, as in `pandas.factorize`.

    The index -1 means that the row has no value.
    """

    codes: np.ndarray
    values: list

    @classmethod
    def of(cls, items: Sequence) -> "Factorized":
        index = {item: code for code, item in enumerate(dict.fromkeys(items))}
        return cls(np.fromiter(map(index.__getitem__, items), np.int32, len(items)), list(index))

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def renamed(self, values: Sequence) -> "Factorized":
        """Return a copy with these values in place of the old.

        Equal values are merged, and None means no value.
        """
        index: dict = {}
        codes = [-1 if new is None else index.setdefault(new, len(index)) for new in values]
        if len(index) == len(self.values):
            return Factorized(self.codes.astype(np.int32, copy=False), list(index))
        return Factorized(np.array([*codes, -1], np.int32).take(self.codes), list(index))

    def stripped(self) -> "Factorized":
        """Return a copy with the spaces around each text removed. Empty text becomes no value."""
        texts = list(map(str.strip, self.values))
        return (
            self
            if texts == self.values and all(texts)
            else self.renamed([x or None for x in texts])
        )

    def of_rows(self, rows: slice | np.ndarray) -> "Factorized":
        """Return these rows, keeping only the values that they use, in the same order."""
        codes = self.codes[rows]
        present = np.flatnonzero(np.bincount(codes + 1, minlength=1)[1:])
        if len(present) == len(self.values):
            return Factorized(codes.astype(np.int32, copy=False), self.values)
        places = np.full(len(self.values) + 1, -1, np.int32)
        places[present] = np.arange(len(present))
        return Factorized(places.take(codes), [self.values[code] for code in present.tolist()])


@dataclass
class Part:
    """A block of a table's rows.

    The parts of a table are never joined into one array, which would double its memory.
    """

    numbers: np.ndarray
    """A (rows, columns) array of floats, with NaN where a cell is missing or is a word."""
    lines: np.ndarray
    """The line number of each row in the file."""
    words: dict[int, Factorized] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return self.numbers.shape[1]

    def column(self, at: int) -> np.ndarray:
        return self.numbers[:, at]

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if len(columns) * 8 < self.width:
            return self.numbers[np.ix_(rows, columns)]
        return self.numbers[rows].take(columns, axis=1)

    def min_max(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each column's minimum and maximum, or NaN if it has no number."""
        block = self.numbers
        if self.width < 32:  # NumPy reduces short rows slowly
            block = np.asfortranarray(block)
        return np.fmin.reduce(block), np.fmax.reduce(block)

    def count_non_numbers(self) -> np.ndarray:
        """Count the cells of each column that are missing or are words."""
        return np.isnan(self.numbers).sum(axis=0)

    def copy(self, first: int, rows: np.ndarray | None, out: np.ndarray) -> int:
        """Copy the columns from `first` on into `out`, and return the number of NaNs.

        `rows` selects the rows, and None means all of them.
        """
        block = self.numbers[:, first : first + out.shape[1]]
        out[:] = block = block if rows is None else block[rows]
        return int(np.count_nonzero(np.isnan(out if out.flags.c_contiguous else block)))

    def put(self, column: int, texts: Factorized, decimal: DecimalMark) -> None:
        """Fill a column from its cells' text."""
        if cells.are_words(texts.values):
            self.numbers[:, column] = math.nan
            self.words[column] = texts
            return
        numbers, others = _plain_numbers(texts.values, decimal)
        names: list[str | None] = [None] * len(numbers)
        for at in others:
            text = texts.values[at]
            if isinstance(value := cells.parse(text, decimal), str):
                names[at] = value
            elif "NA" in text and cells.clean(text) == "NA":
                names[at] = UnresolvedNA("NA")
            else:
                numbers[at] = value
        self.numbers[:, column] = np.append(numbers, math.nan).take(texts.codes)
        if any(names):
            self.words[column] = texts.renamed(names)

    def put_words(self, column: int, words: Factorized) -> None:
        """Fill a column with words, without parsing them. None is missing."""
        self.numbers[:, column] = math.nan
        if None in words.values:
            words = words.renamed(words.values)
        if words.values:
            self.words[column] = words

    def texts(self, column: int) -> list[str]:
        """Return a column's cells as text."""
        numbers = self.column(column)
        if (words := self.words.get(column)) is None:
            return cells.numbers_to_text(numbers)
        texts = np.array([*words.values, ""], object)[words.codes]
        texts[words.codes < 0] = cells.numbers_to_text(numbers[words.codes < 0])
        return texts.tolist()

    def with_empty_rows(self, lines: np.ndarray) -> "Part":
        places = np.searchsorted(self.lines, lines)
        return Part(
            np.insert(self.numbers, places, np.nan, axis=0),
            np.insert(self.lines, places, lines),
            {
                at: Factorized(np.insert(x.codes, places, -1), x.values)
                for at, x in self.words.items()
            },
        )

    @classmethod
    def of(
        cls,
        flat: Sequence[str],
        lines: Sequence[int],
        decimal: DecimalMark,
        verbatim_columns: Sequence[int] = (),
    ) -> "Part":
        """Build a part from the text of its cells, given row after row."""
        width = len(flat) // len(lines)
        mixed = verbatim_columns or _all_numbers(flat[:width], decimal) is None
        if not mixed and (numbers := _all_numbers(flat, decimal)) is not None:
            return cls(numbers.reshape(-1, width), np.array(lines))
        part = cls(np.empty((len(lines), width), order="F"), np.array(lines))
        for column in range(width):
            texts = flat[column::width]
            if column in verbatim_columns:
                part.put_words(column, Factorized.of(texts).stripped())
            elif (numbers := _all_numbers(texts, decimal)) is None:
                part.put(column, Factorized.of(texts), decimal)
            else:
                part.numbers[:, column] = numbers
        return part


def _plain_numbers(texts: list[str], decimal: DecimalMark) -> tuple[np.ndarray, Iterable[int]]:
    """Convert the plain numbers in one pass.

    Returns the numbers, with NaN for each other text, and the indices of those other texts.
    """
    numbers = np.full(len(texts), math.nan)
    likely = np.array([text[-1:].isdigit() for text in texts], bool)
    if (found := _all_numbers(list(compress(texts, likely.tolist())), decimal)) is None:
        return numbers, range(len(texts))
    numbers[likely] = found
    return numbers, np.flatnonzero(~likely).tolist()


def _all_numbers(texts: Sequence[str], decimal: DecimalMark) -> np.ndarray | None:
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
