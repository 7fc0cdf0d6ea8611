"""A text file of any encoding and line ends, as chunks of UTF-8 that the parsers can take."""

import io
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import BinaryIO

from lcgui.core import limits
from lcgui.core.errors import LcguiError
from lcgui.core.tasks import Progress

CHUNK_BYTES = 1 << 20
"""Small enough to stay in the cache. A file of one chunk is read without importing pandas."""
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 1 << 20


def encoding_of(source: str, file: BinaryIO) -> str:
    """Judged by the first lines that are not plain ASCII. The file is left at its start."""
    from charset_normalizer import from_bytes

    pieces = iter(lambda: file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES), b"")
    sample = next((piece for piece in pieces if not piece.isascii()), b"")
    file.seek(0)
    sample += bytes(len(sample) % 2)  # in UTF-16, a line ends a byte after its line feed
    # With next to no text to judge by its looks, it takes the first encoding that is valid.
    match = from_bytes(sample, steps=1, chunk_size=1, threshold=10, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise _unreadable(source)
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _unreadable(source: str) -> LcguiError:
    return LcguiError(f"{source} is binary, or is text in an unknown encoding: save it as UTF-8.")


class Text:
    """Gives its chunks once: whole lines that end in a line feed, never cut in a quoted cell."""

    def __init__(self, source: str, file: BinaryIO) -> None:
        self.source = source
        self._file = file
        self._lines = io.TextIOWrapper(file, encoding_of(source, file))
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self.large = self._size > CHUNK_BYTES

    @cached_property
    def start(self) -> bytes:
        """The first chunk, which tells formats apart."""
        return self._next_chunk()

    def __iter__(self) -> Iterator[bytes]:
        return chain([self.start], iter(self._next_chunk, b""))

    def close(self) -> None:
        self._lines.close()

    def progress(self) -> Progress:
        return Progress(self._file.tell(), self._size, f"Reading {self.source}")

    def _next_chunk(self) -> bytes:
        try:
            chunk = self._lines.read(CHUNK_BYTES) + self._lines.readline(limits.LINE_BYTES)
            if '"' in chunk and chunk.count('"') % 2:
                chunk += "".join(self._to_closing_quote())
        except UnicodeError as error:
            raise _unreadable(self.source) from error
        if len(chunk) > limits.LINE_BYTES:
            raise LcguiError(f"{self.source} has a line of more than {limits.LINE_BYTES:,} bytes.")
        return (chunk if chunk[-1:] in "\n" else chunk + "\n").encode()

    def _to_closing_quote(self) -> Iterator[str]:
        for line in islice(self._lines, 1000):
            yield line
            if line.count('"') % 2:
                return
