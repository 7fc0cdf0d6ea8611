"""The role of each column of a table: the label, a number, categories, or left out and why."""

import re
from collections.abc import Iterable

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.label import AmbiguousLabelError, find_label
from lcgui.core.formats.tables.choosing.not_features import not_features
from lcgui.core.formats.tables.choosing.plan import Plan, left_out_notes
from lcgui.core.formats.tables.choosing.strays import (
    MOST_CATEGORIES,
    is_stray,
    numbers_as_text,
    stray_word,
    without_gaps,
)
from lcgui.core.formats.tables.class_names import one_spelling
from lcgui.core.formats.tables.heading import LABEL_NAMES
from lcgui.core.formats.tables.parsed import Table

_DIGIT = re.compile(r"\d")
_DROPPED = "as asked"
_UNIQUE = "its text is unique to each row"
_CONSTANT = "it has only one value"
_MANY = f"it is text with more than {MOST_CATEGORIES} values"


def choose(table: Table, options: ReadOptions) -> Task[Plan]:
    """Give each column its role. Faults are recorded and not raised, so a preview can show them."""
    yield from table.measure()
    plan = Plan()
    keep = set(find_columns(table, options.keep))
    plan.left_out = {at: why for at, why in not_features(table).items() if at not in keep}
    plan.left_out |= dict.fromkeys(find_columns(table, options.drop), _DROPPED)
    nominal = {at for at, column in table.heading.declared.items() if column.nominal}
    for count, at in enumerate(sorted(table.wordy | nominal), 1):
        if at not in plan.left_out:
            yield from _classify(table, at, at in keep, plan)
        if count % 200 == 0 or table.rows > 10_000:
            yield Progress(0, 0, f"Reading the columns of {table.source}")
    try:
        if options.label is not None:
            plan.label, why = find_columns(table, [options.label])[0], _DROPPED
        else:
            usable = [at for at in range(table.width) if _may_label(table, at, plan)]
            plan.label, why = yield from find_label(table, usable)
        plan.notes.append(f"The label is {table.title(plan.label)}, {why}.")
        for roles in (plan.left_out, plan.categories, plan.faults):
            roles.pop(plan.label, None)
    except AmbiguousLabelError as error:
        plan.unsure = error
    plan.used = [at for at in range(table.width) if at != plan.label and at not in plan.left_out]
    return plan


def check(table: Table, plan: Plan) -> None:
    """Raise what stops the plan from being carried out."""
    if table.width == 1:
        raise LcguiError(
            f"{table.source} has one column. A table needs a label and at least one feature, "
            "separated by commas, semicolons, tabs or spaces."
        )
    for fault in (*plan.faults.values(), plan.unsure):
        if fault is not None:
            raise fault
    if not plan.used:
        reasons = " ".join(left_out_notes(table, plan))
        raise LcguiError(f"{table.source} has no column to use as a feature. {reasons}".strip())


def _may_label(table: Table, column: int, plan: Plan) -> bool:
    """Text with one value or with many is no feature, but it may be the classes."""
    why = plan.left_out.get(column)
    if why in (None, _MANY, _CONSTANT) or (why == _UNIQUE and table.rows < 10):
        return True
    return why != _DROPPED and cells.name_key(table.names[column]) in LABEL_NAMES


def find_columns(table: Table, wanted: Iterable[str]) -> list[int]:
    """Columns from their names in any letter case, their numbers from 1, "first" or "last"."""
    wanted = list(wanted)
    if not wanted:
        return []
    last = next((at for at in reversed(range(table.width)) if not table.is_padding(at)), 0)
    first = next((at for at in range(table.width) if not table.is_padding(at)), 0)
    loose = {str(at + 1): at for at in range(table.width)} | {"first": first, "last": last}
    loose |= {cells.name_key(table.names[at]): at for at in reversed(range(table.width))}
    exact = {name: at for at, name in enumerate(table.names)}
    found = []
    for name in wanted:
        at = exact.get(name, None if name[:1] == "-" else loose.get(cells.name_key(name)))
        if at is None:
            known = f"{cells.listed(table.names, 12)}, or " if table.heading.names else ""
            raise LcguiError(
                f"{table.source} has no column {cells.quoted(name)}. "
                f"Give {known}a number from 1 to {table.width}, first or last."
            )
        found.append(at)
    return found


def _classify(table: Table, column: int, keep: bool, plan: Plan) -> Task[None]:
    """Give a role to a column that holds words or is declared as categories."""
    declared = table.heading.of(column)
    if declared.categories is not None:
        plan.categories[column] = declared.categories
        return
    nominal, keep = declared.nominal, keep or declared.role == "feature"
    words = yield from table.words(column)
    numbers = int(np.count_nonzero(~np.isnan(table.numbers(column))))
    if declared.kind == "number" or (not nominal and not keep and numbers_as_text(words)):
        plan.faults[column] = stray_word(table, column, words)
        return
    if numbers and not nominal:
        words = without_gaps(words)
        if not words.values:
            return
        # A word that stands for a value, such as "5more" or "3+", is common or has a digit.
        values_in_words = words.counts.sum() * 3 >= numbers or all(map(_DIGIT.search, words.values))
        stray = (yield from is_stray(table, column, words, numbers)) or not values_in_words
        if stray and (not keep or table.heading.all_features):
            plan.faults[column] = stray_word(table, column, words)
            return
    values = (yield from table.values(column)) if numbers else words
    distinct = len(values.values)
    if distinct <= limits.CLASSES:
        values = one_spelling(values)[0]
        distinct = len(values.values)
    present = int(values.counts.sum())
    unique = not nominal and present > 2 and (distinct == present or distinct > 0.9 * present > 40)
    if keep and distinct > limits.CLASSES:
        plan.faults[column] = LcguiError(
            f"{table.source}: {table.title(column)} has {distinct:,} different values; "
            f"lcgui encodes at most {limits.CLASSES:,}."
        )
    elif keep or (1 < distinct <= MOST_CATEGORIES and not unique):
        plan.categories[column] = tuple(sorted(map(cells.shown, values.values)))
    elif distinct == 1:
        plan.left_out[column] = _CONSTANT
    elif unique:
        plan.left_out[column] = _UNIQUE
    elif words.values:
        plan.left_out[column] = _MANY
