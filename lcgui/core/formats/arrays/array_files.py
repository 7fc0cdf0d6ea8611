"""The formats of NumPy, MATLAB and HDF5, and a folder with a training and a test file of them."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.formats import folders
from lcgui.core.formats.arrays import containers, hdf5
from lcgui.core.formats.arrays.named_arrays import has_test, read_arrays
from lcgui.core.formats.declaration import Format, Pictures, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.table import Table

_SUFFIXES = (".npz", ".mat", ".h5", ".hdf5")
_MATLAB_4 = re.compile(
    # The type of number, the rows, the columns, whether it is complex, and the name's length
    rb"([\0-\x34]\0{3}.{3}\0.{3}\0[\0\1]\0{3}[\2-\x40]\0{3}"
    rb"|\0\0[\3\4].\0.{3}\0.{3}\0{3}[\0\1]\0{3}[\2-\x40])[A-Za-z]\w*\0",
    re.DOTALL,
)

Opener = Callable[[str, BinaryIO], AbstractContextManager[containers.ArrayFile]]


def array_format(
    name: str,
    recognises: Callable[[Source], bool],
    opened: Opener,
) -> Format[Table | Pictures]:
    def read(source: Source, request: ReadRequest) -> Task[Table | Pictures]:
        with (yield from source.seekable()) as file, opened(source.name, file) as archive:
            return (yield from read_arrays(archive, request))

    def test_set(source: Source) -> Path | None:
        with finish(source.seekable()) as file, opened(source.name, file) as archive:
            if has_test(archive):
                return source.path
        # As courses hand them out: train_signs.h5 beside test_signs.h5.
        beside = source.path.with_name(source.name.replace("train", "test"))
        return beside if name == "HDF5" and beside != source.path and beside.is_file() else None

    return Format(name, recognises, read, test_set)


def _is_matlab(source: Source) -> bool:
    has_magic = source.head.startswith(b"MATLAB ") and b"MAT-file" in source.head[:30]
    return has_magic or bool(_MATLAB_4.match(source.head))


def _is_hdf5(source: Source) -> bool:
    """Look for the signature at the start, and after a user block of any likely size."""
    places = (0, *(512 << doublings for doublings in range(11)))
    signed = any(source.start.startswith(hdf5.MAGIC, at) for at in places)
    return signed or source.head.startswith(b"MATLAB 7.3 MAT-file")


def _as_context_manager(open_arrays: Callable[[str, BinaryIO], containers.ArrayFile]) -> Opener:
    """Wrap an opener whose result needs no closing, so that it can be used in `with`."""
    return lambda source, file: nullcontext(open_arrays(source, file))


def _is_npz(source: Source) -> bool:
    return any(name.endswith(".npy") for name in source.members)


HDF5 = array_format("HDF5", _is_hdf5, hdf5.open_hdf5)
MATLAB = array_format("MATLAB", _is_matlab, _as_context_manager(containers.open_mat))
NPY = array_format(
    ".npy", lambda source: source.head[:6] == b"\x93NUMPY", _as_context_manager(containers.open_npy)
)
NPZ = array_format(".npz", _is_npz, _as_context_manager(containers.open_npz))


def _file(folder: Source, part: str) -> Path | None:
    """Find a folder's file for the part "train" or "test", such as train.npz or test.mat."""
    names = [part + suffix for suffix in _SUFFIXES]
    return next((path for path in folders.entries(folder.path) if path.name.lower() in names), None)


def _read_folder(folder: Source, request: ReadRequest) -> Task[Table | Pictures]:
    file = Source(_file(folder, "train") or folder.path)
    for each in (HDF5, MATLAB, NPY, NPZ):
        if each.recognises(file):
            return (yield from each.read(file, request))
    raise LcguiError(f"{file.name} cannot be read as an .npz, MATLAB or HDF5 file.")


FOLDER = Format(
    "folder of arrays",
    lambda source: source.is_folder and _file(source, "train") is not None,
    _read_folder,
    lambda source: _file(source, "test"),
)
