"""Fast parsing of large delimited text with pandas' C parser, a chunk of whole lines at a time.

Every line of a chunk must be one full row, or blank. Any other chunk gives None and is left to the
slower reader, which can name the line of an error.
"""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Factorized, Part
from lcgui.core.formats.tables.reading.dialect import SPACES, Dialect
from lcgui.core.formats.tables.reading.lines import SCAN_BYTES, count_character

_WIDE = 40
_TALL = 80
"""The rows for each column that make a wide chunk worth parsing column by column.

From `_WIDE` columns on, pandas otherwise spends more time on each column than on its cells.
"""
_LONG_TEXT_BYTES = 64
"""The length in bytes from which text is not read at a fixed width."""
_MISSING_TEXT = cells.MISSING - {"NA"}
_KEEPS_BYTES = pd.read_csv(io.BytesIO(b"a\nb"), dtype={"a": "S8"})["a"].dtype.kind == "S"
"""Whether pandas returns fixed-width bytes as such.

Older versions make a Python object of each cell, which is slower than reading text.
"""
_ROUNDS_EXACTLY = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


def parse(chunk: bytes, dialect: Dialect, count: int) -> Part | None:
    """Parse a chunk of `count` lines. The part's lines are numbered from 0."""
    try:
        if part := _parse_full_rows(chunk, dialect, count):
            return part
        blank = f"{dialect.separator} \t".encode()
        lines = chunk.split(b"\n")
        filled = [at for at, line in enumerate(lines) if line.strip(blank)]
        if len(filled) < count:
            chunk = b"\n".join([*(lines[at] for at in filled), b""])
            part = _parse_full_rows(chunk, dialect, len(filled))
    except (ValueError, OverflowError):
        return None
    return part and Part(part.numbers, np.array(filled), part.words)


def _parse_full_rows(chunk: bytes, dialect: Dialect, rows: int) -> Part | None:
    part = _parse_by_shape(chunk, dialect, rows)
    if part is None or b"NA" not in chunk[: chunk.find(b"\n")]:
        return part
    # A column of only NA is parsed as missing numbers, but NA may be a name.
    all_missing = np.flatnonzero(np.isnan(part.numbers).all(axis=0)).tolist()
    if set(all_missing) <= dialect.text_columns.keys():
        return part
    return _parse_by_shape(chunk, dialect.with_text(all_missing), rows)


def _parse_by_shape(chunk: bytes, dialect: Dialect, rows: int) -> Part | None:
    text = dialect.text_columns
    if dialect.width < max(_WIDE, rows / _TALL):
        return _parse_columns(chunk, dialect, rows) or (
            None if text else _parse_numbers(chunk, dialect)
        )
    part = _parse_numbers_between_words(chunk, dialect) if text else _parse_numbers(chunk, dialect)
    return part or (_parse_columns(chunk, dialect, rows) if rows >= 500 else None)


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


def _parse_as_one_column(chunk: bytes, dialect: Dialect, width: int) -> np.ndarray | None:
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


def _parse_numbers(chunk: bytes, dialect: Dialect) -> Part | None:
    block = _parse_as_one_column(chunk, dialect, dialect.width)
    return None if block is None else _reject_blank_rows(Part(block, np.arange(len(block))))


def _parse_numbers_between_words(chunk: bytes, dialect: Dialect) -> Part | None:
    """Parse a wide table of numbers that has a few text columns at the ends of each line."""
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
    block = _parse_as_one_column(b"\n".join([*middles, b""]), dialect, width - lead - trail)
    if block is None:
        return None
    part = Part(np.empty((len(block), width)), np.arange(len(block)))
    part.numbers[:, lead : width - trail] = block
    columns = [*range(lead), *range(width - trail, width)]
    for column, texts in zip(columns, zip(*ends, strict=True), strict=True):
        if column in dialect.verbatim_columns:
            part.put_words(column, Factorized.of([cells.clean(x.decode()) or None for x in texts]))
        else:
            part.put(column, Factorized.of([text.decode() for text in texts]), dialect.decimal)
    return _reject_blank_rows(part)


