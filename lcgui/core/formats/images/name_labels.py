"""Classes from the names of files, such as cat.12.jpg and dog_003.png."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from lcgui.core.base import limits
from lcgui.core.formats.images import set_names

_parts = re.compile(r"(.*[^\W\d_]\d*?)[ ._-]+\(?\d+\)?|(.*[^\W\d_])\d+").fullmatch
_CAMERAS = frozenset((
    "img", "image", "images", "dsc", "dscn", "dscf", "dcim", "pxl", "p", "pic", "picture", "photo",
    "frame", "scan", "screenshot", "screen", "whatsapp", "untitled", "file", "download", "sample",
    "test", "testing", "training", "val", "gopr", "dji",
))  # fmt: skip
_MOST_ODD = 0.1
"""The share of names that may give no class."""


def _class(file: str) -> str | None:
    parts = _parts(file.rpartition(os.sep)[2].rpartition(".")[0])
    return (parts[1] or parts[2]) if parts else None


def named(files: Sequence[str]) -> list[str | None]:
    """What stands before the number that ends each name, unless a camera or a program put it."""
    found = [_class(file) for file in files]
    usual: dict[str, str] = {}
    for name, _ in Counter(filter(None, found)).most_common():
        if set_names.words(name)[0] not in _CAMERAS:
            usual.setdefault(name.lower(), name)
    return [name and usual.get(name.lower()) for name in found]


def labels(files: Sequence[str], few: bool = False) -> list[str | None] | None:
    """Each file's class, if the names look like classes. `few` allows one class, or one of each."""
    found = named(files)
    counts = Counter(filter(None, found))
    if not counts or counts.total() < (1 - _MOST_ODD) * len(files):
        return None
    repeated = sum(count for count in counts.values() if count > 1) > counts.total() / 2
    return found if few or (1 < len(counts) <= limits.CLASSES and repeated) else None
