"""The result of choosing a table's columns, and the input to encoding."""

from collections import defaultdict
from dataclasses import dataclass, field

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.groups import Groups
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.date_columns import DateColumn
from lcgui.core.formats.tables.choosing.label import AmbiguousLabelError
from lcgui.core.formats.tables.choosing.split_column import SplitColumn
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.table import Table


@dataclass
class Plan:
    """How a table becomes samples. Columns are given by their indices in the file."""

    label: int | None = None
    used: list[int] = field(default_factory=list)
    categories: dict[int, tuple[str, ...]] = field(default_factory=dict)
    dates: dict[int, DateColumn] = field(default_factory=dict)
    words: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """The columns of free text, each with its vocabulary."""
    given_numbers: set[int] = field(default_factory=set)
    """The columns that the user asked to read as numbers."""
    marked: set[int] = field(default_factory=set)
    """The columns that get a feature for their missing values."""
    left_out: dict[int, str] = field(default_factory=dict)
    """The columns that are left out, each with its reason."""
    errors: dict[int, LcguiError] = field(default_factory=dict)
    """The columns that are used but cannot be read, each with its error."""
    label_values: Factorized | None = None
    """The label's column, if it has been read already."""
    label_error: AmbiguousLabelError | None = None
    label_choices: list[int] = field(default_factory=list)
    """The columns that could be the label, likeliest first."""
    split: SplitColumn | None = None
    """The column that marks the test rows, if there is one. It is also in `left_out`."""
    testing: bool = False
    """Whether to read the test rows that `split` marks, and not the training rows."""
    na_names: list[int] = field(default_factory=list)
    ids: int | None = None
    groups: Groups | None = None
    """The groups of all the table's rows, if a column gives them."""
    group_choices: list[int] = field(default_factory=list)
    time_choices: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def numeric(self) -> list[int]:
        """The columns in use that hold plain numbers."""
        others = {*self.categories, *self.dates, *self.words}
        return [at for at in self.used if at not in others]


def left_out_notes(table: Table, plan: Plan) -> list[str]:
    by_reason = defaultdict(list)
    for at, why in sorted(plan.left_out.items()):
        if not table.is_padding(at) and not (plan.split and at == plan.split.column):
            by_reason[why].append(table.names[at])
    return [f"Left out {cells.quoted_list(names)}: {why}." for why, names in by_reason.items()]
