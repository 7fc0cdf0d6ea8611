"""A file or folder being opened, and the first bytes by which formats recognise it."""

import io
import zipfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Layout, ReadOptions
from lcgui.core.formats import unpack

_START_BYTES = 1 << 20
_BLOCK_BYTES = 8192
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
LIKELY = (*UNICODE, "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932", "gb18030")
"""The encodings to choose from. Each further code page makes more guesses of these wrong."""


def encoding_of(content: bytes, among: Sequence[str] | None = LIKELY) -> str | None:
    """Detect the encoding of some bytes, or return None if they are text in none of `among`."""
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) or 1, include_encodings=among, no_match_encoding=None
    )
    return found["encoding"]


def encoding_error(name: str) -> LcguiError:
    return LcguiError(
        f"{name} is binary, or its encoding is not recognised. "
        "Save it as UTF-8, which spreadsheets "
        "call CSV UTF-8, or name its encoding with --encoding."
    )


class Source:
    """A file or a folder to read. A compressed file is read as its unpacked content."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name

    @property
    def is_file(self) -> bool:
        return self.path.is_file()

    @property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    def opened(self) -> AbstractContextManager[BinaryIO]:
        """Open the unpacked bytes for reading from the start."""
        return unpack.opened(self.path)

    def seekable(self) -> Task[BinaryIO]:
        """Open the unpacked bytes for reading in any order. The caller closes the file."""
        return unpack.seekable(self.path)

    def _first(self, size: int) -> bytes:
        if not self.is_file:
            return b""
        with self.opened() as file:
            return file.read(size)

    @cached_property
    def head(self) -> bytes:
        """The first 512 bytes. It is empty if this is not a file."""
        return self._first(512)

    @cached_property
    def members(self) -> list[str]:
        """The names of the files inside it, if it is a zip archive."""
        if not self.head.startswith(unpack.ZIP_MAGIC):
            return []
        with self.opened() as file, unpack.library_errors(self.name, "a zip archive"):
            return zipfile.ZipFile(file).namelist()

    @cached_property
    def start(self) -> bytes:
        """The first megabyte."""
        return self._first(_START_BYTES)

    @cached_property
    def first_text(self) -> bytes:
        """The start of the file as UTF-8. It is empty if this is not text."""
        encoding = encoding_of(self.start)
        return self.start.decode(encoding, "replace").encode() if encoding else b""

    def encoding(self, file: BinaryIO, options: ReadOptions, like: Layout | None) -> str:
        """Return the encoding of `file`, which is this source's content, and rewind the file.

        A test file is in Unicode, or else in its training file's code page if that has one.
        """
        if options.encoding and like is None:
            return options.encoding
        blocks = filterfalse(bytes.isascii, iter(partial(file.read, _BLOCK_BYTES), b""))
        letters = next(blocks, b"") + file.read(_START_BYTES) or self.start
        file.seek(0)
        page = like.encoding if like else ""
        among = UNICODE if page else None if options.rules == "old" else LIKELY
        if not (found := encoding_of(letters, among) or page):
            raise encoding_error(self.name)
        return found


class PastedSource(Source):
    """Cells from the clipboard."""

    is_file, is_folder = True, False

    def __init__(self, name: str, text: str) -> None:
        self.path, self.name = Path(name), name
        self._content = text.encode(errors="replace")

    def opened(self) -> BinaryIO:
        return io.BytesIO(self._content)

    def encoding(self, file: BinaryIO, options: ReadOptions, like: Layout | None) -> str:
        return "utf-8-sig"

    def seekable(self) -> Task[BinaryIO]:
        yield from ()
        return self.opened()
