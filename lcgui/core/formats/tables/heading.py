"""What a file says about its columns."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from lcgui.core.formats.tables import cells

LABEL_NAMES = frozenset(("label", "labels", "class", "classes", "classlabel", "target", "targets"))
_ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid)|id[\s_.-].*|index|idx|row[\s_.]?(names?|num(ber)?|no|id)?"
    r"|unnamed: 0(\.\d)?|#|s\.? ?no\.?|sample code number)|.*[a-z](Id|ID)"
)

Kind = Literal["number", "category", "text", "date"]
Role = Literal["label", "feature", "ignored"]


def is_id_name(name: str) -> bool:
    if not _ID_NAME.fullmatch(name):
        return False
    return cells.name_key(name).removesuffix("id") not in LABEL_NAMES


@dataclass(frozen=True)
class Declared:
    """What a format declares of one column. Whatever is None is worked out from the cells."""

    kind: Kind | None = None
    """Categories may be written as numbers. Free text is no feature. Dates count days from 1970."""
    role: Role | None = None
    categories: tuple[str, ...] | None = None
    """A category's values, in order. `parts_of` then takes its cells exactly as they are."""

    def __post_init__(self) -> None:
        if self.kind not in (None, *get_args(Kind)) or self.role not in (None, *get_args(Role)):
            raise ValueError(f"Unknown kind or role in {self}")
        if self.categories is not None and self.kind != "category":
            raise ValueError(f"Only a category has categories, unlike {self}")

    @property
    def nominal(self) -> bool:
        return self.kind == "category"


_UNDECLARED = Declared()


@dataclass
class Heading:
    names: list[str] | None = None
    declared: dict[int, Declared] = field(default_factory=dict)
    """By the column's place."""
    all_features: bool = False
    """Whether the format declares every column but the label to be a numeric feature."""
    numbered: bool = False
    """Whether the reader made `names` up, as "feature 1" and so on."""
    decimal: cells.Decimal = "."
    recorded: dict[str, Any] = field(default_factory=dict)
    """Fields of the data's `Layout`, which the reader of its test set finds in `Request.like`."""
    notes: list[str] = field(default_factory=list)

    def of(self, column: int) -> Declared:
        return self.declared.get(column, _UNDECLARED)

    @property
    def labels(self) -> list[int]:
        """Of several class columns, one is to be chosen, and the others are no features."""
        return [at for at, column in self.declared.items() if column.role == "label"]

    @property
    def label(self) -> int | None:
        return self.labels[0] if len(self.labels) == 1 else None

    @property
    def named(self) -> bool:
        return self.names is not None and not self.numbered
