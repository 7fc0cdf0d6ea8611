"""Opening a plain or gzipped file, within the limit on unpacked size."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from lcgui.core import limits
from lcgui.core.errors import LcguiError
from lcgui.core.tasks import Progress, Task

GZIP = b"\x1f\x8b"
_PIECE = 1 << 22
_KEPT_ON_TRUST = 1 << 28
"""Bytes of a gzipped file that are held before its whole size is known."""


class _Guarded(gzip.GzipFile):
    """Refuses a read or a seek that would end past the limit."""

    def read(self, size: int | None = -1) -> bytes:
        room = limits.UNPACKED_BYTES + 1 - self.tell()
        data = super().read(room if size is None or size < 0 else min(size, room))
        limits.check_bytes(Path(self.name).name, self.tell())
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> Any:
        limits.check_bytes(Path(self.name).name, offset)
        return super().seek(offset, whence)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, unpacked if it is gzipped. Any failure to read is an `LcguiError`."""
    try:
        with path.open("rb") as file:
            if file.peek(2)[:2] == GZIP:
                with _Guarded(fileobj=file) as unpacked:
                    yield unpacked  # type: ignore[misc]
            else:
                yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise LcguiError(f"{path.name} is damaged or cut short: {error}.") from error
    except OSError as error:
        raise LcguiError(f"Cannot read {path}: {error.strerror or error}.") from error


def head(path: Path, size: int = 512) -> bytes:
    """The first unpacked bytes, which tell formats apart."""
    with opened(path) as file:
        return file.read(size)


def contents(path: Path) -> Task[bytes]:
    """All of the unpacked bytes. A file past the limit is refused without being held in memory."""
    with opened(path) as file:
        if not isinstance(file, _Guarded):
            limits.check_bytes(path.name, path.stat().st_size)
            return file.read()
        kept = io.BytesIO()
        while piece := file.read(_PIECE):
            if kept.tell() < _KEPT_ON_TRUST:
                kept.write(piece)
            yield Progress(0, 0, f"Unpacking {path.name}")
        size = file.tell()
        if kept.tell() < size:
            file.seek(kept.tell())
            while piece := file.read(_PIECE):
                kept.write(piece)
                yield Progress(kept.tell(), size, f"Unpacking {path.name}")
        return kept.getvalue()


def check_zip(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a zip archive, such as a workbook or an .npz file, that unpacks past the limit."""
    limits.check_bytes(name, sum(member.file_size for member in archive.infolist()))


@contextmanager
def library_errors(source: str, kind: str) -> Iterator[None]:
    """Restate whatever another library's reader raises on a damaged file."""
    try:
        yield
    except (LcguiError, MemoryError, KeyboardInterrupt, GeneratorExit, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        detail = str(error).strip().rstrip(".")[:200] or "it is damaged"
        raise LcguiError(f"{source} cannot be read as {kind}: {detail}.") from error
