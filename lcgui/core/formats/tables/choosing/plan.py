"""The outcome of choosing a table's columns, which is all that encoding is told."""

from collections import defaultdict
from dataclasses import dataclass, field

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.date_columns import DateColumn
from lcgui.core.formats.tables.choosing.label import AmbiguousLabelError
from lcgui.core.formats.tables.choosing.split_column import Split
from lcgui.core.formats.tables.parsed import Table


@dataclass
class Plan:
    """How a table becomes samples. Columns are given by their places in the file."""

    label: int | None = None
    used: list[int] = field(default_factory=list)
    categories: dict[int, tuple[str, ...]] = field(default_factory=dict)
    dates: dict[int, DateColumn] = field(default_factory=dict)
    left_out: dict[int, str] = field(default_factory=dict)
    """The reason for each."""
    faults: dict[int, LcguiError] = field(default_factory=dict)
    """What stops a used column from being read."""
    unsure: AmbiguousLabelError | None = None
    label_choices: list[int] = field(default_factory=list)
    """Likeliest first."""
    split: Split | None = None
    """Its column is among those left out."""
    testing: bool = False
    """Whether the samples are the rows that `split` marks, or the others."""
    na_names: list[int] = field(default_factory=list)
    ids: int | None = None
    notes: list[str] = field(default_factory=list)


def left_out_notes(table: Table, plan: Plan) -> list[str]:
    by_reason = defaultdict(list)
    for at, why in sorted(plan.left_out.items()):
        if not table.is_padding(at) and not (plan.split and at == plan.split.column):
            by_reason[why].append(table.names[at])
    return [f"Left out {cells.listed(names)}: {why}." for why, names in by_reason.items()]
