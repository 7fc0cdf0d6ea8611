"""Which column is the label, and how its cells become classes."""

from collections.abc import Sequence
from urllib.parse import quote, unquote

import numpy as np

from lcgui.core import limits
from lcgui.core.errors import LcguiError
from lcgui.core.formats import cells
from lcgui.core.formats.table import Coded, Table
from lcgui.core.tasks import Task

LABEL_NAMES = frozenset(("label", "labels", "class", "classes", "classlabel", "target", "targets"))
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


def classes_of(values: Sequence[float | str]) -> tuple[list, np.ndarray]:
    """The sorted classes of some labels, and the code of each label.

    Classes are ints where every label is a whole number, else floats, else text.
    """
    labels: list
    if any(isinstance(value, str) for value in values):
        labels = [cells.shown(x if isinstance(x, str) else float(x)) for x in values]
    elif all(float(value).is_integer() and abs(float(value)) < 2**63 for value in values):
        labels = [int(value) for value in values]
    else:
        labels = [float(value) for value in values]
    classes = sorted(set(labels))
    index = {label: code for code, label in enumerate(classes)}
    return classes, np.array([index[label] for label in labels], np.int32)


def one_spelling(column: Coded) -> tuple[Coded, list[str]]:
    """Give words that differ only in letter case their commonest spelling. Lists those changed."""
    usual: dict[str, str] = {}
    for code in np.argsort(-column.counts, kind="stable"):
        if isinstance(word := column.values[code], str):
            usual.setdefault(cells.spelling(word), word)
    values = [usual[cells.spelling(x)] if isinstance(x, str) else x for x in column.values]
    changed = [old for old, new in zip(column.values, values, strict=True) if old != new]
    return column.renamed(values) if changed else column, changed


def tidy_labels(column: Coded) -> tuple[Coded, list[str]]:
    """A label column as its author meant it, and the spellings that were merged."""
    values = column.values
    if all(isinstance(value, str) and value.startswith("'") for value in values):
        return column.renamed([unquote(value[1:]) for value in values]), []
    if all(isinstance(value, str) and value.endswith(".") and value[:-1] for value in values):
        column = column.renamed([value[:-1] for value in values])  # C4.5 ends each row so
    return one_spelling(column)


def label_cells(names: Sequence[str]) -> list[str]:
    """Cells that read back as exactly these class names, and that no spreadsheet runs.

    If any name would be misread, all get a spreadsheet's mark for text, a leading apostrophe.
    """
    if all(
        name.isascii() and name.isdigit() and name == cells.shown(float(name)) for name in names
    ):
        return list(names)
    plain = all(
        name[:1].isalpha()
        and name.isprintable()
        and name[-1] != "."
        and cells.meaning(name) == name
        for name in names
    )
    if plain and len(set(map(cells.spelling, names))) == len(names):
        return list(names)
    return [
        f"'{name}"
        if name.isprintable() and unquote(cells.clean(f"'{name}")) == f"'{name}"
        else f"'{quote(name, safe='')}"
        for name in names
    ]
