"""Files of named arrays: NumPy's .npz and MATLAB's .mat."""

import io
import math
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcgui.core import limits
from lcgui.core.dataset import UNLABELLED, Layout
from lcgui.core.errors import LcguiError
from lcgui.core.formats import cells, unpack
from lcgui.core.formats.labels import classes_of
from lcgui.core.formats.table import Coded, Heading, Part, Table
from lcgui.core.tasks import Progress, Task

_SAMPLES = ("x", "data", "features", "images", "fea", "samples", "inputs", "meas", "arr0")
_LABELS = ("y", "labels", "label", "target", "targets", "gnd", "class", "species", "arr1")
_CLASSES = ("classes", "classnames", "targetnames", "labelnames")
_FEATURES = ("featurenames", "columns")


@dataclass(frozen=True)
class Archive:
    """The shapes of a file's arrays, and a way to load one."""

    source: str
    shapes: dict[str, tuple[int, ...]]
    load: Callable[[str], Any]

    def named(self, stems: Iterable[str], parts: Iterable[str] = ("",)) -> str | None:
        """The array called, say, X, X_train or trainX, for the stem "x" and the part "train"."""
        keys = {cells.name_key(name): name for name in self.shapes}
        tried = (key for part in parts for stem in stems for key in (stem + part, part + stem))
        return next((keys[key] for key in tried if key in keys), None)

    @property
    def has_test(self) -> bool:
        return all(self.named(_SAMPLES, parts) for parts in (("", "train"), ("test",)))


@dataclass(frozen=True)
class Images:
    images: np.ndarray
    codes: np.ndarray
    classes: list


def open_npz(source: str, file: Any) -> Archive:
    with unpack.library_errors(source, "an .npz file"):
        archive = zipfile.ZipFile(file)
        unpack.check_zip(source, archive)
        shapes = {}
        for name in archive.namelist():
            if name.endswith(".npy"):
                with archive.open(name) as member:
                    old = np.lib.format.read_magic(member) == (1, 0)
                    npy = np.lib.format
                    header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
                    shape, _, dtype = header(member)
                limits.check_bytes(source, math.prod(shape) * dtype.itemsize)
                shapes[name.removesuffix(".npy")] = shape

    def load(name: str) -> np.ndarray:
        with archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    return Archive(source, shapes, load)


def open_mat(source: str, data: bytes) -> Archive:
    from scipy.io import loadmat, whosmat

    if data.startswith(b"MATLAB 7.3"):
        raise LcguiError(f"{source} is a MATLAB 7.3 file. Save it again with save(..., '-v7').")
    with unpack.library_errors(source, "a MATLAB file"):
        found = whosmat(io.BytesIO(data))
    widths = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}
    sizes = (math.prod(map(int, shape)) * widths.get(kind, 1) for _, shape, kind in found)
    limits.check_bytes(source, sum(sizes))

    def load(name: str) -> np.ndarray:
        array = loadmat(io.BytesIO(data), variable_names=[name])[name]
        if hasattr(array, "toarray"):
            return array.toarray()
        if array.dtype == object:  # a cell array, of text or of numbers
            return np.array([cell.item() if cell.size else "" for cell in array.ravel()])
        return array

    return Archive(source, {name: shape for name, shape, _ in found}, load)


def read_arrays(archive: Archive, like: Layout | None) -> Task[Table | Images]:
    """With `like`, a file that holds both sets gives its test set."""
    source = archive.source
    samples, labels = _choose(archive, test=like is not None)
    shape = archive.shapes[samples]
    if 0 in shape:
        raise LcguiError(f"{source} has no rows of data.")
    limits.check_size(source, max(shape), math.prod(shape) // max(shape))
    yield Progress(0, 0, f"Reading {source}")
    with unpack.library_errors(source, "arrays of numbers and labels"):
        X = archive.load(samples)
        y = None if labels is None else archive.load(labels)
        extras = (archive.named(_CLASSES), archive.named(_FEATURES))
        classes, names = (_texts(archive.load(name)) if name else None for name in extras)
    if X.dtype.kind not in "biuf" or X.ndim > 4:
        raise LcguiError(
            f"{source}: {samples} is not a table or a stack of images of real numbers."
        )
    column = None
    if y is not None:
        X, y = _aligned(archive, X, y, f"{samples} and {labels}")
        column = _labels(source, y, classes)
    if X.ndim > 2:
        return _images(source, X, column)
    return (yield from _table(source, X, column, names))


def _choose(archive: Archive, test: bool) -> tuple[str, str | None]:
    """The names of the samples and of their labels."""
    shapes = archive.shapes
    for part in ("test", "", "train") if test else ("", "train", "test"):
        if samples := archive.named(_SAMPLES, [part]):
            labels = archive.named(_LABELS, [part])
            break
    else:
        tables = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) > 1]
        if len(tables) != 1:
            held = cells.listed(list(shapes)) or "no arrays"
            raise LcguiError(f"{archive.source} holds {held}. Name the samples X and the labels y.")
        samples, labels = tables[0], archive.named(_LABELS)
    if not shapes[samples]:
        raise LcguiError(f"{archive.source}: {samples} is one number, not a table.")
    if labels is None:
        rows = shapes[samples][0]
        fitting = [name for name, shape in shapes.items() if math.prod(shape) == rows]
        fitting = [name for name in fitting if name not in (samples, archive.named(_FEATURES))]
        labels = fitting[0] if len(fitting) == 1 else None
    return samples, labels


