"""The role of each column of a table: the label, a number, categories, or left out and why."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from lcgui.core import limits
from lcgui.core.dataset import ReadOptions
from lcgui.core.errors import LcguiError
from lcgui.core.formats import cells
from lcgui.core.formats.labels import LABEL_NAMES, AmbiguousLabelError, find_label, one_spelling
from lcgui.core.formats.table import Coded, Table
from lcgui.core.tasks import Progress, Task

MOST_CATEGORIES = 20
_ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid)|id[\s_.-].*|index|idx|row[\s_.]?(names?|num(ber)?|no|id)?"
    r"|unnamed: 0(\.\d)?|#|s\.? ?no\.?|sample code number)|.*[a-z](Id|ID)"
)
_DIGIT = re.compile(r"\d")
_IDENTIFIER = "it only tells the rows apart"
_DROPPED = "as asked"
_UNIQUE = "its text is unique to each row"
_CONSTANT = "it has only one value"
_MANY = f"it is text with more than {MOST_CATEGORIES} values"


@dataclass
class Plan:
    """How a table becomes samples. Columns are given by their places in the file."""

    label: int | None = None
    used: list[int] = field(default_factory=list)
    categories: dict[int, tuple[str, ...]] = field(default_factory=dict)
    left_out: dict[int, str] = field(default_factory=dict)
    """The reason for each."""
    faults: dict[int, LcguiError] = field(default_factory=dict)
    """What stops a used column from being read."""
    unsure: AmbiguousLabelError | None = None
    notes: list[str] = field(default_factory=list)


def choose(table: Table, options: ReadOptions) -> Task[Plan]:
    """Give each column its role. Faults are recorded and not raised, so a preview can show them."""
    plan = Plan()
    keep = set(find_columns(table, options.keep))
    plan.left_out = {at: why for at, why in _not_features(table).items() if at not in keep}
    plan.left_out |= dict.fromkeys(find_columns(table, options.drop), _DROPPED)
    for count, at in enumerate(sorted(table.wordy | table.heading.nominal), 1):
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
        plan.notes.append(f"The label is {title(table, plan.label)}, {why}.")
        for roles in (plan.left_out, plan.categories, plan.faults):
            roles.pop(plan.label, None)
    except AmbiguousLabelError as error:
        plan.unsure = error
    plan.used = [at for at in range(table.width) if at != plan.label and at not in plan.left_out]
    return plan


def _may_label(table: Table, column: int, plan: Plan) -> bool:
    """Text with one value or with many is no feature, but it may be the classes."""
    why = plan.left_out.get(column)
    if why in (None, _MANY, _CONSTANT) or (why == _UNIQUE and table.rows < 10):
        return True
    return why != _DROPPED and cells.name_key(table.names[column]) in LABEL_NAMES


def title(table: Table, column: int) -> str:
    return cells.quoted(table.names[column]) if table.heading.names else table.names[column]


def find_columns(table: Table, wanted: Iterable[str]) -> list[int]:
    """Columns from their names in any letter case, their numbers from 1, "first" or "last"."""
    wanted = list(wanted)
    if not wanted:
        return []
    last = next((at for at in reversed(range(table.width)) if not is_padding(table, at)), 0)
    first = next((at for at in range(table.width) if not is_padding(table, at)), 0)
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


def is_padding(table: Table, column: int) -> bool:
    """Whether a column has neither a name nor a value, as after a separator at each row's end."""
    names = table.heading.names
    return not (names and names[column]) and table.is_empty(column)


