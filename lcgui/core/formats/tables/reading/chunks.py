"""The fast way through large delimited text: pandas' C parser, on a chunk of whole lines.

It takes only chunks in which every line is one full row, or blank. Anything else gives None, and
is left to the slower reader, which can name a fault's line.
"""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parsed import Coded, Part
from lcgui.core.formats.tables.reading.dialect import SPACES, Dialect, line_count

_WIDE = 40
"""From this many columns on, pandas spends more on each column than on its cells."""
_MISSING_TEXT = cells.MISSING - {"NA"}
_ROUNDS_EXACTLY = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


def parse(chunk: bytes, dialect: Dialect) -> Part | None:
    """The chunk's rows, with lines counted from 0."""
    try:
        if part := _parse_full_rows(chunk, dialect):
            return part
        blank = f"{dialect.separator} \t".encode()
        lines = chunk.split(b"\n")
        filled = [at for at, line in enumerate(lines) if line.strip(blank)]
        if len(filled) < len(lines) - 1:
            part = _parse_full_rows(b"\n".join([*(lines[at] for at in filled), b""]), dialect)
    except (ValueError, OverflowError):
        return None
    return part and Part(part.numbers, np.array(filled), part.words)


def _parse_full_rows(chunk: bytes, dialect: Dialect) -> Part | None:
    part = _by_width(chunk, dialect)
    if part is None or b"NA" not in chunk[: chunk.find(b"\n")]:
        return part
    # A column of nothing but NA passes for numbers, and may be a run of one name.
    unfilled = np.flatnonzero(np.isnan(part.numbers).all(axis=0)).tolist()
    if set(unfilled) <= set(dialect.text_columns):
        return part
    return _by_width(chunk, replace(dialect, text_columns=(*dialect.text_columns, *unfilled)))


def _by_width(chunk: bytes, dialect: Dialect) -> Part | None:
    text = set(dialect.text_columns)
    if dialect.width < _WIDE:
        return _columns(chunk, dialect, text) or (None if text else _numbers(chunk, dialect))
    part = _numbers_between_words(chunk, dialect) if text else _numbers(chunk, dialect)
    return part or (_columns(chunk, dialect, text) if line_count(chunk) >= 500 else None)


def _read(chunk: bytes, dialect: Dialect, **options: Any) -> pd.DataFrame:
    if dialect.width <= 3 and not _ROUNDS_EXACTLY:  # drawn points reopen to the last bit
        options["float_precision"] = "round_trip"
    options.setdefault("na_values", cells.MISSING)
    return pd.read_csv(
        io.BytesIO(chunk),
        header=None,
        decimal="," if dialect.decimal in cells.COMMA_MARKS else ".",
        keep_default_na=False,
        low_memory=False,
        **options,
    )


def _flat(chunk: bytes, dialect: Dialect, width: int) -> np.ndarray | None:
    """Parse all cells as one long column, with an infinity after each row to check its length."""
    separator = dialect.separator.encode()
    if dialect.separator == SPACES:
        chunk = chunk.replace(b"\t", b" ")
    marked = chunk.replace(b"\n", separator + b"inf" + separator)
    rows = (len(marked) - len(chunk)) // 4
    try:
        flat = _read(
            marked,
            dialect,
            sep="\x01",
            lineterminator=dialect.separator,
            skip_blank_lines=dialect.separator == SPACES,
            dtype=np.float64,
        ).to_numpy()
    except ValueError:
        return None
    if flat.shape != (rows * (width + 1), 1):
        return None
    block = flat.reshape(rows, width + 1)
    return block[:, :width] if np.isposinf(block[:, width]).all() else None


def _numbers(chunk: bytes, dialect: Dialect) -> Part | None:
    block = _flat(chunk, dialect, dialect.width)
    return None if block is None else _unless_blank(Part(block, np.arange(len(block))))


def _numbers_between_words(chunk: bytes, dialect: Dialect) -> Part | None:
    """Cut a wide table's text columns, such as a name and a label, off the ends of each line."""
    width = dialect.width
    lead = max((at + 1 for at in dialect.text_columns if at < width // 2), default=0)
    trail = max((width - at for at in dialect.text_columns if at >= width // 2), default=0)
    if (lead + trail) * 8 > width:
        return None
    separator = None if dialect.separator == SPACES else dialect.separator.encode()
    middles, ends = [], []
    for line in chunk.split(b"\n")[:-1]:
        if not line.strip():
            return None
        *before, rest = line.split(separator, lead)
        middle, *after = rest.rsplit(separator, trail)
        middles.append(middle)
        ends.append(before + after)
    if any(cell.count(b'"') not in (0, 2) for end in ends for cell in end):
        return None
    block = _flat(b"\n".join([*middles, b""]), dialect, width - lead - trail)
    if block is None:
        return None
    part = Part(np.empty((len(block), width)), np.arange(len(block)))
    part.numbers[:, lead : width - trail] = block
    columns = [*range(lead), *range(width - trail, width)]
    for column, texts in zip(columns, zip(*ends, strict=True), strict=True):
        if column in dialect.as_written:
            part.put_words(column, [cells.clean(text.decode()) or None for text in texts])
        else:
            part.put(column, Coded.of([text.decode() for text in texts]), dialect.decimal)
    return _unless_blank(part)


def _columns(chunk: bytes, dialect: Dialect, text: set[int]) -> Part | None:
    frame = _read(
        chunk,
        dialect,
        sep=r"\s+" if dialect.separator == SPACES else dialect.separator,
        skipinitialspace=True,
        dtype=dict.fromkeys(text, object),
        na_values={
            at: _MISSING_TEXT if at in text else cells.MISSING for at in range(dialect.width)
        },
    )
    if frame.shape != (line_count(chunk), dialect.width):
        return None
    found = {at for at, dtype in enumerate(frame.dtypes) if dtype.kind not in "fiu"}
    if found - text:
        return _columns(chunk, dialect, text | found)
    # pandas pads a short row with missing values.
    if frame[dialect.width - 1].isna().any() and not _all_full(chunk, dialect, len(frame)):
        return None
    if not text:
        return _unless_blank(Part(frame.to_numpy(np.float64), np.arange(len(frame))))
    part = Part(np.empty(frame.shape, order="F"), np.arange(len(frame)))
    for column, series in enumerate(frame[name] for name in frame):
        if column in dialect.as_written:
            part.put_words(column, [x.strip() or None for x in series.fillna("").tolist()])
        elif column in text:
            codes, values = pd.factorize(series.to_numpy())
            part.put(column, Coded(codes, values.tolist()), dialect.decimal)
        else:
            part.numbers[:, column] = series.to_numpy()
    return _unless_blank(part)


def _all_full(chunk: bytes, dialect: Dialect, rows: int) -> bool:
    if dialect.separator == SPACES:
        return False
    unquoted = b"".join(chunk.split(b'"')[::2])
    return unquoted.count(dialect.separator.encode()) == rows * (dialect.width - 1)


def _unless_blank(part: Part) -> Part | None:
    """None if a row may be nothing but separators."""
    blank = np.flatnonzero(np.isnan(part.numbers[:, 0]))
    for words in part.words.values():
        blank = blank[words.codes[blank] < 0]
    return None if np.isnan(part.numbers[blank]).all(axis=1).any() else part
