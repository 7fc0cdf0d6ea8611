"""Orange's headers, which declare each column's type and role."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.heading import Declared, Heading, Kind, Role

_DISCRETE = {"d", "discrete"}
_TEXT = {"s", "string", "text"}
_NUMERIC = {"c", "continuous"}
_TYPES = _DISCRETE | _TEXT | _NUMERIC | {"", "t", "time"}
_CLASS = {"c", "class"}
_IGNORED = {"i", "ignore", "m", "meta", "w", "weight"}
_PREFIXED = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(.+)")


def _kind(word: str) -> Kind | None:
    return "category" if word in _DISCRETE else "text" if word in _TEXT else None


def _role(flags: set[str]) -> Role | None:
    return "label" if flags & _CLASS else "ignored" if flags & _IGNORED else None


def declared(rows: Sequence[Sequence[str]]) -> tuple[Heading, int] | None:
    """The heading and its number of rows, if the rows begin with names, types and roles."""
    if len(rows) < 3 or not 1 < len(rows[1]) <= len(rows[0]) or len(rows[2]) > len(rows[0]):
        return None
    types = [cell.strip() for cell in rows[1]]
    if not any(types) or not all(kind in _TYPES or " " in kind for kind in types):
        return None
    roles = [{flag for flag in cell.split() if "=" not in flag} for cell in rows[2]]
    flags = set().union(*roles)
    if not flags <= _CLASS | _IGNORED:
        # The row of roles was blank, if numbers follow where they are declared.
        below = [cell for kind, cell in zip(types, rows[2], strict=False) if kind in _NUMERIC]
        if not any(map(cells.is_number, below)):
            return None
        roles = []
    elif not flags or (all(roles) and "class" not in flags):  # a table of one-letter codes
        return None
    kinds = [_kind("d" if " " in kind else kind) for kind in types]  # a list of values
    pairs = zip_longest(kinds, map(_role, roles))
    columns = {at: Declared(kind, role) for at, (kind, role) in enumerate(pairs)}
    heading = Heading([cells.clean(name) for name in rows[0]], columns)
    return heading, 3 if roles else 2


def one_row(names: Sequence[str]) -> Heading | None:
    """The heading, if names carry their types and roles, as in "cD#species"."""
    marked = {at: match for at, name in enumerate(names) if (match := _PREFIXED.fullmatch(name))}
    if not marked:
        return None
    return Heading(
        [marked[at][2] if at in marked else name for at, name in enumerate(names)],
        {
            at: Declared(_kind(match[1].strip("cmi").lower()), _role(set(match[1])))
            for at, match in marked.items()
        },
    )