def _not_features(table: Table) -> dict[int, str]:
    heading = table.heading
    if heading.all_features:
        return {}
    low, high = table.extent
    reasons = {
        at: "it is empty" for at in np.flatnonzero(np.isnan(low)).tolist() if table.is_empty(at)
    }
    reasons |= dict.fromkeys(heading.ignored, "the file marks it as no feature")
    for at, name in enumerate(heading.names or ()):
        measured = name.lower() == "index" and (np.modf(table.numbers(at))[0] > 0).any()
        if _ID_NAME.fullmatch(name) and not _is_class_id(name) and not measured:
            reasons[at] = "it is named as an id"
    counting = np.isin(low, (0, 1)) & (high >= table.rows - 1) & (high <= table.rows)
    first = next((at for at in range(table.width) if not table.is_empty(at)), 0)
    suspects = {first, *np.flatnonzero(counting)[:50].tolist()} - table.wordy - reasons.keys()
    if {"x", "y"} <= {name.lower() for name in heading.names or ()}:  # points may lie in a row
        suspects = {at for at in suspects if table.names[at].lower() not in ("x", "y")}
    found = [at for at in suspects if _identifies_rows(table, at, at == first)]
    if table.width - len(reasons) - len(found) >= 2:  # a label and a feature are left
        reasons |= dict.fromkeys(found, _IDENTIFIER)
    return reasons


def _is_class_id(name: str) -> bool:
    return cells.name_key(name).removesuffix("id") in LABEL_NAMES


def _identifies_rows(table: Table, column: int, first: bool) -> bool:
    names = table.heading.names
    if first and names and not names[column]:  # the index that pandas or R writes
        return True
    low, high = (bound[column] for bound in table.extent)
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
    others = np.nan_to_num(table.extent[1][column + 1 :])
    return bool(not names and serial and len(others) > 5 and others.max() < 1e4)


def _classify(table: Table, column: int, keep: bool, plan: Plan) -> Task[None]:
    """Give a role to a column that holds words or is declared as categories."""
    nominal = column in table.heading.nominal
    words = yield from table.words(column)
    numbers = int(np.count_nonzero(~np.isnan(table.numbers(column))))
    if not nominal and not keep and _numbers_as_text(words):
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
            f"{table.source}: {title(table, column)} has {distinct:,} different values; "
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


def _numbers_as_text(words: Coded) -> bool:
    """Whether these are measurements that could not be read, and would be lost as free text."""
    some = words.values[:100]
    many = len(some) > MOST_CATEGORIES or len(some) * 2 > words.counts.sum() > 4
    return sum(map(cells.is_ambiguous, some)) * 2 > len(some) or (many and cells.share_a_unit(some))


def without_gaps(column: Coded) -> Coded:
    """With the words that mark a missing number, such as "-", taken out."""
    if len(column.values) > limits.CLASSES:
        return column
    return column.renamed(
        [None if isinstance(x, str) and cells.marks_a_gap(x) else x for x in column.values]
    )


def is_stray(table: Table, column: int, words: Coded, numbers: int) -> Task[bool]:
    """Whether words among numbers are slips, and not categories ("5more") or codes ("A/5 21")."""
    count = int(words.counts.sum())
    if table.heading.all_features or any(map(cells.is_ambiguous, words.values[:100])):
        return True
    if count >= numbers or (count * 4 > numbers and len(words.values) > MOST_CATEGORIES):
        return False
    if words.counts.min() < max(2, table.rows / 50):
        return True
    return len((yield from table.values(column)).values) > MOST_CATEGORIES


def stray_word(
    table: Table, column: int, words: Coded, advice: str = "Correct it, or use --drop on the column"
) -> LcguiError:
    rows = np.flatnonzero(words.codes >= 0)
    word = words.values[words.codes[rows[0]]]
    cause = f"is not a number, in a column of numbers. {advice}"
    if table.heading.all_features:
        cause = "is not a number"
    elif len(rows) > 1 and cells.share_a_unit(words.values[:100]):
        cause = "is a number with a unit. Move the unit to the header, or use --drop on the column"
    if cells.is_ambiguous(word):
        cause = "could be a decimal or a number of thousands. Write thousands with no separator"
    more = f" The column has {len(rows):,} such cells." if len(rows) > 1 else ""
    return LcguiError(f"{table.place(rows[0], column)}: {cells.quoted(word)} {cause}.{more}")
