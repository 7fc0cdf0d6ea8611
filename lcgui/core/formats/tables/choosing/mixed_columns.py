"""Words among numbers: gaps, slips, or values in their own right."""

import re

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parsed import Table
from lcgui.core.formats.tables.parts import Coded

MOST_CATEGORIES = 20
_CODE = re.compile(
    r"[A-Z]{1,2}|[A-Z\d]{1,2}( [A-Z\d]{1,2})+|(?=.*[A-Z])(?=.*\d)[A-Z\d][A-Z\d ./-]*"
)
_AMOUNT = re.compile(r"[\d.]+ ?[KMB]")


def numbers_as_text(words: Coded) -> bool:
    """Whether these are measurements that could not be read, and would be lost as free text."""
    some = words.values[:100]
    many = len(some) > MOST_CATEGORIES or len(some) * 2 > words.counts.sum() > 4
    return sum(map(cells.is_ambiguous, some)) * 2 > len(some) or (many and cells.share_a_unit(some))


def without_gaps(column: Coded) -> Coded:
    """With the words that mark a missing number, such as "-", taken out."""
    if len(column.values) > limits.CLASSES:
        return column
    return column.renamed(
        [None if isinstance(x, str) and cells.marks_a_gap(x) else x for x in column.values]
    )


def are_codes(words: Coded, numbers: int) -> bool:
    """Whether words among numbers, such as "B" and "C85", show that all are codes."""
    some = words.values[:100]
    if len(some) < 2 or (len(some) < 5 and words.counts.sum() < max(numbers / 20, 4)):
        return False
    amounts = cells.share_a_unit(some) or all(map(_AMOUNT.fullmatch, some))
    return not amounts and all(map(_CODE.fullmatch, some))


def is_stray(table: Table, column: int, words: Coded, numbers: int) -> Task[bool]:
    """Whether words among numbers are slips, and not categories ("5more") or codes ("A/5 21")."""
    count = int(words.counts.sum())
    if table.heading.all_features or any(map(cells.is_ambiguous, words.values[:100])):
        return True
    if count >= numbers or (count * 4 > numbers and len(words.values) > MOST_CATEGORIES):
        return False
    if words.counts.min() < max(2, table.rows / 50):
        return True
    return len((yield from table.values(column)).values) > MOST_CATEGORIES


def stray_word(
    table: Table, column: int, words: Coded, advice: str = "Correct it, or use --drop on the column"
) -> LcguiError:
    rows = np.flatnonzero(words.codes >= 0)
    word = words.values[words.codes[rows[0]]]
    cause = f"is not a number, in a column of numbers. {advice}"
    if table.heading.all_features:
        cause = "is not a number"
    elif len(rows) > 1 and cells.share_a_unit(words.values[:100]):
        cause = "is a number with a unit. Move the unit to the header, or use --drop on the column"
    if cells.is_ambiguous(word):
        cause = "could be a decimal or a number of thousands. Write thousands with no separator"
    more = f" The column has {len(rows):,} such cells." if len(rows) > 1 else ""
    return LcguiError(f"{table.place(rows[0], column)}: {cells.quoted(word)} {cause}.{more}")
