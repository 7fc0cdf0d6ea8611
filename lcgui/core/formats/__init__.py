"""Opening data in four steps: recognise the format, read, choose the columns and encode.

The readers load on first use, so this is quick to import.
"""

import hashlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.data.choices import NA, Boxes, Dates, Depth, Folders, Pixels
from lcgui.core.data.copies import with_copies_grouped
from lcgui.core.data.dataset import Dataset, Layout, ReadOptions
from lcgui.core.data.groups import Groups
from lcgui.core.features import image
from lcgui.core.features.weights import fetching
from lcgui.core.formats.declaration import Pictures, ReadRequest
from lcgui.core.formats.source import PastedSource, Source
from lcgui.core.formats.tables import pixel_tables
from lcgui.core.formats.tables.choosing import matching, roles, split_column
from lcgui.core.formats.tables.choosing.label import AmbiguousLabelError
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.choosing.previews import ColumnRole, Preview, preview_of
from lcgui.core.formats.tables.class_names import in_saved_order
from lcgui.core.formats.tables.encoding import samples
from lcgui.core.formats.tables.encoding.hiding import without_test_rows
from lcgui.core.formats.tables.schema import is_id_name
from lcgui.core.formats.tables.table import Table

__all__ = [
    "AmbiguousLabelError",
    "ColumnRole",
    "Preview",
    "companions",
    "find_test",
    "load_dataset",
    "preview",
    "read",
    "read_cells",
    "read_text",
    "read_with_preview",
]

_DEFAULTS = ReadOptions()
_HINT_BYTES = 100_000
_PASTED_NAME = "Pasted cells"


def load_dataset(
    path: str | Path,
    label: str | int | None = None,
    *,
    drop: str | Iterable[str | int] = (),
    keep: str | Iterable[str | int] = (),
    numbers: str | Iterable[str | int] = (),
    categories: str | Iterable[str | int] = (),
    text: str | Iterable[str | int] = (),
    features: str = _DEFAULTS.features,
    dates: Dates = _DEFAULTS.dates,
    na: NA = _DEFAULTS.na,
    split: str | None = _DEFAULTS.split,
    group: str | None = _DEFAULTS.group,
    time: str | None = _DEFAULTS.time,
    multiline: bool = _DEFAULTS.multiline,
    encoding: str | None = _DEFAULTS.encoding,
    folders: Folders = _DEFAULTS.folders,
    boxes: Boxes = _DEFAULTS.boxes,
    depth: Depth = _DEFAULTS.depth,
    pixels: Pixels = _DEFAULTS.pixels,
) -> Dataset:
    """Read a table, a folder of images, or the pedestrian study's files.

    `label`, `drop` and `keep` give columns by name, by number from 1, or as "first" or "last".
    `keep` uses columns that would be left out, such as one named as an id. `numbers`, `categories`
    and `text` use columns too, and read them as that type. The other keywords are described in
    `ReadOptions`.
    """
    options = ReadOptions(
        label=None if label is None else str(label),
        drop=_names(drop),
        keep=_names(keep),
        numbers=_names(numbers),
        categories=_names(categories),
        text=_names(text),
        features=features,
        dates=dates,
        na=na,
        split=split,
        group=group,
        time=time,
        multiline=multiline,
        encoding=encoding,
        folders=folders,
        boxes=boxes,
        depth=depth,
        pixels=pixels,
    )
    return fetching(lambda: finish(read(path, options)), partial(print, file=sys.stderr), finish)


