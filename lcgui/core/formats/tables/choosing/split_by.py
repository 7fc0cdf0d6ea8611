"""Finding the columns that a table is split by: a repeating id, and the date that orders it."""

import re

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.groups import Groups
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.schema import is_id_name
from lcgui.core.formats.tables.table import Table

Given = int | str | None
"""A column that the user named, or "none". None is to be worked out."""

_INDIVIDUAL = re.compile(
    r"(patient|subject|subj|participant|speaker|person|individual|user|customer|client|student"
    r"|employee|volunteer|writer|animal|mouse)(id|no|nr|nbr|num|number|code|name|#)?"
)
_TIME_NAME = re.compile(r"time|date|year|month|week|day")
_NUMBERED = re.compile(r"(.+)[-_./ ](\d{1,3})")
"""An id with a counter, such as S01_3 for the third recording of the subject S01."""
_LEAST_INDIVIDUALS, _LEAST_GROUPS, _LEAST_NAMES, _LEAST_TIMES = 3, 10, 15, 10
_LEAST_NUMERIC_DATE = 19_000_101
"""Dates that are written as numbers, as 20240131 or in seconds since 1970, are at least this."""
_MOST_CHOICES, _FIRST_ROWS = 50, 5000


def choose(
    table: Table, plan: Plan, classes: np.ndarray, group: Given, time: Given
) -> Task[dict[int, str]]:
    """Set the plan's groups. Return the columns that give them, each with why it is no feature.

    An id comes before a date that is only worked out, since a group may have rows at all times.
    """
    if plan.label is not None and plan.label in (group, time):
        raise LcguiError(
            f"{table.title(plan.label)} is the label, so it cannot also split the rows."
        )
    _offer(table, plan)
    reasons: dict[int, str] = {}
    if isinstance(group, int):
        values, shared = yield from _id_values(table, group)
        plan.groups = _by_value(values.codes, shared)
        if not 0 < plan.groups.numbers.max() < table.rows - 1:
            cause = (
                "has a different value in every row"
                if plan.groups.numbers.any()
                else "has only one value"
            )
            raise LcguiError(f"{table.title(group)} {cause}, so it makes no groups to split by.")
    elif group is None and not isinstance(time, int):
        group, plan.groups = yield from _find_id(table, plan, classes)
    if isinstance(group, int) and group in plan.used:
        reasons[group] = "it says which rows belong together"
    if time is None:
        ordered = (at for at in plan.time_choices if _orders_table(table, plan, at, classes))
        time = next(ordered, None)
    if isinstance(time, int):
        times, title = _times(table, plan, time), table.title(time)
        if not np.fmin.reduce(times) < np.fmax.reduce(times):
            why = f" It was left out: {plan.left_out[time]}." if time in plan.left_out else ""
            raise LcguiError(f"{title} has no dates or numbers to order the rows by.{why}")
        plan.groups = _by_time(times, title, plan.groups)
        reasons[time] = "it gives the rows' order in time"
    return reasons


@np.errstate(invalid="ignore")  # an infinite value gets its own error later
def _offer(table: Table, plan: Plan) -> None:
    """List the columns that could be a time, and those that could make groups."""
    if not table.schema.named and not table.text_columns and table.width > _MOST_CHOICES:
        return
    low, high = table.min_max
    others = [at for at in range(table.width) if at != plan.label]
    numeric = [at for at in others if at not in table.text_columns and low[at] < high[at]]
    named = (at for at in numeric if _TIME_NAME.search(table.names[at].lower()))
    plan.time_choices = sorted({*plan.dates, *named})[:_MOST_CHOICES]
    whole = [at for at in numeric if low[at] % 1 == high[at] % 1 == 0][:_MOST_CHOICES]
    first_rows = table.block(np.arange(min(table.rows, _FIRST_ROWS)), whole).T
    repeating = [at for at, x in zip(whole, first_rows, strict=True) if not _never_repeats(x)]
    for at in sorted(table.text_columns.intersection(others))[:_MOST_CHOICES]:
        words = next(part.words[at] for part in table.parts if at in part.words)
        repeating += [at] * bool(words.counts.max(initial=0) > 1 or _has_counters(table, at))
    plan.group_choices = sorted(repeating)[:_MOST_CHOICES]


def _by_value(codes: np.ndarray, shared: str) -> Groups:
    """Group the rows by their codes. A row with a gap is a group of its own."""
    return Groups(np.where(codes < 0, codes.max() + (codes < 0).cumsum(), codes), shared)


