"""Orange's headers, which declare each column's type and role."""

import re
from collections.abc import Sequence

from lcgui.core.formats import cells
from lcgui.core.formats.table import Heading

_DISCRETE = {"d", "discrete"}
_TEXT = {"s", "string", "text"}
_NUMERIC = {"c", "continuous"}
_TYPES = _DISCRETE | _TEXT | _NUMERIC | {"", "t", "time"}
_CLASS = {"c", "class"}
_IGNORED = {"i", "ignore", "m", "meta", "w", "weight"}
_PREFIXED = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(.+)")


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
    heading = Heading(
        [cells.clean(name) for name in rows[0]],
        next((at for at, role in enumerate(roles) if role & _CLASS), None),
        frozenset(at for at, kind in enumerate(types) if kind in _DISCRETE or " " in kind),
        frozenset(at for at, role in enumerate(roles) if role & _IGNORED)
        | frozenset(at for at, kind in enumerate(types) if kind in _TEXT),
    )
    return heading, 3 if roles else 2


def one_row(names: Sequence[str]) -> Heading | None:
    """The heading, if names carry their types and roles, as in "cD#species"."""
    marked = {at: match for at, name in enumerate(names) if (match := _PREFIXED.fullmatch(name))}
    if not marked:
        return None
    return Heading(
        [marked[at][2] if at in marked else name for at, name in enumerate(names)],
        next((at for at, match in marked.items() if "c" in match[1]), None),
        frozenset(at for at, match in marked.items() if "D" in match[1]),
        frozenset(at for at, match in marked.items() if set(match[1]) & set("miS")),
    )