def _parse_columns(chunk: bytes, dialect: Dialect, rows: int) -> Part | None:
    text = dialect.text_columns
    # Short text comes as bytes of a fixed width, with some to spare: no cell then needs Python.
    types: dict[int, Any] = {
        at: f"S{longest // 8 * 8 + 16}" if _KEEPS_BYTES and longest < _LONG_TEXT_BYTES else "O"
        for at, longest in text.items()
    }
    missing: Any = cells.MISSING
    if "O" in types.values():
        missing = {at: _MISSING_TEXT if at in text else missing for at in range(dialect.width)}
    frame = _read(
        chunk,
        dialect,
        sep=r"\s+" if dialect.separator == SPACES else dialect.separator,
        skipinitialspace=_has_indented_cell(chunk, dialect),  # which slows the parser by a quarter
        dtype=types or None,
        na_values=missing,
    )
    if frame.shape != (rows, dialect.width):
        return None
    columns = [series.to_numpy() for _, series in frame.items()]
    found = [at for at, x in enumerate(columns) if x.dtype.kind not in "fiu" and at not in text]
    cut = {
        at: _LONG_TEXT_BYTES for at in text if types[at] != "O" and _bytes(columns[at])[:, -1].any()
    }
    if found or cut:
        return _parse_columns(
            chunk, replace(dialect, text_columns=text | cut).with_text(found), rows
        )
    # pandas pads a short row with missing values.
    last = columns[-1]
    last_is_missing = _bytes(last)[:, 0] == 0 if last.dtype.kind == "S" else pd.isna(last)
    if last_is_missing.any() and not _all_rows_full(chunk, dialect, rows):
        return None
    part = Part(np.empty(frame.shape, order="F"), np.arange(rows))
    for at, column in enumerate(columns):
        if at in dialect.verbatim_columns:
            part.put_words(at, _factorize(column).stripped())
        elif at in text:
            part.put(at, _factorize(column), dialect.decimal)
        else:
            part.numbers[:, at] = column
    return _reject_blank_rows(part)


def _bytes(texts: np.ndarray) -> np.ndarray:
    return texts.view(np.uint8).reshape(len(texts), -1)


def _factorize(texts: np.ndarray) -> Factorized:
    if texts.dtype == object:
        codes, distinct = pd.factorize(texts)
        return Factorized(codes.astype(np.int32), distinct.tolist())
    # Bytes of a fixed width are told apart eight at a time, as whole numbers.
    first, *others = _bytes(texts).view(np.int64).T
    codes, distinct = pd.factorize(first)
    for next_bytes in others:
        if len(distinct) < len(texts) and next_bytes.any():
            usual = np.empty(len(distinct), np.int64)
            usual[codes] = next_bytes
            if not np.array_equal(usual.take(codes), next_bytes):
                more, kinds = pd.factorize(next_bytes)
                codes, distinct = pd.factorize(codes * len(kinds) + more)
    rows = np.empty(len(distinct), np.intp)
    rows[codes] = np.arange(len(codes))
    values = list(map(bytes.decode, texts[rows].tolist()))
    coded = Factorized(codes.astype(np.int32), values)
    if _MISSING_TEXT.isdisjoint(values):
        return coded
    return coded.renamed([None if value in _MISSING_TEXT else value for value in values])


def _has_indented_cell(chunk: bytes, dialect: Dialect) -> bool:
    if b" " not in chunk:
        return False
    text = np.frombuffer(chunk, np.uint8)
    for start in range(0, len(text), SCAN_BYTES):
        some = text[start : start + SCAN_BYTES + 1]
        begins = (some[:-1] == ord(dialect.separator)) | (some[:-1] == ord("\n"))
        if (begins & (some[1:] == ord(" "))).any():
            return True
    return chunk.startswith(b" ")


def _all_rows_full(chunk: bytes, dialect: Dialect, rows: int) -> bool:
    if dialect.separator == SPACES:
        return False
    unquoted = b"".join(chunk.split(b'"')[::2])
    return count_character(dialect.separator, unquoted) == rows * (dialect.width - 1)


def _reject_blank_rows(part: Part) -> Part | None:
    """Return the part, or None if one of its rows may hold only separators."""
    blank = np.flatnonzero(np.isnan(part.numbers[:, 0]))
    for words in part.words.values():
        blank = blank[words.codes[blank] < 0]
    return None if np.isnan(part.numbers[blank]).all(axis=1).any() else part
