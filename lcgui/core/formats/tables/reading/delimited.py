"""Reading CSV and other delimited text, with or without a header."""

import io
import math
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from lcgui.core.base import limits, threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import SLICE_SECONDS, Task
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Layout
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Part
from lcgui.core.formats.tables.reading import numpy_parser
from lcgui.core.formats.tables.reading.dialect import (
    Dialect,
    find_separator,
    first_rows,
    split,
)
from lcgui.core.formats.tables.reading.footer import drop_footer
from lcgui.core.formats.tables.reading.header import SAMPLE_ROWS, end_cells, find_table_start
from lcgui.core.formats.tables.reading.lines import TextChunks, line_count, read_chunks
from lcgui.core.formats.tables.schema import TableSchema, is_id_name
from lcgui.core.formats.tables.table import Table, in_parallel

_SAMPLE_BYTES = 200_000
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKUP = re.compile(rb'\s*(\[?\s*\{\s*"|\[\s*\[|<\?xml|<!doctype|<html)', re.IGNORECASE)
_WRAPPED_JSON = re.compile(rb'\s*((```|//|/\*).*\n\s*)++\[?\s*\{\s*"')
_INEXACT = re.compile(r"0\d+|\d{16,}")
_COMMENT_STARTS = ("#", "```")
_DOUBLE_SPACED = re.compile(rb"(?:[^\n]++\n\n){3,}+(?:[^\n]*+\n)?")
_MOST_JOINED_CHUNKS = 6
"""How many chunks are joined for one call of pandas, since each call has a fixed cost.

If the joined chunks fail to parse, each is tried alone.
"""
_MANY_TEXT_COLUMNS, _JOINED_CHUNKS_FOR_TEXT = 2000, 16
"""The number of text columns above which more chunks are joined, and how many are then.

Each text column costs time in each part, so fewer and larger parts are faster.
"""

_ParsedChunk = tuple[bytes, int, Part | None]
"""A chunk, its number of lines, and its rows unless they are left to the slower reader."""


@dataclass
class _EmptyRows:
    """The lines of the empty rows in a file to predict."""

    double_spaced: bool
    """Whether a blank line follows every row, as Python's csv module may leave it on Windows."""
    lines: list[int] = field(default_factory=list)

    def add(self, chunk: bytes, first: int, lines: list[int]) -> None:
        if self.double_spaced:
            texts = chunk.split(b"\n")
            lines = [line for line in lines if texts[line - first]]
        self.lines += lines


def _check_text(source: str, start: bytes) -> None:
    """Refuse a file that is empty, binary or markup."""
    if not start.strip():
        raise LcguiError(f"{source} is empty.")
    if _MARKUP.match(start):
        raise LcguiError(f"{source} is JSON, XML or a web page. Save its table as CSV.")
    if _WRAPPED_JSON.match(start):
        raise LcguiError(f"{source} is JSON with a comment or ``` around it. Delete those lines.")
    found = list(_CONTROL.finditer(start[:4096]))
    if len(found) * 25 > len(start[:4096]):
        line = start.count(b"\n", 0, found[0].start()) + 1
        raise LcguiError(
            f"{source}, line {line}: this is a binary file, and not in a format that lcgui reads."
        )


def read(source: Source, request: ReadRequest) -> Task[Table]:
    return read_chunks(source, request, _table)


def _table(text: TextChunks, request: ReadRequest) -> Task[Table]:
    labelled = request.labelled
    chunks = iter(text)
    start = next(chunks, b"")
    _check_text(text.source, start)
    while start.count(b"\n", 0, limits.LINE_BYTES) < 5 and (more := next(chunks, b"")):
        start += more
    schema, dialect, skipped = _detect_format(text.source, start, request)
    rest = start.split(b"\n", skipped)[skipped]
    yield text.progress()
    empty = None if labelled else _EmptyRows(_DOUBLE_SPACED.fullmatch(start) is not None)
    parts = yield from _read_rows(text, chain([rest], chunks), dialect, skipped + 1, schema, empty)
    table = Table(text.source, schema, parts)
    drop_footer(table)
    if empty is not None:
        table.restore_empty_rows(np.array(empty.lines))
    return table


