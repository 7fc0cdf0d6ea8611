"""A table as every reader delivers it: cells told into numbers and words, with no label chosen."""

import math
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from lcgui.core.base import limits, threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.cells import Decimal
from lcgui.core.formats.tables.heading import Heading

_PART_CELLS = 25_000
"""About how many cells Python code handles between two yields."""
_NUMPY_CELLS = 4_000_000

_GOLDEN = (5**0.5 - 1) / 2


class _Unsettled(str):
    """The cell NA. It stays a word until `Table.settle_na`, since it may be a name."""


T = TypeVar("T")
Item = TypeVar("Item")


def in_parallel(work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    results: dict[int, T] = {}
    threads.run_blocks(lambda index: results.update({index: work(items[index])}), len(items))
    return [results[index] for index in range(len(items))]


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
        return Coded(np.array([*codes, -1], np.int32)[self.codes], list(index))

    def without_last(self) -> "Coded":
        rest = Coded(self.codes[:-1], self.values)
        pairs = zip(rest.values, rest.counts, strict=True)
        return rest.renamed([value if count else None for value, count in pairs])


@dataclass
class Part:
    """Some rows. A table is never joined into one array, which would double its memory."""

    numbers: np.ndarray
    """(rows, columns) floats: NaN where a cell is missing or is a word."""
    lines: np.ndarray
    """(rows,) where each row is in the file."""
    words: dict[int, Coded] = field(default_factory=dict)

    def put(self, column: int, texts: Coded, decimal: Decimal) -> None:
        """Fill a column from its cells' text."""
        meanings = [cells.meaning(text, decimal) for text in texts.values]
        numbers = [math.nan if isinstance(value, str) else value for value in meanings]
        self.numbers[:, column] = np.array([*numbers, math.nan])[texts.codes]
        names = [value if isinstance(value, str) else None for value in meanings]
        if "NA" in "".join(texts.values):
            pairs = zip(texts.values, names, strict=True)
            names = [name or _na(text) for text, name in pairs]
        if any(names):
            self.words[column] = texts.renamed(names)

    def put_words(self, column: int, words: Sequence[str | None]) -> None:
        """Fill a column with cells that are names, whatever they look like. None is missing."""
        self.numbers[:, column] = math.nan
        coded = Coded.of(words)
        if (coded := coded.renamed(coded.values)).values:
            self.words[column] = coded

    def texts(self, column: int) -> list[str]:
        """A column's cells, for people."""
        texts = ["" if math.isnan(x) else cells.shown(x) for x in self.numbers[:, column].tolist()]
        if (words := self.words.get(column)) is None:
            return texts
        codes = words.codes.tolist()
        return [x if code < 0 else words.values[code] for x, code in zip(texts, codes, strict=True)]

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
        rows: Sequence[Sequence[str]],
        lines: Sequence[int],
        decimal: Decimal,
        as_written: Sequence[int] = (),
    ) -> "Part":
        """From rows of text, all of one length."""
        shape = len(rows), len(rows[0])
        mixed = as_written or _all_numbers(rows[0], decimal) is None
        numbers = None if mixed else _all_numbers(list(chain.from_iterable(rows)), decimal)
        if numbers is not None:
            return cls(numbers.reshape(shape), np.array(lines))
        part = cls(np.empty(shape), np.array(lines))
        for column, texts in enumerate(zip(*rows, strict=True)):
            if column in as_written:
                part.put_words(column, [text.strip() or None for text in texts])
            elif (numbers := _all_numbers(texts, decimal)) is None:
                part.put(column, Coded.of(texts), decimal)
            else:
                part.numbers[:, column] = numbers
        return part


def _na(text: str) -> str | None:
    return _Unsettled("NA") if cells.clean(text) == "NA" else None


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


