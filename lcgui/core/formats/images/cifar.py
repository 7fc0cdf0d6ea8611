"""CIFAR-10 as it is downloaded: the archive, its folder or one batch; Python or binary."""

import re
import tarfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import folders, unpack
from lcgui.core.formats.declaration import Format, Pictures, Request
from lcgui.core.formats.images import cifar_pickle
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.class_names import classes_of

_CLASSES = (
    "airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck",
)  # fmt: skip
_SHAPE = (3, 32, 32)
_PIXELS = 3 * 32 * 32
_ARCHIVES = (".tar.gz", ".tgz", ".tar")
_LARGEST_MEMBER = 200_000_000
"""Bytes. A real batch has 31 million."""
_PIECE = 1 << 21

_is_training = re.compile(r"data_batch_\d+(\.bin)?", re.IGNORECASE).fullmatch
_is_test = re.compile(r"test_batch(\.bin)?", re.IGNORECASE).fullmatch
_is_meta = re.compile(r"batches\.meta(\.txt)?", re.IGNORECASE).fullmatch
Chooser = Callable[[str], object]
Batch = tuple[np.ndarray, np.ndarray]


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES) and path.is_file()


def _members(folder: Path, chosen: Chooser) -> list[Path]:
    """The chosen files in the folder, or in the one that the archive unpacked to inside it."""
    entries = folders.entries(folder)
    found = [entry for entry in entries if chosen(entry.name) and entry.is_file()]
    unpacked = [entry for entry in entries if entry.name.startswith("cifar-10") and entry.is_dir()]
    return found or (_members(unpacked[0], chosen) if unpacked else [])


def recognises(source: Source) -> bool:
    path = source.path
    if source.is_folder:
        return bool(_members(path, _is_training))
    return _is_archive(path) or bool(_is_training(path.name) or _is_test(path.name))


def test_set(source: Source) -> Path | None:
    path = source.path
    if _is_archive(path):
        return path / "test_batch"
    if _is_test(path.name):
        return None
    return next(iter(_members(path if path.is_dir() else path.parent, _is_test)), None)


def companions(source: Source) -> list[Path]:
    if _is_archive(source.path):
        return []
    return _members(source.path.parent, lambda x: _is_training(x) or _is_test(x) or _is_meta(x))


def _batch(name: str, content: bytes) -> Batch:
    """(n, 32, 32, 3) pictures, as a view of the content, and their (n,) labels."""
    if name.lower().endswith(".bin"):
        if not content or len(content) % (_PIXELS + 1):
            raise LcguiError(
                f"{name} is cut short or is not a CIFAR-10 batch: its {len(content):,} bytes are "
                f"not whole records of {_PIXELS + 1:,}."
            )
        records = np.frombuffer(content, np.uint8).reshape(-1, _PIXELS + 1)
        rows, labels = records[:, 1:], records[:, 0]
    else:
        batch = cifar_pickle.load(name, content)
        rows, labels = batch.get("data"), batch.get("labels")  # type: ignore[assignment]
        if not isinstance(rows, np.ndarray) or rows.shape[1:] != (_PIXELS,) or not len(rows):
            raise LcguiError(f"{name} is not a CIFAR-10 batch: it has no rows of 3,072 pixels.")
        if not _is_list(labels, int) or len(labels) != len(rows):
            raise LcguiError(f"{name} is not a CIFAR-10 batch: it lacks a label for each picture.")
        if not 0 <= min(labels) <= max(labels) < limits.CLASSES:
            raise LcguiError(f"{name} is damaged: its labels are not the numbers of classes.")
    return rows.reshape(-1, *_SHAPE).transpose(0, 2, 3, 1), np.asarray(labels, np.int32)


def _is_list(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _class_names(name: str, content: bytes) -> list[str]:
    names: Any = content.splitlines()
    if not name.lower().endswith(".txt"):
        names = cifar_pickle.load(name, content).get("label_names")
    if not _is_list(names, (bytes, str)):
        raise LcguiError(f"{name} is damaged: it does not list the classes.")
    return [cifar_pickle.text(each).strip() for each in names if each.strip()]


def _from_archive(path: Path, chosen: Chooser) -> Task[dict[str, bytes]]:
    """The chosen members, by name. Nothing is written to disk."""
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
                    _check_room(path, found, name, member.size)
                pieces = []
                # Even a member that is not wanted is read in pieces, so as to yield on time.
                while piece := source.read(_PIECE):
                    if chosen(name):
                        pieces.append(piece)
                    yield Progress(0, 0, f"Unpacking {name}")
                if chosen(name):
                    found[name] = b"".join(pieces)
            while file.read(_PIECE):  # the checksum is at the very end
                yield Progress(0, 0, f"Checking {path.name}")
    except LcguiError:
        raise
    except (tarfile.TarError, ValueError, OverflowError) as error:
        raise LcguiError(f"{path.name} is damaged or cut short: {error}.") from error
    return found


def _check_room(path: Path, found: dict[str, bytes], name: str, size: int) -> None:
    """Refuse a file before it is read, if it is too large by itself or with those `found`."""
    if size > _LARGEST_MEMBER:
        raise LcguiError(f"{name} has {size:,} bytes, far more than a CIFAR-10 batch.")
    total = size + sum(map(len, found.values()))
    limits.check_size(path.name, total // (_PIXELS + 1), _PIXELS)


def _contents(path: Path) -> Task[dict[str, bytes]]:
    """The batches that `path` stands for, and the list of classes if there is one."""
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
            _check_room(path, found, file.name, file.stat().st_size)
        found[file.name] = yield from unpack.contents(file)
        yield Progress(len(found), len(batches), f"Reading {file.name}")
    return found


def read(source: Source, request: Request) -> Task[Pictures]:
    path = source.path
    contents = yield from _contents(path)
    names = list(_CLASSES)
    batches: list[Batch] = []
    for name in sorted(contents, key=folders.natural):
        if _is_meta(name):
            names = _class_names(name, contents.pop(name))
        else:
            batches.append(_batch(name, contents.pop(name)))
        yield Progress(len(batches), len(batches) + len(contents), f"Reading {name}")
    if not batches:
        raise LcguiError(
            f"{path.name} holds no CIFAR-10 batches. Unpack any other archive, and open what is "
            "inside."
        )
    labels = np.concatenate([labels for _, labels in batches])
    if labels.max() >= len(names):
        raise LcguiError(f"{path.name} has the label {labels.max()}, but {len(names)} classes.")
    limits.check_size(path.name, len(labels), _PIXELS, len(names))
    images = np.empty((len(labels), *_SHAPE[1:], 3), np.uint8)
    start = 0
    while batches:  # each batch is let go once it is copied
        part, _ = batches.pop(0)
        for channel in range(3):  # several times faster than copying all three at once
            images[start : start + len(part), ..., channel] = part[..., channel]
            yield Progress(start, len(labels), "Arranging pictures")
        start += len(part)
    classes, codes = classes_of(names)
    return Pictures(images, codes[labels], classes)


FORMAT = Format("CIFAR-10", recognises, read, test_set, companions)
