"""Classes from the names of files, such as cat.12.jpg and dog_003.png."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from lcgui.core.base import limits
from lcgui.core.formats.images import set_names

_parts = re.compile(r"(.*[^\W\d_]\d*?)[ ._-]+\(?\d+\)?|(.*[^\W\d_])\d+").fullmatch
_GENERIC_NAMES = frozenset((
    "img", "image", "images", "dsc", "dscn", "dscf", "dcim", "pxl", "p", "pic", "picture", "photo",
    "frame", "scan", "screenshot", "screen", "whatsapp", "untitled", "file", "download", "sample",
    "test", "testing", "training", "val", "gopr", "dji",
))  # fmt: skip
_MOST_UNLABELLED = 0.1
"""The share of names that may give no class."""


def _class(file: str) -> str | None:
    parts = _parts(file.rpartition(os.sep)[2].rpartition(".")[0])
    return (parts[1] or parts[2]) if parts else None


def name_prefixes(files: Sequence[str]) -> list[str | None]:
    """Return the text before the number that ends each file's name.

    It is None if there is no such text, or if it is a generic word such as IMG.
    """
    found = [_class(file) for file in files]
    usual: dict[str, str] = {}
    for name, _ in Counter(filter(None, found)).most_common():
        if set_names.words(name)[0] not in _GENERIC_NAMES:
            usual.setdefault(name.lower(), name)
    return [name and usual.get(name.lower()) for name in found]


def labels(files: Sequence[str], allow_few: bool = False) -> list[str | None] | None:
    """Return each file's class, or None if the names do not look like classes.

    `allow_few` also accepts a single class, or a single file of each class.
    """
    found = name_prefixes(files)
    counts = Counter(filter(None, found))
    if not counts or counts.total() < (1 - _MOST_UNLABELLED) * len(files):
        return None
    repeated = sum(count for count in counts.values() if count > 1) > counts.total() / 2
    return found if allow_few or (1 < len(counts) <= limits.CLASSES and repeated) else None
