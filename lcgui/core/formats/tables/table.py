"""The table that every reader returns. Its cells are parsed, but no label is chosen yet."""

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
from lcgui.core.data.copies import may_repeat
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Factorized, Part, UnresolvedNA
from lcgui.core.formats.tables.schema import TableSchema

_PART_CELLS = 25_000
"""About how many cells Python code handles between two yields."""
_NUMPY_CELLS = 4_000_000

_GOLDEN_RATIO = (5**0.5 - 1) / 2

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
    schema: TableSchema
    parts: list[Part]
    unit: str = "line"
    first_column: int = 1
    min_max: tuple[np.ndarray, np.ndarray] = field(init=False)
    """Each column's minimum and maximum, or NaN if it has no number. Set by `compute_min_max`."""

    def __post_init__(self) -> None:
        if not self.parts or not self.rows:
            raise LcguiError(f"{self.source} has no rows of data.")
        limits.check_size(self.source, self.rows, self.width - 1)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first row of each part, and then the total number of rows."""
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
        if self.schema.names is None:
            return [f"column {number}" for number in range(1, self.width + 1)]
        names: dict[str, None] = {}
        for number, given in enumerate(self.schema.names, 1):
            name = given or f"column {number}"
            while name in names:
                name = f"{name} ({number})"
            names[name] = None
        return list(names)

    @cached_property
    def text_columns(self) -> set[int]:
        """The columns that hold at least one word."""
        return {column for part in self.parts for column in part.words}

    def columns_with_na(self) -> list[int]:
        """The columns that hold the cell NA."""
        return sorted({at for _, at in self._unresolved_na})

    @cached_property
    def _unresolved_na(self) -> list[tuple[Part, int]]:
        return [
            (part, at)
            for part in self.parts
            for at, words in part.words.items()
            if UnresolvedNA in map(type, words.values)
        ]

    def resolve_na(self, names: Collection[int]) -> None:
        """Make NA a word in these columns, and missing in the others."""
        for part, at in self._unresolved_na:
            value, words = "NA" if at in names else None, part.words.pop(at)
            words = words.renamed([value if type(x) is UnresolvedNA else x for x in words.values])
            if words.values:
                part.words[at] = words
        for cached in ("_unresolved_na", "text_columns"):
            vars(self).pop(cached, None)

    def map_parts(self, work: Callable[[int], T], width: int = 0) -> Task[list[T]]:
        """Call `work` with the index of each part, on all cores.

        `width` is the number of columns that `work` writes, if that is more than the table has.
        """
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
        for cached in ("starts", "text_columns"):
            vars(self).pop(cached, None)

    def restore_empty_rows(self, lines: np.ndarray) -> None:
        """Insert rows of missing values at these lines. Lines below the last row are ignored."""
        lines = lines[lines < self.line(self.rows - 1)]
        if not len(lines):
            return
        limits.check_size(self.source, self.rows + len(lines), self.width - 1)
        groups = np.split(lines, np.searchsorted(lines, [part.lines[-1] for part in self.parts]))
        for index, group in enumerate(groups[:-1]):
            if len(group):
                self.parts[index] = self.parts[index].with_empty_rows(group)
        vars(self).pop("starts", None)
        self.schema.notes.append(
            f"Kept {counted(len(lines), 'empty row')}, the first at {self.unit} {lines[0]}, so "
            "that the predictions line up with the file."
        )

    def compute_min_max(self) -> Task[None]:
        """Set `min_max`."""
        low, high = self.min_max = np.full(self.width, np.nan), np.full(self.width, np.nan)
        lock = threading.Lock()

        def widen(index: int) -> None:
            least, most = self.parts[index].min_max()
            with lock:
                np.fmin(low, least, out=low)
                np.fmax(high, most, out=high)

        yield from self.map_parts(widen)

    def check_finite(self, columns: list[int]) -> None:
        low, high = self.min_max
        for at in np.array(columns, np.intp)[np.isinf(low[columns]) | np.isinf(high[columns])]:
            place = self.location(int(np.isinf(self.numbers(at)).argmax()), at)
            raise LcguiError(f"{place}: the number is infinite, or too large to hold.")

    def is_empty(self, column: int) -> bool:
        return column not in self.text_columns and math.isnan(self.min_max[0][column])

    def count_numbers(self, column: int) -> int:
        if math.isnan(self.min_max[0][column]):
            return 0
        return self.rows - sum(
            int(np.count_nonzero(np.isnan(x.column(column)))) for x in self.parts
        )

    def is_padding(self, column: int) -> bool:
        """Whether a column has neither name nor value, as after a separator at each row's end."""
        names = self.schema.names
        return not (names and names[column]) and self.is_empty(column)

    def is_data(self, column: int) -> bool:
        """Whether a column counts for "first" and "last". Padding and pandas' index do not."""
        ignored = self.schema.of(column).role == "ignored" and not self.schema.old_rules
        return not (ignored or self.is_padding(column))

    def numbers(self, column: int) -> np.ndarray:
        return np.concatenate([part.column(column) for part in self.parts], dtype=np.float64)

    def words(self, column: int) -> Task[Factorized]:
        if len(self.parts) == 1 and (only := self.parts[0].words.get(column)) is not None:
            return Factorized(only.codes.copy(), only.values)
        per_part = [part.words.get(column) for part in self.parts]
        words = yield from _factorize_all([x.values if x else [] for x in per_part], self.source)
        codes, done = np.full(self.rows, -1, np.int32), 0
        for each, start in zip(per_part, self.starts, strict=False):
            if each is not None:
                known = np.append(words.codes[done : done + len(each.values)], np.int32(-1))
                codes[start : start + len(each.codes)] = known.take(each.codes)
                done += len(each.values)
        return Factorized(codes, words.values)

    def first_words(self, column: int) -> list[str]:
        return next(part.words[column].values[:3] for part in self.parts if column in part.words)

    def word_counts(self, column: int) -> dict[str, int]:
        """Count each word in a column. Stops once there are too many words for classes."""
        counts: dict[str, int] = {}
        for part in self.parts if column in self.text_columns else ():
            if (words := part.words.get(column)) is not None:
                for word, times in zip(words.values, words.counts.tolist(), strict=True):
                    counts[word] = counts.get(word, 0) + times
                    if len(counts) > limits.CLASSES:
                        return counts
        return counts

    def sample(self, size: int, columns: Sequence[int]) -> np.ndarray:
        """Return the numbers of about `size` rows.

        The rows are spaced unevenly, so that a repeating pattern in the table cannot bias them.
        """
        rows = np.arange(min(size, self.rows))
        if size < self.rows:
            rows = np.sort((rows * _GOLDEN_RATIO % 1 * self.rows).astype(np.intp))
        return self.block(rows, columns)

    def block(self, rows: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        """Return the numbers in these rows and columns. The rows must be sorted."""
        groups = np.split(rows, np.searchsorted(rows, self.starts[1:-1]))
        blocks, wanted = zip(self.parts, groups, self.starts, strict=False), np.array(columns, int)
        return np.concatenate([x.block(at - start, wanted) for x, at, start in blocks if len(at)])

    def values(self, column: int) -> Task[Factorized]:
        """Factorize a column. Its distinct words come first, and then its distinct numbers."""
        words = yield from self.words(column)
        if math.isnan(self.min_max[0][column]):
            return words
        numbers = self.numbers(column)
        missing = np.isnan(numbers)
        present = ~missing if missing.any() else slice(None)
        distinct, places = _distinct(numbers[present], *(x[column] for x in self.min_max))
        words.codes[present] = places + len(words.values)
        return Factorized(words.codes, words.values + (distinct + 0.0).tolist())

    def _find(self, row: int) -> tuple[Part, int]:
        index = int(np.searchsorted(self.starts, row, side="right")) - 1
        return self.parts[index], row - int(self.starts[index])

    def texts(self, row: int, columns: Sequence[int] | None = None) -> list[str]:
        """Return a row's cells as text, in all columns or in the given ones."""
        part, at = self._find(row)
        columns = range(self.width) if columns is None else columns
        texts = cells.numbers_to_text(part.block(np.array([at]), np.array(columns))[0])
        for place, words in enumerate(map(part.words.get, columns)):
            if words is not None and words.codes[at] >= 0:
                texts[place] = words.values[words.codes[at]]
        return texts

    def line(self, row: int) -> int:
        part, at = self._find(row)
        return int(part.lines[at])

    def title(self, column: int) -> str:
        """A column's name, for a message."""
        return cells.quoted(self.names[column]) if self.schema.names else self.names[column]

    def location(self, row: int, column: int) -> str:
        """A cell's file, line and column, to begin a message."""
        name = f" ({cells.quoted(self.names[column])})" if self.schema.names else ""
        number = self.first_column + column
        return f"{self.source}, {self.unit} {self.line(row)}, column {number}{name}"


def _factorize_all(lists: list[list[str]], source: str) -> Task[Factorized]:
    """Factorize the words of all the lists together, as `Factorized.of` would.

    For speed, only the words whose hashes repeat are looked up.
    """
    progress = Progress(0, 0, f"Reading the columns of {source}")
    words = list(chain.from_iterable(lists))
    if len(words) < _PART_CELLS:
        return Factorized.of(words)
    yield progress
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    candidates = np.flatnonzero(may_repeat(hashes.view(np.uint64)))
    firsts, index = np.arange(len(words)), dict[str, int]()
    for start in range(0, len(candidates), _PART_CELLS):
        yield progress
        some = candidates[start : start + _PART_CELLS].tolist()
        firsts[some] = list(map(index.setdefault, map(words.__getitem__, some), some))
    new = firsts == np.arange(len(words))
    return Factorized(
        (np.cumsum(new, dtype=np.int32) - 1)[firsts], list(compress(words, new.tolist()))
    )


def _distinct(numbers: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct values, and each number's index among them.

    Small whole numbers are counted, which is faster than sorting them.
    """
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
    schema: TableSchema,
    rows: Iterator[tuple[Sequence, int]],
    width: int,
    progress: Callable[[], Progress],
) -> Task[list[Part]]:
    """Build parts from (row, line number) pairs. A row holds Python values, and None is missing."""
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
            if schema.of(at).categories is not None:
                part.put_words(at, Factorized.of(column))
            elif set(map(type, column)) <= {float, int, type(None)}:
                part.numbers[:, at] = column
            else:
                part.put(at, Factorized.of([_exact_text(value) for value in column]), decimal)
        parts.append(part)
        yield progress()
    return parts


def _exact_text(value: object) -> str:
    """Format a value as text that means the same under either decimal mark."""
    if isinstance(value, float):
        return f"{value:.17e}"
    return "" if value is None else str(value)
