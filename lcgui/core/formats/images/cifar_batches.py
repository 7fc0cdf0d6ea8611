"""One file of CIFAR, in its binary, Python or MATLAB version: a batch, or the list of classes."""

import io
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import unpack
from lcgui.core.formats.arrays import matlab
from lcgui.core.formats.images import cifar_pickle

SIDE = 32
PIXELS = 3 * SIDE * SIDE

CifarBatch = tuple[np.ndarray, np.ndarray]
LabelPrefix = Literal["", "fine_", "coarse_"]
"""The prefix of the wanted labels' names. It is empty for CIFAR-10, which has only one kind."""

is_cifar_100_name = re.compile(r"(train|test)(\.bin|\.mat)?", re.IGNORECASE).fullmatch


def looks_like_cifar_100(file: Path) -> bool:
    if file.suffix.lower() == ".bin":
        size = file.stat().st_size
        return file.with_name("fine_label_names.txt").exists() or 0 == size % (PIXELS + 2) < size
    if not file.suffix:
        head = unpack.head(file)
        return head.startswith(b"\x80") and bool(re.search(rb"filenames|_label|data", head))
    from scipy.io import whosmat

    try:
        return {"data", "fine_labels"} <= {name for name, _, _ in whosmat(file)}
    except Exception:  # the reader of arrays says what is wrong with it
        return False


def _load_entries(name: str, content: bytes, *keys: str) -> Task[list[Any]]:
    """Load these entries of a pickle or a .mat file. All but the pixels are lists."""
    if not name.lower().endswith(".mat"):
        return list(map(cifar_pickle.load(name, content).get, keys))
    with unpack.library_errors(name, "a part of CIFAR"):
        arrays = yield from matlab.load(
            io.BytesIO(content), keys, Progress(0, 0, f"Reading {name}")
        )
    return [arrays[key] if key == "data" else arrays[key].ravel().tolist() for key in keys]


def _is_list(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def batch(name: str, content: bytes, prefix: LabelPrefix) -> Task[CifarBatch]:
    """Return a batch's (n, 32, 32, 3) pictures, as a view of `content`, and its n labels."""
    if name.lower().endswith(".bin"):
        record = PIXELS + (2 if prefix else 1)  # the coarse label comes before the fine one
        if not content or len(content) % record:
            raise LcguiError(
                f"{name} is cut short or is not a CIFAR batch: its {len(content):,} bytes are "
                f"not whole records of {record:,}."
            )
        records = np.frombuffer(content, np.uint8).reshape(-1, record)
        rows, labels = records[:, -PIXELS:], records[:, int(prefix == "fine_")]
    else:
        rows, labels = yield from _load_entries(name, content, "data", f"{prefix}labels")
        pixels = isinstance(rows, np.ndarray) and rows.dtype == np.uint8
        if not pixels or rows.shape[1:] != (PIXELS,) or not len(rows):
            raise LcguiError(f"{name} is not a CIFAR batch: it has no rows of 3,072 pixels.")
        if not _is_list(labels, (int, float)) or len(labels) != len(rows):
            raise LcguiError(f"{name} is not a CIFAR batch: it lacks a label for each picture.")
        if not set(labels) <= set(range(limits.CLASSES)):
            raise LcguiError(f"{name} is damaged: its labels are not the numbers of classes.")
    return rows.reshape(-1, 3, SIDE, SIDE).transpose(0, 2, 3, 1), np.asarray(labels, np.int32)


def class_names(name: str, content: bytes, prefix: LabelPrefix) -> Task[list[str]]:
    """Read the names of the classes. The list is empty if the file names another kind of label."""
    if not name.lower().startswith((prefix, "meta") if prefix else "batches"):
        return []
    names: Any = content.splitlines()
    if not name.lower().endswith(".txt"):
        (names,) = yield from _load_entries(name, content, f"{prefix}label_names")
    if not _is_list(names, (bytes, str)):
        raise LcguiError(f"{name} is damaged: it does not list the classes.")
    return [cifar_pickle.text(each).strip() for each in names if each.strip()]