def _find_id(
    table: Table, plan: Plan, classes: np.ndarray
) -> Task[tuple[int | None, Groups | None]]:
    """Find an id that repeats. One that is named for an individual comes first."""
    keys = {at: cells.name_key(table.names[at]) for at in range(table.width) if at != plan.label}
    individuals = [at for at, key in keys.items() if _INDIVIDUAL.fullmatch(key)]
    ids = [at for at in sorted(plan.left_out) if is_id_name(table.names[at])]
    if not table.schema.named and plan.ids is not None and plan.ids not in table.text_columns:
        ids.append(plan.ids)
    counted = [at for at in sorted(plan.left_out) if _has_counters(table, at)]
    for at in dict.fromkeys([*individuals, *ids, *counted]):
        if at not in table.text_columns and _never_repeats(table.numbers(at)):
            continue
        values, shared = yield from _id_values(table, at)
        if at not in (*individuals, *ids) and shared == table.title(at):
            continue  # only its counters made it a candidate
        groups = _by_value(values.codes, shared)
        if _are_groups(values, at in individuals, at in ids) and _can_split(groups, classes):
            return at, groups
    return None, None


def _id_values(table: Table, column: int) -> Task[tuple[Factorized, str]]:
    """Return an id's values, and words for them. If counters make them unique, those are cut."""
    values, title = (yield from table.values(column)), table.title(column)
    if not _has_counters(table, column) or values.counts.max() > 1:
        return values, title
    stems = [x[1] if (x := _NUMBERED.fullmatch(str(y))) else y for y in values.values]
    return values.renamed(stems), f"start of {title}"


@np.errstate(invalid="ignore")  # an infinite value gets its own error later
def _never_repeats(numbers: np.ndarray) -> bool:
    """Whether a column of numbers has no value twice, or is a measurement and so no id."""
    first = numbers[:_FIRST_ROWS]
    return bool((first % 1 > 0).any() or all(np.diff(np.sort(x)).all() for x in (first, numbers)))


def _has_counters(table: Table, column: int) -> bool:
    """Whether a column's first words end in a counter that starts again, as in S01_1 and S02_1."""
    words = next((x.words[column].values[:300] for x in table.parts if column in x.words), [])
    found = [match for word in words if (match := _NUMBERED.fullmatch(word))]
    return len(found) == len(words) > 2 * len({match[2] for match in found}) > 2


def _are_groups(values: Factorized, is_individual: bool, is_id: bool) -> bool:
    """Whether the values stand for individuals, and not for a few kinds or for single rows."""
    counts = values.counts
    if counts.max(initial=0) < 2:
        return False
    if not is_individual:
        return len(counts) >= _LEAST_GROUPS and counts.max() <= len(values.codes) / 4
    # A column named subject may hold maths and history, and one named student 0 and 1.
    coded = is_id or all(re.search(r"\d", str(value)) for value in values.values[:20])
    return len(counts) >= (_LEAST_INDIVIDUALS if coded else _LEAST_NAMES)


def _can_split(groups: Groups, classes: np.ndarray) -> bool:
    """Whether most rows are of a class that is in several groups. Else the groups are classes."""
    one_group = np.empty(classes.max() + 2, groups.numbers.dtype)
    one_group[classes] = groups.numbers
    in_several = np.zeros(len(one_group), bool)
    in_several[classes[one_group[classes] != groups.numbers]] = True
    return bool(in_several[classes].mean() > 0.5)


def _times(table: Table, plan: Plan, column: int) -> np.ndarray:
    return plan.dates[column].days if column in plan.dates else table.numbers(column)


@np.errstate(invalid="ignore")  # an infinite value gets its own error later
def _orders_table(table: Table, plan: Plan, column: int, classes: np.ndarray) -> bool:
    """Whether the table is in the order of this column's dates, oldest or newest first.

    It may start again now and then, as with one town's days after another's.
    """
    if column not in plan.dates and not table.min_max[0][column] >= _LEAST_NUMERIC_DATE:
        return False
    times = _times(table, plan, column)
    known = ~np.isnan(times)
    times, steps = times[known], np.diff(times[known])
    against, along = sorted((np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)))
    if along < _LEAST_TIMES - 1 or against > along / 50 or known.mean() < 0.9:
        return False
    is_time_of_day = against > 0 and times.min() >= 0 and times.max() <= 1
    # If the earlier rows have one class, the table is sorted by class and nothing could train.
    earlier = classes[known][times <= np.quantile(times[:: len(times) // 1000 + 1], 0.6)]
    return not is_time_of_day and len(np.bincount(earlier + 1)[1:].nonzero()[0]) > 1


def _by_time(times: np.ndarray, title: str, groups: Groups | None) -> Groups:
    """Group the rows of each time. A row with no time counts as the earliest.

    If there are groups already, they are put in the order of their first times, unless most rows
    are in groups that last long.
    """
    order = np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1]
    if groups is None:
        return Groups(order, time=title)
    size = groups.numbers.max() + 1
    first, last = np.full(size, len(order)), np.zeros(size, int)
    np.minimum.at(first, groups.numbers, order)
    np.maximum.at(last, groups.numbers, order)
    if np.median((last - first)[groups.numbers]) > order.max() / 10:
        return groups
    return Groups(first.argsort(kind="stable").argsort()[groups.numbers], groups.shared, title)
