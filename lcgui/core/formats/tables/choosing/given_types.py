"""Reading a column as the type that the user chose: numbers, categories or free text."""

import math

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.accounting_negatives import negative
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.class_names import merge_spellings
from lcgui.core.formats.tables.table import Table


def as_numbers(table: Table, column: int, plan: Plan) -> Task[None]:
    """Convert a column's words to numbers. Those that are none become missing, with a note."""
    lost, example = 0, ""
    for part in table.parts:
        if (words := part.words.pop(column, None)) is None:
            continue
        numbers = np.array([*(_number(x, table.schema.decimal) for x in words.values), math.nan])
        part.column(column)[:] = np.fmin(part.column(column), numbers[words.codes])
        failed = np.isnan(numbers[:-1])
        lost += int(words.counts[failed].sum())
        example = example or (words.values[failed.argmax()] if failed.any() else "")
        yield Progress(0, 0, f"Reading the columns of {table.source}")
    if column in table.text_columns:
        table.text_columns.remove(column)
        numbers = table.numbers(column)
        low, high = table.min_max
        low[column], high[column] = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if lost:
        plan.notes.append(
            f"In {table.title(column)}, text such as {cells.quoted(example)} is not a number, and "
            f"is read as missing in {counted(lost, 'row')}."
        )


def _number(word: str, decimal: cells.DecimalMark) -> float:
    """Parse a word again, since a file may declare that 1 and 2 are categories."""
    value = cells.parse(word, decimal)
    return negative(word, decimal) if isinstance(value, str) else value


def as_categories(table: Table, column: int, plan: Plan) -> Task[None]:
    """Make each of a column's values a category. Numbers come first, from the smallest."""
    if (declared := table.schema.of(column).categories) is not None:
        plan.categories[column] = declared
        return
    values = yield from table.values(column)
    if len(values.values) > limits.CLASSES:
        plan.errors[column] = too_many_categories(table, column, len(values.values))
    elif values.values:
        ordered = sorted(merge_spellings(values)[0].values, key=lambda x: (isinstance(x, str), x))
        plan.categories[column] = tuple(map(cells.to_text, ordered))
    else:
        plan.errors[column] = LcguiError(f"{table.source}: {table.title(column)} is empty.")


def too_many_categories(table: Table, column: int, distinct: int) -> LcguiError:
    return LcguiError(
        f"{table.source}: {table.title(column)} has {distinct:,} different values; "
        f"lcgui encodes at most {limits.CLASSES:,}."
    )
