"""A file or folder being opened, and the first bytes by which formats recognise it."""

import io
import re
import zipfile
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats import unpack

_START_BYTES = 1 << 20
_CHARDET_BYTES = 10_000
_ASCII = re.compile(rb"[\x01-\x7f]*")


def encoding_of(content: bytes) -> str | None:
    """Detect the encoding of some bytes, or return None if they are not text.

    chardet looks only at the start, so a long run of ASCII lines there is skipped.
    """
    import chardet

    ascii_length = 0 if content.isascii() else _ASCII.match(content).end()  # type: ignore[union-attr]
    content = (
        content[content.rfind(b"\n", 0, ascii_length) + 1 :]
        if ascii_length > _CHARDET_BYTES
        else content
    )
    return chardet.detect(content, max_bytes=max(len(content), 1))["encoding"]


def encoding_error(name: str) -> LcguiError:
    return LcguiError(
        f"{name} is binary, or its encoding cannot be told. Save it as UTF-8, which spreadsheets "
        "call CSV UTF-8."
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
    def encoding(self) -> str | None:
        return encoding_of(self.start)

    @cached_property
    def first_text(self) -> bytes:
        """The start of the file as UTF-8. It is empty if this is not text."""
        return self.start.decode(self.encoding, "replace").encode() if self.encoding else b""


class PastedSource(Source):
    """Cells from the clipboard."""

    is_file, is_folder, encoding = True, False, "utf-8-sig"

    def __init__(self, name: str, text: str) -> None:
        self.path, self.name = Path(name), name
        self._content = text.encode(errors="replace")

    def opened(self) -> BinaryIO:
        return io.BytesIO(self._content)

    def seekable(self) -> Task[BinaryIO]:
        yield from ()
        return self.opened()
