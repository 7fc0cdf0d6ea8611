"""Listing a folder as a file manager does: in natural order, without hidden files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lcgui.core.base.errors import LcguiError

_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini", "@eadir")
_split_at_numbers = re.compile(r"(\d+)").split


def visible(name: str) -> bool:
    """Whether the name is neither hidden nor one that operating systems leave behind."""
    return not name.startswith(".") and name.lower() not in _SYSTEM_FILES


def natural_key(name: str) -> tuple[list[int | str], str]:
    """A sort key that puts 2 before 10, whatever the letter case."""
    parts: list = _split_at_numbers(name.lower())
    parts[1::2] = map(int, parts[1::2])
    return parts, name


@contextmanager
def listing_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LcguiError(f"Cannot read {folder}: {error.strerror or error}.") from error


def entries(folder: Path) -> list[Path]:
    """The visible files and folders in a folder, in natural order."""
    with listing_errors(folder):
        found = [entry for entry in folder.iterdir() if visible(entry.name)]
    return sorted(found, key=lambda entry: natural_key(entry.name))
