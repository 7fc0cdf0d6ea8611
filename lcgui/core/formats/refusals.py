"""Formats that are recognised but not read, each with what to do about it."""

import re
from collections.abc import Callable
from typing import NoReturn

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source

Test = Callable[[Source], bool]


def _refused(name: str, recognises: Test, advice: str) -> Format[NoReturn]:
    def read(source: Source, request: ReadRequest) -> NoReturn:
        raise LcguiError(f"{source.name} is {name}. {advice}")

    return Format(name, recognises, read)


def _begins(pattern: bytes) -> Test:
    return lambda source: re.match(pattern, source.head, re.DOTALL) is not None


def _holds(pattern: str) -> Test:
    """A zip archive with such a member."""
    return lambda source: any(re.match(pattern, name) for name in source.members)


def _is_pickle(source: Source) -> bool:
    named = source.path.suffix.lower() in (".pkl", ".pickle", ".joblib")
    return _begins(rb"\x80[\x02-\x05]")(source) or (named and _begins(rb"[(c\]}x]")(source))


def _is_old_office(*suffixes: str) -> Test:
    """These begin as an .xls workbook does."""
    starts = _begins(rb"\xd0\xcf\x11\xe0")
    return lambda source: source.path.suffix.lower() in suffixes and starts(source)


_COPY = "Copy its table into a spreadsheet, and save that."
_WORD, _SLIDES = "a Word document", "a PowerPoint presentation"

KNOWN = (
    _refused(
        "a saved lcgui model, not data",
        lambda source: "model.json" in source.members,
        "To use it on data, run: lcgui predict MODEL DATA",
    ),
    _refused(
        "an lcgui project, not data",
        _begins(rb'\s*\{\s*"format"\s*:\s*"lcgui project"'),
        "Open it in the window, as a project.",
    ),
    _refused(
        "an R data file (RData)",
        _begins(rb"RD[ABX][23]\r?\n"),
        'In R, load() it and save the table with write.csv(table, "table.csv").',
    ),
    _refused(
        "an R object (RDS)",
        _begins(rb"X\n\0\0\0[\x02\x03]"),
        'In R, convert it with write.csv(readRDS(file), "table.csv").',
    ),
    _refused(
        "an SPSS file",
        _begins(rb"\$FL[23]@\(#\)|.{40}ASCII SPSS PORT FILE"),
        "In SPSS or the free PSPP, save it as CSV.",
    ),
    _refused(
        "a SAS file",
        _begins(rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"),
        'Convert it with PROC EXPORT, or with pandas.read_sas(file).to_csv("table.csv").',
    ),
    _refused(
        "a Python pickle, which could run code if it were opened",
        _is_pickle,
        "If you trust it, load it in Python and save the data with to_csv or numpy.savez.",
    ),
    _refused(
        "a PyTorch file, which could run code if it were opened",
        _holds(r"[^/]*/data\.pkl$"),
        "If you trust it, load it in Python and save the arrays with numpy.savez.",
    ),
    _refused(
        "an SQLite database",
        _begins(rb"SQLite format 3\0"),
        'Export a table with: sqlite3 -header -csv FILE "select * from TABLE" > table.csv',
    ),
    _refused(
        "an Access database", _begins(rb".{4}Standard (Jet|ACE) DB"), "Export a table to Excel."
    ),
    _refused(
        "a Feather file of version 1",
        _begins(rb"FEA1\0"),
        'Convert it with pandas.read_feather(file).to_parquet("table.parquet").',
    ),
    _refused(
        "a NetCDF file",
        _begins(rb"CDF[\x01\x02\x05]"),
        'Convert it with xarray.open_dataset(file).to_dataframe().to_csv("table.csv").',
    ),
    _refused("a PDF document", _begins(rb"%PDF-\d"), _COPY),
    _refused(_WORD, _holds("word/document"), _COPY),
    _refused(_WORD, _is_old_office(".doc"), _COPY),
    _refused(_SLIDES, _holds("ppt/presentation"), _COPY),
    _refused(_SLIDES, _is_old_office(".ppt"), _COPY),
    _refused("a rich text document", _begins(rb"\{\\rtf"), _COPY),
    _refused(
        "an Apple Numbers or Pages document",
        _holds(r"(.*/)?Index(/Document\.iwa|\.zip)$"),
        "In Numbers, export the table to CSV or Excel.",
    ),
    _refused(
        "a Jupyter notebook, not data",
        _begins(rb'\s*\{\s*"(cells"\s*:\s*\[\s*\{\s*"(cell_type|attachments)|nbformat)"'),
        "Open the file that the notebook reads.",
    ),
    _refused(
        "a web page",
        _begins(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)"),
        "If it was to be a data file, download that again by its Raw or Download link.",
    ),
    _refused(
        "a Git LFS pointer, which stands in for the data",
        _begins(rb"version https://git-lfs"),
        "Fetch the file itself with: git lfs pull",
    ),
    _refused(
        "an archive",
        _begins(rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]"),
        "Unpack it, and open what is inside.",
    ),
)
ZIP = _refused("a zip archive", _begins(rb"PK\x03\x04"), "Unpack it, and open what is inside.")
