"""Finds the files that belong to the opened data, so that no output overwrites one."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import identity, same
from lcgui.core.data.dataset import Layout

FIGURE_MARK = "Drawn by lcgui"
"""Text near the start of every PNG and GIF that lcgui writes, to tell it from the user's own."""
_OUTPUTS = (".csv", ".html", ".svg", ".lcgui")
"""The suffixes of files that are not samples, even in a data folder.

A table of labels is still protected, as one of the folder's `formats.companions`.
"""


def own_test(path: Path, layout: Layout) -> Path | None:
    """Find the test set within a folder or an archive. One that is only nearby does not count."""
    found = formats.find_test(path, layout)
    return found if found and found.is_relative_to(path.expanduser()) else None


def refuse_input(target: Path, inputs: Iterable[Path]) -> None:
    """Refuse to overwrite a file or folder that was opened, or a file that belongs to one.

    Files are compared by identity, so links and other spellings of a path make no difference. This
    lists folders, so call it off the GUI thread.
    """
    if not target.is_file():
        return
    for source in inputs:
        if any(_includes(path, target) for path in _with_test_set(source.expanduser())):
            raise LcguiError(
                f"{target} is a part of the input. Choose another name for the output."
            )


def _with_test_set(source: Path) -> Iterator[Path]:
    yield source
    with suppress(LcguiError, OSError):  # reading the data says what is wrong with it
        if test := formats.find_test(source, Layout()):
            yield test


def _includes(source: Path, target: Path) -> bool:
    if source.is_dir():
        if not all(_is_output(name, source) for name in _names_within(source, target)):
            return True
    elif same(source, target) or same(source.parent, target):  # a test set within its archive
        return True
    with suppress(LcguiError, OSError):
        return any(same(file, target) for file in formats.companions(source))
    return False


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    return []


def _names_within(top: Path, target: Path) -> Iterator[Path]:
    """Yield every path under `top` that leads to the target."""
    waiting, seen, wanted = [top], set(), identity(target)
    while waiting:
        folder = waiting.pop()
        if (real := os.path.realpath(folder)) not in seen:
            seen.add(real)
            for entry in _entries(folder):
                if os.path.isdir(entry):  # noqa: PTH112 (`is_dir` raises without permission)
                    waiting.append(entry)
                elif identity(entry) == wanted:
                    yield entry


def _is_output(file: Path, top: Path) -> bool:
    """Whether a file in a data folder is of a kind that lcgui writes, and does not read there."""
    from lcgui.core.formats.pedestrians import sample_files
    from lcgui.core.project.saved_models import is_model

    with suppress(LcguiError, OSError):
        if file.parent.name.lower() in ("pos", "neg") and sample_files.is_set(file.parent.parent):
            return False  # the study's raw samples may have any name
        if file.suffix.lower() in _OUTPUTS or is_model(file):
            return True
        with file.open("rb") as content:  # in a subfolder, a figure is read as a sample
            return file.parent == top and FIGURE_MARK.encode() in content.read(2048)
    return False
