"""Finding the columns that are the label under other names, such as yes and no beside 1 and 0."""

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.tasks import Task
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.class_names import merge_spellings
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.table import Table

_LEAST_ROWS, _LEAST_OTHERS = 40, 5
"""The fewest rows, and the fewest outside the largest class. With fewer, it may be chance."""
_SCREENED_ROWS = 100
_REASON = "it is a copy of the label, with other names for the classes"


def codes_of(values: Factorized) -> np.ndarray:
    """Number a column's values from 0, whatever their letter case. A gap is -1."""
    return (merge_spellings(values)[0] if len(values.values) <= limits.CLASSES else values).codes


def find(table: Table, plan: Plan, classes: np.ndarray) -> Task[dict[int, str]]:
    """Map each such column to the reason to leave it out. `classes` is the label's `codes_of`."""
    counts = np.bincount(classes + 1)[1:]
    others = counts.sum() - counts.max(initial=0)
    if counts.sum() < _LEAST_ROWS or others < _LEAST_OTHERS or len(counts) > counts.sum() / 4:
        return {}
    candidates = [at for at, values in plan.categories.items() if len(values) <= len(counts)]
    candidates += _screened(table, plan.numeric, classes, counts)
    found, labelled = {}, classes >= 0
    for at in candidates:
        values = codes_of((yield from table.values(at)))[labelled]
        filled = values >= 0
        # A gap may be the name of one class, or there may be a few gaps among the names.
        if _correspond(values + 1, classes[labelled]) or (
            filled.mean() > 0.8 and _correspond(values[filled], classes[labelled][filled])
        ):
            found[at] = _REASON
    return found


def _screened(
    table: Table, columns: list[int], classes: np.ndarray, counts: np.ndarray
) -> list[int]:
    """Return the columns that have one number in each of the two largest classes' first rows."""
    ends = []
    for code in np.argsort(counts)[-2:]:
        block = table.block(np.flatnonzero(classes == code)[:_SCREENED_ROWS], columns)
        ends.append(np.nan_to_num([np.fmin.reduce(block), np.fmax.reduce(block)], nan=np.inf))
    (low, high), (other_low, other_high) = ends
    fitting = (low == high) & (other_low == other_high) & (low != other_low)
    return np.array(columns, int)[fitting].tolist()


def _correspond(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether each value has one class, and each class one value."""

    def gives(one: np.ndarray, other: np.ndarray) -> bool:
        mapping = np.empty(one.max() + 1, other.dtype)
        mapping[one] = other
        return bool((mapping[one] == other).all())

    return np.ptp(classes) > 0 and gives(values, classes) and gives(classes, values)
