"""The pictures in a folder, and notes on what else is there."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats import folders
from lcgui.core.formats.images.image_file import is_picture

_PEEKED = 2000
_NAMED = 10


def files(folder: Path) -> Iterator[str]:
    """Every file at any depth that is not hidden, in natural order."""
    for parent, children, names in os.walk(folder):
        children[:] = sorted(filter(folders.visible, children), key=folders.natural)
        for name in sorted(filter(folders.visible, names), key=folders.natural):
            yield f"{parent}{os.sep}{name}"


def _is_folder(entry: os.DirEntry) -> bool:
    return Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()


def _names(folder: Path, of_folders: bool, endings: tuple[str, ...] = ("",)) -> list[str]:
    """Without a call to the system for each entry, since a flat folder may have a great many."""
    with folders.listing(folder), os.scandir(folder) as entries:
        found = [entry.name for entry in entries if _is_folder(entry) == of_folders]
    found = [name for name in found if name.lower().endswith(endings)]
    return sorted(filter(folders.visible, found), key=folders.natural)


def loose(folder: Path, endings: tuple[str, ...] = ("",)) -> list[str]:
    start = f"{folder}{os.sep}"
    return [start + name for name in _names(folder, False, endings)]


def subfolders(folder: Path) -> list[Path]:
    return [folder / name for name in _names(folder, True)]


def _any_files(folder: str | Path) -> Iterator[str]:
    """The names of `files`, in no order and as they are found."""
    inside = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if folders.visible(entry.name):
                if entry.is_dir(follow_symlinks=False):
                    inside.append(entry.path)
                else:
                    yield entry.name
    for each in sorted(inside):
        yield from _any_files(each)


def has_pictures(folder: Path) -> bool:
    """Whether there are pictures, other than a stray one among files of another kind."""
    pictures, seen = 0, 0
    for name in islice(_any_files(folder), _PEEKED):
        pictures, seen = pictures + is_picture(name), seen + 1
        if pictures > _PEEKED // 20:
            break
    return pictures > seen // 20


def unwrapped(folder: Path) -> Path:
    """The folder itself, or the only one inside it, as unzipping leaves it."""
    inside = subfolders(folder)
    wrapper = len(inside) == 1 and not inside[0].is_symlink() and subfolders(inside[0])
    return unwrapped(inside[0]) if wrapper else folder


def sorted_out(found: Iterable[str], stray: list[str]) -> Task[list[str]]:
    """The pictures among some files. The others are added to `stray`."""
    pictures: list[str] = []
    for count, file in enumerate(found):
        (pictures if is_picture(file) else stray).append(file)
        if count % 5000 == 0:
            yield Progress(0, 0, "Listing pictures")
    return pictures


def relative(found: Iterable[str], top: Path) -> list[str]:
    start = f"{top}{os.sep}"
    return [file.removeprefix(start) for file in found]


def left_out(noun: str, names: Sequence[str], why: str = "") -> list[str]:
    """A note on what was left out, if anything was."""
    if not names:
        return []
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return [f"Left out {counted(len(names), noun)}{why}: {', '.join(names[:_NAMED])}{more}."]
