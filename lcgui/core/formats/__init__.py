"""Opening data: works out a file's format, and hands it to that format's reader."""

from pathlib import Path

import numpy as np

from lcgui.core.dataset import Column, Dataset, Layout, ReadOptions
from lcgui.core.tasks import Progress, Task, finish


def read(
    path: str | Path,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    like: Layout | None = None,
    labelled: bool = True,
) -> Task[Dataset]:
    import pandas as pd

    path = Path(path)
    yield Progress(0, 0, f"Reading {path.name}")
    study = not path.suffix
    frame = pd.read_csv(path, header=None, sep="," if b"," in path.open("rb").read(99) else r"\s+")
    classes, codes = np.unique(frame.pop(0 if study else frame.columns[-1]), return_inverse=True)
    columns = tuple(Column(f"column {at + 1}") for at in frame)
    X = np.ascontiguousarray(frame, np.float32 if study else np.float64)
    layout = Layout("study" if study else "table", columns)
    return Dataset(X, codes.astype(np.int32), classes.tolist(), path.name, layout, path=path)


def load_dataset(path: str | Path, label: str | None = None) -> Dataset:
    return finish(read(path, ReadOptions(label)))
