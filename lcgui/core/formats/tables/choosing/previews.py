"""What the window shows of a table and of each of its columns."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import TYPE_OPTIONS, ReadOptions
from lcgui.core.formats.tables import cells, dates
from lcgui.core.formats.tables.choosing.date_columns import UNKNOWN_ORDER
from lcgui.core.formats.tables.choosing.label_score import CONSTANT, value_scores
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.table import Table

RoleName = Literal["label", "feature", "left out", "split"]
TypeName = Literal["number", "date", "categories", "text"]
GivenType = Literal["number", "categories", "text"]

_COMMONEST = 3
_ROWS = 50
AT_EACH_END = 300
"""How many of a wide table's first columns, and of its last, are listed."""


@dataclass(frozen=True)
class ColumnRole:
    name: str
    """The column's name, as `ReadOptions` takes it."""
    role: RoleName
    """What the column is used for. "split" means that it marks the test rows."""
    detail: str = ""
    """Why it is left out, how it is encoded, or what is wrong with it."""
    type: TypeName = "number"
    values: str = ""
    """Its range, or its commonest values. This and `gaps` are set for listed columns only."""
    gaps: int = 0
    could_be_label: bool = False

    @property
    def in_use(self) -> bool:
        return self.role in ("label", "feature")

    def role_text(self, is_label: bool, used: bool) -> str:
        """Describe the column's role after the user has made these choices."""
        if is_label:
            return "label"
        role = "feature" if used else "left out"
        unchanged = used == self.in_use and self.detail not in ("", "numbers")
        return f"{role}: {self.detail}" if unchanged else role


@dataclass(frozen=True)
class Preview:
    name: str
    columns: tuple[ColumnRole, ...]
    rows: tuple[tuple[str, ...], ...]
    """The first few rows, in the listed columns."""
    total_rows: int
    candidates: tuple[str, ...] = ()
    """The likely labels, when none could be chosen."""
    ranked: tuple[str, ...] = ()
    """The columns that could be the label, as in `Layout.label_choices`."""

    @cached_property
    def listed(self) -> dict[int, ColumnRole]:
        """The columns to show, by their indices."""
        return {at: self.columns[at] for at in _listed(len(self.columns))}

    @property
    def label(self) -> str | None:
        return next((x.name for x in self.listed.values() if x.role == "label"), None)

    @property
    def label_choices(self) -> dict[str, str]:
        """Each name that may be chosen as the label, with its caption. The likely come first."""
        likely = {name: f"{name} (may be the label)" for name in self.candidates}
        return likely | {x.name: x.name for x in self.listed.values() if x.name not in likely}

    @property
    def has_dates(self) -> bool:
        """Whether any column holds dates, including one left out because its order is unknown."""
        return any(x.type == "date" or UNKNOWN_ORDER in x.detail for x in self.columns)

    def summary(self, reason: str) -> str:
        count = len(self.columns)
        text = f"{self.name} has {self.total_rows:,} rows and {count:,} columns. {reason}"
        if len(self.listed) < count:
            text += f" The first and last {AT_EACH_END} are listed."
        return text

    @property
    def first_rows(self) -> tuple[list[str], list[list[str]]]:
        """The listed columns' names, and their first cells."""
        rows = [[cell[:30] for cell in row] for row in self.rows]
        return [column.name for column in self.listed.values()], rows

    def chosen(
        self,
        options: ReadOptions,
        label: str | None,
        used: Collection[str],
        types: Mapping[str, GivenType] = {},
    ) -> ReadOptions:
        """Return `options`, changed to give this label and to use these of the listed columns.

        `types` has the new type of each column in `used` whose type the user changed.
        """
        keeping = ("keep", *TYPE_OPTIONS.values())
        lists = {each: set(map(self._name, getattr(options, each))) for each in ("drop", *keeping)}
        for column in self.listed.values():
            name, was_used = column.name, column.in_use
            leaves: tuple[str, ...] = ()
            joins = None
            if name == label:
                leaves = tuple(lists)
            elif name not in used:
                leaves, joins = keeping, "drop" if was_used else None
            elif name in types:
                leaves, joins = tuple(lists), TYPE_OPTIONS[types[name]]
            elif not was_used:
                leaves, joins = ("drop",), "keep"
            for each in leaves:
                lists[each].discard(name)
            if joins:
                lists[joins].add(name)
        changes: dict[str, Any] = {each: tuple(sorted(names)) for each, names in lists.items()}
        return replace(options, label=label, **changes)

    def _name(self, given: str) -> str:
        """Return the name of a column that was given by its number, or in other letter case."""
        names, key = [column.name for column in self.columns], cells.name_key(given)
        if given in names:
            return given
        matching = (name for name in names if cells.name_key(name) == key)
        numbered = (name for at, name in enumerate(names, 1) if str(at) == given)
        return next(matching, next(numbered, given))


