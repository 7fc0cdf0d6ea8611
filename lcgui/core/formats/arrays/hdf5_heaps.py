"""Checking the heaps in which HDF5 stores text of variable length.

The HDF5 library loops for ever on some damaged heaps.
"""

import io
import struct
from typing import Any, BinaryIO

_MAGIC = b"GCOL\x01\0\0\0"
_HEADER = struct.Struct("<H6xQ")
"""The header of an object in a heap: its number and its size.

The heap's own header has the same length, with the heap's size in the same position.
"""


class HeapCheckingFile(io.RawIOBase):
    """A file that checks each heap as the library asks for it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file: Any = file
        self._checked: set[int] = set()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        start, count = self._file.tell(), self._file.readinto(buffer)
        first = bytes(memoryview(buffer)[: min(count, _HEADER.size)])
        if len(first) == _HEADER.size and first.startswith(_MAGIC) and start not in self._checked:
            size = min(_HEADER.unpack(first)[1], self.seek(0, io.SEEK_END) - start)
            self.seek(start)
            _check(self._file.read(size))
            self.seek(start + count)
            self._checked.add(start)
        return count


def _check(heap: bytes) -> None:
    """Raise `ValueError` if an object's size would stop the library from reaching the next."""
    at = _HEADER.size
    while at + _HEADER.size <= len(heap):
        number, size = _HEADER.unpack_from(heap, at)
        step = _HEADER.size + (size + 7) // 8 * 8 if number else size  # 0 is the free space
        if not step or step >= 2**63:
            raise ValueError("its text is damaged")
        at += step
