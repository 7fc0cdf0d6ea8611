"""Reading HDF5, which MATLAB 7.3 also writes. No other file is opened, and nothing is unpickled."""

import math
import posixpath
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import unpack
from lcgui.core.formats.arrays.containers import ArrayFile, LoadTask
from lcgui.core.formats.arrays.hdf5_heaps import HeapCheckingFile
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.reading import typed

MAGIC = b"\x89HDF\r\n\x1a\n"
_PIECE_BYTES = 16_000_000
_MOST_LINKS = 16
"""How long a chain of links may be, as in the HDF5 library."""


@contextmanager
def open_hdf5(source: str, file: BinaryIO) -> Iterator[ArrayFile]:
    h5py = unpack.import_optional("h5py", source, "HDF5")
    with unpack.library_errors(source, "HDF5"):
        root = h5py.File(HeapCheckingFile(file), "r")
    with root:
        with unpack.library_errors(source, "HDF5"):
            archive = _archive(source, root)
        yield archive


def _archive(source: str, root: Any) -> ArrayFile:
    found: dict[str, Any] = {}
    root.visititems(found.__setitem__)  # which passes over soft and external links
    if "keras_version" in root.attrs or "layer_names" in root.attrs:
        raise LcguiError(f"{source} is a Keras model, not data.")
    if frames := [name for name, item in found.items() if "pandas_type" in item.attrs]:
        return ArrayFile(
            source, {}, _load_nothing, columns=lambda: _pandas_columns(source, frames, found)
        )
    arrays = {
        name: item
        for name, item in found.items()
        if not name.startswith("#") and ("MATLAB_sparse" in item.attrs or _shape(item) is not None)
    }
    records = [x for x in arrays.values() if _shape(x) and x.ndim == 1 and x.dtype.names]
    if len(records) == len(arrays) == 1:
        return ArrayFile(
            source, {}, _load_nothing, columns=lambda: _record_columns(source, records[0])
        )
    shapes = {name: _shape(item) or _sparse_shape(name, found) for name, item in arrays.items()}

    def load(names: list[str]) -> LoadTask:
        loaded = {}
        for name in names:
            if "MATLAB_sparse" in arrays[name].attrs:
                loaded[name] = yield from _sparse(source, name, found)
            else:
                loaded[name] = yield from _array(source, arrays[name])
        return loaded

    from_matlab = any("MATLAB_class" in item.attrs for item in arrays.values())
    return ArrayFile(
        source, shapes, load, first=int(from_matlab), links=_links(root, found, shapes)
    )


def _links(root: Any, found: dict[str, Any], arrays: Collection[str]) -> dict[str, str]:
    """Map the further names of arrays to their first ones, as `ArrayFile.links` does.

    Soft links are resolved by name, since h5py would follow one into another file.
    """
    import h5py

    every: dict[str, Any] = {}
    root.visititems_links(every.__setitem__)
    first_names = {item.id: name for name, item in found.items()}
    targets = {}
    for name in every.keys() - found.keys():
        if isinstance(link := every[name], h5py.SoftLink):
            targets[name] = posixpath.normpath(posixpath.join("/", name, "..", link.path))[1:]
        else:
            is_hard = isinstance(link, h5py.HardLink)
            targets[name] = first_names.get(root[name].id, "") if is_hard else ""
    links = {}
    for name, target in sorted(targets.items()):
        for _ in range(_MOST_LINKS):
            target = targets.get(target, target)
        if target in arrays or target not in found:
            links[name] = target if target in arrays else ""
        else:  # a group
            links |= {name + x[len(target) :]: x for x in arrays if x.startswith(f"{target}/")}
    return links


def _load_nothing(names: list[str]) -> LoadTask:
    yield from ()
    return {}


def _shape(item: Any) -> Any:
    """Return an item's shape, or None for a group or a data set with no space.

    MATLAB stores its axes in reverse, so they are reversed again.
    """
    shape = getattr(item, "shape", None)
    return shape[::-1] if shape and "MATLAB_class" in item.attrs else shape


