"""Choosing each column's role: the label, a feature of some type, or left out for a reason."""

import re
from collections.abc import Iterable

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.choices import Dates
from lcgui.core.data.dataset import TYPE_OPTIONS, ReadOptions
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing import free_text, gaps, given_types, label_copies, split_by
from lcgui.core.formats.tables.choosing.accounting_negatives import convert_negatives
from lcgui.core.formats.tables.choosing.date_columns import DateError, look_like_dates, read_dates
from lcgui.core.formats.tables.choosing.label import (
    MOST_CHOICES,
    AmbiguousLabelError,
    find_label,
    score_columns,
)
from lcgui.core.formats.tables.choosing.mixed_columns import (
    MOST_CATEGORIES,
    are_codes,
    are_typos,
    are_unparsed_numbers,
    not_a_number_error,
    without_missing_words,
)
from lcgui.core.formats.tables.choosing.na_names import na_names
from lcgui.core.formats.tables.choosing.not_features import UNIQUE, id_column, not_features
from lcgui.core.formats.tables.choosing.plan import Plan, left_out_notes
from lcgui.core.formats.tables.choosing.split_column import SplitColumn, find_split, given_split
from lcgui.core.formats.tables.class_names import merge_spellings
from lcgui.core.formats.tables.schema import LABEL_NAMES
from lcgui.core.formats.tables.table import Table

_DIGIT = re.compile(r"\d")
_DROPPED = "as you asked"
_SPLIT = "it marks the test rows"
_CODES = "it holds codes, with too many values for categories"
_CONSTANT = "it has only one value"
_REMARKS = "it has no name, and is almost empty"
_NO_WORDS = "no word is in more than one of its texts"
_MANY = f"it is text with more than {MOST_CATEGORIES} values"


def choose(table: Table, options: ReadOptions) -> Task[Plan]:
    """Give each column its role.

    Errors are recorded and not raised, so that a preview can show them.
    """
    yield from table.compute_min_max()
    plan = Plan()
    plan.na_names = na_names(table, options.na)
    table.resolve_na(plan.na_names)
    # Only an old saved project or model sets `negatives`. It read (1.09) as text.
    if options.negatives == "auto":
        yield from convert_negatives(table, sorted(table.text_columns))
    types, reasons = _given_types(table, options), not_features(table)
    keep = {*find_columns(table, options.keep), *types}
    plan.left_out = {at: why for at, why in reasons.items() if at not in keep}
    plan.left_out |= dict.fromkeys(find_columns(table, options.drop), _DROPPED)
    given = None if options.label is None else find_columns(table, [options.label])[0]
    plan.split = yield from _split(table, options.split, {*keep, *plan.left_out, given})
    if plan.split is not None:
        plan.left_out[plan.split.column] = _SPLIT
    typed = {at for at, x in table.schema.declared.items() if x.kind in ("category", "date")}
    for count, at in enumerate(sorted({*table.text_columns, *typed, *types}), 1):
        if at in plan.left_out:
            continue
        if at in types and at != given:
            yield from _give_type(table, at, types[at], plan)
        else:
            yield from _choose_text_role(table, at, at in keep, options.dates, plan)
        if count % 200 == 0 or table.rows > 10_000:
            yield Progress(0, 0, f"Reading the columns of {table.source}")
    group, time = (
        name if name in (None, "none") else find_columns(table, [name])[0]
        for name in (options.group, options.time)
    )
    usable = [
        at
        for at in range(table.width)
        if _may_be_label(table, at, plan) and at not in (group, time) and at not in types
    ]
    weights = score_columns(table, usable)
    plan.label_choices = list(weights)[:MOST_CHOICES]
    try:
        label, why = find_label(table, usable, weights) if given is None else (given, _DROPPED)
        plan.label = label
        plan.notes.append(f"The label is {table.title(label)}, {why}.")
        for roles in (plan.left_out, plan.categories, plan.dates, plan.words, plan.errors):
            roles.pop(label, None)
        if label not in plan.label_choices:
            plan.label_choices = [label, *plan.label_choices[: MOST_CHOICES - 1]]
    except AmbiguousLabelError as error:
        plan.label_error = error
    plan.used = [at for at in range(table.width) if at != plan.label and at not in plan.left_out]
    plan.ids = id_column(table, {at: reasons.get(at, why) for at, why in plan.left_out.items()})
    training = np.ones(table.rows, bool) if plan.split is None else ~plan.split.is_test
    if plan.label is not None:
        plan.label_values = yield from table.values(plan.label)
        classes = label_copies.codes_of(plan.label_values)
        unfit = yield from split_by.choose(table, plan, classes, group, time)
        if options.rules != "old":
            unfit |= yield from label_copies.find(table, plan, classes)
        _leave_out(plan, {at: why for at, why in unfit.items() if at not in keep})
        training &= classes >= 0
    yield from _choose_words(table, plan, training, keep)
    if options.rules != "old":
        plan.marked = yield from gaps.to_mark(table, plan, training)
    return plan


