"""Classes from a table that lists the pictures, such as labels.csv."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.images import listing, set_names
from lcgui.core.formats.images.image_file import is_picture
from lcgui.core.formats.images.set_names import SetRole
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing import roles
from lcgui.core.formats.tables.class_names import clean_labels
from lcgui.core.formats.tables.reading import delimited, workbook
from lcgui.core.formats.tables.table import Table

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".csv.gz", ".csv.zip")
_has_label_name = re.compile(r"label|truth|annotation", re.IGNORECASE).search
_has_id_name = re.compile(r"(?<!val)id\b|file|image|(?<!un)name|path", re.IGNORECASE).search
_is_submission = re.compile(r"submission|submit", re.IGNORECASE).search
_PREDICTED = "prediction"
"""The column that `lcgui predict` writes. A table that has it holds predictions, not labels."""

Label = float | str | None


def _keys(name: float | str) -> list[tuple[str, float | str]]:
    """Return the lookup keys of a picture's name: with its folder, and then without.

    The name is parsed as a cell is, so 007.png matches 7.
    """
    if not isinstance(name, str):
        return [("", name)]
    *above, last = name.lower().replace("\\", "/").rsplit("/", 2)
    stem = last.rpartition(".")[0] if is_picture(last) else last
    parsed = cells.parse(stem)
    key = parsed if parsed == parsed else stem  # "nan" is a name here
    return [(above[-1], key), ("", key)] if above else [("", key)]


class _PictureIndex:
    """Finds the pictures of one set by the ids in a table."""

    def __init__(self, files: Sequence[str], role: SetRole | None) -> None:
        self._role = role
        self._indices: dict[tuple[str, float | str], int] = {}
        for picture, file in enumerate(files):
            for key in _keys(file):
                self._indices[key] = -1 if key in self._indices else picture

    def find(self, name: float | str) -> int:
        """Return the picture's index, or -1 if there is no such picture or there are several."""
        if self._role and isinstance(name, str) and ("/" in name or "\\" in name):
            folders = re.split(r"[/\\]", name)[:-1]
            if {set_names.role_in_name(folder) for folder in folders} - {None, self._role}:
                return -1
        return next((self._indices[key] for key in _keys(name) if key in self._indices), -1)


@dataclass(frozen=True)
class LabelTable:
    """A table that lists some pictures."""

    path: Path
    table: Table
    ids: int
    """The column that names the pictures."""
    picture_indices: np.ndarray
    """The index of each row's picture, or -1."""
    count: int
    first: int
    """The index of the picture that the header names, or -1.

    If there is one, the header is really a row of data.
    """

    @property
    def others(self) -> list[int]:
        return [x for x in range(self.table.width) if x != self.ids and not self.table.is_empty(x)]


def candidates(folders: Sequence[Path], role: SetRole | None) -> list[Path]:
    """The tables in these folders that may be about a set, the likeliest first."""
    found = []
    for folder in folders:
        for file in listing.top_level_files(folder, (*_SUFFIXES, ".txt")):
            name = file.rpartition(os.sep)[2].lower()
            if not name.endswith(".txt") or _has_label_name(name):
                file_role = set_names.role_in_name(Path(file).name)
                if not _is_submission(name) and (file_role in (None, role) or not role):
                    found.append(
                        ((file_role != (role or "train"), not _has_label_name(name)), Path(file))
                    )
    return [path for _, path in sorted(found, key=lambda each: each[0])]


def _read_label_table(
    path: Path, index: _PictureIndex, count: int, options: ReadOptions
) -> Task[LabelTable | None]:
    source = Source(path)
    reader = workbook.FORMAT if workbook.FORMAT.recognises(source) else delimited.FORMAT
    table = yield from reader.read(source, ReadRequest(options=replace(options, label=None)))
    if _PREDICTED in table.names:
        return None
    yield from table.compute_min_max()
    best, found = (0, False, False), None
    for column in range(table.width):
        values = yield from table.values(column)
        indices = np.array([*map(index.find, values.values), -1])[values.codes]
        matched = len(np.unique(indices[indices >= 0]))
        # Numbers match numbered pictures by chance, so something must say that they are ids.
        is_text, named = column in table.text_columns, bool(_has_id_name(table.names[column]))
        may_be_ids = (
            is_text or named or _has_label_name(path.name) or set_names.role_in_name(path.name)
        )
        if (
            may_be_ids
            and (matched, is_text, named) > best
            and 2 * matched >= (min(count, table.rows) or 1)
        ):
            first = index.find(table.names[column]) if table.schema.named else -1
            best, found = (
                (matched, is_text, named),
                LabelTable(path, table, column, indices, count, first),
            )
        if matched == count and column in table.text_columns:
            break
    return found


def find(
    tables: Sequence[Path], files: Sequence[str], role: SetRole | None, options: ReadOptions
) -> Task[LabelTable | None]:
    """Return the first of the tables that lists the pictures and has another column."""
    index = _PictureIndex(files if tables else (), role)
    for path in tables:
        try:
            found = yield from _read_label_table(path, index, len(files), options)
        except LcguiError:
            if _has_label_name(path.name) and path.suffix.lower() != ".txt":
                raise
            continue
        if found and found.others:
            return found
    return None


def _one_hot(found: LabelTable) -> list[Label] | None:
    """Return each row's class if the classes are one-hot encoded, and otherwise None."""
    table, others = found.table, found.others
    if len(others) < 2 or table.text_columns & set(others):
        return None
    marks = np.column_stack([table.numbers(column) for column in others])
    if not (np.isin(marks, (0, 1)).all() and (marks.sum(1) == 1).all()):
        return None
    return [table.names[others[at]] for at in marks.argmax(1)]


def labels(found: LabelTable, options: ReadOptions) -> Task[tuple[list[Label], str | None]]:
    """Return each picture's class or None, and the name of the column that gave the classes."""
    table, name = found.table, None
    given: list[Label] = [None] * found.count
    rows = None if options.label else _one_hot(found)
    if rows is None:
        column = found.others[0]
        if options.label or len(found.others) > 1:
            plan = yield from roles.choose(table, replace(options, drop=(table.names[found.ids],)))
            if plan.label is None:  # as a plain error, since pictures have no columns to preview
                raise LcguiError(str(plan.label_error))
            column = plan.label
        values, _ = clean_labels((yield from table.values(column)))
        rows = [None if code < 0 else values.values[code] for code in values.codes.tolist()]
        name = table.names[column]
        if found.first >= 0:
            given[found.first], name = cells.parse(name), None
    for row, (picture, label) in enumerate(zip(found.picture_indices.tolist(), rows, strict=True)):
        if picture >= 0 and label is not None:
            if given[picture] not in (None, label):
                raise LcguiError(
                    f"{table.location(row, found.ids)}: this picture has a second class. Each "
                    "picture must have one."
                )
            given[picture] = label
    return given, name
