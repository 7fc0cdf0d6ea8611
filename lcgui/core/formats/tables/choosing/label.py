"""Which column is the label."""

from collections.abc import Sequence

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.heading import LABEL_NAMES
from lcgui.core.formats.tables.parsed import Table

_LIKELY_NAMES = frozenset(("y", "outcome", "diagnosis", "species", "survived", "churn"))
"""Names that mark the label only if the column also looks like classes."""
_FEW = 50


class AmbiguousLabelError(LcguiError):
    """The file does not show which column is the label. `candidates` names the likely ones."""

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def find_label(table: Table, usable: Sequence[int]) -> Task[tuple[int, str]]:
    """The label's column among those that are not ids or dropped, and the reason for it."""
    if table.heading.label is not None:
        return table.heading.label, "as the format declares"
    keys = {at: cells.name_key(table.names[at]) for at in usable} if table.heading.names else {}
    tied = [at for at, key in keys.items() if key in LABEL_NAMES]
    if not tied:
        for at, key in keys.items():
            if key in _LIKELY_NAMES and (yield from _likeness(table, at)) >= (
                3 if key == "y" else 1
            ):
                tied.append(at)
        # A column named y beside one named x is a coordinate.
        tied = [at for at in tied if keys[at] != "y" or "x" not in keys.values()]
    if len(tied) == 1:
        return tied[0], "going by its name"
    if not tied:
        likeness = {}
        for at in dict.fromkeys([*usable[:1], *usable[-1:]]):
            likeness[at] = yield from _likeness(table, at)
        best = max(likeness.values(), default=0)
        tied = [at for at in likeness if likeness[at] == best]
        if best == 3 and len(tied) == 2:
            tied = [at for at in tied if not _on_a_shared_scale(table, at, tied)]
        if best < 2:
            inner = yield from _inner_candidates(table, usable)
            if inner or not best:
                raise _no_label(table, inner, tied)
        if len(tied) == 1:
            return tied[0], "which looks most like classes"
    names = [table.names[at] for at in tied]
    raise AmbiguousLabelError(
        f"{table.source}: the label could be {' or '.join(map(cells.quoted, names))}. "
        "Choose it with --label, giving a column's name or number, first or last.",
        names,
    )


def _on_a_shared_scale(table: Table, column: int, ends: list[int]) -> bool:
    """Whether an end is in a run of ratings, 1 to 10 say, and the other has fewer values."""
    other = ends[column == ends[0]]
    step = 1 if column < other else -1
    run = [column + step * away for away in range(4)]
    if abs(other - column) < len(run) or any(len(set(bound[run])) > 1 for bound in table.extent):
        return False
    return len(np.unique(table.numbers(column))) > len(np.unique(table.numbers(other)))


def _inner_candidates(table: Table, usable: Sequence[int]) -> Task[list[int]]:
    inner = []
    for at in dict.fromkeys([*usable[:25], *usable[-25:]]):
        if (yield from _likeness(table, at)) >= 3:
            inner.append(at)
    return inner


def _no_label(table: Table, inner: list[int], ends: list[int]) -> AmbiguousLabelError:
    names = [table.names[at] for at in inner or ends]
    hint = f" It could be {cells.listed(names)}." if inner else ""
    return AmbiguousLabelError(
        f"{table.source}: neither the first nor the last column looks like classes.{hint} "
        "Choose the label with --label, giving a column's name or number.",
        names,
    )


def _likeness(table: Table, column: int) -> Task[int]:
    """How much a column looks like classes, from 0 (not at all) to 4 (text with few values)."""
    if column not in table.wordy:
        start = table.numbers(column)[: 4 * limits.CLASSES]
        if len(np.unique(start)) > limits.CLASSES + 1:
            return 0
    values = yield from table.values(column)
    distinct, rows = len(values.values), int(values.counts.sum())
    if not 0 < distinct <= limits.CLASSES:
        return 0
    words = [isinstance(value, str) and not cells.marks_a_gap(value) for value in values.values]
    text = values.counts[words].sum() * 2 > rows or all(isinstance(x, str) for x in values.values)
    whole = all(isinstance(value, str) or value.is_integer() for value in values.values)
    if distinct == 1:
        return 1 if text or whole else 0
    if text:
        return 4 if distinct <= _FEW and (distinct < rows or rows < 4) else 2
    if whole and distinct <= _FEW and distinct * 2 <= rows:
        return 3
    repeats = distinct * 5 <= rows and (whole or distinct <= 10)
    return 2 if repeats or (whole and distinct <= 3) else 0