def _given_types(table: Table, options: ReadOptions) -> dict[int, str]:
    types: dict[int, str] = {}
    for kind, option in TYPE_OPTIONS.items():
        for at in find_columns(table, getattr(options, option)):
            if types.setdefault(at, kind) != kind:
                raise LcguiError(
                    f"{table.title(at)} cannot be read both as {TYPE_OPTIONS[types[at]]} and as "
                    f"{option}. Choose one."
                )
    return types


def _give_type(table: Table, column: int, kind: str, plan: Plan) -> Task[None]:
    if kind == "text":
        plan.words[column] = ()
    elif kind == "categories":
        yield from given_types.as_categories(table, column, plan)
    else:
        plan.given_numbers.add(column)
        yield from given_types.as_numbers(table, column, plan)
        if table.is_empty(column):
            plan.errors[column] = LcguiError(
                f"{table.source}: no cell of {table.title(column)} is a number. Read it as "
                "categories or text, or leave it out."
            )


def _choose_words(table: Table, plan: Plan, rows: np.ndarray, keep: set[int]) -> Task[None]:
    """Choose the vocabulary of each column of free text, from the marked rows."""
    for at in list(plan.words):
        plan.words[at] = yield from free_text.vocabulary(table, at, rows, len(plan.words))
        if not plan.words[at] and at in keep:
            plan.errors[at] = LcguiError(
                f"{table.source}: {table.title(at)} cannot be read as text, since {_NO_WORDS}."
            )
        elif not plan.words[at]:
            plan.left_out[at] = _NO_WORDS
            plan.used.remove(at)
            del plan.words[at]


def _leave_out(plan: Plan, reasons: dict[int, str]) -> None:
    """Leave out some more columns, unless no feature would remain."""
    if used := [at for at in plan.used if at not in reasons]:
        plan.used, plan.left_out = used, plan.left_out | reasons
        for at in reasons:  # the preview still shows which are categories or dates
            plan.errors.pop(at, None)
            plan.words.pop(at, None)


def check(table: Table, plan: Plan) -> None:
    """Raise the first error that stops the plan from being carried out."""
    if table.width == 1:
        raise LcguiError(
            f"{table.source} has one column. A table needs a label and at least one feature, "
            "separated by commas, semicolons, tabs or spaces."
        )
    for error in (*plan.errors.values(), plan.label_error):
        if error is not None:
            raise error
    if not plan.used:
        reasons = " ".join(left_out_notes(table, plan))
        advice = "To count a column's words, read it as text in Data table, or give --text."
        raise LcguiError(f"{table.source} has no column to use as a feature. {reasons} {advice}")


def _split(table: Table, name: str | None, taken: set[int | None]) -> Task[SplitColumn | None]:
    if name is None and not table.schema.all_features:
        free = (at for at in range(table.width) if at not in taken and not table.schema.of(at).role)
        return (
            yield from find_split(table, free if table.schema.named or table.text_columns else ())
        )
    if name is None or name == "none":
        return None
    column = find_columns(table, [name])[0]
    return (yield from given_split(table, column))


def _may_be_label(table: Table, column: int, plan: Plan) -> bool:
    """Whether a column may be the label.

    Text with one value or with many is not a feature, but it may still be the classes.
    """
    why = plan.left_out.get(column)
    if why is None and column not in plan.dates and column not in plan.words:
        is_comments = (
            table.schema.names and not table.schema.names[column] and column in table.text_columns
        )
        return not is_comments or sum(table.word_counts(column).values()) * 4 > table.rows
    if why in (_MANY, _CONSTANT, _CODES) or (why == UNIQUE and table.rows < 10):
        return True
    return why not in (_DROPPED, _SPLIT) and cells.name_key(table.names[column]) in LABEL_NAMES


