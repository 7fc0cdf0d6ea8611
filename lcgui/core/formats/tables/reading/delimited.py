"""Delimited text: CSV and its kin, with or without a header."""

import io
import math
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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
from lcgui.core.formats.tables.heading import Heading, is_id_name
from lcgui.core.formats.tables.parsed import Table, in_parallel
from lcgui.core.formats.tables.parts import Part
from lcgui.core.formats.tables.reading import small
from lcgui.core.formats.tables.reading.dialect import (
    Dialect,
    find_separator,
    first_rows,
    split,
)
from lcgui.core.formats.tables.reading.footer import drop_footer
from lcgui.core.formats.tables.reading.header import SAMPLE_ROWS, edges, find_top
from lcgui.core.formats.tables.reading.lines import Lines, line_count, lines_of

_SAMPLE_BYTES = 200_000
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKUP = re.compile(rb'\s*(\[?\s*\{\s*"|\[\s*\[|<\?xml|<!doctype|<html)', re.IGNORECASE)
_REMARK = ("#", "```")
_DOUBLE_SPACED = re.compile(rb"(?:[^\n]++\n\n){3,}+(?:[^\n]*+\n)?")
_MOST_TOGETHER = 6
"""Each call of pandas has its cost, so chunks are joined. If that fails, each is tried alone."""
_MANY_TEXTS, _WORDY_TOGETHER = 2000, 16
"""Each column of text costs time in each part, so a table with many gets fewer and larger parts."""

_Parsed = tuple[bytes, int, Part | None]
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
    found = list(_CONTROL.finditer(start[:4096]))
    if len(found) * 25 > len(start[:4096]):
        line = start.count(b"\n", 0, found[0].start()) + 1
        raise LcguiError(
            f"{source}, line {line}: this is a binary file, and not in a format that lcgui reads."
        )


def read(source: Source, request: ReadRequest) -> Task[Table]:
    with (yield from lines_of(source)) as text:
        return (yield from _table(text, request))


def _table(text: Lines, request: ReadRequest) -> Task[Table]:
    like, labelled = request.like, request.labelled
    chunks = iter(text)
    start = next(chunks, b"")
    _check_text(text.source, start)
    while start.count(b"\n", 0, limits.LINE_BYTES) < 5 and (more := next(chunks, b"")):
        start += more
    heading, dialect, skipped = _lay_out(text.source, start, request)
    ids = () if labelled or like is None else _id_columns(heading, like)
    dialect = replace(dialect.with_text(ids), as_written=ids, multiline=request.options.multiline)
    rest = start.split(b"\n", skipped)[skipped]
    yield text.progress()
    empty = None if labelled else _EmptyRows(_DOUBLE_SPACED.fullmatch(start) is not None)
    parts = yield from _read_rows(text, chain([rest], chunks), dialect, skipped + 1, heading, empty)
    table = Table(text.source, heading, parts)
    drop_footer(table)
    if empty is not None:
        table.restore_empty_rows(np.array(empty.lines))
    return table


def _lay_out(source: str, start: bytes, request: ReadRequest) -> tuple[Heading, Dialect, int]:
    """The heading, the dialect, and the number of lines above the data."""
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
    top = find_top([row for _, row in sample], like, request.legacy)
    limits.check_size(source, features=top.width - 1)
    body = [row for _, row in sample[top.start :] if len(row) == top.width]
    seen = [cell for row in body for cell in edges(row)]
    decimal = cells.decimal_mark(seen, separator, like is not None and like.decimal_commas)
    top.heading.decimal = decimal
    top.heading.recorded["decimal_commas"] = decimal == ","
    text = {at for row in body[:1] + body[-1:] for at in _text_columns(row)}
    columns = list(zip(*body[:SAMPLE_ROWS], strict=True)) if text else []
    sizes = {at: max(map(len, map(str.encode, columns[at]))) for at in sorted(text)}
    dialect = Dialect(separator, decimal, top.width, sizes)
    spans = [(line, line + "".join(row).count("\n")) for line, row in sample[: top.start + 1]]
    return top.heading, dialect, top.first_line(spans) - 1


def _id_columns(heading: Heading, like: Layout) -> tuple[int, ...]:
    """Those that have the name of an id, which the training data left out or lacks."""
    ids = [(at, name) for at, name in enumerate(heading.names or ()) if is_id_name(name)]
    if not like.named:  # any other column may be matched by its place
        ids = [(at, name) for at, name in ids if name in like.left_out]
    used = {cells.name_key(column.name) for column in like.columns} if ids else set()
    used.add(cells.name_key(like.label or ""))
    return tuple(at for at, name in ids if cells.name_key(name) not in used)


