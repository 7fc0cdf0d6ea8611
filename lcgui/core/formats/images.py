"""The formats that hold pictures: folders of them, CIFAR-10 and IDX."""

from dataclasses import replace
from pathlib import Path
from types import ModuleType

from lcgui.core.dataset import Dataset, Layout, ReadOptions
from lcgui.core.errors import LcguiError
from lcgui.core.formats import cifar, idx, image_folder
from lcgui.core.tasks import Task


def _format_of(path: Path) -> ModuleType | None:
    return next((each for each in (cifar, idx, image_folder) if each.recognises(path)), None)


def recognises(path: Path) -> bool:
    return _format_of(path) is not None


def read(
    path: Path, options: ReadOptions, like: Layout | None = None, labelled: bool = True
) -> Task[Dataset]:
    """The pictures at `path`. Where it holds a training and a test set, the training set."""
    reader = _format_of(path)
    if reader is None:
        raise LcguiError(f"{path.name} holds no pictures that lcgui can read.")
    data = yield from reader.read(path, options, like, labelled)
    return replace(data, name=path.name or path.resolve().name, path=path)


def find_test(path: Path) -> Path | None:
    """The test set that goes with `path`, as a path for `read`. It may lead into an archive."""
    reader = _format_of(path)
    return reader.find_test(path) if reader else None