def find_columns(table: Table, wanted: Iterable[str]) -> list[int]:
    """Find columns by name in any letter case, by number from 1, or as "first" or "last"."""
    wanted = list(wanted)
    if not wanted:
        return []
    last = next((at for at in reversed(range(table.width)) if table.is_data(at)), 0)
    first = next((at for at in range(table.width) if table.is_data(at)), 0)
    normalised = {str(at + 1): at for at in range(table.width)} | {"first": first, "last": last}
    normalised |= {cells.name_key(table.names[at]): at for at in reversed(range(table.width))}
    exact = {name: at for at, name in enumerate(table.names)}
    found = []
    for name in wanted:
        at = exact.get(name, None if name[:1] == "-" else normalised.get(cells.name_key(name)))
        if at is None:
            known = f"{cells.quoted_list(table.names, 12)}, or " if table.schema.names else ""
            raise LcguiError(
                f"{table.source} has no column {cells.quoted(name)}. "
                f"Give {known}a number from 1 to {table.width}, first or last."
            )
        found.append(at)
    return found


def _choose_text_role(
    table: Table, column: int, keep: bool, order: Dates, plan: Plan
) -> Task[None]:
    """Give a role to a column that holds words or is declared as categories."""
    declared = table.schema.of(column)
    if declared.categories is not None:
        plan.categories[column] = declared.categories
        return
    nominal, keep = declared.nominal, keep or declared.role == "feature"
    words = yield from table.words(column)
    if declared.kind == "date":
        plan.dates[column] = yield from read_dates(table, column, words, order)
        return
    numbers = table.count_numbers(column)
    current, filled = not table.schema.old_rules, int(words.counts.sum()) + numbers
    may_be_prose = current and declared.kind != "number" and not table.schema.all_features
    if may_be_prose and numbers * 2 < filled and free_text.is_prose(words, table.rows):
        plan.words[column] = ()
        return
    unnamed = table.schema.names and not table.schema.names[column]
    if current and unnamed and not keep and filled * 20 < table.rows:
        plan.left_out[column] = _REMARKS
        return
    if declared.kind == "number" or (not nominal and not keep and are_unparsed_numbers(words)):
        plan.errors[column] = not_a_number_error(table, column, words)
        return
    row_names = column == 0 and table.schema.names and not table.schema.names[0] and not keep
    skip_dates = numbers or nominal or row_names or order == "text"
    if not skip_dates and look_like_dates(words):
        try:
            plan.dates[column] = yield from read_dates(table, column, words, order)
        except DateError as error:
            if keep or order != "auto":
                plan.errors[column] = error
            else:
                plan.left_out[column] = error.reason
        return
    codes = False
    if numbers and not nominal:
        words = without_missing_words(words)
        if not words.values:
            return
        # A word that stands for a value, such as "5more" or "3+", is common or has a digit.
        values_in_words = words.counts.sum() * 3 >= numbers or all(map(_DIGIT.search, words.values))
        typos = (yield from are_typos(table, column, words, numbers)) or not values_in_words
        codes = not table.schema.all_features and are_codes(words, numbers)
        if typos and not codes and (not keep or table.schema.all_features):
            plan.errors[column] = not_a_number_error(table, column, words)
            return
    values = (yield from table.values(column)) if numbers else words
    distinct = len(values.values)
    if distinct <= limits.CLASSES:
        values = merge_spellings(values)[0]
        distinct = len(values.values)
    present = int(values.counts.sum())
    unique = not nominal and present > 2 and (distinct == present or distinct > 0.9 * present > 40)
    is_flag = current and min(present, table.rows - present) >= gaps.MANY_AT_LEAST  # "yes" or a gap
    if keep and distinct > limits.CLASSES:
        plan.errors[column] = given_types.too_many_categories(table, column, distinct)
    elif keep or (1 < distinct <= MOST_CATEGORIES and not unique) or (distinct == 1 and is_flag):
        plan.categories[column] = tuple(sorted(map(cells.to_text, values.values)))
    elif distinct == 1:
        plan.left_out[column] = _CONSTANT
    elif numbers and words.values and not codes:
        plan.left_out[column] = (
            f"it mixes numbers with text such as {cells.quoted(words.values[0])}"
        )
    elif unique:
        plan.left_out[column] = UNIQUE
    elif words.values:
        plan.left_out[column] = _CODES if codes else _MANY
