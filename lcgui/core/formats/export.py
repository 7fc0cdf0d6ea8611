"""Writing CSV files: tables of results, and drawn points."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from lcgui.core.base.files import replacing
from lcgui.core.data.dataset import Dataset
from lcgui.core.formats.tables.class_names import label_cells

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_table(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV in which no text can become a spreadsheet formula. None and NaN are empty cells."""
    _write(path, ([_inert(value) for value in row] for row in chain([header], rows)))


def _inert(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, int | float):
        return value
    text = str(value)
    risky = text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky else text


def write_points(path: str | Path, data: Dataset) -> None:
    """Write two-feature data as x, y and class. It reopens with the same numbers and names."""
    labels = label_cells(data.class_names)
    xs, ys = (np.where(np.isnan(axis), np.array(None), axis).tolist() for axis in data.X.T)
    rows = zip(xs, ys, map(labels.__getitem__, data.codes.tolist()), strict=True)
    _write(path, chain([["x", "y", "class"]], rows))


def _write(path: str | Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    # All text is quoted: a spreadsheet that splits at semicolons would start a new cell at ";=".
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:  # `writerows` would hold the GIL throughout
        writer.writerow(row)
    content = text.getvalue()
    with replacing(path) as file:
        # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
        file.write(content.encode("utf-8" if content.isascii() else "utf-8-sig", "replace"))
