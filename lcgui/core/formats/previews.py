"""What the window shows of a table when the user chooses its columns."""

from dataclasses import dataclass
from typing import Literal

from lcgui.core.dataset import ReadOptions
from lcgui.core.formats.columns import Plan, choose
from lcgui.core.formats.table import Table
from lcgui.core.tasks import Task
from lcgui.core.words import counted

_ROWS = 12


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


def preview_of(table: Table, options: ReadOptions) -> Task[Preview]:
    yield from table.measure()
    plan = yield from choose(table, options)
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
