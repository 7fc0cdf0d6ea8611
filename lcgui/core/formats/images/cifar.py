"""CIFAR-10 and CIFAR-100 as they are downloaded: the archive, its folder or one batch."""

import re
import tarfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import folders, unpack
from lcgui.core.formats.arrays import array_files
from lcgui.core.formats.declaration import Format, Pictures, ReadRequest
from lcgui.core.formats.images import cifar_batches
from lcgui.core.formats.images.cifar_batches import PIXELS, SIDE, CifarBatch, LabelPrefix
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.class_names import classes_of
from lcgui.core.formats.tables.table import Table

_CLASSES = (
    "airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck",
)  # fmt: skip
_DEFAULT_CLASSES: dict[LabelPrefix, Sequence] = {
    "": _CLASSES,
    "fine_": range(100),
    "coarse_": range(20),
}
"""The classes to use if the file that names them is missing."""
_FINE_NOTE = "These are the fine classes; --label coarse gives the coarse ones."
_ARCHIVES = (".tar.gz", ".tgz", ".tar")
_MOST_MEMBER_BYTES = 200_000_000
"""The limit on the size of one file. CIFAR-100's training set has 155 million bytes."""
_PIECE_BYTES = 1 << 21

_is_training = re.compile(r"(data_batch_\d+|train)(\.bin|\.mat)?", re.IGNORECASE).fullmatch
_is_test = re.compile(r"test(_batch)?(\.bin|\.mat)?", re.IGNORECASE).fullmatch
_is_meta = re.compile(
    r"(batches\.)?meta(\.mat)?|batches\.meta\.txt|(fine|coarse)_label_names\.txt", re.IGNORECASE
).fullmatch
NameFilter = Callable[[str], object]


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES) and path.is_file()


def _is_cifar(file: Path) -> bool:
    """Whether a file that has a CIFAR name is part of CIFAR.

    CIFAR-100's names, such as train.mat, are common, so the content of those files is checked.
    """
    if not file.is_file():
        return False
    return not cifar_batches.is_cifar_100_name(file.name) or cifar_batches.looks_like_cifar_100(
        file
    )


def _members(folder: Path, chosen: NameFilter) -> list[Path]:
    """List the chosen files in a folder, or in the unpacked CIFAR folder inside it."""
    entries = folders.entries(folder)
    found = [entry for entry in entries if chosen(entry.name) and _is_cifar(entry)]
    unpacked = [entry for entry in entries if entry.name.startswith("cifar-10") and entry.is_dir()]
    found = [entry for entry in found if entry.suffix.lower() != ".mat"] or found  # of two versions
    return found or (_members(unpacked[0], chosen) if unpacked else [])


def recognises(source: Source) -> bool:
    path = source.path
    if source.is_folder:
        return bool(_members(path, _is_training))
    named = bool(_is_training(path.name) or _is_test(path.name))
    return _is_archive(path) or (named and (_is_archive(path.parent) or _is_cifar(path)))


def test_set(source: Source) -> Path | None:
    path = source.path
    if _is_archive(path):
        return path / "test_batch"
    if _is_test(path.name):
        return None
    return next(iter(_members(path if path.is_dir() else path.parent, _is_test)), None)


def companions(source: Source) -> list[Path]:
    if source.is_folder or _is_archive(source.path):
        return []
    return _members(source.path.parent, lambda x: _is_training(x) or _is_test(x) or _is_meta(x))


def _from_archive(path: Path, chosen: NameFilter) -> Task[dict[str, bytes]]:
    """Read the chosen members of a tar archive, by name. Nothing is written to disk."""
    found: dict[str, bytes] = {}
    try:
        with unpack.opened(path) as file, tarfile.open(fileobj=file, mode="r:") as archive:
            total = 0
            for member in archive:
                total += member.size
                limits.check_bytes(path.name, total)
                name = PurePosixPath(member.name).name
                if not member.isfile() or (source := archive.extractfile(member)) is None:
                    continue
                if chosen(name):
                    _check_size(path, found, name, member.size)
                pieces = []
                # Even a member that is not wanted is read in pieces, so as to yield on time.
                while piece := source.read(_PIECE_BYTES):
                    if chosen(name):
                        pieces.append(piece)
                    yield Progress(0, 0, f"Unpacking {name}")
                if chosen(name):
                    found[name] = b"".join(pieces)
            while file.read(_PIECE_BYTES):  # the checksum is at the very end
                yield Progress(0, 0, f"Checking {path.name}")
    except LcguiError:
        raise
    except (tarfile.TarError, ValueError, OverflowError) as error:
        raise LcguiError(f"{path.name} is damaged or cut short: {error}.") from error
    return found


