"""A text file of any encoding and line ends, as chunks of UTF-8 that the parsers can take."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, Self

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats.source import Source, encoding_of, unreadable

CHUNK_BYTES = 1 << 20
"""Small enough to stay in the cache. A file of one chunk is read without importing pandas."""
SCANNED = 1 << 19
"""Bytes that NumPy looks through at a time."""


def count_of(sign: str, chunk: bytes) -> int:
    """Several times as fast as `bytes.count`, and lets other threads run."""
    text = np.frombuffer(chunk, np.uint8)
    pieces = (text[at : at + SCANNED] for at in range(0, len(text), SCANNED))
    return sum(int(np.count_nonzero(piece == ord(sign))) for piece in pieces)


def line_count(chunk: bytes) -> int:
    return count_of("\n", chunk)


class Lines:
    """Gives its chunks once: whole lines that end in a line feed, never cut in a quoted cell."""

    def __init__(self, name: str, file: BinaryIO, encoding: str) -> None:
        self.source = name
        self._file = file
        self._open, self._later = encoding == "ascii", ""
        """A plain start says nothing of the rest, so the first chunk with more decides."""
        self._lines = io.TextIOWrapper(file, "latin-1" if self._open else encoding)
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self.chunks = self._size / CHUNK_BYTES
        """About how many there are."""

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._next_chunk, b"")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.close()

    def progress(self) -> Progress:
        return Progress(self._file.tell(), self._size, f"Reading {self.source}")

    def _next_chunk(self) -> bytes:
        try:
            text = self._lines.read(CHUNK_BYTES) + self._lines.readline(limits.LINE_BYTES)
            chunk = text.encode()
            if b'"' in chunk and count_of('"', chunk) % 2:
                text += "".join(self._to_closing_quote())
                chunk = text.encode()
            if self._open and not text.isascii():
                written = text.encode("latin-1")
                self._later = self._later or encoding_of(written) or "ascii"
                chunk = written.decode(self._later).encode()
        except UnicodeError as error:
            raise unreadable(self.source) from error
        if len(text) > limits.LINE_BYTES:
            raise LcguiError(f"{self.source} has a line of more than {limits.LINE_BYTES:,} bytes.")
        return chunk if text[-1:] in "\n" else chunk + b"\n"

    def _to_closing_quote(self) -> Iterator[str]:
        for line in islice(self._lines, 1000):
            yield line
            if line.count('"') % 2:
                return


def lines_of(source: Source) -> Task[Lines]:
    if source.encoding is None:
        raise unreadable(source.name)
    return Lines(source.name, (yield from source.seekable()), source.encoding)
