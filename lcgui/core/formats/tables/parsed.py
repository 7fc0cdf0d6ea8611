"""A table as every reader delivers it: cells told into numbers and words, with no label chosen."""

import math
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, islice
from typing import TypeVar

import numpy as np

from lcgui.core.base import limits, threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.heading import Heading
from lcgui.core.formats.tables.parts import Coded, Part, Unsettled

_PART_CELLS = 25_000
"""About how many cells Python code handles between two yields."""
_NUMPY_CELLS = 4_000_000

_GOLDEN = (5**0.5 - 1) / 2

T = TypeVar("T")
Item = TypeVar("Item")


def in_parallel(work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    results: dict[int, T] = {}
    threads.run_blocks(lambda index: results.update({index: work(items[index])}), len(items))
    return [results[index] for index in range(len(items))]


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
        return self.parts[0].width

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
            if Unsettled in map(type, words.values)
        ]

    def settle_na(self, names: Collection[int]) -> None:
        """Make NA a word in these columns, and missing in the others."""
        for part, at in self._unsettled:
            meant, words = "NA" if at in names else None, part.words.pop(at)
            words = words.renamed([meant if type(x) is Unsettled else x for x in words.values])
            if words.values:
                part.words[at] = words
        for cached in ("_unsettled", "wordy"):
            vars(self).pop(cached, None)

    def each_part(self, work: Callable[[int], T], width: int = 0) -> Task[list[T]]:
        """Call `work` with the index of each part, on all cores. `width` is its output's."""
        results: list[T] = []
        size = len(self.parts[0].lines) * max(self.width, width)
        step = max(_NUMPY_CELLS // size, threads.CORES)
        for start in range(0, len(self.parts), step):
            results += in_parallel(work, range(start, min(start + step, len(self.parts))))
            yield Progress(0, 0, f"Encoding {self.source}")
        return results

    def drop_last_row(self) -> None:
        part = self.parts.pop()
        if len(part.lines) > 1:
            words = {at: coded.of_rows(slice(-1)) for at, coded in part.words.items()}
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
            least, most = self.parts[index].extent()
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

    def count_numbers(self, column: int) -> int:
        if math.isnan(self.extent[0][column]):
            return 0
        return self.rows - sum(
            int(np.count_nonzero(np.isnan(x.column(column)))) for x in self.parts
        )

    def is_padding(self, column: int) -> bool:
        """Whether a column has neither name nor value, as after a separator at each row's end."""
        names = self.heading.names
        return not (names and names[column]) and self.is_empty(column)

    def numbers(self, column: int) -> np.ndarray:
        return np.concatenate([part.column(column) for part in self.parts], dtype=np.float64)

    def words(self, column: int) -> Task[Coded]:
        if len(self.parts) == 1 and (only := self.parts[0].words.get(column)) is not None:
            return Coded(only.codes.copy(), only.values)
        own = [part.words.get(column) for part in self.parts]
        words = yield from _merged([x.values if x else [] for x in own], self.source)
        codes, done = np.full(self.rows, -1, np.int32), 0
        for each, start in zip(own, self.starts, strict=False):
            if each is not None:
                known = np.append(words.codes[done : done + len(each.values)], np.int32(-1))
                codes[start : start + len(each.codes)] = known.take(each.codes)
                done += len(each.values)
        return Coded(codes, words.values)

    def first_words(self, column: int) -> list[str]:
        return next(part.words[column].values[:3] for part in self.parts if column in part.words)

    def word_counts(self, column: int) -> dict[str, int]:
        """How often each word occurs. Stops once there are too many for classes."""
        counts: dict[str, int] = {}
        for part in self.parts if column in self.wordy else ():
            if (words := part.words.get(column)) is not None:
                for word, times in zip(words.values, words.counts.tolist(), strict=True):
                    counts[word] = counts.get(word, 0) + times
                    if len(counts) > limits.CLASSES:
                        return counts
        return counts

    def sample(self, size: int, columns: Sequence[int]) -> np.ndarray:
        """The numbers of about `size` rows, spread with no period that the table could share."""
        rows = np.arange(min(size, self.rows))
        if size < self.rows:
            rows = np.sort((rows * _GOLDEN % 1 * self.rows).astype(np.intp))
        return self.block(rows, columns)

    def block(self, rows: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        """The numbers of some rows, which are in order, in some columns."""
        shares = np.split(rows, np.searchsorted(rows, self.starts[1:-1]))
        blocks, wanted = zip(self.parts, shares, self.starts, strict=False), np.array(columns, int)
        return np.concatenate([x.block(at - start, wanted) for x, at, start in blocks if len(at)])

    def values(self, column: int) -> Task[Coded]:
        """A column's distinct words, then its distinct numbers."""
        words = yield from self.words(column)
        if math.isnan(self.extent[0][column]):
            return words
        numbers = self.numbers(column)
        gaps = np.isnan(numbers)
        present = ~gaps if gaps.any() else slice(None)
        distinct, places = _distinct(numbers[present], *(x[column] for x in self.extent))
        words.codes[present] = places + len(words.values)
        return Coded(words.codes, words.values + (distinct + 0.0).tolist())

    def _find(self, row: int) -> tuple[Part, int]:
        index = int(np.searchsorted(self.starts, row, side="right")) - 1
        return self.parts[index], row - int(self.starts[index])

    def texts(self, row: int, columns: Sequence[int] | None = None) -> list[str]:
        """A row's cells, or some of them, for people."""
        part, at = self._find(row)
        columns = range(self.width) if columns is None else columns
        texts = cells.all_shown(part.block(np.array([at]), np.array(columns))[0])
        for place, words in enumerate(map(part.words.get, columns)):
            if words is not None and words.codes[at] >= 0:
                texts[place] = words.values[words.codes[at]]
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


def _merged(lists: list[list[str]], source: str) -> Task[Coded]:
    """`Coded.of` all the lists' words. Only those whose hashes recur need looking up."""
    waiting = Progress(0, 0, f"Reading the columns of {source}")
    words = list(chain.from_iterable(lists))
    if len(words) < _PART_CELLS:
        return Coded.of(words)
    yield waiting
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    ordered = np.sort(hashes)
    recurring = ordered[1:][ordered[1:] == ordered[:-1]]
    sieve = np.zeros(1 << 22, bool)
    sieve[recurring % len(sieve)] = True
    suspects = np.flatnonzero(sieve[hashes % len(sieve)])
    firsts, index = np.arange(len(words)), dict[str, int]()
    for start in range(0, len(suspects), _PART_CELLS):
        yield waiting
        some = suspects[start : start + _PART_CELLS].tolist()
        firsts[some] = list(map(index.setdefault, map(words.__getitem__, some), some))
    new = firsts == np.arange(len(words))
    return Coded((np.cumsum(new, dtype=np.int32) - 1)[firsts], list(compress(words, new.tolist())))


def _distinct(numbers: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """The values in order, and each number's place among them. Small whole ones need no sorting."""
    if -len(numbers) < low <= high < len(numbers):
        whole = numbers.astype(np.intp)
        if np.array_equal(whole, numbers):
            whole -= int(low)
            seen = np.bincount(whole) > 0
            return np.flatnonzero(seen) + low, (np.cumsum(seen, dtype=np.int32) - 1).take(whole)
    distinct = np.unique(numbers)
    return distinct, np.searchsorted(distinct, numbers)


def parts_of(
    source: str,
    heading: Heading,
    rows: Iterator[tuple[Sequence, int]],
    width: int,
    progress: Callable[[], Progress],
) -> Task[list[Part]]:
    """Parts from rows of Python values, in which None is missing, each with its line."""
    parts: list[Part] = []
    total = 0
    while batch := list(islice(rows, max(_PART_CELLS // width, 16))):
        total += len(batch)
        limits.check_size(source, total, width - 1)
        values, lines = zip(*batch, strict=True)
        if not parts:
            decimal = cells.decimal_mark([x for row in values for x in row if isinstance(x, str)])
        part = Part(np.empty((len(batch), width), order="F"), np.array(lines))
        for at, column in enumerate(zip(*values, strict=True)):
            if heading.of(at).categories is not None:
                part.put_words(at, Coded.of(column))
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
