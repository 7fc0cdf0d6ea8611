"""Opening data, in any format. The readers load on first use, so this is quick to import."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from lcgui.core.dataset import UNLABELLED, Dataset, Layout, ReadOptions
from lcgui.core.errors import LcguiError
from lcgui.core.formats.encode import to_dataset
from lcgui.core.formats.labels import AmbiguousLabelError
from lcgui.core.formats.previews import ColumnRole, Preview, preview_of
from lcgui.core.formats.table import Table
from lcgui.core.tasks import Task, finish

if TYPE_CHECKING:
    from lcgui.core.formats.arrays import Images

__all__ = [
    "AmbiguousLabelError",
    "ColumnRole",
    "Preview",
    "find_test",
    "load_dataset",
    "preview",
    "read",
    "read_text",
]

_DEFAULTS = ReadOptions()
_PASTED = "Pasted cells"


def load_dataset(
    path: str | Path,
    label: str | int | None = None,
    *,
    drop: str | Iterable[str | int] = (),
    keep: str | Iterable[str | int] = (),
    features: Literal["pixels", "hog"] = "pixels",
) -> Dataset:
    """Read a table, a folder of images, or the pedestrian study's files.

    `label`, `drop` and `keep` give columns by name, by number from 1, or as "first" or "last".
    `keep` uses columns that would be left out, such as one named as an id.
    """
    if features not in ("pixels", "hog"):
        raise LcguiError(f"features is {features!r}; it must be 'pixels' or 'hog'.")
    chosen = None if label is None else str(label)
    return finish(read(path, ReadOptions(chosen, _names(drop), _names(keep), features)))


def _names(columns: str | Iterable[str | int]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(map(str, columns))


def read(
    path: str | Path,
    options: ReadOptions = _DEFAULTS,
    like: Layout | None = None,
    labelled: bool = True,
) -> Task[Dataset]:
    """Read a file or a folder.

    `like` is the training data's layout, by which a test file is encoded. Unless `labelled`, the
    label may be absent, and rows without one are kept, as `UNLABELLED`.
    """
    path = Path(path).expanduser()
    try:
        found = yield from _open(path, like, labelled)
        if found is None:
            from lcgui.core.formats import images

            return (yield from images.read(path, options, like, labelled))
        if isinstance(found, Table):
            if like is not None and like.image_shape is not None:
                raise LcguiError(f"{path.name} is a table, but the training data is images.")
            data = yield from to_dataset(found, options, like, labelled)
        else:
            from lcgui.core.vision.pictures import dataset_from_images

            if labelled and (found.codes == UNLABELLED).any():
                raise LcguiError(f"{path.name} has images but no labels. Name the labels y.")
            data = yield from dataset_from_images(
                found.images, found.codes, found.classes, options, like
            )
    except MemoryError as error:
        raise LcguiError(f"There is not enough memory to read {path.name}.") from error
    except OSError as error:
        raise LcguiError(f"Cannot read {path}: {error.strerror or error}.") from error
    return replace(data, name=path.name or path.resolve().name, path=path, options=options)


def _open(path: Path, like: Layout | None, labelled: bool) -> Task["Table | Images | None"]:
    """None leaves the path to the image readers."""
    from lcgui.core.formats import images, sources, study

    if path.is_dir() and (found := study.training_source(path)):
        test = study.test_source(path) if like is not None and found != [path] else None
        return (yield from sources.read_study([test] if test else found, like, labelled))
    if images.recognises(path):
        return None
    if not path.exists():
        raise LcguiError(f"{path} does not exist.")
    if path.is_dir() and (arrays := sources.array_file(path, "train")):
        return (yield from sources.read_file(arrays, like, labelled))
    if path.is_dir():
        raise LcguiError(
            f"{path} is a folder with neither class folders of images nor the pedestrian "
            "study's files. To open a table, give the file itself."
        )
    return (yield from sources.read_file(path, like, labelled))


def read_text(text: str, options: ReadOptions = _DEFAULTS, name: str = _PASTED) -> Task[Dataset]:
    """Read cells pasted from a spreadsheet."""
    from lcgui.core.formats import sources

    table = yield from sources.read_pasted(name, text)
    return replace((yield from to_dataset(table, options, None, True)), options=options)


def preview(source: Path | str, options: ReadOptions = _DEFAULTS) -> Task[Preview]:
    """A table's first rows and its columns' roles. A `Path` is a file, and a `str` pasted cells."""
    from lcgui.core.formats import sources

    if isinstance(source, str):
        return (yield from preview_of((yield from sources.read_pasted(_PASTED, source)), options))
    table = yield from _open(source, None, True)
    if not isinstance(table, Table):
        raise LcguiError(f"{source.name} holds images, which have no columns to choose.")
    return (yield from preview_of(table, options))


def find_test(path: str | Path) -> Path | None:
    """The test set that belongs with a file or folder. Read it with the training data's layout."""
    from lcgui.core.formats import images, sources, study

    path = Path(path).expanduser()
    if found := study.test_source(path):
        return found
    if path.is_file() and sources.holds_own_test(path):
        return path
    if path.is_dir() and sources.array_file(path, "train") and not images.recognises(path):
        return sources.array_file(path, "test")
    return images.find_test(path)
