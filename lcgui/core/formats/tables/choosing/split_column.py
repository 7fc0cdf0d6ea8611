"""The column that says which rows of a table are its test set."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.mixed_columns import without_gaps
from lcgui.core.formats.tables.heading import LABEL_NAMES
from lcgui.core.formats.tables.parsed import Table

_TRAIN = {"train", "training", "trainset", "trainingset"}
_TEST = {"test", "testing", "testset", "holdout"}
_VALIDATION = {"val", "valid", "validation", "validate", "dev", "eval"}
_PARTS = _TRAIN | _TEST | _VALIDATION
_TRUE, _FALSE = {"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"}
_FLAG = re.compile(
    r"(is|in|for)(train|test)(ing)?(set|data)?|(train|test)(ing)?(set|flag|mask|split)|train"
)
"""Not "test" or "training" alone, which are as often a result or a course."""
HINT = re.compile(
    rb"(?im)(?:^|[,;|\t\"' ])(?:i[sn]|for)?[_.-]?(?:train|test)(?:ing)?"
    rb"[_.-]?(?:set|data|flag|mask|split)?(?:[,;|\t\"'\r]|$)"
)
"""Text without this has no such column."""


@dataclass(frozen=True)
class Split:
    column: int
    marks: tuple[str, ...]
    """The cells that mark a test row, as `cells.name_key` gives them."""
    tested: np.ndarray
    """(rows,) bool"""


def find_split(table: Table, columns: Iterable[int]) -> Task[Split | None]:
    for at in columns:
        name = table.names[at].lower()
        flag = ("train" in name or "test" in name) and _FLAG.fullmatch(cells.name_key(name))
        named = at in table.wordy and not _PARTS.isdisjoint(map(_key, table.first_words(at)))
        if not (flag or named) or cells.name_key(name) in LABEL_NAMES:
            continue
        split = yield from _split(table, at, bool(flag))
        # With most rows outside it, "train" is a treatment or a way to travel.
        if split and (name != "train" or split.tested.mean() <= 0.5):
            return split
    return None


def given_split(table: Table, column: int) -> Task[Split]:
    if split := (yield from _split(table, column, True)):
        return split
    raise LcguiError(
        f"{table.source}: {table.title(column)} does not mark the test rows. It must hold train "
        "and test, or 1 and 0."
    )


def marked(table: Table, column: int, marks: Collection[str]) -> Task[Split]:
    values = yield from table.values(column)
    tested = [_key(value) in marks for value in values.values]
    return Split(column, tuple(sorted(marks)), np.array([*tested, False])[values.codes])


def _split(table: Table, column: int, flag: bool) -> Task[Split | None]:
    found = set(map(_key, without_gaps((yield from table.values(column))).values[:20]))
    marks: set[str] = set()
    if found & _TRAIN and found <= _PARTS:
        marks = found & _TEST or found & _VALIDATION
    elif flag and found & _TRUE and found & _FALSE and found <= _TRUE | _FALSE:
        for_test = re.search("test|val|hold", table.names[column], re.IGNORECASE)
        marks = _TRUE if for_test else _FALSE
    return (yield from marked(table, column, marks)) if marks else None


def _key(value: float | str) -> str:
    return cells.name_key(cells.shown(value))