def _detect_format(
    source: str, start: bytes, request: ReadRequest
) -> tuple[TableSchema, Dialect, int]:
    """Return the schema, the dialect, and the number of lines above the data."""
    lines, size = [], 0
    for line in io.BytesIO(start):
        lines.append(line[:-1].decode())
        size += len(line) if line.strip() else 0
        if len(lines) >= 5 and size > _SAMPLE_BYTES // (1 if len(lines) < SAMPLE_ROWS else 20):
            break
    longest = max(lines, key=len)
    if len(longest) > limits.FEATURES:
        spaced = len(longest.split(None, limits.FEATURES + 2))
        limits.check_size(source, features=max(spaced, *map(longest.count, ",;\t")) - 1)
    separator = find_separator(lines)
    sample = first_rows(lines, separator) or list(split(source, lines, separator))
    if not sample:
        raise LcguiError(f"{source} has no rows of data.")
    like = request.like
    top = find_table_start([row for _, row in sample], request)
    limits.check_size(source, features=top.width - 1)
    body = [row for _, row in sample[top.start :] if len(row) == top.width]
    seen = [cell for row in body for cell in end_cells(row)]
    decimal = cells.decimal_mark(seen, separator, like is not None and like.decimal_commas)
    top.schema.decimal = decimal
    top.schema.layout_fields["decimal_commas"] = decimal == ","
    text = {at for row in body[:1] + body[-1:] for at in _text_columns(row)}
    columns = list(zip(*body[:SAMPLE_ROWS], strict=True)) if text else []
    sizes = {at: max(map(len, map(str.encode, columns[at]))) for at in sorted(text)}
    ids = _id_columns(top.schema, body, request)
    dialect = Dialect(separator, decimal, top.width, sizes, ids, request.options.multiline)
    spans = [(line, line + "".join(row).count("\n")) for line, row in sample[: top.start + 1]]
    return top.schema, dialect.with_text(ids), top.first_line(spans) - 1


def _id_columns(
    schema: TableSchema, body: list[list[str]], request: ReadRequest
) -> tuple[int, ...]:
    """Return the id columns whose cells are to stay as they are written.

    Numbers are much faster to read. So only a file to predict always keeps them as text, and
    another file does if its first rows have a leading zero or too many digits for a float.
    """
    like, options = request.like, request.options
    width = len(body[0]) if body else 0
    if like is not None:
        ids = _unused_ids(schema, like, width)
    elif options.rules == "old":
        ids = []
    else:
        given = {options.label, options.time, *options.keep, *options.numbers, *options.categories}
        used = {cells.name_key(name) for name in given if name}
        ends = {0: "first", width - 1: "last"}
        ids = [
            at
            for at, name in enumerate(schema.names or ())
            if is_id_name(name) and not used & {cells.name_key(name), str(at + 1), ends.get(at)}
        ]
    if like is None or request.labelled:
        ids = [at for at in ids if any(_INEXACT.fullmatch(row[at].strip()) for row in body)]
    return tuple(ids)


def _unused_ids(schema: TableSchema, like: Layout, width: int) -> list[int]:
    """Return the id columns that the training data left out or lacks."""
    if schema.names is None:
        return [0] * (like.header[:1] == (like.id_column,) and width > len(like.columns))
    names = enumerate(schema.names)
    ids = [(at, name) for at, name in names if is_id_name(name) or name == like.id_column]
    if not like.named:  # any other column may be matched by its place
        ids = [(at, name) for at, name in ids if name in like.left_out]
    used = {cells.name_key(column.name) for column in like.columns} if ids else set()
    used.add(cells.name_key(like.label or ""))
    return [at for at, name in ids if cells.name_key(name) not in used]


def _text_columns(row: list[str]) -> Iterator[int]:
    for at, cell in enumerate(row):
        try:
            float(cell.replace(",", "."))
        except ValueError:
            if cell.strip() not in cells.MISSING:
                yield at


