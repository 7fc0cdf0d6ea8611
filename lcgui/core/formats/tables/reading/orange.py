"""Orange's headers, which declare each column's type and role.

`legacy` is for old saved files: see `ReadRequest.legacy`. It accepts only the commonest spellings,
and only the first class column.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.schema import DeclaredColumn, DeclaredKind, DeclaredRole, TableSchema

_DISCRETE = {"d", "discrete"}
_TEXT = {"s", "string", "text"}
_NUMERIC = {"c", "continuous"}
_TYPES = _DISCRETE | _TEXT | _NUMERIC | {"", "t", "time"}
_SYNONYMS = {"numeric": "c", "n": "c", "categorical": "d"}
_CLASS = {"c", "class"}
_IGNORED = {"i", "ignore", "m", "meta", "w", "weight"}
_PREFIXED = re.compile(r"([cmiw][CDNST]?|[CDNST][cmiw]?)#(.+)")


def _kind(word: str) -> DeclaredKind | None:
    return "category" if word in _DISCRETE else "text" if word in _TEXT else None


def _role(flags: set[str]) -> DeclaredRole | None:
    return "label" if flags & _CLASS else "ignored" if flags & _IGNORED else None


def _flags(row: Sequence[str]) -> list[set[str]]:
    return [{flag for flag in cell.split() if "=" not in flag} for cell in row]


def read_header_rows(
    rows: Sequence[Sequence[str]], request: ReadRequest
) -> tuple[TableSchema, int, int] | None:
    """Read Orange's header rows of names, types and roles, or return None if there are none.

    Returns the schema, the number of filled header rows, and the number of blank ones that end it.
    """
    if len(rows) < 3 or not 1 < len(rows[1]) <= len(rows[0]) or len(rows[2]) > len(rows[0]):
        return None
    if " " not in rows[1][0] and cells.is_number(rows[1][0]):  # spares a wide table the rest
        return None
    names, legacy = [cells.clean(name) for name in rows[0]], request.legacy
    roles = _flags(rows[1])
    flags = set().union(*roles)
    if not legacy and "class" in flags and flags <= _CLASS | _IGNORED:  # the row of types was blank
        return (
            _schema(names, dict(enumerate(DeclaredColumn(role=_role(x)) for x in roles)), False),
            2,
            0,
        )
    types = [cell.strip() for cell in rows[1]]
    roles = _flags(rows[2])
    flags = set().union(*roles)
    if not legacy and ("class" in flags or {"numeric", "categorical"} & set(types)):
        types = [_SYNONYMS.get(kind, kind) for kind in types]
    if not any(types) or not all(kind in _TYPES or " " in kind for kind in types):
        return None
    if not flags <= _CLASS | _IGNORED:
        # The row of roles was blank, if numbers follow where they are declared.
        below = [cell for kind, cell in zip(types, rows[2], strict=False) if kind in _NUMERIC]
        all_words = not below and request.options.rules != "old" and _only_declares(types, rows[2:])
        if not (all_words or any(map(cells.is_number, below))):
            return None
        roles = []
    elif not flags or (all(roles) and "class" not in flags):  # a table of one-letter codes
        return None
    kinds = [_kind("d" if " " in kind else kind) for kind in types]  # a list of values
    pairs = zip_longest(kinds, map(_role, roles))
    columns = {at: DeclaredColumn(kind, role) for at, (kind, role) in enumerate(pairs)}
    return _schema(names, columns, legacy), 3 if roles else 2, 0 if roles else 1


def _only_declares(types: list[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether a row is types and no sample: each is a type's name, or lists its column's values."""
    columns = ({cell.strip() for cell in column} for column in zip(*body, strict=False))
    return all(
        kind not in values and (kind in _TYPES - {""} or values - cells.MISSING <= {*kind.split()})
        for kind, values in zip(types, columns, strict=False)
    )


def read_prefixed_names(names: Sequence[str], request: ReadRequest) -> TableSchema | None:
    """Read names that carry their types and roles, as in "cD#species".

    Returns None if none does.
    """
    unknown = {"w", "N"} if request.legacy else {"N"} if request.options.rules == "old" else set()
    marked = {
        at: match
        for at, name in enumerate(names)
        if (match := _PREFIXED.fullmatch(name)) and unknown.isdisjoint(match[1])
    }
    if not marked:
        return None
    return _schema(
        [marked[at][2] if at in marked else name for at, name in enumerate(names)],
        {
            at: DeclaredColumn(_kind(match[1].strip("cmiw").lower()), _role(set(match[1])))
            for at, match in marked.items()
        },
        request.legacy,
    )


def _schema(names: list[str], columns: dict[int, DeclaredColumn], legacy: bool) -> TableSchema:
    schema = TableSchema(names, columns)
    if legacy:
        columns.update({at: replace(columns[at], role=None) for at in schema.labels[1:]})
    elif schema.labels:  # the file has chosen, so its categories are features however many
        unflagged = [at for at, column in columns.items() if column.nominal and not column.role]
        columns.update({at: DeclaredColumn("category", "feature") for at in unflagged})
    return schema
