"""Listing the pictures in a folder, and writing notes on what else is there."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats import folders
from lcgui.core.formats.images.image_file import is_picture

_SAMPLED_FILES = 2000
_MOST_NAMES = 10


def files(folder: Path) -> Iterator[str]:
    """Every file at any depth that is not hidden, in natural order."""
    for parent, children, names in os.walk(folder):
        children[:] = sorted(filter(folders.visible, children), key=folders.natural_key)
        for name in sorted(filter(folders.visible, names), key=folders.natural_key):
            yield f"{parent}{os.sep}{name}"


def _is_folder(entry: os.DirEntry) -> bool:
    return Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()


def _names(folder: Path, of_folders: bool, endings: tuple[str, ...] = ("",)) -> list[str]:
    """List the names of a folder's files or subfolders.

    This makes no system call for each entry, since a folder may have very many.
    """
    with folders.listing_errors(folder), os.scandir(folder) as entries:
        found = [entry.name for entry in entries if _is_folder(entry) == of_folders]
    found = [name for name in found if name.lower().endswith(endings)]
    return sorted(filter(folders.visible, found), key=folders.natural_key)


def top_level_files(folder: Path, endings: tuple[str, ...] = ("",)) -> list[str]:
    start = f"{folder}{os.sep}"
    return [start + name for name in _names(folder, False, endings)]


def subfolders(folder: Path) -> list[Path]:
    return [folder / name for name in _names(folder, True)]


def _unsorted_names(folder: str | Path) -> Iterator[str]:
    """Yield the names of the same files as `files`, unsorted and as soon as they are found."""
    inside = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if folders.visible(entry.name):
                if entry.is_dir(follow_symlinks=False):
                    inside.append(entry.path)
                else:
                    yield entry.name
    for each in sorted(inside):
        yield from _unsorted_names(each)


def has_pictures(folder: Path) -> bool:
    """Whether more than one in twenty of a folder's files are pictures, judged by a sample."""
    pictures, seen = 0, 0
    for name in islice(_unsorted_names(folder), _SAMPLED_FILES):
        pictures, seen = pictures + is_picture(name), seen + 1
        if pictures > _SAMPLED_FILES // 20:
            break
    return pictures > seen // 20


def unwrapped(folder: Path) -> Path:
    """Skip the outer folders that hold only one other folder, as unzipping often leaves them."""
    inside = subfolders(folder)
    wrapper = len(inside) == 1 and not inside[0].is_symlink() and subfolders(inside[0])
    return unwrapped(inside[0]) if wrapper else folder


def filter_pictures(found: Iterable[str], other_files: list[str]) -> Task[list[str]]:
    """Return the pictures among some files, and add the rest to `other_files`."""
    pictures: list[str] = []
    for count, file in enumerate(found):
        (pictures if is_picture(file) else other_files).append(file)
        if count % 5000 == 0:
            yield Progress(0, 0, "Listing pictures")
    return pictures


def relative(found: Iterable[str], top: Path) -> list[str]:
    start = f"{top}{os.sep}"
    return [file.removeprefix(start) for file in found]


def left_out_note(noun: str, names: Sequence[str], why: str = "") -> list[str]:
    """Return a list with one note on what was left out, or an empty list if nothing was."""
    if not names:
        return []
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return [f"Left out {counted(len(names), noun)}{why}: {', '.join(names[:_MOST_NAMES])}{more}."]