def _values(source: str, item: Any) -> Task[np.ndarray]:
    """Read an HDF5 data set as it is stored."""
    from h5py import h5s, h5t

    if item.is_virtual or item.external:
        raise LcguiError(
            f"{source}: {item.name[1:]} is stored in other files, which lcgui does not open. "
            "Save a copy that holds the values itself."
        )
    limits.check_bytes(source, math.prod(item.shape) * item.dtype.itemsize)
    limits.check_bytes(source, math.prod(item.chunks or ()) * item.dtype.itemsize)
    if isinstance(stored := item.id.get_type(), h5t.TypeBitfieldID):  # pandas' booleans
        bits = np.empty(item.shape, item.dtype)
        item.id.read(h5s.ALL, h5s.ALL, bits, stored)
        return bits != 0 if bits.itemsize == 1 else bits
    if item.nbytes <= _PIECE_BYTES:
        return np.asarray(item[()])
    values = np.empty(item.shape, item.dtype)
    chunk = item.chunks[0] if item.chunks else 1
    step = math.ceil(_PIECE_BYTES / values[:chunk].nbytes) * chunk
    for start in range(0, len(values), step):
        item.read_direct(values, np.s_[start : start + step], np.s_[start : start + step])
        yield Progress(start, len(values), f"Reading {source}")
    return values


def _array(source: str, item: Any, in_cell: bool = False) -> Task[np.ndarray]:
    values = yield from _values(source, item)
    kind = typed.as_text(item.attrs.get("MATLAB_class", ""))
    if "MATLAB_empty" in item.attrs:
        return np.array([""])
    if kind == "char":
        rows = values.T.astype("<u2")
        return np.array([row.tobytes().decode("utf-16-le").rstrip() for row in rows])
    if kind == "cell" and not in_cell:
        inside = []
        for count, reference in enumerate(values.T.ravel()):
            inside.append((yield from _array(source, item.file[reference], True)).item())
            if count % 200 == 0:
                yield Progress(count, values.size, f"Reading {source}")
        return np.array(inside)
    if "MATLAB_object_decode" in item.attrs:
        raise LcguiError(
            f"{source}: {item.name[1:]} is a MATLAB {kind}, which only MATLAB reads. Save it as "
            "numbers, or with cellstr, or write the table with writetable."
        )
    if values.dtype.hasobject:
        return np.array(item.asstr(errors="replace")[()], str)
    return values.T if kind else values


def _sparse_shape(name: str, found: dict[str, Any]) -> tuple[int, ...]:
    rows = found[name].attrs.get("MATLAB_sparse")
    return () if rows is None else (int(rows), len(found[f"{name}/jc"]) - 1)


def _sparse(source: str, name: str, found: dict[str, Any]) -> Task[np.ndarray]:
    from scipy.sparse import csc_array

    shape, pieces = _sparse_shape(name, found), []
    limits.check_bytes(source, math.prod(shape) * 8)
    if f"{name}/data" not in found:  # MATLAB writes no values if all are zero
        return np.zeros(shape)
    for piece in ("data", "ir", "jc"):
        pieces.append((yield from _values(source, found[f"{name}/{piece}"])))
    matrix = csc_array(tuple(pieces), shape)
    matrix.check_format(full_check=True)
    return matrix.toarray()


def _record_columns(source: str, item: Any) -> LoadTask:
    limits.check_size(source, len(item), len(item.dtype.names) - 1)
    records = yield from _values(source, item)
    return {name: records[name] for name in records.dtype.names or ()}


def _pandas_columns(source: str, frames: list[str], found: dict[str, Any]) -> LoadTask:
    """Load the columns that `DataFrame.to_hdf` wrote. It stores them in one block for each type."""
    advice = "Open it with pandas, if you trust it, and save it with to_parquet or to_csv."
    if len(frames) > 1:
        raise LcguiError(
            f"{source} holds several pandas tables: {cells.quoted_list(frames)}. {advice}"
        )
    name = frames[0]
    columns: dict[bytes, np.ndarray] = {}
    pickled = LcguiError(
        f"{source} is a pandas table with pickled parts, such as text, and lcgui opens no pickle. "
        + advice
    )
    if typed.as_text(found[name].attrs["pandas_type"]) != "frame":
        raise pickled
    for block in range(int(found[name].attrs["nblocks"])):
        item = found[f"{name}/block{block}_values"]
        if _shape(item) is None or item.dtype.hasobject:
            raise pickled
        limits.check_size(source, *item.shape[:2])
        values = yield from _values(source, item)
        kind = typed.as_text(item.attrs.get("value_type", ""))
        if kind.startswith(("datetime64", "timedelta64")):
            values = values.view(kind if "[" in kind else f"{kind}[ns]")
        names = yield from _values(source, found[f"{name}/block{block}_items"])
        columns.update(zip(names.tolist(), values.T, strict=True))
    order = yield from _values(source, found[f"{name}/axis0"])
    return {typed.as_text(key): columns[key] for key in order.tolist()}
