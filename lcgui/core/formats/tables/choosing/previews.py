"""What the window shows of a table when the user chooses its columns."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from lcgui.core.base.words import counted
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.parsed import Table

_ROWS = 12
_AT_EACH_END = 300
"""Of a wide table, this many of the first and of the last columns are listed."""


@dataclass(frozen=True)
class ColumnRole:
    name: str
    """As `ReadOptions` takes it."""
    role: Literal["label", "used", "left out"]
    detail: str = ""
    """Why it is left out, how it is encoded, or what is wrong with it."""


@dataclass(frozen=True)
class Preview:
    name: str
    columns: tuple[ColumnRole, ...]
    rows: tuple[tuple[str, ...], ...]
    """The first few."""
    total_rows: int
    candidates: tuple[str, ...] = ()
    """The likely labels, when none could be chosen."""

    @cached_property
    def listed(self) -> dict[int, ColumnRole]:
        """The columns to show, by their places."""
        last = len(self.columns) - 1
        return {at: x for at, x in enumerate(self.columns) if min(at, last - at) < _AT_EACH_END}

    @property
    def label(self) -> str | None:
        return next((x.name for x in self.listed.values() if x.role == "label"), None)

    @property
    def label_choices(self) -> dict[str, str]:
        """Each name that may be chosen as the label, with its caption. The likely come first."""
        likely = {name: f"{name} (likely)" for name in self.candidates}
        return likely | {x.name: x.name for x in self.listed.values() if x.name not in likely}

    def summary(self, reason: str) -> str:
        count = len(self.columns)
        text = f"{self.name} has {self.total_rows:,} rows and {count:,} columns. {reason}"
        if len(self.listed) < count:
            text += f" The first and last {_AT_EACH_END} are listed."
        return text

    def first_cells(self, column: int) -> str:
        return ",  ".join(cells[column][:20] or "–" for cells in self.rows[:6])

    def chosen(self, options: ReadOptions, label: str | None, used: Collection[str]) -> ReadOptions:
        """The options that were previewed, changed to give this label and these listed columns."""
        drop, keep = set(options.drop), set(options.keep)
        for column in self.listed.values():
            name, was_used = column.name, column.role != "left out"
            if name == label:
                drop.discard(name)
                keep.discard(name)
            elif name not in used:
                keep.discard(name)
                if was_used:
                    drop.add(name)
            elif not was_used:
                drop.discard(name)
                keep.add(name)
        return replace(options, label=label, drop=tuple(sorted(drop)), keep=tuple(sorted(keep)))


def preview_of(table: Table, plan: Plan) -> Preview:
    return Preview(
        table.source,
        tuple(_role(name, at, plan) for at, name in enumerate(table.names)),
        tuple(tuple(table.texts(row)) for row in range(min(table.rows, _ROWS))),
        table.rows,
        tuple(plan.unsure.candidates) if plan.unsure else (),
    )


def _role(name: str, column: int, plan: Plan) -> ColumnRole:
    if column == plan.label:
        return ColumnRole(name, "label")
    if column in plan.left_out:
        return ColumnRole(name, "left out", plan.left_out[column])
    if column in plan.categories:
        values = counted(len(plan.categories[column]), "value")
        return ColumnRole(name, "used", f"one-hot encoded, {values}")
    return ColumnRole(name, "used", str(plan.faults.get(column, "numbers")))
