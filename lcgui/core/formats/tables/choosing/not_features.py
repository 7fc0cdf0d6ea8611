"""Columns that are no features: ids, row numbers, empty ones, and those that the file marks so."""

from collections.abc import Collection

import numpy as np

from lcgui.core.formats.tables.heading import is_id_name
from lcgui.core.formats.tables.parsed import Table

_NAMED_ID = "it is named as an id"
_IDENTIFIER = "it only tells the rows apart"


def not_features(table: Table) -> dict[int, str]:
    """The reason for each."""
    heading = table.heading
    if heading.all_features:
        return {}
    low, high = table.extent
    reasons = {
        at: "it is empty" for at in np.flatnonzero(np.isnan(low)).tolist() if table.is_empty(at)
    }
    for at, column in heading.declared.items():
        if column.role == "ignored" or column.kind == "text":
            reasons[at] = "the file marks it as no feature"
    if len(heading.labels) > 1:
        reasons |= dict.fromkeys(heading.labels, "the file marks it as a class")
    for at, name in enumerate(heading.names or ()):
        measured = name.lower() == "index" and (np.modf(table.numbers(at))[0] > 0).any()
        if is_id_name(name) and not measured:
            reasons[at] = _NAMED_ID
    counting = np.isin(low, (0, 1)) & (high >= table.rows - 1) & (high <= table.rows)
    first = next((at for at in range(table.width) if not table.is_empty(at)), 0)
    suspects = {first, *np.flatnonzero(counting)[:50].tolist()} - table.wordy - reasons.keys()
    if {"x", "y"} <= {name.lower() for name in heading.names or ()}:  # points may lie in a row
        suspects = {at for at in suspects if table.names[at].lower() not in ("x", "y")}
    found = [at for at in suspects if _identifies_rows(table, at, at == first)]
    if table.width - len(reasons) - len(found) >= 2:  # a label and a feature are left
        reasons |= dict.fromkeys(found, _IDENTIFIER)
    return {at: why for at, why in reasons.items() if heading.of(at).role != "feature"}


def id_column(table: Table, unused: Collection[int]) -> int | None:
    """The first of these columns that is an id."""
    reasons = not_features(table) if unused else {}
    ids = (at for at in unused if reasons.get(at) in (_NAMED_ID, _IDENTIFIER))
    return min((at for at in ids if not table.is_empty(at)), default=None)


def _identifies_rows(table: Table, column: int, first: bool) -> bool:
    names = table.heading.names
    if first and names and not names[column]:  # the index that pandas or R writes
        return True
    low, high = (bound[column] for bound in table.extent)
    if not (low >= 0 and low.is_integer() and high.is_integer()):
        return False
    numbers = table.numbers(column)
    if (numbers != np.round(numbers)).any():
        return False
    if low <= 1 and table.rows >= 5 and (np.diff(numbers) == 1).all():
        return True
    if not first or table.rows < 20:
        return False
    distinct = len(np.unique(numbers))
    if low <= 1 and distinct == table.rows == high - low + 1:  # row numbers, shuffled
        return True
    # With no header to name it: long serial numbers, unlike anything else in the table.
    serial = distinct > 0.9 * table.rows and high - low > 1e5 and np.median(numbers) > 1e5
    others = np.nan_to_num(table.extent[1][column + 1 :])
    return bool(not names and serial and len(others) > 5 and others.max() < 1e4)