def _listed(width: int) -> list[int]:
    return sorted({*range(width)[:AT_EACH_END], *range(width)[-AT_EACH_END:]})


def preview_of(table: Table, plan: Plan) -> Task[Preview]:
    listed = _listed(table.width)
    scores = value_scores(table, listed)
    possible = {*plan.label_choices}
    possible |= {at for at in listed if scores[at] > CONSTANT and at not in plan.left_out}
    possible -= {*plan.dates, *plan.words}
    counts = yield from table.map_parts(lambda at: table.parts[at].count_non_numbers())
    missing = np.sum(counts, axis=0).tolist()
    columns = []
    for at, name in enumerate(table.names):
        if at in scores:
            kind, values, filled = _summarise(table, at, plan)
        else:
            kind, values, filled = _type(table, at, plan), "", missing[at]
        columns.append(
            ColumnRole(name, *_role(at, plan), kind, values, missing[at] - filled, at in possible)
        )
        if at % 2000 == 0 or (table.rows > 10_000 and at in table.text_columns):
            yield Progress(at, table.width, f"Reading the columns of {table.source}")
    return Preview(
        table.source,
        tuple(columns),
        tuple(tuple(table.texts(row, listed)) for row in range(min(table.rows, _ROWS))),
        table.rows,
        tuple(plan.label_error.candidates) if plan.label_error else (),
        tuple(table.names[at] for at in plan.label_choices),
    )


def _role(column: int, plan: Plan) -> tuple[RoleName, str]:
    if column == plan.label:
        return "label", ""
    if column in plan.left_out:
        marks = plan.split is not None and column == plan.split.column
        return "split" if marks else "left out", plan.left_out[column]
    if column in plan.errors:
        return "feature", str(plan.errors[column])
    if column in plan.words:
        return "feature", f"counts of {counted(len(plan.words[column]), 'word')}"
    if column in plan.categories:
        detail = f"one-hot encoded, {counted(len(plan.categories[column]), 'value')}"
    else:
        detail = "days since 1970" if column in plan.dates else "numbers"
    return "feature", detail + ", and “was missing”" * (column in plan.marked)


def _type(table: Table, column: int, plan: Plan) -> TypeName:
    """Return a column's type without reading its cells, as is done for unlisted columns."""
    if column in plan.dates:
        return "date"
    return (
        "categories"
        if column in plan.categories
        else "text"
        if column in table.text_columns or column in plan.words
        else "number"
    )


def _summarise(table: Table, column: int, plan: Plan) -> tuple[TypeName, str, int]:
    """Return a column's type, a summary of its values, and the number of its cells that are words.

    The summary is its range or its commonest values.
    """
    if column in plan.dates:
        days = plan.dates[column].days
        span = _range_text(dates.to_text(np.nanmin(days)), dates.to_text(np.nanmax(days)))
        as_words = ~np.isnan(days) & np.isnan(table.numbers(column))
        return "date", span, int(np.count_nonzero(as_words))
    low, high = (float(bound[column]) for bound in table.min_max)
    counts = Counter(table.word_counts(column))
    categorical = (
        column in (plan.label, plan.split and plan.split.column) or column in plan.categories
    )
    if not categorical and (not counts or (low <= high and all(map(cells.means_missing, counts)))):
        return (
            "text" if column in plan.words else "number",
            _range_text(_short_number(low), _short_number(high)) if low <= high else "",
            0,
        )
    commonest_word = counts.most_common(1)
    words = [part.words[column] for part in table.parts if column in part.words]
    if low <= high:
        numbers = table.numbers(column)
        values, times = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        common = np.argsort(-times, kind="stable")[: limits.CLASSES + 1]
        counts.update({cells.to_text(float(values[at])): int(times[at]) for at in common})
    many = len(counts) > limits.CLASSES
    texts = [
        cells.quoted(word) if many or not categorical else f"{word[:30]} ({count:,})"
        for word, count in (counts.most_common(_COMMONEST) if categorical else commonest_word)
    ]
    more = len(counts) - len(texts)
    rest = " and many more" if many else f" and {more:,} more" if more else ""
    filled = sum(int(each.counts.sum()) for each in words)
    return "categories" if categorical else "text", ", ".join(texts) + rest, filled


def _short_number(number: float) -> str:
    return cells.to_text(number) if number.is_integer() else f"{number:.6g}"


def _range_text(least: str, most: str) -> str:
    return least if least == most else f"{least} to {most}"
