"""Fast parsing of a small, plain table with NumPy, which avoids importing pandas."""

from typing import Any

import numpy as np

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Factorized, Part
from lcgui.core.formats.tables.reading.dialect import SPACES, Dialect

_WIDEST_WITH_TEXT = 200


def parse(chunk: bytes, dialect: Dialect) -> Part | None:
    """Parse a chunk whose lines are all full rows, with no quotes and no missing numbers.

    Returns None for any other chunk.
    """
    text, width = dialect.text_columns, dialect.width
    if b'"' in chunk or not chunk.strip() or dialect.decimal in cells.COMMA_MARKS:
        return None
    if dialect.verbatim_columns or len(text) == width or (text and width > _WIDEST_WITH_TEXT):
        return None
    lines = chunk.decode().split("\n")[:-1]
    types: Any = [("", "O" if at in text else "f8") for at in range(width)] if text else "f8"
    separator = None if dialect.separator == SPACES else dialect.separator
    try:
        found = np.loadtxt(lines, types, comments=None, delimiter=separator, ndmin=2)
    except ValueError:
        return None
    if found.shape != (len(lines), 1 if text else width):
        return None
    part = Part(np.empty((len(lines), width), order="F") if text else found, np.arange(len(lines)))
    for at, name in enumerate(found.dtype.names or ()):
        if at in text:
            part.put(at, Factorized.of(found[name][:, 0].tolist()), dialect.decimal)
        else:
            part.numbers[:, at] = found[name][:, 0]
    return None if np.isinf(part.numbers).any() else part  # the cell "inf" is a word
