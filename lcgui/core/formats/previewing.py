"""Reading a table to look at it, and not to train on it."""

from pathlib import Path

import numpy as np

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.source import PastedSource, Source
from lcgui.core.formats.tables.choosing import roles
from lcgui.core.formats.tables.choosing.previews import Preview, preview_of
from lcgui.core.formats.tables.encoding import samples
from lcgui.core.formats.tables.encoding.hiding import without_test_rows
from lcgui.core.formats.tables.schema import is_id_name
from lcgui.core.formats.tables.table import Table


def _table(source: Path | str, options: ReadOptions) -> Task[Table]:
    opened = PastedSource("Pasted cells", source) if isinstance(source, str) else Source(source)
    table = yield from formats._content(opened, ReadRequest(options=options))
    if not isinstance(table, Table):
        raise LcguiError(f"{opened.name} holds pictures, and not a table.")
    return table


def preview(source: Path | str, options: ReadOptions, locked: np.ndarray | None) -> Task[Preview]:
    table = yield from _table(source, options)
    plan = yield from roles.choose(table, options)
    return (yield from preview_of(*(yield from without_test_rows(table, plan, locked))))


def read_cells(path: Path, count: int) -> Task[tuple[list[str] | None, list[list[str]]]]:
    """Return a table's header, if it has one, and its first `count` columns as text."""
    table, columns = (yield from _table(path, ReadOptions())), []
    for at in range(min(count, table.width)):
        columns.append(list((yield from samples._ids(table, at, np.ones(table.rows, bool))).values))
    if table.schema.names is None and is_id_name(columns[0][0]):  # as in id,0,1,2
        return table.texts(0), [column[1:] for column in columns]
    return table.schema.names, columns
