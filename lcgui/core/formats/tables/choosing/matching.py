"""Reading a test file, or a file to predict, the way that the training data was read."""

from collections.abc import Sequence

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Layout
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing import given_types
from lcgui.core.formats.tables.choosing.accounting_negatives import convert_negatives
from lcgui.core.formats.tables.choosing.date_columns import read_dates
from lcgui.core.formats.tables.choosing.mixed_columns import (
    not_a_number_error,
    without_missing_words,
)
from lcgui.core.formats.tables.choosing.not_features import UNIQUE, id_column, not_features
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.choosing.split_column import split_by_marks
from lcgui.core.formats.tables.schema import LABEL_NAMES
from lcgui.core.formats.tables.table import Table


def match(table: Table, like: Layout, request: ReadRequest) -> Task[Plan]:
    """Find the training data's columns in the table.

    They are matched by name if both have names, and otherwise by position.
    """
    labelled = request.labelled
    yield from table.compute_min_max()
    names = [column.name for column in like.columns]
    label = like.label or "label"
    header = list(like.header) or [*names, label]
    positions = _by_name(table, header) if table.schema.named else {}
    missing = [name for name in names if name not in positions]
    if not _should_match_by_name(table, like, len(missing)):
        positions = _by_position(table, header, label, names, labelled)
    elif missing:
        raise LcguiError(
            f"{table.source} has {len(names) - len(missing):,} of the training data's "
            f"{counted(len(names), 'feature')}. It lacks {cells.quoted_list(missing)}. A column "
            "that new data cannot have must be left out of training, with --drop or in the data "
            "table."
        )
    elif (
        label not in positions
        and (own := _declared_label(table)) is not None
        and own not in positions.values()
    ):
        positions[label] = own
    table.resolve_na([positions[name] for name in like.na_names if name in positions])
    plan = Plan(positions.get(label), [positions[name] for name in names])
    if labelled and plan.label is None:
        raise LcguiError(
            f"{table.source} lacks the label column, {cells.quoted(label)}, so it cannot be "
            "scored. To predict its classes, use Model > Apply to a file, or lcgui predict."
        )
    # Only an old saved project or model sets `negatives`. It read (1.09) as text.
    if request.options.negatives == "auto" and table.text_columns:
        pairs = zip(plan.used, like.columns, strict=True)
        numeric = [at for at, x in pairs if x.categories is None and not (x.dates or x.words)]
        yield from convert_negatives(table, numeric, known=True)
        yield from convert_negatives(table, [] if plan.label is None else [plan.label])
    for at, column in zip(plan.used, like.columns, strict=True):
        if column.marks_missing:
            plan.marked.add(at)
        if column.categories is not None:
            plan.categories[at] = column.categories
        elif column.words is not None:
            plan.words[at] = column.words
        elif column.ignores_text:
            yield from given_types.as_numbers(table, at, plan)
        elif column.dates is not None:
            order = request.options.dates if column.dates == "auto" else column.dates
            plan.dates[at] = yield from read_dates(table, at, (yield from table.words(at)), order)
        elif at in table.text_columns:
            words = without_missing_words((yield from table.words(at)))
            if words.values:
                raise not_a_number_error(table, at, words)
    extra = sorted(set(range(table.width)) - set(positions.values()))
    plan.left_out = dict.fromkeys(extra, "the training data lacks it")
    plan.ids = positions.get(like.id_column or "")
    if plan.ids is None or table.is_empty(plan.ids):
        plan.ids = yield from _own_id(table, plan)
    if labelled and like.split is not None and like.split in positions:
        split = yield from split_by_marks(table, positions[like.split], like.test_marks)
        if split.is_test.any():
            plan.split, plan.testing = split, True
    return plan


def _own_id(table: Table, plan: Plan) -> Task[int | None]:
    """Find an id among the columns that the model does not use."""
    unused = set(range(table.width)) - {*plan.used, plan.label}
    reasons = {at: why for at, why in not_features(table).items() if at in unused} if unused else {}
    # In a column that only this file has, different whole numbers are ids too.
    possible = 0 in table.text_columns or (0 in plan.left_out and _is_whole(table.numbers(0)))
    if 0 in unused and possible and id_column(table, reasons) is None:
        different = len((yield from table.values(0)).values)
        reasons |= {0: UNIQUE} if different == table.rows else {}
    return id_column(table, reasons)


def _should_match_by_name(table: Table, like: Layout, missing: int) -> bool:
    """Whether to match by the table's header, which lacks `missing` of the training features."""
    if not table.schema.named:
        return False
    if not like.header:  # drawn or bundled data, whose names came from no file
        return not missing
    if like.named or (like.named is None and not _are_default_names(like.header)):
        return True
    # The training names may be default ones, such as "feature 2". Match a header that uses them
    # by name, unless it only numbers its own columns, perhaps from another start.
    if _are_numbered(table.names, "column", 1):
        return False
    return not missing or (missing < len(like.columns) and not _are_default_names(table.names))


def _are_default_names(names: Sequence[str]) -> bool:
    """Whether these are the names that a reader gives to columns that have none."""
    features = [name for name in names if name != "label"]
    return _are_numbered(names, "column", 1) or any(
        _are_numbered(features, "feature", at) for at in (0, 1)
    )


def _are_numbered(names: Sequence[str], word: str, first: int) -> bool:
    return all(cells.name_key(name) == f"{word}{at}" for at, name in enumerate(names, first))


def _declared_label(table: Table) -> int | None:
    """Return the label's column if the table declares it or names it, and otherwise None."""
    if table.schema.label is not None or table.schema.names is None:
        return table.schema.label
    return next((at for at, x in enumerate(table.names) if cells.name_key(x) in LABEL_NAMES), None)


def _is_whole(numbers: np.ndarray) -> bool:
    return bool((numbers == np.trunc(numbers)).all())


def _by_name(table: Table, header: list[str]) -> dict[str, int]:
    exact = {name: at for at, name in enumerate(table.names)}
    positions = {name: exact[name] for name in header if name in exact}
    taken = set(positions.values())
    normalised = {cells.name_key(name): at for name, at in exact.items() if at not in taken}
    for name in header:
        if name not in positions and cells.name_key(name) in normalised:
            positions[name] = normalised.pop(cells.name_key(name))
    return positions


def _by_position(
    table: Table, header: list[str], label: str, features: list[str], labelled: bool
) -> dict[str, int]:
    width = table.width
    while width > len(header) and table.is_padding(width - 1):
        width -= 1
    declared = _declared_label(table)
    if declared is not None:
        # The table says where its label is, which need not be where the training file had it.
        others = [name for name in header if name != label]
        if len(others) == width - 1:
            others.insert(declared, label)
            return {name: at for at, name in enumerate(others)}
        labelled = True
    choices = [header]
    if not labelled:
        choices += [[name for name in header if name != label], features]
    for names in choices:
        if len(names) == width:
            return {name: at for at, name in enumerate(names)}
    wanted = len(header) - 1
    found = width - 1 if labelled else width
    raise LcguiError(
        f"{table.source} has {counted(found, 'feature' if labelled else 'column')}, "
        f"but the training data has {counted(wanted, 'feature')}"
        + (", not counting the label." if labelled else " and a label.")
    )
