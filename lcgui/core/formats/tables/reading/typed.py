"""Building a table from whole columns whose types the file declares.

Numbers are never converted to text and back.
"""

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
from lcgui.core.formats.tables.parts import Factorized, Part
from lcgui.core.formats.tables.schema import DeclaredColumn, TableSchema, is_id_name
from lcgui.core.formats.tables.table import Table

_PART_CELLS = 1_000_000
_DAY = np.timedelta64(1, "D")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class TypedColumn:
    """One column. Its cells are an array of numbers, or factorized numbers and words."""

    cells: np.ndarray | Factorized
    declared: DeclaredColumn = field(default_factory=DeclaredColumn)
    written: Factorized | None = None
    """The cells as the file has them, if `cells` may have lost leading zeros or digits."""

    def ignored(self) -> "TypedColumn":
        return replace(self, declared=replace(self.declared, role="ignored"))


def of_array(values: np.ndarray) -> TypedColumn:
    """Make a column of numbers, booleans, dates, durations or text, by the array's type.

    Dates and durations become days.
    """
    kind = values.dtype.kind
    if kind == "b":
        return of_booleans(values)
    if kind == "M":
        return TypedColumn((values - np.datetime64("1970-01-01")) / _DAY, DeclaredColumn("date"))
    if kind == "m":
        return TypedColumn(values / _DAY)
    if kind in "iuf":
        return TypedColumn(values)
    return of_values(values.tolist())


def of_values(values: Sequence) -> TypedColumn:
    """Make a column from Python values. None is missing."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float}:
        numbers = np.array(values, np.float64)
        long = float not in kinds and (np.abs(numbers) >= 2**53).any()
        return TypedColumn(numbers, written=Factorized.of(values) if long else None)
    if kinds == {bool}:
        return of_booleans(np.array([-1 if x is None else x for x in values]))
    if kinds != {str}:
        values = [None if x is None or x != x else as_text(x) for x in values]
    return of_texts(Factorized.of(values))


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return cells.to_text(value) if isinstance(value, float) else str(value)


def of_booleans(codes: np.ndarray) -> TypedColumn:
    """Make a column of booleans from codes: 0 is false, 1 is true, and -1 is missing."""
    return of_categories(codes.astype(np.int32), ["False", "True"])


def of_texts(texts: Factorized) -> TypedColumn:
    """Make a column from strings.

    Strings that spell numbers become numbers, unless that would merge some of a few distinct
    values, such as "01" and "1".
    """
    if cells.are_words(texts.values):
        return TypedColumn(texts)
    words = texts.renamed([text if text and not text.isspace() else None for text in texts.values])
    parsed = list(map(cells.parse, words.values))
    numbers = [x for x in parsed if isinstance(x, float) and not math.isnan(x)]
    if not numbers or (len(set(numbers)) < len(numbers) <= MOST_CATEGORIES):
        return of_categories(words.codes, words.values) if numbers else TypedColumn(words)
    return TypedColumn(words.renamed([None if x != x else x for x in parsed]), written=words)


def of_categories(codes: np.ndarray, names: Sequence[str]) -> TypedColumn:
    """Make a categorical column. `codes` has each row's index into `names`, or -1 for none."""
    column = Factorized(codes, list(names)).renamed(names)
    names = column.values
    whole = all(map(_WHOLE.fullmatch, names))
    # A different name for nearly every row is an id, and the usual rules leave it out.
    ids = not whole and len(names) > max(MOST_CATEGORIES, 0.9 * len(codes))
    if ids or len(names) > limits.CLASSES or not names:
        return TypedColumn(column, DeclaredColumn("category"))
    values = list(map(float, names)) if whole else names
    return TypedColumn(
        Factorized(column.codes, values), DeclaredColumn("category", categories=tuple(names))
    )


def table_of(
    source: str,
    columns: Iterable[tuple[str, TypedColumn | None]],
    unit: str = "row",
    lines: np.ndarray | None = None,
) -> Task[Table]:
    """Build a table from named columns.

    A column that is None is left out with a note. Use that for values that do not fit in a cell,
    such as lists of differing lengths.
    """
    names, kept, unusable, rows = [], [], [], 0
    for name, column in columns:
        if column is None:
            unusable.append(name)
        else:
            names.append(cells.clean(name))
            kept.append(column)
            rows = len(column.cells.codes if isinstance(column.cells, Factorized) else column.cells)
            limits.check_size(source, rows, len(kept) - 1)
        if len(names) < 100 or len(names) % 100 == 0:
            yield Progress(0, 0, f"Reading {source}")
    if not kept:
        raise LcguiError(f"{source} has no column of numbers, text or dates.")
    schema = TableSchema(names)
    schema.declared = {
        at: x.declared for at, x in enumerate(kept) if x.declared != DeclaredColumn()
    }
    schema.exact_ids = {
        at: exact
        for at, column in enumerate(kept)
        if is_id_name(names[at]) and (exact := _exact(column)) is not None
    }
    if unusable:
        schema.notes.append(
            f"Left out {cells.quoted_list(unusable)}: its cells are not single numbers, words or "
            "dates."
        )
    step = max(_PART_CELLS // len(kept), 2000)
    lines = np.arange(1, rows + 1) if lines is None else lines
    parts = []
    for start in range(0, rows, step):
        some = lines[start : start + step]
        parts.append(Part(np.empty((len(some), len(kept)), order="F"), some))
        for at, column in enumerate(kept):
            _put(parts[-1], at, column, start)
        yield Progress(start, rows, f"Reading {source}")
    return Table(source, schema, parts, unit)


def _exact(column: TypedColumn) -> np.ndarray | None:
    """Return the cells of an id column, if a table's floats may not hold them exactly."""
    if column.written is not None:
        texts = ["" if value is None else value for value in column.written.values]
        return np.array([*texts, ""], object)[column.written.codes]
    whole = isinstance(column.cells, np.ndarray) and column.cells.dtype.kind in "iu"
    return np.asarray(column.cells) if whole else None


def _put(part: Part, at: int, column: TypedColumn, start: int) -> None:
    """Fill a part's column from the rows of a whole column that begin at `start`."""
    rows = slice(start, start + len(part.lines))
    if not isinstance(column.cells, Factorized):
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
