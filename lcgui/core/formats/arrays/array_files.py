"""The formats of NumPy and MATLAB, and a folder that has a training and a test file of them."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats import folders
from lcgui.core.formats.arrays import containers
from lcgui.core.formats.arrays.named_arrays import has_test, read_arrays
from lcgui.core.formats.declaration import Format, Pictures, Request
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.parsed import Table

_SUFFIXES = (".npz", ".mat")


def array_format(
    name: str,
    recognises: Callable[[Source], bool],
    open_arrays: Callable[[str, BinaryIO], containers.Archive],
) -> Format[Table | Pictures]:
    def read(source: Source, request: Request) -> Task[Table | Pictures]:
        with (yield from source.seekable()) as file:
            return (yield from read_arrays(open_arrays(source.name, file), request))

    def own_test(source: Source) -> Path | None:
        with source.opened() as file:
            return source.path if has_test(open_arrays(source.name, file)) else None

    return Format(name, recognises, read, own_test)


def _is_matlab(source: Source) -> bool:
    return source.head.startswith(b"MATLAB ") and b"MAT-file" in source.head[:30]


def _is_npz(source: Source) -> bool:
    return any(name.endswith(".npy") for name in source.members)


MATLAB = array_format("MATLAB", _is_matlab, containers.open_mat)
NPY = array_format(".npy", lambda source: source.head[:6] == b"\x93NUMPY", containers.open_npy)
NPZ = array_format(".npz", _is_npz, containers.open_npz)


def _file(folder: Source, part: str) -> Path | None:
    """A folder's train.npz or test.mat, say, for the part "train" or "test"."""
    names = [part + suffix for suffix in _SUFFIXES]
    return next((path for path in folders.entries(folder.path) if path.name.lower() in names), None)


def _read_folder(folder: Source, request: Request) -> Task[Table | Pictures]:
    file = Source(_file(folder, "train") or folder.path)
    for each in (MATLAB, NPY, NPZ):
        if each.recognises(file):
            return (yield from each.read(file, request))
    raise LcguiError(f"{file.name} cannot be read as an .npz or MATLAB file.")


FOLDER = Format(
    "folder of arrays",
    lambda source: source.is_folder and _file(source, "train") is not None,
    _read_folder,
    lambda source: _file(source, "test"),
)
