"""Negative numbers in accounting notation: (1.09), or 1.09-."""

import math
import re
from collections.abc import Iterable

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.mixed_columns import MOST_CATEGORIES
from lcgui.core.formats.tables.table import Table

_NEGATIVE = re.compile(r"[$€£¥]? ?\(([^()+−-]+)\) ?%?|([^()+−-]+)[−-]")


def convert_negatives(table: Table, columns: Iterable[int], known: bool = False) -> Task[None]:
    """Convert such cells to numbers, in those of the columns that hold no other words.

    A column must look like amounts, unless it is `known` to hold numbers. A few whole numbers, such
    as 1, 2 and 2-, may be grades.
    """
    changed = False
    for column in columns:
        found = yield from _negatives(table, column)
        if found and (known or _are_amounts(table, column, found)):
            for part in table.parts:
                if (words := part.words.pop(column, None)) is not None:
                    numbers = np.array([*(found.get(x, math.nan) for x in words.values), math.nan])
                    part.numbers[:, column] = np.fmin(part.column(column), numbers[words.codes])
            table.text_columns.remove(column)
            changed = True
    if changed:
        yield from table.compute_min_max()


def negative(word: str, decimal: cells.DecimalMark) -> float:
    """Return the number that a word such as (1.09) stands for, or else NaN."""
    match = _NEGATIVE.fullmatch(word)
    size = cells.parse(match[1] or match[2], decimal) if match else word
    return 0.0 - size if isinstance(size, float) else math.nan


def _negatives(table: Table, column: int) -> Task[dict[str, float]]:
    """Map each negative in a column to its number.

    The result is empty if the column has any other word, apart from those that mean a missing
    value.
    """
    found: dict[str, float] = {}
    if (
        column not in table.text_columns
        or table.schema.all_features
        or table.schema.of(column).kind
    ):
        return found
    for words in (part.words[column] for part in table.parts if column in part.words):
        for word in words.values:
            if not math.isnan(number := negative(word, table.schema.decimal)):
                found[word] = number
            elif not cells.means_missing(word):
                return {}
        if len(words.values) > 1000:
            yield Progress(0, 0, f"Reading the columns of {table.source}")
    return found


def _are_amounts(table: Table, column: int, negatives: dict[str, float]) -> bool:
    low, high = (bound[column] for bound in table.min_max)
    fractions = any(number % 1 > 0 for number in (low, high, *negatives.values()))
    if math.isnan(low):
        return fractions and len(negatives) > MOST_CATEGORIES
    spread = high - min(negatives.values())
    return bool(low >= 0 and (fractions or spread > 2 * MOST_CATEGORIES))
