"""Files of named arrays: NumPy's .npz and .npy, and MATLAB's .mat."""

import io
import math
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, BinaryIO

import numpy as np
from numpy.lib import format as npy

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import unpack
from lcgui.core.formats.arrays import matlab
from lcgui.core.formats.tables import cells

Loading = Task[dict[str, np.ndarray]]


@dataclass(frozen=True)
class Archive:
    """The shapes of a file's arrays, and a way to load some."""

    source: str
    shapes: dict[str, tuple[int, ...]]
    load: Callable[[list[str]], Loading]

    def named(self, stems: Iterable[str], parts: Iterable[str] = ("",)) -> str | None:
        """The array called, say, X, X_train or trainX, for the stem "x" and the part "train"."""
        keys = {cells.name_key(name): name for name in self.shapes}
        tried = (key for part in parts for stem in stems for key in (stem + part, part + stem))
        return next((keys[key] for key in tried if key in keys), None)


def open_npy(source: str, file: BinaryIO) -> Archive:
    def rewound(_: str) -> BinaryIO:
        file.seek(0)
        return file

    with unpack.library_errors(source, "an .npy file"):
        return _of_npy_files(source, ["data"], rewound)


def open_npz(source: str, file: BinaryIO) -> Archive:
    with unpack.library_errors(source, "an .npz file"):
        archive = zipfile.ZipFile(file)
        unpack.check_zip(source, archive)
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        return _of_npy_files(source, names, lambda name: archive.open(f"{name}.npy"))


def _of_npy_files(source: str, names: list[str], opened: Callable[[str], IO[bytes]]) -> Archive:
    shapes = {}
    for name in names:
        file = opened(name)
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        limits.check_bytes(source, math.prod(shape) * dtype.itemsize)
        shapes[name] = shape

    def load(wanted: list[str]) -> Loading:
        arrays = {}
        for name in wanted:
            yield Progress(0, 0, f"Reading {source}")
            arrays[name] = npy.read_array(opened(name), allow_pickle=False)
        return arrays

    return Archive(source, shapes, load)


def open_mat(source: str, file: BinaryIO) -> Archive:
    from scipy.io import whosmat

    data = file.read()
    if data.startswith(b"MATLAB 7.3"):
        raise LcguiError(f"{source} is a MATLAB 7.3 file. Save it again with save(..., '-v7').")
    with unpack.library_errors(source, "a MATLAB file"):
        found = whosmat(io.BytesIO(data))
    widths = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}
    sizes = (math.prod(map(int, shape)) * widths.get(kind, 1) for _, shape, kind in found)
    limits.check_bytes(source, sum(sizes))
    shapes = {name: shape for name, shape, _ in found}
    return Archive(
        source, shapes, lambda names: matlab.load(data, names, Progress(0, 0, f"Reading {source}"))
    )
