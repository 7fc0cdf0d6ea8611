"""Spreadsheet workbooks: .xlsx, .xls and .ods."""

import io
import re
import zipfile
from typing import Any

from lcgui.core import limits
from lcgui.core.dataset import Layout
from lcgui.core.errors import LcguiError
from lcgui.core.formats import cells, unpack
from lcgui.core.formats.header import SAMPLE_ROWS, drop_footer, find_top
from lcgui.core.formats.table import Table, parts_of
from lcgui.core.tasks import Progress, Task

_CORNER = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')


def read_table(source: str, data: bytes, like: Layout | None) -> Task[Table]:
    import python_calamine

    with unpack.library_errors(source, "a workbook"):
        if zipfile.is_zipfile(io.BytesIO(data)):
            _check_size(source, zipfile.ZipFile(io.BytesIO(data)))
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = []
        for about in book.sheets_metadata:
            yield Progress(0, 0, f"Reading {source}")
            is_sheet = about.typ == python_calamine.SheetTypeEnum.WorkSheet
            if is_sheet and about.visible == python_calamine.SheetVisibleEnum.Visible:
                sheets.append(book.get_sheet_by_name(about.name, load_merged_cells=False))
        sheets = [sheet for sheet in sheets if sheet.height]
        if not sheets:
            raise LcguiError(f"{source} is empty.")
        # A cover sheet or a page of notes is far smaller than the data.
        largest = max(sheet.height * sheet.width for sheet in sheets)
        sheet = next(sheet for sheet in sheets if sheet.height * sheet.width * 4 >= largest)
        rows, lines = yield from _rows(source, sheet)
        first_column = sheet.start[1] + 1 if sheet.start else 1
    if not rows:
        raise LcguiError(f"{source} is empty.")
    top = find_top([list(map(_text, row)) for row in rows[:SAMPLE_ROWS]], like)
    if len(sheets) > 1:
        top.heading.notes.insert(0, f"Read the sheet {cells.quoted(sheet.name)}, of {len(sheets)}.")
    parts = yield from parts_of(source, rows[top.start :], lines[top.start :])
    table = Table(source, top.heading, parts, unit="row", first_column=first_column)
    drop_footer(table)
    return table


def _text(value: Any) -> str:
    return cells.shown(value) if isinstance(value, float) else str(value)


def _rows(source: str, sheet: Any) -> Task[tuple[list[list], list[int]]]:
    rows, lines = [], []
    step = max(100_000 // sheet.width, 1)
    for line, row in enumerate(sheet.iter_rows(), 1):
        if any(not isinstance(value, str) or value.strip() for value in row):
            rows.append(row)
            lines.append(line)
        if line % step == 0:
            yield Progress(line, sheet.height, f"Reading {source}")
    return rows, lines


def _check_size(source: str, archive: zipfile.ZipFile) -> None:
    """The reader holds a sheet's whole rectangle, however few of its cells are filled."""
    unpack.check_zip(source, archive)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                corner = _CORNER.search(sheet.read(4096))
            if corner:
                letters = enumerate(reversed(corner[1]))
                width = sum((letter - ord("@")) * 26**place for place, letter in letters)
                if width * int(corner[2]) > limits.SHEET_CELLS:
                    raise LcguiError(
                        f"{source} has a sheet that reaches to cell {corner[1].decode()}"
                        f"{int(corner[2])}; lcgui takes at most {limits.SHEET_CELLS:,} cells. "
                        "Clear the stray cells, or save the sheet as CSV."
                    )
