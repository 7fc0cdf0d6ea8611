"""Writing CSV files: tables of results, submissions and drawn points."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from lcgui.core.base.files import replacing
from lcgui.core.data.dataset import Dataset
from lcgui.core.formats.tables.class_names import label_cells

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_RISKY = re.compile(rf"\n[\s{re.escape(''.join(_FORMULA_STARTS))}]")
_ONE_WORD = re.compile(r"[\w.+-]*")
_BATCH_CELLS = 3000


def write_table(
    path: str | Path,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    for_excel: bool = True,
) -> None:
    """Write CSV in which no text can become a spreadsheet formula. None and NaN are empty cells."""
    _write(path, map(_escape_rows, _batches(chain([header], rows))), for_excel)


def _batches(rows: Iterable[Sequence[object]]) -> Iterator[list[Sequence[object]]]:
    """Group rows of equal length into batches.

    A batch is small enough that writing it does not hold up other threads.
    """
    for width, group in groupby(rows, len):
        while batch := list(islice(group, _BATCH_CELLS // max(width, 1) + 1)):
            yield batch


def _escape_rows(rows: list[Sequence[object]]) -> Iterable[Sequence[object]]:
    columns = list(zip(*rows, strict=True))
    if all(are_safe := list(map(_needs_no_escape, columns))):
        return rows
    pairs = zip(columns, are_safe, strict=True)
    return zip(*(column if safe else map(_escape, column) for column, safe in pairs), strict=True)


def _needs_no_escape(column: Sequence[Any]) -> bool:
    """Check quickly whether `_escape` would leave every cell unchanged."""
    kinds = set(map(type, column))
    if kinds <= {str, type(None)}:
        return not _RISKY.search("\n".join(["", *filter(None, column)]))
    return kinds == {int} or (kinds == {float} and not math.isnan(sum(column)))


def _escape(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, int | float):
        return value
    text = str(value)
    risky = text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky else text


def write_submission(path: str | Path, header: Sequence[str], columns: Sequence[Sequence]) -> None:
    """Write CSV for a program to read. An id such as -a7 stays as it is: it calls nothing."""

    def cell(value: object) -> str:
        text = str(value)
        return (
            text
            if _ONE_WORD.fullmatch(text)
            else '"{}"'.format(str(_escape(text)).replace('"', '""'))
        )

    with replacing(path) as file:
        for rows in _batches(chain([header], zip(*columns, strict=True))):
            lines = (",".join(map(cell, row)) + "\n" for row in rows)
            file.write("".join(lines).encode(errors="replace"))


def write_points(path: str | Path, data: Dataset) -> None:
    """Write two-feature data as x, y and class. It reopens with the same numbers and names."""
    labels = label_cells(data.class_names)
    xs, ys = (np.where(np.isnan(axis), np.array(None), axis).tolist() for axis in data.X.T)
    rows = zip(xs, ys, map(labels.__getitem__, data.codes.tolist()), strict=True)
    _write(path, _batches(chain([["x", "y", "class"]], rows)))


def _write(
    path: str | Path, batches: Iterable[Iterable[Sequence[object]]], for_excel: bool = True
) -> None:
    text = io.StringIO()
    # All text is quoted: a spreadsheet that splits at semicolons would start a new cell at ";=".
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for rows in batches:
        writer.writerows(rows)
    content = text.getvalue()
    with replacing(path) as file:
        # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
        marked = for_excel and not content.isascii()
        file.write(content.encode("utf-8-sig" if marked else "utf-8", "replace"))