@dataclass
class Table:
    source: str
    """The file's name, for messages."""
    heading: Heading
    parts: list[Part]
    unit: str = "line"
    first_column: int = 1
    extent: tuple[np.ndarray, np.ndarray] = field(init=False)
    """Each column's least and greatest number, or NaN if it has none. Set by `measure`."""

    def __post_init__(self) -> None:
        if not self.parts or not self.rows:
            raise LcguiError(f"{self.source} has no rows of data.")
        limits.check_size(self.source, self.rows, self.width - 1)

    @cached_property
    def starts(self) -> np.ndarray:
        """(parts + 1,) each part's first row."""
        return np.cumsum([0, *(len(part.lines) for part in self.parts)])

    @property
    def rows(self) -> int:
        return int(self.starts[-1])

    @property
    def width(self) -> int:
        return self.parts[0].numbers.shape[1]

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        if self.heading.names is None:
            return [f"column {number}" for number in range(1, self.width + 1)]
        names: dict[str, None] = {}
        for number, given in enumerate(self.heading.names, 1):
            name = given or f"column {number}"
            while name in names:
                name = f"{name} ({number})"
            names[name] = None
        return list(names)

    @cached_property
    def wordy(self) -> set[int]:
        """The columns that hold a word."""
        return {column for part in self.parts for column in part.words}

    def with_na(self) -> list[int]:
        """The columns that hold the cell NA."""
        return sorted({at for _, at in self._unsettled})

    @cached_property
    def _unsettled(self) -> list[tuple[Part, int]]:
        return [
            (part, at)
            for part in self.parts
            for at, words in part.words.items()
            if _Unsettled in map(type, words.values)
        ]

    def settle_na(self, names: Collection[int]) -> None:
        """Make NA a word in these columns, and missing in the others."""
        for part, at in self._unsettled:
            meant, words = "NA" if at in names else None, part.words.pop(at)
            words = words.renamed([meant if type(x) is _Unsettled else x for x in words.values])
            if words.values:
                part.words[at] = words
        for cached in ("_unsettled", "wordy"):
            vars(self).pop(cached, None)

    def each_part(self, work: Callable[[int], T]) -> Task[list[T]]:
        """Call `work` with the index of each part, on all cores."""
        results: list[T] = []
        step = max(_NUMPY_CELLS // self.parts[0].numbers.size, threads.CORES)
        for start in range(0, len(self.parts), step):
            results += in_parallel(work, range(start, min(start + step, len(self.parts))))
            yield Progress(0, 0, f"Encoding {self.source}")
        return results

    def drop_last_row(self) -> None:
        part = self.parts.pop()
        if len(part.lines) > 1:
            words = {at: coded.without_last() for at, coded in part.words.items()}
            words = {at: coded for at, coded in words.items() if coded.values}
            self.parts.append(Part(part.numbers[:-1], part.lines[:-1], words))
        for cached in ("starts", "wordy"):
            vars(self).pop(cached, None)

    def restore_empty_rows(self, lines: np.ndarray) -> None:
        """Put back, as missing values, the empty rows at these lines, down to the last row."""
        lines = lines[lines < self.line(self.rows - 1)]
        if not len(lines):
            return
        limits.check_size(self.source, self.rows + len(lines), self.width - 1)
        shares = np.split(lines, np.searchsorted(lines, [part.lines[-1] for part in self.parts]))
        for index, share in enumerate(shares[:-1]):
            if len(share):
                self.parts[index] = self.parts[index].with_empty_rows(share)
        vars(self).pop("starts", None)
        self.heading.notes.append(
            f"Kept {counted(len(lines), 'empty row')}, the first at {self.unit} {lines[0]}, so "
            "that the predictions line up with the file."
        )

    def measure(self) -> Task[None]:
        """Fill in `extent`."""
        low, high = self.extent = np.full(self.width, np.nan), np.full(self.width, np.nan)
        lock = threading.Lock()

        def widen(index: int) -> None:
            block = self.parts[index].numbers
            if self.width < 32:  # NumPy reduces short rows slowly
                block = np.asfortranarray(block)
            least, most = np.fmin.reduce(block), np.fmax.reduce(block)
            with lock:
                np.fmin(low, least, out=low)
                np.fmax(high, most, out=high)

        yield from self.each_part(widen)

    def check_finite(self, columns: list[int]) -> None:
        low, high = self.extent
        for at in np.array(columns, np.intp)[np.isinf(low[columns]) | np.isinf(high[columns])]:
            place = self.place(int(np.isinf(self.numbers(at)).argmax()), at)
            raise LcguiError(f"{place}: the number is infinite, or too large to hold.")

    def is_empty(self, column: int) -> bool:
        return column not in self.wordy and math.isnan(self.extent[0][column])

    def is_padding(self, column: int) -> bool:
        """Whether a column has neither name nor value, as after a separator at each row's end."""
        names = self.heading.names
        return not (names and names[column]) and self.is_empty(column)

    def numbers(self, column: int) -> np.ndarray:
        return np.concatenate([part.numbers[:, column] for part in self.parts], dtype=np.float64)

    def words(self, column: int) -> Task[Coded]:
        if len(self.parts) == 1 and (only := self.parts[0].words.get(column)) is not None:
            return Coded(only.codes.copy(), only.values)
        index: dict[str, int] = {}
        codes = np.full(self.rows, -1, np.int32)
        for part, start in zip(self.parts, self.starts, strict=False):
            if (words := part.words.get(column)) is not None:
                known = [index.setdefault(word, len(index)) for word in words.values]
                codes[start : start + len(part.lines)] = np.array([*known, -1])[words.codes]
                if len(known) > 1000:
                    yield Progress(0, 0, f"Reading the columns of {self.source}")
        return Coded(codes, list(index))

    def first_words(self, column: int) -> list[str]:
        return next(part.words[column].values[:3] for part in self.parts if column in part.words)

    def word_counts(self, column: int) -> dict[str, int]:
        """How often each word occurs. Stops once there are too many for classes."""
        counts: dict[str, int] = {}
        for part in self.parts if column in self.wordy else ():
            if (words := part.words.get(column)) is not None:
                for word, count in zip(words.values, words.counts.tolist(), strict=True):
                    counts[word] = counts.get(word, 0) + count
                    if len(counts) > limits.CLASSES:
                        return counts
        return counts

    def sample(self, size: int, columns: Sequence[int]) -> np.ndarray:
        """The numbers of about `size` rows, spread with no period that the table could share."""
        rows = np.arange(min(size, self.rows))
        if size < self.rows:
            rows = np.sort((rows * _GOLDEN % 1 * self.rows).astype(np.intp))
        shares = np.split(rows, np.searchsorted(rows, self.starts[1:-1]))
        blocks = zip(self.parts, shares, self.starts, strict=False)
        return np.concatenate([x.numbers[np.ix_(at - start, columns)] for x, at, start in blocks])

    def values(self, column: int) -> Task[Coded]:
        """A column's distinct words, then its distinct numbers."""
        words = yield from self.words(column)
        numbers = self.numbers(column)
        present = ~np.isnan(numbers)
        numbers = numbers[present]
        distinct = np.unique(numbers)
        words.codes[present] = np.searchsorted(distinct, numbers) + len(words.values)
        return Coded(words.codes, words.values + (distinct + 0.0).tolist())

    def _find(self, row: int) -> tuple[Part, int]:
        index = int(np.searchsorted(self.starts, row, side="right")) - 1
        return self.parts[index], row - int(self.starts[index])

    def texts(self, row: int) -> list[str]:
        """A row's cells, for people."""
        part, at = self._find(row)
        texts = ["" if math.isnan(x) else cells.shown(x) for x in part.numbers[at].tolist()]
        for column, words in part.words.items():
            if words.codes[at] >= 0:
                texts[column] = words.values[words.codes[at]]
        return texts

    def line(self, row: int) -> int:
        part, at = self._find(row)
        return int(part.lines[at])

    def title(self, column: int) -> str:
        """A column's name, for a message."""
        return cells.quoted(self.names[column]) if self.heading.names else self.names[column]

    def place(self, row: int, column: int) -> str:
        """A cell's file, line and column, to begin a message."""
        name = f" ({cells.quoted(self.names[column])})" if self.heading.names else ""
        number = self.first_column + column
        return f"{self.source}, {self.unit} {self.line(row)}, column {number}{name}"


def parts_of(
    source: str,
    heading: Heading,
    rows: Iterator[tuple[Sequence, int]],
    width: int,
    progress: Callable[[], Progress],
) -> Task[list[Part]]:
    """Parts from rows of Python values, in which None is missing, each with its line."""
    parts: list[Part] = []
    count = 0
    while batch := list(islice(rows, max(_PART_CELLS // width, 16))):
        count += len(batch)
        limits.check_size(source, count, width - 1)
        values, lines = zip(*batch, strict=True)
        if not parts:
            decimal = cells.decimal_mark([x for row in values for x in row if isinstance(x, str)])
        part = Part(np.empty((len(batch), width), order="F"), np.array(lines))
        for at, column in enumerate(zip(*values, strict=True)):
            if heading.of(at).categories is not None:
                part.put_words(at, column)
            elif set(map(type, column)) <= {float, int, type(None)}:
                part.numbers[:, at] = column
            else:
                part.put(at, Coded.of([_exact(value) for value in column]), decimal)
        parts.append(part)
        yield progress()
    return parts


def _exact(value: object) -> str:
    """A value as text that means the same under either decimal mark."""
    if isinstance(value, float):
        return f"{value:.17e}"
    return "" if value is None else str(value)