def _names(columns: str | Iterable[str | int]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(map(str, columns))


def read(
    path: str | Path,
    options: ReadOptions = _DEFAULTS,
    like: Layout | None = None,
    labelled: bool = True,
) -> Task[Dataset]:
    """Read a file or a folder.

    `like` is the training data's layout, by which a test file is encoded. If `labelled` is false,
    the label may be absent, and rows without one are kept as `UNLABELLED`.
    """
    return (yield from _read(path, ReadRequest(like, labelled, options)))[0]


def read_with_preview(
    path: str | Path, options: ReadOptions
) -> Task[tuple[Dataset, Preview | None]]:
    """Read a file once, and return its data and its preview. Only a table has a preview."""
    data, chosen = yield from _read(path, ReadRequest(options=options))
    return data, (yield from preview_of(*chosen)) if chosen else None


def _read(
    path: str | Path, request: ReadRequest
) -> Task[tuple[Dataset, tuple[Table, Plan] | None]]:
    image.feature(request.options.features)  # an unknown one is refused before the reading
    path = Path(path).expanduser()
    try:
        stamp = files.file_stamp(path) if path.is_file() else None
        data, chosen = yield from _dataset(Source(path), request)
    except MemoryError as error:
        raise LcguiError(f"There is not enough memory to read {path.name}.") from error
    except OSError as error:
        raise LcguiError(f"Cannot read {path}: {error.strerror or error}.") from error
    name = path.name or path.resolve().name
    return replace(data, name=name, path=path, file_stamp=stamp), chosen


def read_text(
    text: str, options: ReadOptions = _DEFAULTS, name: str = _PASTED_NAME
) -> Task[Dataset]:
    """Read cells pasted from a spreadsheet. They stay a table: a project holds no pictures."""
    options = replace(options, pixels="columns")
    data, _ = yield from _dataset(PastedSource(name, text), ReadRequest(options=options))
    if data.layout.split is None:
        return data
    # With no file to read the test rows from again, setting them aside would lose them.
    whole = replace(options, split="none", drop=(*options.drop, data.layout.split))
    return (yield from read_text(text, whole, name))


def _content(source: Source, request: ReadRequest) -> Task[Table | Pictures]:
    from lcgui.core.formats import readers

    content = yield from readers.recognise(source).read(source, request)
    if isinstance(content, Table):
        content.schema.old_rules = request.options.rules == "old"
    return content


def _dataset(
    source: Source, request: ReadRequest
) -> Task[tuple[Dataset, tuple[Table, Plan] | None]]:
    data, chosen = yield from _samples(source, request)
    if request.like is None:  # a test set is never split
        data = yield from with_copies_grouped(data)
    return data, chosen


def _samples(
    source: Source, request: ReadRequest
) -> Task[tuple[Dataset, tuple[Table, Plan] | None]]:
    options, like = request.options, request.like
    if like is not None and like.pixel_columns:
        request = replace(request, like=pixel_tables.with_columns(like))
    content = yield from _content(source, request)
    if isinstance(content, Pictures):
        from lcgui.core.features.pictures import dataset_from_images

        if like is None and {options.group, options.time} - {None, "none"}:
            raise LcguiError(f"{source.name} holds pictures, which have no column to split by.")
        content = in_saved_order(content, options)
        data = yield from dataset_from_images(
            content.images, content.codes, content.classes, options, like
        )
        data = replace(data, layout=replace(data.layout, **content.layout_fields))
        if content.groups is not None and options.group != "none":
            data = replace(data, groups=Groups(content.groups, "photograph"))
        data = replace(data, photographs=content.photographs)
        return replace(data, files=content.files, notes=content.notes + data.notes), None
    if like is not None and like.image_shape is not None and not like.pixel_columns:
        raise LcguiError(f"{source.name} is a table, but the training data is images.")
    if request.like is not None and request.like.columns:
        plan = yield from matching.match(content, request.like, request)
    else:
        plan = yield from roles.choose(content, options)
        roles.check(content, plan)
    data = in_saved_order((yield from samples.encode(content, plan, request)), options)
    data = replace(data, options=options, derived_from=_table_hash(source, data))
    shape = like and like.pixel_shape
    if like is None and options.pixels == "auto" and options.rules != "old":
        shape = pixel_tables.shape_of(content, plan, data)
    if shape:
        data = yield from pixel_tables.as_pictures(data, shape, options, like)
    return data, (content, plan)


def _table_hash(source: Source, data: Dataset) -> str:
    """Work out a table's `Dataset.original`, which is the same whichever columns are in use.

    The start of the file and every row's class tell tables apart, without a second reading.
    """
    if not source.is_file:
        return ""
    label = ascii(data.layout.label).encode()
    return hashlib.sha256(source.start + label + data.codes.astype("<i4").tobytes()).hexdigest()


def _table(source: Path | str, options: ReadOptions) -> Task[Table]:
    opened = PastedSource(_PASTED_NAME, source) if isinstance(source, str) else Source(source)
    table = yield from _content(opened, ReadRequest(options=options))
    if not isinstance(table, Table):
        raise LcguiError(f"{opened.name} holds images, which have no columns.")
    return table


def preview(
    source: Path | str, options: ReadOptions = _DEFAULTS, locked: np.ndarray | None = None
) -> Task[Preview]:
    """Return a table's first rows and its columns' roles, without any test row.

    `source` is the `Path` of a file, or a `str` of pasted cells. `locked` are the samples of its
    test share.
    """
    table = yield from _table(source, options)
    plan = yield from roles.choose(table, options)
    return (yield from preview_of(*(yield from without_test_rows(table, plan, locked))))


def read_cells(path: Path, count: int) -> Task[tuple[list[str] | None, list[list[str]]]]:
    """Return a table's header, if it has one, and its first `count` columns as text."""
    table, columns = (yield from _table(path, _DEFAULTS)), []
    yield from table.compute_min_max()
    used = [at for at in range(table.width) if not table.is_padding(at)]
    for at in used[:count]:
        columns.append(
            list((yield from samples.as_ids(table, at, np.ones(table.rows, bool))).values)
        )
    if (names := table.schema.names) is None and is_id_name(table.texts(0)[0]):  # as in id,0,1,2
        return table.texts(0, used), [column[1:] for column in columns]
    return names and [names[at] for at in used], columns


def find_test(path: str | Path, layout: Layout | None = None) -> Path | None:
    """Find the test set that belongs with a file or folder.

    Read it with the training data's layout. A table in which a column or a sheet marks the test
    rows is its own test set. `layout` says whether that is so. Without `layout`, the file is read
    if that is needed to find out.
    """
    from lcgui.core.formats import readers

    source = Source(Path(path).expanduser())
    if (found := readers.find(source)) is None:
        return None
    is_workbook = found.name == "workbook"
    if layout is None and (
        is_workbook or split_column.HINT.search(source.first_text[:_HINT_BYTES])
    ):
        with suppress(LcguiError):
            layout = finish(read(path)).layout
    return source.path if layout and (layout.split or layout.test_sheet) else found.test_set(source)


def companions(path: str | Path) -> list[Path]:
    """List the other files that belong to the same data, such as MNIST's labels."""
    from lcgui.core.formats import readers

    source = Source(Path(path).expanduser())
    return found.companions(source) if (found := readers.find(source)) else []
