"""Works out a file's format from its content, and hands it to that format's reader."""

import io
import zipfile
from pathlib import Path
from typing import BinaryIO

from lcgui.core.dataset import Layout
from lcgui.core.errors import LcguiError
from lcgui.core.formats import arff, arrays, delimited, libsvm, raw, study, unpack, workbook
from lcgui.core.formats.arrays import Images
from lcgui.core.formats.header import drop_footer
from lcgui.core.formats.table import Table
from lcgui.core.tasks import Task

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_file(path: Path, like: Layout | None) -> Task[Table | Images]:
    if not path.is_file():
        raise LcguiError(f"{path} is a pipe or a device. Save its content as a file first.")
    start = unpack.head(path)
    if start.startswith(b"MATLAB ") and b"MAT-file" in start[:30]:
        archive = arrays.open_mat(path.name, (yield from unpack.contents(path)))
        return (yield from arrays.read_arrays(archive, like))
    if start.startswith(_ZIP) and _is_npz(path):
        with unpack.opened(path) as file:
            return (yield from arrays.read_arrays(arrays.open_npz(path.name, file), like))
    if start.startswith((_ZIP, _OLD_EXCEL)):
        return (yield from workbook.read_table(path.name, (yield from unpack.contents(path)), like))
    with (yield from delimited.open_text(path)) as file:
        return (yield from read_text(path.name, file, like))


def _is_npz(path: Path) -> bool:
    """Tell NumPy's zip archives from workbooks, and refuse any other."""
    with unpack.opened(path) as file, unpack.library_errors(path.name, "a workbook or .npz file"):
        names = zipfile.ZipFile(file).namelist()
    if any(name.endswith(".npy") for name in names):
        return True
    if not any(name.startswith("xl/") or name == "content.xml" for name in names):
        raise LcguiError(f"{path.name} is a zip archive. Unpack it, and open what is inside.")
    return False


def holds_own_test(path: Path) -> bool:
    """Whether a file of arrays has a test set beside its training set."""
    suffix = path.suffix.lower()
    if suffix not in (".npz", ".mat"):
        return False
    with unpack.opened(path) as file:
        if suffix == ".npz":
            return arrays.open_npz(path.name, file).has_test
        return arrays.open_mat(path.name, file.read()).has_test


def read_text(source: str, file: BinaryIO, like: Layout | None) -> Task[Table]:
    start = next(delimited.chunks_of(source, file), b"")
    file.seek(0)
    if arff.recognises(start):
        return (yield from arff.read_table(source, file))
    if libsvm.recognises(start):
        return (yield from libsvm.read_table(source, file, like))
    table = study.mark((yield from delimited.read_table(source, file, like)))
    drop_footer(table)
    return table


def read_pasted(name: str, text: str) -> Task[Table]:
    return read_text(name, io.BytesIO(text.encode(errors="replace")), None)


def read_study(sources: list[Path], like: Layout | None) -> Task[Table]:
    """A raw set, a prepared file, or the two halves as one table."""
    if sources[0].is_dir():
        return (yield from raw.read_table(sources[0]))
    tables = []
    for path in sources:
        with (yield from delimited.open_text(path)) as file:
            tables.append((yield from read_text(path.name, file, like)))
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
