"""Formats that are recognised but not read, each with what to do about it."""

import re
from collections.abc import Callable
from typing import NoReturn

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source

Recogniser = Callable[[Source], bool]


def _unsupported(name: str, recognises: Recogniser, advice: str) -> Format[NoReturn]:
    def read(source: Source, request: ReadRequest) -> NoReturn:
        raise LcguiError(f"{source.name} is {name}. {advice}")

    return Format(name, recognises, read)


def _starts_with(pattern: bytes) -> Recogniser:
    return lambda source: re.match(pattern, source.head, re.DOTALL) is not None


def _has_member(pattern: str) -> Recogniser:
    """Make a recogniser for a zip archive with a member whose name matches."""
    return lambda source: any(re.match(pattern, name) for name in source.members)


def _is_pickle(source: Source) -> bool:
    named = source.path.suffix.lower() in (".pkl", ".pickle", ".joblib")
    return _starts_with(rb"\x80[\x02-\x05]")(source) or (
        named and _starts_with(rb"[(c\]}x]")(source)
    )


def _is_old_office(*suffixes: str) -> Recogniser:
    """Make a recogniser for old Office files.

    They start as an .xls workbook does, so their suffix is checked too.
    """
    starts = _starts_with(rb"\xd0\xcf\x11\xe0")
    return lambda source: source.path.suffix.lower() in suffixes and starts(source)


_COPY_ADVICE = "Copy its table into a spreadsheet, and save that."
_WORD, _SLIDES = "a Word document", "a PowerPoint presentation"

FORMATS = (
    _unsupported(
        "a saved lcgui model, not data",
        lambda source: "model.json" in source.members,
        "To use it on data, run: lcgui predict MODEL DATA",
    ),
    _unsupported(
        "an lcgui project, not data",
        _starts_with(rb'\s*\{\s*"format"\s*:\s*"lcgui project"'),
        "Open it in the window, as a project.",
    ),
    _unsupported(
        "an R data file (RData)",
        _starts_with(rb"RD[ABX][23]\r?\n"),
        'In R, load() it and save the table with write.csv(table, "table.csv").',
    ),
    _unsupported(
        "an R object (RDS)",
        _starts_with(rb"X\n\0\0\0[\x02\x03]"),
        'In R, convert it with write.csv(readRDS(file), "table.csv").',
    ),
    _unsupported(
        "an SPSS file",
        _starts_with(rb"\$FL[23]@\(#\)|.{40}ASCII SPSS PORT FILE"),
        "In SPSS or the free PSPP, save it as CSV.",
    ),
    _unsupported(
        "a SAS file",
        _starts_with(rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"),
        'Convert it with PROC EXPORT, or with pandas.read_sas(file).to_csv("table.csv").',
    ),
    _unsupported(
        "a Python pickle, which could run code if it were opened",
        _is_pickle,
        "If you trust it, load it in Python and save the data with to_csv or numpy.savez.",
    ),
    _unsupported(
        "a PyTorch file, which could run code if it were opened",
        _has_member(r"[^/]*/data\.pkl$"),
        "If you trust it, load it in Python and save the arrays with numpy.savez.",
    ),
    _unsupported(
        "an SQLite database",
        _starts_with(rb"SQLite format 3\0"),
        'Export a table with: sqlite3 -header -csv FILE "select * from TABLE" > table.csv',
    ),
    _unsupported(
        "an Access database",
        _starts_with(rb".{4}Standard (Jet|ACE) DB"),
        "Export a table to Excel.",
    ),
    _unsupported(
        "a Feather file of version 1",
        _starts_with(rb"FEA1\0"),
        'Convert it with pandas.read_feather(file).to_parquet("table.parquet").',
    ),
    _unsupported(
        "a NetCDF file",
        _starts_with(rb"CDF[\x01\x02\x05]"),
        'Convert it with xarray.open_dataset(file).to_dataframe().to_csv("table.csv").',
    ),
    _unsupported("a PDF document", _starts_with(rb"%PDF-\d"), _COPY_ADVICE),
    _unsupported(_WORD, _has_member("word/document"), _COPY_ADVICE),
    _unsupported(_WORD, _is_old_office(".doc"), _COPY_ADVICE),
    _unsupported(_SLIDES, _has_member("ppt/presentation"), _COPY_ADVICE),
    _unsupported(_SLIDES, _is_old_office(".ppt"), _COPY_ADVICE),
    _unsupported("a rich text document", _starts_with(rb"\{\\rtf"), _COPY_ADVICE),
    _unsupported(
        "an Apple Numbers or Pages document",
        _has_member(r"(.*/)?Index(/Document\.iwa|\.zip)$"),
        "In Numbers, export the table to CSV or Excel.",
    ),
    _unsupported(
        "a Jupyter notebook, not data",
        _starts_with(rb'\s*\{\s*"(cells"\s*:\s*\[\s*\{\s*"(cell_type|attachments)|nbformat)"'),
        "Open the file that the notebook reads.",
    ),
    _unsupported(
        "a web page",
        _starts_with(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)"),
        "If you wanted a data file, download it again with the page's Raw or Download link.",
    ),
    _unsupported(
        "a Git LFS pointer, not the data itself",
        _starts_with(rb"version https://git-lfs"),
        "Fetch the file itself with: git lfs pull",
    ),
    _unsupported(
        "an archive",
        _starts_with(rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]"),
        "Unpack it, and open what is inside.",
    ),
)
ZIP = _unsupported(
    "a zip archive", _starts_with(rb"PK\x03\x04"), "Unpack it, and open what is inside."
)