def _check_size(path: Path, found: dict[str, bytes], name: str, size: int) -> None:
    """Refuse a file before it is read, if it is too large by itself or with those `found`."""
    if size > _MOST_MEMBER_BYTES:
        raise LcguiError(f"{name} has {size:,} bytes, far more than a CIFAR batch.")
    total = size + sum(map(len, found.values()))
    limits.check_size(path.name, total // (PIXELS + 1), PIXELS)


def _contents(path: Path) -> Task[dict[str, bytes]]:
    """Read the batches that `path` stands for, and the list of classes if there is one."""
    if _is_archive(path):
        return (yield from _from_archive(path, lambda name: _is_training(name) or _is_meta(name)))
    if _is_archive(path.parent):
        return (
            yield from _from_archive(path.parent, lambda name: _is_test(name) or _is_meta(name))
        )
    batches = _members(path, _is_training) if path.is_dir() else [path]
    found: dict[str, bytes] = {}
    for file in batches + _members(batches[0].parent, _is_meta):
        with suppress(OSError):  # reading it says what is wrong
            _check_size(path, found, file.name, file.stat().st_size)
        found[file.name] = yield from unpack.contents(file)
        yield Progress(len(found), len(batches), f"Reading {file.name}")
    return found


def _labels(name: str, wanted: str | None) -> LabelPrefix:
    if not cifar_batches.is_cifar_100_name(name):
        return ""
    match (wanted or "fine").lower().removesuffix("_labels"):
        case "fine":
            return "fine_"
        case "coarse":
            return "coarse_"
    raise LcguiError(f"CIFAR-100 has no label {wanted!r}; it has fine and coarse.")


def read(source: Source, request: ReadRequest) -> Task[Table | Pictures]:
    path, options = source.path, request.options
    if options.as_stored:  # an old saved project or model read the .mat files as plain arrays
        for plain in (array_files.MATLAB, array_files.FOLDER):
            if plain.recognises(source):
                return (yield from plain.read(source, request))
    contents = yield from _contents(path)
    names: list = []
    prefix = _labels(next((name for name in contents if not _is_meta(name)), ""), options.label)
    batches: list[CifarBatch] = []
    for name in sorted(contents, key=folders.natural_key):
        if _is_meta(name):
            names = (
                yield from cifar_batches.class_names(name, contents.pop(name), prefix)
            ) or names
        else:
            batches.append((yield from cifar_batches.batch(name, contents.pop(name), prefix)))
        yield Progress(len(batches), len(batches) + len(contents), f"Reading {name}")
    names = names or list(_DEFAULT_CLASSES[prefix])
    if not batches:
        raise LcguiError(
            f"{path.name} holds no CIFAR batches. Unpack any other archive, and open what is "
            "inside."
        )
    labels = np.concatenate([labels for _, labels in batches])
    if labels.max() >= len(names):
        raise LcguiError(f"{path.name} has the label {labels.max()}, but {len(names)} classes.")
    limits.check_size(path.name, len(labels), PIXELS, len(names))
    images = np.empty((len(labels), SIDE, SIDE, 3), np.uint8)
    start = 0
    while batches:  # each batch is freed once it is copied
        part, _ = batches.pop(0)
        for channel in range(3):  # several times faster than copying all three at once
            images[start : start + len(part), ..., channel] = part[..., channel]
            yield Progress(start, len(labels), "Arranging pictures")
        start += len(part)
    classes, codes = classes_of(names)
    notes = (_FINE_NOTE,) if prefix == "fine_" else ()
    return Pictures(images, codes[labels], classes, notes=notes)


FORMAT = Format("CIFAR", recognises, read, test_set, companions)
