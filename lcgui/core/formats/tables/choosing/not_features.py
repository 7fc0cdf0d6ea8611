"""Finding the columns that are not features: ids, row numbers, and empty or ignored columns."""

from collections.abc import Mapping

import numpy as np

from lcgui.core.formats.tables.schema import is_id_name, is_plain_id_name
from lcgui.core.formats.tables.table import Table

UNIQUE = "it has different text in every row"
_NAMED_ID = "its name says that it is an id"
_IDENTIFIER = "it looks like a row number or an id"


def not_features(table: Table) -> dict[int, str]:
    """Map each column that is not a feature to the reason why."""
    schema = table.schema
    if schema.all_features:
        return {}
    low, high = table.min_max
    reasons = {
        at: "it is empty" for at in np.flatnonzero(np.isnan(low)).tolist() if table.is_empty(at)
    }
    for at, column in schema.declared.items():
        if column.role == "ignored" or column.kind == "text":
            reasons[at] = "the file says that it is not a feature"
    if len(schema.labels) > 1:
        reasons |= dict.fromkeys(schema.labels, "the file marks it as a class")
    for at, name in enumerate(schema.names or ()):
        if (is_plain_id_name if schema.old_rules else is_id_name)(name):
            doubtful = name.lower() == "index" or not is_plain_id_name(name)
            if not (doubtful and (np.modf(table.numbers(at))[0] > 0).any()):
                reasons[at] = _NAMED_ID
    like_row_numbers = np.isin(low, (0, 1)) & (high >= table.rows - 1) & (high <= table.rows)
    first = next((at for at in range(table.width) if not table.is_empty(at)), 0)
    candidates = (
        {first, *np.flatnonzero(like_row_numbers)[:50].tolist()}
        - table.text_columns
        - reasons.keys()
    )
    if {"x", "y"} <= {name.lower() for name in schema.names or ()}:  # points may lie in a row
        candidates = {at for at in candidates if table.names[at].lower() not in ("x", "y")}
    found = [at for at in candidates if _identifies_rows(table, at, at == first)]
    if table.width - len(reasons) - len(found) >= 2:  # a label and a feature are left
        reasons |= dict.fromkeys(found, _IDENTIFIER)
    return {at: why for at, why in reasons.items() if schema.of(at).role != "feature"}


def id_column(table: Table, reasons: Mapping[int, str]) -> int | None:
    """Return the first column that is left out as an id, given each such column's reason.

    Without one, a first column with a different text in every row is the id.
    """
    ids = (at for at, why in reasons.items() if why in (_NAMED_ID, _IDENTIFIER))
    first = 0 if reasons.get(0) == UNIQUE else None
    return min((at for at in ids if not table.is_empty(at)), default=first)


def _identifies_rows(table: Table, column: int, first: bool) -> bool:
    names = table.schema.names
    if first and names and not names[column]:  # the index that pandas or R writes
        return True
    low, high = (bound[column] for bound in table.min_max)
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
    others = np.nan_to_num(table.min_max[1][column + 1 :])
    return bool(not names and serial and len(others) > 5 and others.max() < 1e4)
