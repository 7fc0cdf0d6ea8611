"""Works out a file's format from its content, and hands it to that format's reader."""

import io
import zipfile
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from lcgui.core.dataset import Layout
from lcgui.core.errors import LcguiError
from lcgui.core.formats import (
    archives,
    arff,
    arrays,
    delimited,
    folders,
    libsvm,
    raw,
    study,
    unpack,
    workbook,
)
from lcgui.core.formats.arrays import Images
from lcgui.core.formats.table import Table
from lcgui.core.formats.text import Text
from lcgui.core.tasks import Task

_ZIP = b"PK\x03\x04"
_NPY = b"\x93NUMPY"
_ARRAY_SUFFIXES = (".npz", ".mat")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".arff")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_file(path: Path, like: Layout | None, labelled: bool) -> Task[Table | Images]:
    if not path.is_file():
        raise LcguiError(f"{path} is a pipe or a device. Save its content as a file first.")
    source, start = path.name, unpack.head(path)
    if start.startswith(b"MATLAB ") and b"MAT-file" in start[:30]:
        archive = archives.open_mat(source, (yield from unpack.contents(path)))
        return (yield from arrays.read_arrays(archive, like))
    with (yield from unpack.seekable(path)) as file:
        if start.startswith(_NPY):
            return (yield from arrays.read_arrays(archives.open_npy(source, file), like))
        if start.startswith(_OLD_EXCEL):
            return (yield from workbook.read_table(source, file.read(), like, labelled))
        if start.startswith(_ZIP):
            return (yield from _read_zip(source, file, like, labelled))
        return (yield from _read_text(source, file, like, labelled))


def _read_zip(
    source: str, file: BinaryIO, like: Layout | None, labelled: bool
) -> Task[Table | Images]:
    """NumPy's arrays, a workbook, or one table that was zipped for download."""
    with unpack.library_errors(source, "a workbook or .npz file"):
        archive = zipfile.ZipFile(file)
    names = archive.namelist()
    if any(name.endswith(".npy") for name in names):
        return (yield from arrays.read_arrays(archives.open_npz(source, file), like))
    if any(name.startswith("xl/") or name == "content.xml" for name in names):
        file.seek(0)
        return (yield from workbook.read_table(source, file.read(), like, labelled))
    tables = [name for name in names if name[-1:] != "/" and folders.visible(Path(name).name)]
    if len(tables) != 1 or not tables[0].lower().endswith(_TABLE_SUFFIXES):
        raise LcguiError(f"{source} is a zip archive. Unpack it, and open what is inside.")
    unpack.check_zip(source, archive)
    with unpack.library_errors(source, "a zip archive"):
        data = archive.read(tables[0])
    return (yield from _read_text(source, io.BytesIO(data), like, labelled))


def array_file(folder: Path, part: str) -> Path | None:
    """A folder's train.npz or test.mat, say, for the part "train" or "test"."""
    names = [part + suffix for suffix in _ARRAY_SUFFIXES]
    return next((path for path in folders.entries(folder) if path.name.lower() in names), None)


def holds_own_test(path: Path) -> bool:
    """Whether a file of arrays has a test set beside its training set."""
    suffix = path.suffix.lower()
    if suffix not in _ARRAY_SUFFIXES:
        return False
    with unpack.opened(path) as file:
        if suffix == ".npz":
            return arrays.has_test(archives.open_npz(path.name, file))
        return arrays.has_test(archives.open_mat(path.name, file.read()))


def _read_text(source: str, file: BinaryIO, like: Layout | None, labelled: bool) -> Task[Table]:
    with closing(Text(source, file)) as text:
        if arff.recognises(text.start):
            return (yield from arff.read_table(text))
        if libsvm.recognises(text.start):
            return (yield from libsvm.read_table(text, like))
        return study.mark((yield from delimited.read_table(text, like, labelled)))


def read_pasted(name: str, text: str) -> Task[Table]:
    return _read_text(name, io.BytesIO(text.encode(errors="replace")), None, True)


def read_study(sources: list[Path], like: Layout | None, labelled: bool) -> Task[Table]:
    """A raw set, a prepared file, or the two halves as one table."""
    if sources[0].is_dir():
        return (yield from raw.read_table(sources[0]))
    tables = []
    for path in sources:
        with (yield from unpack.seekable(path)) as file:
            tables.append((yield from _read_text(path.name, file, like, labelled)))
    first, last = tables[0], tables[-1]
    if first is last:
        return first
    if first.width != last.width:
        raise LcguiError(
            f"{first.source} has {first.width - 1:,} features, "
            f"but {last.source} has {last.width - 1:,}."
        )
    name = f"{first.source} and {last.source}"
    return Table(name, first.heading, first.parts + last.parts, study=first.study)
