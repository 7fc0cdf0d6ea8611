"""A text file of any encoding and line ends, as chunks of UTF-8 that the parsers can take."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from typing import BinaryIO

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.source import Source, encoding_error
from lcgui.core.formats.tables.table import Table

CHUNK_BYTES = 1 << 20
"""The size of a chunk, small enough to stay in the processor's cache.

A file of one chunk is read without importing pandas.
"""
SCAN_BYTES = 1 << 19
"""How many bytes NumPy scans at a time."""


def count_character(character: str, chunk: bytes) -> int:
    """Count a character in a chunk.

    This is several times as fast as `bytes.count`, and lets other threads run.
    """
    text = np.frombuffer(chunk, np.uint8)
    pieces = (text[at : at + SCAN_BYTES] for at in range(0, len(text), SCAN_BYTES))
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def line_count(chunk: bytes) -> int:
    return count_character("\n", chunk)


class TextChunks:
    """An iterator over a file's chunks, which can be used once.

    A chunk holds whole lines that end in a line feed, and never ends inside a quoted cell.
    """

    def __init__(self, name: str, file: BinaryIO, encoding: str) -> None:
        self.source = name
        self._file = file
        self._lines = io.TextIOWrapper(file, encoding)
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self.chunks = self._size / CHUNK_BYTES
        """The approximate number of chunks."""

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._next_chunk, b"")

    def close(self) -> None:
        self._lines.close()

    def progress(self) -> Progress:
        return Progress(self._file.tell(), self._size, f"Reading {self.source}")

    def _next_chunk(self) -> bytes:
        try:
            text = self._lines.read(CHUNK_BYTES) + self._lines.readline(limits.LINE_BYTES)
            chunk = text.encode()
            if b'"' in chunk and count_character('"', chunk) % 2:
                text += "".join(self._to_closing_quote())
                chunk = text.encode()
        except UnicodeError as error:
            raise encoding_error(self.source) from error
        if len(text) > limits.LINE_BYTES:
            raise LcguiError(f"{self.source} has a line of more than {limits.LINE_BYTES:,} bytes.")
        return chunk if text[-1:] in "\n" else chunk + b"\n"

    def _to_closing_quote(self) -> Iterator[str]:
        for line in islice(self._lines, 1000):
            yield line
            if line.count('"') % 2:
                return


def read_decoded(
    source: Source, request: ReadRequest, parse: Callable[[BinaryIO, str], Task[Table]]
) -> Task[Table]:
    """Call `parse` with a file's bytes and their encoding, and record a code page in its table."""
    with (yield from source.seekable()) as file:
        encoding = source.encoding(file, request.options, request.like)
        try:
            "".encode(encoding)
        except (LookupError, ValueError):
            raise LcguiError(
                f"There is no encoding {encoding!r}. Give one such as utf-8, cp1250 or euc-kr."
            ) from None
        table = yield from parse(file, encoding)
    if not codecs.lookup(encoding).name.startswith(("ascii", "utf")):
        table.schema.layout_fields["encoding"] = encoding
        if not (request.like.encoding if request.like else request.options.encoding):
            table.schema.notes.append(
                f"Guessed that the encoding is {encoding}. If letters look wrong, save the file "
                "as CSV UTF-8, or name its encoding with --encoding."
            )
    return table


def read_chunks(
    source: Source, request: ReadRequest, parse: Callable[[TextChunks, ReadRequest], Task[Table]]
) -> Task[Table]:
    """Call `parse` with a text file's chunks."""

    def parse_file(file: BinaryIO, encoding: str) -> Task[Table]:
        with closing(TextChunks(source.name, file, encoding)) as text:
            return (yield from parse(text, request))

    return read_decoded(source, request, parse_file)
