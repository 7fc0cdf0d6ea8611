"""Spreadsheet workbooks: .xlsx, .xls and .ods."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import unpack
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.reading.footer import drop_footer
from lcgui.core.formats.tables.reading.header import SAMPLE_ROWS, find_table_start
from lcgui.core.formats.tables.table import Table, parts_of

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_TRAIN, _TEST = (
    re.compile(rf"\s*(.*[\s_-])?{part}(ing)?[\s_-]*(set|data(set)?)?\s*", re.IGNORECASE)
    for part in ("train", "test")
)

CellRange = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a first and a last cell, from 0."""


def recognises(source: Source) -> bool:
    zipped = any(name.startswith("xl/") or name == "content.xml" for name in source.members)
    return zipped or source.head.startswith(_OLD_EXCEL)


def read(source: Source, request: ReadRequest) -> Task[Table]:
    return (yield from _read_book(source.name, (yield from unpack.contents(source.path)), request))


def _read_book(source: str, data: bytes, request: ReadRequest) -> Task[Table]:
    import python_calamine

    with unpack.library_errors(source, "a workbook"):
        merges = True
        if zipfile.is_zipfile(io.BytesIO(data)):
            archive = zipfile.ZipFile(io.BytesIO(data))
            _check_size(source, archive)
            merges = "content.xml" not in archive.namelist()  # the reader knows none in .ods
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = []
        for about in book.sheets_metadata:
            yield Progress(0, 0, f"Reading {source}")
            is_sheet = about.typ == python_calamine.SheetTypeEnum.WorkSheet
            if is_sheet and about.visible == python_calamine.SheetVisibleEnum.Visible:
                sheets.append(book.get_sheet_by_name(about.name, load_merged_cells=merges))
        sheets = [sheet for sheet in sheets if sheet.height]
        if not sheets:
            raise LcguiError(f"{source} is empty.")
        sheet = _choose_sheet(sheets, request)
        table = yield from _read_sheet(
            source, sheet, request, sheet.merged_cell_ranges if merges else []
        )
    if not request.legacy and _TRAIN.fullmatch(sheet.name):
        table.schema.layout_fields["test_sheet"] = any(_TEST.fullmatch(x.name) for x in sheets)
    if len(sheets) > 1:
        table.schema.notes.insert(
            0, f"Read the sheet {cells.quoted(sheet.name)}, of {len(sheets)}."
        )
    return table


def _choose_sheet(sheets: list[Any], request: ReadRequest) -> Any:
    """Choose the sheet to read.

    When a test set is asked for, that is the sheet named for it, if there is one.
    """
    if not request.legacy and (tests := [x for x in sheets if _TEST.fullmatch(x.name)]):
        if request.like is not None:
            return tests[0]
        sheets = [sheet for sheet in sheets if sheet not in tests] or sheets
        sheets = [sheet for sheet in sheets if _TRAIN.fullmatch(sheet.name)] or sheets
    # A cover sheet or a page of notes is far smaller than the data.
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if sheet.height * sheet.width * 4 >= largest)


def _read_sheet(
    source: str, sheet: Any, request: ReadRequest, merged: list[CellRange]
) -> Task[Table]:
    line = 0
    empty: list[int] = []

    def filled_rows() -> Iterator[tuple[list, int]]:
        nonlocal line
        for row in _unmerged_rows(sheet, merged):
            line += 1
            if any(not isinstance(value, str) or value.strip() for value in row):
                yield row, line
            else:
                empty.append(line)

    rows = filled_rows()
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise LcguiError(f"{source} is empty.")
    top = find_table_start([list(map(_text, row)) for row, _ in sample], request)
    parts = yield from parts_of(
        source,
        top.schema,
        chain(sample[top.start :], rows),
        top.width,
        lambda: Progress(line, sheet.end[0] + 1, f"Reading {source}"),
    )
    table = Table(source, top.schema, parts, unit="row", first_column=sheet.start[1] + 1)
    drop_footer(table)
    if not request.labelled:
        first = top.first_line([(at, at) for _, at in sample])
        table.restore_empty_rows(np.array([at for at in empty if at >= first]))
    return table


def _text(value: Any) -> str:
    return cells.to_text(value) if isinstance(value, float) else str(value)


def _unmerged_rows(sheet: Any, merged: list[CellRange]) -> Iterator[list]:
    """Yield each row. A cell that is merged down a column is repeated in each of its rows."""
    starting = defaultdict(list)
    for (top, left), (bottom, right) in merged:
        if left == right and 0 <= left - sheet.start[1] < sheet.width:
            starting[top].append((left - sheet.start[1], bottom))
    spans: dict[int, tuple[Any, int]] = {}
    for at, row in enumerate(sheet.iter_rows()):
        if spans:
            spans = {column: span for column, span in spans.items() if span[1] >= at}
            if any(value != "" for value in row):
                for column, (value, _) in spans.items():
                    row[column] = value
        for column, bottom in starting.get(at, ()):
            spans[column] = row[column], bottom
        yield row


def _check_size(source: str, archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that is too large.

    The library allocates a sheet's whole rectangle, however few of its cells are filled.
    """
    unpack.check_zip(source, archive)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                corner = _LAST_CELL.search(sheet.read(4096))
            if corner:
                letters = enumerate(reversed(corner[1]))
                width = sum((letter - ord("@")) * 26**place for place, letter in letters)
                if width * int(corner[2]) > limits.SHEET_CELLS:
                    raise LcguiError(
                        f"{source} has a sheet that reaches to cell {corner[1].decode()}"
                        f"{int(corner[2])}; lcgui takes at most {limits.SHEET_CELLS:,} cells. "
                        "Clear the unused cells, or save the sheet as CSV."
                    )


FORMAT = Format("workbook", recognises, read)
