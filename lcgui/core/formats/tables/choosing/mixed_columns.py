"""Columns that mix words with numbers. The words may be missing values, typos or real values."""

import re

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.table import Table

MOST_CATEGORIES = 20
_CODE = re.compile(
    r"[A-Z]{1,2}|[A-Z\d]{1,2}( [A-Z\d]{1,2})+|(?=.*[A-Z])(?=.*\d)[A-Z\d][A-Z\d ./-]*"
)
_AMOUNT = re.compile(r"[\d.]+ ?[KMB]")


def are_unparsed_numbers(words: Factorized) -> bool:
    """Whether these words are measurements that could not be parsed, such as "37.8 mm"."""
    some = words.values[:100]
    many = len(some) > MOST_CATEGORIES or len(some) * 2 > words.counts.sum() > 4
    return sum(map(cells.is_ambiguous, some)) * 2 > len(some) or (many and cells.share_a_unit(some))


def without_missing_words(column: Factorized) -> Factorized:
    """Return the column without the words that mean a missing number, such as "-"."""
    if len(column.values) > limits.CLASSES:
        return column
    return column.renamed(
        [None if isinstance(x, str) and cells.means_missing(x) else x for x in column.values]
    )


def are_codes(words: Factorized, numbers: int) -> bool:
    """Whether words among numbers, such as "B" and "C85", show that the column holds codes."""
    some = words.values[:100]
    if len(some) < 2 or (len(some) < 5 and words.counts.sum() < max(numbers / 20, 4)):
        return False
    amounts = cells.share_a_unit(some) or all(map(_AMOUNT.fullmatch, some))
    return not amounts and all(map(_CODE.fullmatch, some))


def are_typos(table: Table, column: int, words: Factorized, numbers: int) -> Task[bool]:
    """Whether words among numbers are typos, and not categories ("5more") or codes ("A/5 21")."""
    count = int(words.counts.sum())
    if table.schema.all_features or any(map(cells.is_ambiguous, words.values[:100])):
        return True
    if count >= numbers or (count * 4 > numbers and len(words.values) > MOST_CATEGORIES):
        return False
    if words.counts.min() < max(2, table.rows / 50):
        return True
    return len((yield from table.values(column)).values) > MOST_CATEGORIES


def not_a_number_error(
    table: Table,
    column: int,
    words: Factorized,
    advice: str = "Correct it, or use --drop on the column",
) -> LcguiError:
    rows = np.flatnonzero(words.codes >= 0)
    word = words.values[words.codes[rows[0]]]
    cause = f"is not a number, in a column of numbers. {advice}"
    if table.schema.all_features:
        cause = "is not a number"
    elif len(rows) > 1 and cells.share_a_unit(words.values[:100]):
        cause = "is a number with a unit. Move the unit to the header, or use --drop on the column"
    if cells.is_ambiguous(word):
        cause = "could be a decimal or a number of thousands. Write thousands with no separator"
    more = f" The column has {len(rows):,} such cells." if len(rows) > 1 else ""
    return LcguiError(f"{table.location(rows[0], column)}: {cells.quoted(word)} {cause}.{more}")
