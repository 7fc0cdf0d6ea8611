"""A folder of the study's data, raw or prepared."""

from pathlib import Path

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.pedestrians import prepared, sample_files
from lcgui.core.formats.pedestrians.file_names import FIRST_HALF, SECOND_HALF, TRAIN, child, root
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.table import Table


def _training(folder: Path) -> list[Path]:
    """Find the training data: one file, the two halves, or a raw set."""
    folder = root(folder)
    for names in ([TRAIN], [FIRST_HALF, SECOND_HALF]):
        found = [path for name in names if (path := child(folder, name)) and path.is_file()]
        if len(found) == len(names):
            return found
    return [x for x in (child(folder, "train"), folder) if x and sample_files.is_set(x)][:1]


def recognises(source: Source) -> bool:
    return source.is_folder and bool(_training(source.path))


def test_set(source: Source) -> Path | None:
    path = source.path
    return prepared.find_test_in(path.parent if path.name.lower() == "train" else root(path))


def read(source: Source, request: ReadRequest) -> Task[Table]:
    """Read the training set. If `request.like` is set, read the test set if the folder has one."""
    paths = _training(source.path)
    if request.like is not None and paths != [source.path] and (test := test_set(source)):
        paths = [test]
    if paths[0].is_dir():
        return (yield from sample_files.read_table(paths[0]))
    first = yield from prepared.read(Source(paths[0]), request)
    if len(paths) == 1:
        return first
    last = yield from prepared.read(Source(paths[1]), request)
    if first.width != last.width:
        raise LcguiError(
            f"{first.source} has {first.width - 1:,} features, "
            f"but {last.source} has {last.width - 1:,}."
        )
    return Table(f"{first.source} and {last.source}", first.schema, first.parts + last.parts)


FORMAT = Format("the pedestrian study's folder", recognises, read, test_set)
