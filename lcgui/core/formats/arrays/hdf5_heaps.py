"""The HDF5 library never returns from some damaged heaps, where it keeps text of any length."""

import io
import struct
from typing import Any, BinaryIO

_MARK = b"GCOL\x01\0\0\0"
_HEADER = struct.Struct("<H6xQ")
"""An object's number and size. The heap's own header is as long, and has its size there too."""


class HeapChecking(io.RawIOBase):
    """A file that checks each heap as the library asks for it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file: Any = file
        self._checked: set[int] = set()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        start, count = self._file.tell(), self._file.readinto(buffer)
        first = bytes(memoryview(buffer)[: min(count, _HEADER.size)])
        if len(first) == _HEADER.size and first.startswith(_MARK) and start not in self._checked:
            size = min(_HEADER.unpack(first)[1], self.seek(0, io.SEEK_END) - start)
            self.seek(start)
            _check(self._file.read(size))
            self.seek(start + count)
            self._checked.add(start)
        return count


def _check(heap: bytes) -> None:
    """The library steps from one object to the next by its size, even if that takes it nowhere."""
    at = _HEADER.size
    while at + _HEADER.size <= len(heap):
        number, size = _HEADER.unpack_from(heap, at)
        step = _HEADER.size + (size + 7) // 8 * 8 if number else size  # 0 is the free space
        if not step or step >= 2**63:
            raise ValueError("its text is damaged")
        at += step
