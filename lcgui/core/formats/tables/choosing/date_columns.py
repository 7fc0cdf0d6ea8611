"""Columns of dates or times, and whether their day or their month comes first."""

import math
import re
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.choices import Dates
from lcgui.core.formats.tables import cells, dates
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.table import Table

_DIGIT = re.compile(r"\d[-/.: ]|[- ]\d")
_STEP = 10_000
UNKNOWN_ORDER = "could have its day or its month first"
_NUMERIC = re.compile(r"\d\d?([-/.])\d\d?\1\d\d")


@dataclass(frozen=True)
class DateColumn:
    days: np.ndarray
    """Each row's days since 1970, or NaN if the cell is missing."""
    order: Dates
    """Whether the day or the month comes first. It stays "auto" if no cell depends on that."""


class DateError(LcguiError):
    def __init__(self, table: Table, row: int, column: int, cause: str) -> None:
        cell = cells.quoted(table.texts(row, [column])[0])
        super().__init__(f"{table.location(row, column)}: {cell} {cause}.")
        self.reason = f"at {table.unit} {table.line(row)}, {cell} {cause}"


def look_like_dates(words: Factorized) -> bool:
    if not any(_DIGIT.search(word) for word in words.values[:3]):
        return False
    some = [word for word in words.values[:20] if not cells.means_missing(word)]
    found = sum(any(not math.isnan(dates.days(x, first)) for first in (True, False)) for x in some)
    return found > 0.8 * len(some)


def read_dates(table: Table, column: int, words: Factorized, order: Dates) -> Task[DateColumn]:
    """Convert a column to days.

    Raises `DateError` for a cell that is not a date, or is ambiguous.
    """
    if table.schema.of(column).kind == "date":
        return DateColumn(table.numbers(column), "auto")
    if table.count_numbers(column):
        row = int(np.isnan(table.numbers(column)).argmin())
        raise DateError(table, row, column, "is not a date")
    texts = words.values
    numeric = next(filter(None, map(_NUMERIC.match, texts)), None)
    if numeric and order == "auto" and numeric[1] == ".":  # nobody writes the month first so
        order = "day-first"
    days = yield from _days(table, texts, order != "month-first")
    if numeric and order == "auto":
        other = yield from _days(table, texts, False)
        failed, failed_other = np.isnan(days).sum(), np.isnan(other).sum()
        differing = np.flatnonzero(np.abs(days - other) > 0)
        if failed == failed_other and len(differing):
            row = int((words.codes == differing[0]).argmax())
            cause = (
                f"{UNKNOWN_ORDER}. Choose the order in Data table, or give --dates day-first or "
                "month-first"
            )
            raise DateError(table, row, column, cause)
        if failed != failed_other:
            days, order = (days, "day-first") if failed < failed_other else (other, "month-first")
    for code in np.flatnonzero(np.isnan(days)):
        if not cells.means_missing(texts[code]):
            kind = f"{order} date" if numeric and order != "auto" else "date"
            raise DateError(table, int((words.codes == code).argmax()), column, f"is not a {kind}")
    return DateColumn(np.append(days, np.nan)[words.codes], order)


def _days(table: Table, texts: list[str], day_first: bool) -> Task[np.ndarray]:
    days = np.empty(len(texts))
    for start in range(0, len(texts), _STEP):
        if start:
            yield Progress(start, len(texts), f"Reading the dates of {table.source}")
        some = slice(start, start + _STEP)
        days[some] = dates.all_days(texts[some], day_first)
    return days
