"""Stata's .dta files, through pandas."""

import re
from typing import Any, BinaryIO

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import unpack
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.reading import typed
from lcgui.core.formats.tables.reading.typed import TypedColumn
from lcgui.core.formats.tables.table import Table

_START = re.compile(rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01\x00")
_BATCH_CELLS = 1_000_000


def read(source: Source, request: ReadRequest) -> Task[Table]:
    with (yield from source.seekable()) as file, unpack.library_errors(source.name, "Stata"):
        columns, labels = yield from _contents(source.name, file)
        notes: list[str] = []
        found = ((name, _typed(name, x, labels[name], notes)) for name, x in columns.items())
        table = yield from typed.table_of(source.name, found)
    table.schema.notes += notes
    return table


def _contents(source: str, file: BinaryIO) -> Task[tuple[dict[str, np.ndarray], dict[str, Any]]]:
    """Return each column's values, and the labels of those values if it has any."""
    import pandas as pd

    with pd.read_stata(file, iterator=True, convert_categoricals=False) as reader:
        names = list(reader.variable_labels())
        # pandas has no public API for the number of rows, or for each column's set of labels.
        rows, label_sets = reader._nobs, reader._lbllist
        limits.check_size(source, rows, len(names) - 1)
        step = max(_BATCH_CELLS // len(names), 2000)
        frames = []
        for start in range(0, max(rows, 1), step):
            frames.append(reader.read(step) if rows else reader.read())
            yield Progress(start, rows, f"Reading {source}")
        labels = reader.value_labels()
    columns = {name: np.concatenate([each[name].to_numpy() for each in frames]) for name in names}
    return columns, dict(zip(names, map(labels.get, label_sets), strict=True))


def _typed(
    name: str, values: np.ndarray, labels: dict[int, str] | None, notes: list[str]
) -> TypedColumn:
    """Make a column categorical if at least half of its values have labels.

    A measurement with labels for a few values, such as a top code, stays a number, with a note.
    """
    if labels and values.dtype.kind in "iuf":
        present = np.unique(values[~np.isnan(values)])
        labelled = [value for value in present.tolist() if value in labels]
        if 2 * len(labelled) >= len(present):
            names = [labels.get(value) or typed.as_text(value) for value in present.tolist()]
            codes = np.where(np.isnan(values), -1, np.searchsorted(present, values))
            return typed.of_categories(codes, names)
        if labelled:
            meanings = cells.quoted_list([f"{typed.as_text(x)} = {labels[x]}" for x in labelled])
            notes.append(
                f"In {cells.quoted(name)}, the labelled values {meanings} are used as numbers. "
                "If they mean “no answer”, make them missing in Stata, with mvdecode."
            )
    return typed.of_array(values)


FORMAT = Format("Stata", lambda source: bool(_START.match(source.head)), read)
