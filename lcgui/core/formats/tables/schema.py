"""What a file says about its columns."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from lcgui.core.formats.tables import cells

LABEL_NAMES = frozenset(("label", "labels", "class", "classes", "classlabel", "target", "targets"))
_ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid)|id[\s_.-].*|index|idx|row[\s_.]?(names?|num(ber)?|no|id)?"
    r"|unnamed: 0(\.\d)?|#|s\.? ?no\.?|sample code number)|.*[a-z](Id|ID)"
)
_NUMBER_NAME = re.compile(
    r"(account|acct|applicant|application|booking|card|case|claim|client|contract|cust(omer)?"
    r"|emp(loyee)?|invoice|loan|member|order|participant|passenger|patient|person|policy|record"
    r"|ref(erence)?|reg(istration)?|respondent|roll|sample|serial|sl|sr|student|subject"
    r"|transaction|user)(id|no|nr|nbr|num|number|#)"
)

DeclaredKind = Literal["number", "category", "text", "date"]
DeclaredRole = Literal["label", "feature", "ignored"]


def is_id_name(name: str) -> bool:
    return is_plain_id_name(name) or _NUMBER_NAME.fullmatch(cells.name_key(name)) is not None


def is_plain_id_name(name: str) -> bool:
    """Whether a name has a word such as "id". `is_id_name` also takes such as CLIENTNUM."""
    if not _ID_NAME.fullmatch(name):
        return False
    return cells.name_key(name).removesuffix("id") not in LABEL_NAMES


@dataclass(frozen=True)
class DeclaredColumn:
    """What a format declares of one column. Whatever is None is worked out from the cells."""

    kind: DeclaredKind | None = None
    """The column's type.

    Categories may be written as numbers, free text is never a feature, and dates count days from
    1970.
    """
    role: DeclaredRole | None = None
    categories: tuple[str, ...] | None = None
    """The allowed values, in order. If they are given, `parts_of` does not parse the cells."""

    def __post_init__(self) -> None:
        if self.kind not in (None, *get_args(DeclaredKind)) or self.role not in (
            None,
            *get_args(DeclaredRole),
        ):
            raise ValueError(f"Unknown kind or role in {self}")
        if self.categories is not None and self.kind != "category":
            raise ValueError(f"Only a category has categories, unlike {self}")

    @property
    def nominal(self) -> bool:
        return self.kind == "category"


_UNDECLARED = DeclaredColumn()


@dataclass
class TableSchema:
    """The names of a table's columns, and what its file declares about them."""

    names: list[str] | None = None
    declared: dict[int, DeclaredColumn] = field(default_factory=dict)
    """What is declared of each column, by its index."""
    all_features: bool = False
    """Whether the format declares every column but the label to be a numeric feature."""
    numbered: bool = False
    """Whether the reader made `names` up, as "feature 1" and so on."""
    decimal: cells.DecimalMark = "."
    layout_fields: dict[str, Any] = field(default_factory=dict)
    """Fields to set in the data's `Layout`.

    The test set's reader gets them in `ReadRequest.like`.
    """
    notes: list[str] = field(default_factory=list)
    exact_ids: dict[int, np.ndarray] = field(default_factory=dict)
    """The cells of id columns that parsing would change, such as "007" and very long numbers."""
    old_rules: bool = False
    """Whether it is read for an old saved project or model: see `ReadOptions.rules`."""

    def of(self, column: int) -> DeclaredColumn:
        return self.declared.get(column, _UNDECLARED)

    @property
    def labels(self) -> list[int]:
        """The columns that are declared as classes.

        If there are several, the user chooses one and the others are left out.
        """
        return [at for at, column in self.declared.items() if column.role == "label"]

    @property
    def label(self) -> int | None:
        return self.labels[0] if len(self.labels) == 1 else None

    @property
    def named(self) -> bool:
        return self.names is not None and not self.numbered
