"""MNIST's IDX files, plain or gzipped: a file of pictures, with a file of labels beside it."""

import math
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.formats import folders, unpack, unsupported
from lcgui.core.formats.declaration import Format, Pictures, ReadRequest
from lcgui.core.formats.source import Source

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_PIECE_BYTES = 1 << 21
_TRANSPOSED_NOTE = (
    "EMNIST stores its pictures with rows and columns swapped. They were turned upright."
)
_has_idx_name = re.compile(r"idx\d|ubyte", re.IGNORECASE).search


def _is_magic(start: bytes) -> bool:
    return len(start) == 4 and start[:2] == b"\0\0" and start[2] in _TYPES and 1 <= start[3] <= 4


def _words(path: Path) -> list[str]:
    """Split a file's name into the words that give its set and role, such as train and images."""
    return re.findall(r"[^\W_]+", re.sub(r"idx\d?|ubyte|\.gz$", " ", path.name.lower()))


def _sibling(path: Path, old: str, *new: str) -> Path | None:
    """The file in the same folder whose name has one of the words `new` in place of `old`."""
    words = _words(path)
    wanted = [[each if word == old else word for word in words] for each in new if old in words]
    entries = folders.entries(path.parent)
    return next((file for file in entries if _words(file) in wanted and file.is_file()), None)


def _training_files(folder: Path) -> list[Path]:
    """List one file of training pictures for each set in a folder, or in torchvision's `raw`."""
    if (folder / "raw").is_dir():
        folder = folder / "raw"
    files = [
        file for file in folders.entries(folder) if _has_idx_name(file.name) and file.is_file()
    ]
    sets = {tuple(_words(file)): file for file in reversed(files)}
    return [file for words, file in sets.items() if {"train", "images"} <= set(words)]


def recognises(source: Source) -> bool:
    if source.is_folder:
        return bool(_training_files(source.path))
    named = "ubyte" in source.name.lower() and not any(
        x.recognises(source) for x in unsupported.FORMATS
    )
    return source.is_file and (named or _is_magic(source.head[:4]))


def companions(source: Source) -> list[Path]:
    if source.is_folder:
        return []
    found = []
    for file in folders.entries(source.path.parent):
        with suppress(LcguiError):  # a neighbour that cannot be read is no companion
            if file.is_file() and recognises(Source(file)):
                found.append(file)
    return found


def _pictures_file(path: Path) -> Path:
    if not path.is_dir():
        return _sibling(path, "labels", "images") or path
    first, *others = _training_files(path)
    if others:
        raise LcguiError(f"{path.name} holds several sets. Open one, such as {first.name}.")
    return first


def test_set(source: Source) -> Path | None:
    return _sibling(_pictures_file(source.path), "train", "t10k", "test")


def _array(path: Path) -> Task[np.ndarray]:
    with unpack.opened(path) as file:
        magic = file.read(4)
        if not _is_magic(magic) or len(sizes := file.read(4 * magic[3])) < 4 * magic[3]:
            raise LcguiError(f"{path.name} is not an IDX file.")
        dtype, shape = np.dtype(_TYPES[magic[2]]), np.frombuffer(sizes, ">u4").tolist()
        if 0 in shape:
            raise LcguiError(f"{path.name} is empty.")
        limits.check_size(path.name, shape[0], math.prod(shape[1:]))
        size = math.prod(shape) * dtype.itemsize
        limits.check_bytes(path.name, size)
        content = bytearray()  # it grows as bytes arrive, since the header may be wrong
        while len(content) <= size and (piece := file.read(_PIECE_BYTES)):
            content += piece
            yield Progress(len(content), size, f"Reading {path.name}")
    if len(content) != size:
        problem = "cut short" if len(content) < size else "too long"
        raise LcguiError(f"{path.name} is {problem}: its header declares {size:,} bytes of data.")
    return np.frombuffer(content, dtype).reshape(shape)


def read(source: Source, request: ReadRequest) -> Task[Pictures]:
    path = _pictures_file(source.path)
    images = yield from _array(path)
    if images.ndim < 3:
        raise LcguiError(
            f"{path.name} holds no pictures. Open the file of images that goes with it."
        )
    notes: tuple[str, ...] = ()
    # Only an old saved project or model sets `as_stored`. It read EMNIST on its side.
    if "emnist" in _words(path) and images.ndim == 3 and not request.options.as_stored:
        images, notes = images.transpose(0, 2, 1), (_TRANSPOSED_NOTE,)
    if labels_file := _sibling(path, "images", "labels"):
        labels = yield from _array(labels_file)
        if labels.shape != images.shape[:1] or labels.dtype.kind == "f":
            raise LcguiError(
                f"{labels_file.name} does not hold one whole number for each of the "
                f"{len(images):,} pictures in {path.name}."
            )
        values, rows = np.unique(labels, return_inverse=True)
        limits.check_size(labels_file.name, classes=len(values))
        classes, codes = values.tolist(), rows
    elif request.labelled:
        raise LcguiError(
            f'{path.name} has no labels beside it: a file of the same name, with "labels" in '
            'place of "images".'
        )
    else:
        classes, codes = [], np.full(len(images), UNLABELLED)
    return Pictures(images, codes, classes, notes=notes)


FORMAT = Format("IDX", recognises, read, test_set, companions)