def _texts(array: np.ndarray) -> list[str]:
    return [cells.clean(text) for text in array.astype(str).ravel().tolist()]


def _aligned(
    archive: Archive, X: np.ndarray, y: np.ndarray, names: str
) -> tuple[np.ndarray, np.ndarray]:
    """With a sample in each row of `X`, and one label for each."""
    y = np.atleast_1d(y.squeeze())
    if y.ndim == 2 and y.dtype.kind in "biuf":
        hot = y if len(y) in X.shape and y.shape[0] >= y.shape[1] else y.T
        if np.isin(hot, (0, 1)).all() and (hot.sum(axis=1) == 1).all():
            y = hot.argmax(axis=1)
    if y.ndim == 1 and len(X) != len(y) and X.shape[-1] == len(y):
        X = np.moveaxis(X, -1, 0)  # MATLAB's custom is a sample in each column
    if y.ndim != 1 or len(X) != len(y):
        raise LcguiError(
            f"{archive.source}: {names} have shapes {X.shape} and {y.shape}, "
            "but each sample needs one label."
        )
    return X, y


def _labels(source: str, y: np.ndarray, classes: list[str] | None) -> Coded:
    """The labels as text, as if they were cells."""
    if y.dtype.kind not in "biufUS":
        raise LcguiError(f"{source}: the labels are neither numbers nor text.")
    values, codes = np.unique(y.astype(np.uint8) if y.dtype == bool else y, return_inverse=True)
    limits.check_size(source, classes=len(values))
    if y.dtype.kind == "S":
        values = np.array([value.decode(errors="replace") for value in values.tolist()])
    if classes and y.dtype.kind in "iuf":
        for first in (0, 1):
            if np.isin(values, np.arange(len(classes)) + first).all():
                return Coded(codes, [classes[int(value) - first] for value in values])
    return Coded(codes, values.astype(str).tolist())


def _images(source: str, X: np.ndarray, labels: Coded | None) -> Images:
    if labels is None:
        return Images(X, np.full(len(X), UNLABELLED, np.int32), [])
    meanings = list(map(cells.meaning, labels.values))
    if any(isinstance(value, float) and not math.isfinite(value) for value in meanings):
        raise LcguiError(f"{source}: some of the images have no label.")
    classes, codes = classes_of(meanings)
    return Images(X, codes[labels.codes], classes)


def _table(
    source: str, X: np.ndarray, labels: Coded | None, names: list[str] | None
) -> Task[Table]:
    X = X.reshape(len(X), -1)
    features = X.shape[1]
    width = features + (labels is not None)
    limits.check_size(source, len(X), features)
    heading = Heading(names if names and len(names) == features else None)
    if labels is not None:
        names = heading.names or [f"feature {number}" for number in range(1, features + 1)]
        heading = Heading([*names, "label"], features, frozenset([features]), all_features=True)
    exact = labels is None or not any(len(text) > 7 or "." in text for text in labels.values)
    dtype = np.result_type(X.dtype, np.float32) if exact else np.float64
    parts = []
    step = max(1_000_000 // width, 1)
    for start in range(0, len(X), step):
        block = X[start : start + step]
        part = Part(np.empty((len(block), width), dtype), np.arange(len(block)) + start + 1)
        part.numbers[:, :features] = block
        if labels is not None:
            present, codes = np.unique(labels.codes[start : start + step], return_inverse=True)
            part.put(features, Coded(codes, [labels.values[code] for code in present]), ".")
        parts.append(part)
        yield Progress(start, len(X), f"Reading {source}")
    return Table(source, heading, parts, unit="row")
