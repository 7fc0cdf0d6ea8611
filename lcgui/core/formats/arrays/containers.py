"""Files of named arrays: NumPy's .npz and .npy, and MATLAB's .mat."""

import io
import math
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import IO, BinaryIO

import numpy as np
from numpy.lib import format as npy

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.formats import unpack
from lcgui.core.formats.arrays import matlab
from lcgui.core.formats.tables import cells

LoadTask = Task[dict[str, np.ndarray]]
_SPARSE_ARRAYS = ("format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets")


@dataclass(frozen=True)
class ArrayFile:
    """The shapes of a file's arrays, and a way to load some."""

    source: str
    shapes: dict[str, tuple[int, ...]]
    load: Callable[[list[str]], LoadTask]
    first: int = 0
    """The first index in the language that wrote the file, and so most likely its first class."""
    columns: Callable[[], LoadTask] | None = None
    """A function that loads the named columns, if the file is one table."""
    links: dict[str, str] = field(default_factory=dict)
    """Further names of arrays. A link that leads to no array in this file maps to ""."""

    def named(self, stems: Iterable[str], parts: Iterable[str] = ("",)) -> str | None:
        """Find the array whose name joins one of the stems with one of the parts.

        For "x" and "train", that may be X_train, train_set_x or train/X.
        """
        names = self.links | {name: name for name in self.shapes}
        keys = {_key(name): name for name in names}
        keys |= {cells.name_key(name): name for name in names}
        tried = (key for part in parts for stem in stems for key in (stem + part, part + stem))
        found = next((keys[key] for key in tried if key in keys), None)
        if found and not names[found]:
            raise LcguiError(
                f"{self.source}: {found} is stored in other files, which lcgui does not open, or "
                "is a broken link. Save a copy that holds the values itself."
            )
        return found and names[found]


def _key(name: str) -> str:
    return re.sub("(train|test)(ing)?(set)?", r"\1", cells.name_key(name.replace("/", "_")))


def open_npy(source: str, file: BinaryIO) -> ArrayFile:
    def rewound(_: str) -> BinaryIO:
        file.seek(0)
        return file

    with unpack.library_errors(source, "an .npy file"):
        return _of_npy_files(source, ["data"], rewound)


def open_npz(source: str, file: BinaryIO) -> ArrayFile:
    with unpack.library_errors(source, "an .npz file"):
        archive = zipfile.ZipFile(file)
        unpack.check_zip(source, archive)
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        return _of_npy_files(source, names, lambda name: archive.open(f"{name}.npy"))


def _of_npy_files(source: str, names: list[str], opened: Callable[[str], IO[bytes]]) -> ArrayFile:
    shapes = {}
    for name in names:
        file = opened(name)
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        limits.check_bytes(source, math.prod(shape) * dtype.itemsize)
        shapes[name] = shape

    def load(wanted: list[str]) -> LoadTask:
        arrays = {}
        for name in wanted:
            yield Progress(0, 0, f"Reading {source}")
            arrays[name] = npy.read_array(opened(name), allow_pickle=False)
        return arrays

    return ArrayFile(source, shapes, load)


def open_mat(source: str, file: BinaryIO) -> ArrayFile:
    from scipy.io import whosmat

    with unpack.library_errors(source, "a MATLAB file"):
        found = whosmat(file)
    widths = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}
    sizes = (math.prod(map(int, shape)) * widths.get(kind, 1) for _, shape, kind in found)
    limits.check_bytes(source, sum(sizes))
    shapes = {name: shape for name, shape, _ in found}
    progress = Progress(0, 0, f"Reading {source}")
    return ArrayFile(source, shapes, lambda names: matlab.load(file, names, progress), first=1)


def with_sparse_matrix_joined(archive: ArrayFile) -> ArrayFile:
    """Present the arrays that `scipy.sparse.save_npz` writes as one dense array, named X."""
    source, shapes = archive.source, archive.shapes
    pieces = [name for name in shapes if name in _SPARSE_ARRAYS]
    if not {"data", "shape"} <= set(pieces) or not {"indptr", "format"} & set(pieces):
        return archive
    if shapes["shape"] != (2,) or math.prod(shapes.get("format", ())) != 1:
        return archive
    with unpack.library_errors(source, "a sparse matrix"):
        shape = tuple(map(int, finish(archive.load(["shape"]))["shape"]))

    def load(wanted: list[str]) -> LoadTask:
        arrays = yield from archive.load([name for name in wanted if name != "X"])
        return arrays | {"X": _dense(source, shape, (yield from archive.load(pieces)))}

    others = {name: each for name, each in shapes.items() if name not in pieces}
    return ArrayFile(source, others | {"X": shape}, load)


def _dense(source: str, shape: tuple[int, ...], pieces: dict[str, np.ndarray]) -> np.ndarray:
    from scipy import sparse

    limits.check_bytes(source, math.prod(shape) * pieces["data"].itemsize)
    saved = io.BytesIO()
    np.savez(saved, **{"format": b"csr", **pieces})  # type: ignore[arg-type]
    saved.seek(0)
    matrix = sparse.load_npz(saved)
    if hasattr(matrix, "check_format"):  # SciPy would write wherever a damaged index points
        matrix.check_format(full_check=True)
    return matrix.toarray()