def _read_rows(
    text: TextChunks,
    chunks: Iterator[bytes],
    dialect: Dialect,
    line: int,
    schema: TableSchema,
    empty: _EmptyRows | None,
) -> Task[list[Part]]:
    """Parse the remaining chunks on all cores. `line` is the number of their first line."""
    source = text.source
    parts: list[Part] = []
    comment_lines: list[int] = []
    rows = 0
    for batch in _parse_in_batches(text, chunks, dialect):
        for chunk, count, part in batch:
            empty_lines: list[int] = []
            if part is None:
                part = _read_slowly(source, chunk, dialect, line, comment_lines, empty_lines)
                yield text.progress()
            else:
                part.lines += line
                if empty is not None and len(part.lines) < count:
                    empty_lines = np.setdiff1d(np.arange(line, line + count), part.lines).tolist()
            if empty is not None:
                empty.add(chunk, line, empty_lines)
                limits.check_size(source, rows + len(empty.lines))
            line += count
            if part is not None:
                parts.append(part)
                rows += len(part.lines)
        limits.check_size(source, rows, dialect.width - 1)
        yield text.progress()
    if comment_lines:
        comments = counted(len(comment_lines), "comment line")
        schema.notes.append(f"Skipped {comments}, the first at line {comment_lines[0]}.")
    return parts


def _parse_in_batches(
    text: TextChunks, chunks: Iterator[bytes], dialect: Dialect
) -> Iterator[list[_ParsedChunk]]:
    """Yield the parsed chunks in order, as many at a time as all cores parse in one time slice."""
    if text.chunks <= 1:
        yield [(chunk, line_count(chunk), numpy_parser.parse(chunk, dialect)) for chunk in chunks]
        return
    from lcgui.core.formats.tables.reading.pandas_parser import parse

    to_join = min(int(text.chunks) // 8 + 1, _MOST_JOINED_CHUNKS)
    if much_text := len(dialect.text_columns) > _MANY_TEXT_COLUMNS:
        to_join = _JOINED_CHUNKS_FOR_TEXT
    lock = threading.Lock()
    batch: list[list[_ParsedChunk]] = []

    def parse_next(_: int) -> None:
        with lock:  # one core reads on while the others parse
            some, found = list(islice(chunks, to_join)), list[_ParsedChunk]()
            batch.append(found)
        if some and much_text:
            some = [b"".join(some)]
        counts = list(map(line_count, some))
        if len(some) > 1 and (part := parse(whole := b"".join(some), dialect, sum(counts))):
            found.append((whole, sum(counts), part))
        else:
            found += [(x, n, parse(x, dialect, n)) for x, n in zip(some, counts, strict=True)]

    per_core = 1
    while not batch or batch[-1]:
        batch.clear()
        began = time.perf_counter()
        threads.run_blocks(parse_next, per_core * threads.CORES)
        per_core = min(
            math.ceil(per_core * SLICE_SECONDS / (time.perf_counter() - began + 1e-6)), 8
        )
        yield list(chain.from_iterable(batch))


def parse_all(batch: list[bytes], dialect: Dialect) -> list[Part | None]:
    from lcgui.core.formats.tables.reading.pandas_parser import parse

    return in_parallel(lambda chunk: parse(chunk, dialect, line_count(chunk)), batch)


def _read_slowly(
    source: str,
    chunk: bytes,
    dialect: Dialect,
    line: int,
    comment_lines: list[int],
    empty: list[int],
) -> Part | None:
    """Parse a chunk row by row, skipping blank rows and comments.

    A row of the wrong length raises an error that names its line.
    """
    texts, width, separator = chunk.decode().split("\n")[:-1], dialect.width, dialect.separator
    flat, lines = [], []
    for number, row in split(source, texts, separator, line, empty, dialect.multiline, width):
        if len(row) != width:
            if row[0].lstrip().startswith(_COMMENT_STARTS):
                comment_lines.append(number)
                continue
            row = _without_extra_cells(row, dialect)
            if len(row) != width:
                raise LcguiError(
                    f"{source}, line {number}: this row has {counted(len(row), 'value')}, "
                    f"but the others have {width:,}."
                )
        flat += row
        lines.append(number)
    return Part.of(flat, lines, dialect.decimal, dialect.verbatim_columns) if lines else None


def _without_extra_cells(row: list[str], dialect: Dialect) -> list[str]:
    """Remove the empty cells that come from trailing separators, or from aligning tabs."""
    if len(row) > dialect.width and not any(map(str.strip, row[dialect.width :])):
        return row[: dialect.width]
    filled = list(filter(str.strip, row))
    return filled if dialect.separator == "\t" and len(filled) == dialect.width else row


FORMAT = Format("delimited text", lambda source: source.is_file, read)