def _text_columns(row: list[str]) -> Iterator[int]:
    for at, cell in enumerate(row):
        try:
            float(cell.replace(",", "."))
        except ValueError:
            if cell.strip() not in cells.MISSING:
                yield at


def _read_rows(
    text: Lines,
    chunks: Iterator[bytes],
    dialect: Dialect,
    line: int,
    heading: Heading,
    empty: _EmptyRows | None,
) -> Task[list[Part]]:
    """Parse what is left of the text's chunks on all cores. `line` is the number of the first."""
    source = text.source
    parts: list[Part] = []
    remarks: list[int] = []
    rows = 0
    for batch in _parsed(text, chunks, dialect):
        for chunk, count, part in batch:
            unfilled: list[int] = []
            if part is None:
                part = _read_slowly(source, chunk, dialect, line, remarks, unfilled)
                yield text.progress()
            else:
                part.lines += line
                if empty is not None and len(part.lines) < count:
                    unfilled = np.setdiff1d(np.arange(line, line + count), part.lines).tolist()
            if empty is not None:
                empty.add(chunk, line, unfilled)
                limits.check_size(source, rows + len(empty.lines))
            line += count
            if part is not None:
                parts.append(part)
                rows += len(part.lines)
        limits.check_size(source, rows, dialect.width - 1)
        yield text.progress()
    if remarks:
        comments = counted(len(remarks), "comment line")
        heading.notes.append(f"Passed over {comments}, the first at line {remarks[0]}.")
    return parts


def _parsed(text: Lines, chunks: Iterator[bytes], dialect: Dialect) -> Iterator[list[_Parsed]]:
    """The chunks in order, as many at a time as all cores parse in one slice of time."""
    if text.chunks <= 1:
        yield [(chunk, line_count(chunk), small.parse(chunk, dialect)) for chunk in chunks]
        return
    from lcgui.core.formats.tables.reading.chunks import parse

    together = min(int(text.chunks) // 8 + 1, _MOST_TOGETHER)
    if wordy := len(dialect.text_columns) > _MANY_TEXTS:
        together = _WORDY_TOGETHER
    lock = threading.Lock()
    batch: list[list[_Parsed]] = []

    def take(_: int) -> None:
        with lock:  # one core reads on while the others parse
            some, found = list(islice(chunks, together)), list[_Parsed]()
            batch.append(found)
        if some and wordy:
            some = [b"".join(some)]
        counts = list(map(line_count, some))
        if len(some) > 1 and (part := parse(whole := b"".join(some), dialect, sum(counts))):
            found.append((whole, sum(counts), part))
        else:
            found += [(x, n, parse(x, dialect, n)) for x, n in zip(some, counts, strict=True)]

    each = 1
    while not batch or batch[-1]:
        batch.clear()
        began = time.perf_counter()
        threads.run_blocks(take, each * threads.CORES)
        each = min(math.ceil(each * SLICE_SECONDS / (time.perf_counter() - began + 1e-6)), 8)
        yield list(chain.from_iterable(batch))


def parse_all(batch: list[bytes], dialect: Dialect) -> list[Part | None]:
    from lcgui.core.formats.tables.reading.chunks import parse

    return in_parallel(lambda chunk: parse(chunk, dialect, line_count(chunk)), batch)


def _read_slowly(
    source: str, chunk: bytes, dialect: Dialect, line: int, remarks: list[int], empty: list[int]
) -> Part | None:
    """Row by row: passes over blank rows and comments, and names the line of a ragged one."""
    texts, width, separator = chunk.decode().split("\n")[:-1], dialect.width, dialect.separator
    flat, lines = [], []
    for number, row in split(source, texts, separator, line, empty, dialect.multiline):
        if len(row) != width:
            if row[0].lstrip().startswith(_REMARK):
                remarks.append(number)
                continue
            row = _mended(row, dialect)
            if len(row) != width:
                raise LcguiError(
                    f"{source}, line {number}: this row has {counted(len(row), 'value')}, "
                    f"but the others have {width:,}."
                )
        flat += row
        lines.append(number)
    return Part.of(flat, lines, dialect.decimal, dialect.as_written) if lines else None


def _mended(row: list[str], dialect: Dialect) -> list[str]:
    """A long row without separators at its end, or without the doubled tabs that line it up."""
    if len(row) > dialect.width and not any(map(str.strip, row[dialect.width :])):
        return row[: dialect.width]
    filled = list(filter(str.strip, row))
    return filled if dialect.separator == "\t" and len(filled) == dialect.width else row


FORMAT = Format("delimited text", lambda source: source.is_file, read)
