"""Opening a plain or compressed file, within the limit on unpacked size."""

import bz2
import gzip
import importlib
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import folders

_DECOMPRESSORS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
ZIP_MAGIC = b"PK\x03\x04"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".arff", ".json", ".jsonl")
_PIECE_BYTES = 1 << 21
_FIRST_PASS_BYTES = 1 << 28
"""How many unpacked bytes are kept in memory before the file's whole size is known."""


class _SizeLimitedFile(io.BufferedIOBase):
    """A file of unpacked bytes that refuses to read or seek past the size limit."""

    def __init__(self, source: str, unpacked: BinaryIO) -> None:
        self._source, self._unpacked = source, unpacked

    def read(self, size: int | None = -1) -> bytes:
        remaining = limits.UNPACKED_BYTES + 1 - self.tell()
        data = self._unpacked.read(remaining if size is None or size < 0 else min(size, remaining))
        limits.check_bytes(self._source, self.tell())
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        limits.check_bytes(self._source, offset)
        return self._unpacked.seek(offset, whence)

    def seekable(self) -> bool:
        return True


def _unpacked(name: str, file: io.BufferedReader) -> Any:
    """Open the content of a compressed file, or of a zip archive of one table.

    Returns None for any other file.
    """
    start = file.peek(10)
    if not start.startswith(ZIP_MAGIC):
        return next(
            (each(file) for magic, each in _DECOMPRESSORS.items() if re.match(magic, start)), None
        )
    with library_errors(name, "a workbook or .npz file"):
        archive = zipfile.ZipFile(file)
    inside = [x for x in archive.namelist() if x[-1:] != "/" and folders.visible(Path(x).name)]
    if len(inside) != 1 or not inside[0].lower().endswith(_TABLE_SUFFIXES):
        file.seek(0)
        return None
    check_zip(name, archive)
    with library_errors(name, "a zip archive"):
        return archive.open(inside[0])


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file, unpacking it if it is compressed. A failure to read raises `LcguiError`."""
    try:
        with path.open("rb") as file:
            if (unpacked := _unpacked(path.name, file)) is None:
                yield file
            else:
                with unpacked:
                    yield _SizeLimitedFile(path.name, unpacked)  # type: ignore[misc]
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, lzma.LZMAError) as error:
        raise LcguiError(f"{path.name} is damaged or cut short: {error}.") from error
    except OSError as error:
        raise LcguiError(f"Cannot read {path}: {error.strerror or error}.") from error


def head(path: Path, size: int = 512) -> bytes:
    """The first unpacked bytes, which tell formats apart."""
    with opened(path) as file:
        return file.read(size)


def contents(path: Path) -> Task[bytes]:
    """Read all of the unpacked bytes.

    A file over the size limit is refused without being held in memory.
    """
    with opened(path) as file:
        if not isinstance(file, _SizeLimitedFile):
            limits.check_bytes(path.name, path.stat().st_size)
            return file.read()
        kept = io.BytesIO()
        while piece := file.read(_PIECE_BYTES):
            if kept.tell() < _FIRST_PASS_BYTES:
                kept.write(piece)
            yield Progress(0, 0, f"Unpacking {path.name}")
        size = file.tell()
        if kept.tell() < size:
            file.seek(kept.tell())
            while piece := file.read(_PIECE_BYTES):
                kept.write(piece)
                yield Progress(kept.tell(), size, f"Unpacking {path.name}")
        return kept.getvalue()


def seekable(path: Path) -> Task[BinaryIO]:
    """Open the unpacked bytes for reading in any order.

    The caller closes the file. Only a compressed file is held in memory.
    """
    with opened(path) as file:
        compressed = isinstance(file, _SizeLimitedFile)
    if compressed:
        return io.BytesIO((yield from contents(path)))
    limits.check_bytes(path.name, path.stat().st_size)
    return path.open("rb")


def check_zip(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a zip archive, such as a workbook or an .npz file, that unpacks past the limit."""
    limits.check_bytes(name, sum(member.file_size for member in archive.infolist()))


@contextmanager
def library_errors(source: str, kind: str) -> Iterator[None]:
    """Convert whatever another library raises on a damaged file to `LcguiError`."""
    try:
        yield
    except (LcguiError, MemoryError, KeyboardInterrupt, GeneratorExit, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        detail = str(error).strip().rstrip(".")[:200] or "it is damaged"
        raise LcguiError(f"{source} cannot be read as {kind}: {detail}.") from error


def import_optional(library: str, source: str, kind: str) -> Any:
    """Import an optional library, or raise an error that says how to install it."""
    try:
        return importlib.import_module(library)
    except ImportError as error:
        advice = f"Install it with: pip install {library}"
        if library == "h5py" and sys.version_info >= (3, 15):
            advice += ". If it has no build for this Python, use Python 3.11 to 3.14."
        raise LcguiError(
            f"{source} is {kind}, which needs the library {library}. {advice}"
        ) from error
