"""Missing values: counting them, choosing the columns that mark them, and the notes on them."""

from collections import defaultdict

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.table import Table

MANY_SHARE, MANY_AT_LEAST = 0.05, 10
"""The share of the rows, and their number, from which a column of numbers has many gaps."""
_MOST_NAMED = 20
_FILLED = "are replaced by the mean of the training rows"


def count(table: Table, plan: Plan, rows: np.ndarray) -> Task[dict[int, int]]:
    """Count the gaps in the marked rows, for each column in use that has any."""
    rows_of_part = np.split(rows, table.starts[1:-1])

    def count_in(index: int) -> np.ndarray:
        part, wanted = table.parts[index], rows_of_part[index]
        missing = np.isnan(part.numbers)
        for at, words in part.words.items():
            if at in plan.categories or at in plan.words:  # among numbers, a word is a gap
                missing[:, at] &= words.codes < 0
        if not missing.any():
            return np.zeros(table.width, int)
        return (missing if wanted.all() else missing[wanted]).sum(0)

    counts = sum((yield from table.map_parts(count_in)), np.zeros(table.width, int))
    for at, column in plan.dates.items():
        counts[at] = np.isnan(column.days[rows]).sum()
    return {at: int(counts[at]) for at in plan.used if counts[at]}


def to_mark(table: Table, plan: Plan, rows: np.ndarray) -> Task[set[int]]:
    """Choose the columns that get a feature for their gaps, judging by the marked rows.

    A table of one or two numbers gets none, so that the canvas shows it as it is.
    """
    if table.schema.all_features or (len(plan.used) <= 2 and not (plan.categories or plan.words)):
        return set()
    many = max(MANY_SHARE * rows.sum(), MANY_AT_LEAST)
    gaps = yield from count(table, plan, rows)
    return {
        at
        for at, found in gaps.items()
        if at in plan.categories or (found >= many and at not in plan.words)
    }


def notes(table: Table, plan: Plan, gaps: dict[int, int]) -> list[str]:
    """Say what becomes of each column's gaps. `gaps` comes from `count`."""
    by_treatment = defaultdict(list)
    for at, found in gaps.items():
        if at in plan.words:
            treatment = "are texts with no words"
        elif at not in plan.marked:
            treatment = _FILLED
        elif at in plan.categories:
            treatment = "are a category of their own"
        else:
            treatment = f"{_FILLED}, and marked by a “was missing” feature"
        by_treatment[treatment].append(f"{cells.quoted(table.names[at])} ({found:,})")
    return [
        f"Missing values in {', '.join(names[:_MOST_NAMED])}"
        + f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        + f" {treatment}."
        for treatment, names in by_treatment.items()
    ]
