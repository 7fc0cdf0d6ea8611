"""A table from whole columns whose types the file declares. No number goes through text."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.mixed_columns import MOST_CATEGORIES
from lcgui.core.formats.tables.heading import Declared, Heading
from lcgui.core.formats.tables.parsed import Table
from lcgui.core.formats.tables.parts import Coded, Part

_PART_CELLS = 1_000_000
_DAY = np.timedelta64(1, "D")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class Typed:
    """One column. Its cells are numbers, or else values that are numbers and words already."""

    cells: np.ndarray | Coded
    declared: Declared = field(default_factory=Declared)

    def ignored(self) -> "Typed":
        return replace(self, declared=replace(self.declared, role="ignored"))


def of_array(values: np.ndarray) -> Typed:
    """Numbers, booleans, dates, durations or text, by the array's type. Times count days."""
    kind = values.dtype.kind
    if kind == "b":
        return of_truths(values)
    if kind == "M":
        return Typed((values - np.datetime64("1970-01-01")) / _DAY, Declared("date"))
    if kind == "m":
        return Typed(values / _DAY)
    if kind in "iuf":
        return Typed(values)
    return of_values(values.tolist())


def of_values(values: Sequence) -> Typed:
    """Python's values, of which None is missing."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float}:
        return Typed(np.array(values, np.float64))
    if kinds == {bool}:
        return of_truths(np.array([-1 if x is None else x for x in values]))
    if kinds != {str}:
        values = [None if x is None or x != x else as_text(x) for x in values]
    return of_texts(Coded.of(values))


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return cells.shown(value) if isinstance(value, float) else str(value)


def of_truths(codes: np.ndarray) -> Typed:
    """0 is false, 1 is true, and -1 is missing."""
    return of_categories(codes.astype(np.int32), ["False", "True"])


def of_texts(texts: Coded) -> Typed:
    """Strings stay as they are spelt, unless they spell numbers that all stay apart."""
    if cells.are_words(texts.values):
        return Typed(texts)
    words = texts.renamed([text if text and not text.isspace() else None for text in texts.values])
    meanings = list(map(cells.meaning, words.values))
    numbers = [x for x in meanings if isinstance(x, float) and not math.isnan(x)]
    if not numbers or (len(set(numbers)) < len(numbers) <= MOST_CATEGORIES):
        return of_categories(words.codes, words.values) if numbers else Typed(words)
    return Typed(words.renamed([None if x != x else x for x in meanings]))


def of_categories(codes: np.ndarray, names: Sequence[str]) -> Typed:
    """Each row's place among the declared values, or -1 for none."""
    column = Coded(codes, list(names)).renamed(names)
    names = column.values
    whole = all(map(_WHOLE.fullmatch, names))
    # A different name for nearly every row is an id, and the usual rules leave it out.
    ids = not whole and len(names) > max(MOST_CATEGORIES, 0.9 * len(codes))
    if ids or len(names) > limits.CLASSES or not names:
        return Typed(column, Declared("category"))
    values = list(map(float, names)) if whole else names
    return Typed(Coded(column.codes, values), Declared("category", categories=tuple(names)))


def table_of(
    source: str,
    columns: Iterable[tuple[str, Typed | None]],
    unit: str = "row",
    lines: np.ndarray | None = None,
) -> Task[Table]:
    """A column that is None holds what no cell can, such as lists of differing lengths."""
    names, kept, unusable = [], [], []
    for name, column in columns:
        if column is None:
            unusable.append(name)
        else:
            names.append(cells.clean(name))
            kept.append(column)
        if len(names) < 100 or len(names) % 100 == 0:
            yield Progress(0, 0, f"Reading {source}")
    if not kept:
        raise LcguiError(f"{source} has no column of numbers, text or dates.")
    heading = Heading(names)
    heading.declared = {at: x.declared for at, x in enumerate(kept) if x.declared != Declared()}
    if unusable:
        heading.notes.append(
            f"Left out {cells.listed(unusable)}: its cells are not single numbers, words or dates."
        )
    first = kept[0].cells
    rows = len(first.codes if isinstance(first, Coded) else first)
    limits.check_size(source, rows, len(kept) - 1)
    step = max(_PART_CELLS // len(kept), 2000)
    lines = np.arange(1, rows + 1) if lines is None else lines
    parts = []
    for start in range(0, rows, step):
        some = lines[start : start + step]
        parts.append(Part(np.empty((len(some), len(kept)), order="F"), some))
        for at, column in enumerate(kept):
            _put(parts[-1], at, column, start)
        yield Progress(start, rows, f"Reading {source}")
    return Table(source, heading, parts, unit)


def _put(part: Part, at: int, column: Typed, start: int) -> None:
    """Fill a part's column from the rows of a whole column that begin at `start`."""
    rows = slice(start, start + len(part.lines))
    if not isinstance(column.cells, Coded):
        part.numbers[:, at] = column.cells[rows]
        return
    some = column.cells.of_rows(rows)
    if set(map(type, some.values)) == {str}:
        part.numbers[:, at], part.words[at] = math.nan, some
        return
    numbers = [math.nan if isinstance(x, str) else x for x in some.values]
    part.numbers[:, at] = np.array([*numbers, math.nan]).take(some.codes)
    if (words := some.renamed([x if isinstance(x, str) else None for x in some.values])).values:
        part.words[at] = words
