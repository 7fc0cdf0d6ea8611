"""The column that says which rows of a table are its test set."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.mixed_columns import without_missing_words
from lcgui.core.formats.tables.schema import LABEL_NAMES
from lcgui.core.formats.tables.table import Table

_TRAIN = {"train", "training", "trainset", "trainingset"}
_TEST = {"test", "testing", "testset", "holdout"}
_VALIDATION = {"val", "valid", "validation", "validate", "dev", "eval"}
_SET_NAMES = _TRAIN | _TEST | _VALIDATION
_TRUE, _FALSE = {"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"}
_FLAG = re.compile(
    r"(is|in|for)(train|test)(ing)?(set|data)?|(train|test)(ing)?(set|flag|mask|split)|train"
)
"""Matches the name of a yes-or-no column that marks the test rows, such as is_train.

"test" and "training" alone do not match, since they often name a result or a course.
"""
HINT = re.compile(
    rb"(?im)(?:^|[,;|\t\"' ])(?:i[sn]|for)?[_.-]?(?:train|test)(?:ing)?"
    rb"[_.-]?(?:set|data|flag|mask|split)?(?:[,;|\t\"'\r]|$)"
)
"""A quick search of a file's text. If it finds nothing, no column marks the test rows."""


@dataclass(frozen=True)
class SplitColumn:
    column: int
    marks: tuple[str, ...]
    """The cells that mark a test row, as `cells.name_key` gives them."""
    is_test: np.ndarray
    """A boolean for each row: whether it is a test row."""


def find_split(table: Table, columns: Iterable[int]) -> Task[SplitColumn | None]:
    for at in columns:
        name = table.names[at].lower()
        flag = ("train" in name or "test" in name) and _FLAG.fullmatch(cells.name_key(name))
        named = at in table.text_columns and not _SET_NAMES.isdisjoint(
            map(_key, table.first_words(at))
        )
        if not (flag or named) or cells.name_key(name) in LABEL_NAMES:
            continue
        split = yield from _split(table, at, bool(flag))
        # With most rows outside it, "train" is a treatment or a way to travel.
        if split and (name != "train" or split.is_test.mean() <= 0.5):
            return split
    return None


def given_split(table: Table, column: int) -> Task[SplitColumn]:
    if split := (yield from _split(table, column, True)):
        return split
    raise LcguiError(
        f"{table.source}: {table.title(column)} does not mark the test rows. It must hold train "
        "and test, or 1 and 0."
    )


def split_by_marks(table: Table, column: int, marks: Collection[str]) -> Task[SplitColumn]:
    values = yield from table.values(column)
    is_test = [_key(value) in marks for value in values.values]
    return SplitColumn(column, tuple(sorted(marks)), np.array([*is_test, False])[values.codes])


def _split(table: Table, column: int, flag: bool) -> Task[SplitColumn | None]:
    found = set(map(_key, without_missing_words((yield from table.values(column))).values[:20]))
    marks: set[str] = set()
    if found & _TRAIN and found <= _SET_NAMES:
        marks = found & _TEST or found & _VALIDATION
    elif flag and found & _TRUE and found & _FALSE and found <= _TRUE | _FALSE:
        for_test = re.search("test|val|hold", table.names[column], re.IGNORECASE)
        marks = _TRUE if for_test else _FALSE
    return (yield from split_by_marks(table, column, marks)) if marks else None


def _key(value: float | str) -> str:
    return cells.name_key(cells.to_text(value))
