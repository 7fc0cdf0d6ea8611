"""The two halves of the study's training data, which are its folds."""

from dataclasses import replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.pedestrians import prepared
from lcgui.core.formats.pedestrians.file_names import (
    FIRST_HALF,
    SECOND_HALF,
    TRAIN,
    child,
    root,
    stem,
)
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.choosing.matching import match
from lcgui.core.formats.tables.encoding.samples import encode

RowIndices = np.ndarray


def halves(data: Dataset) -> tuple[RowIndices, RowIndices]:
    """The rows of the first half of each class, and the rest. An odd row goes to the first."""
    first = in_first_half(data.codes)
    return np.flatnonzero(first), np.flatnonzero(~first)


def in_first_half(codes: np.ndarray) -> np.ndarray:
    first = np.zeros(len(codes), bool)
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        first[rows[: (len(rows) + 1) // 2]] = True
    return first


def given_halves(data: Dataset) -> Task[tuple[Dataset, tuple[RowIndices, RowIndices]]]:
    """Return the data to cross-validate on, and the rows of its two halves.

    Usually that is `data` and `halves(data)`. If the two half files beside the data hold something
    else, it is those files joined, and the rows of each.
    """
    usual = halves(data)
    path = data.path
    if data.layout.kind != "study" or path is None:
        return data, usual
    if not path.is_dir() and stem(path.name) != TRAIN:
        return data, usual
    folder = root(path) if path.is_dir() else path.parent
    paths = [found for name in (FIRST_HALF, SECOND_HALF) if (found := child(folder, name))]
    if len(paths) < 2:
        return data, usual
    given = []
    request = ReadRequest(data.layout)
    for file in paths:
        table = yield from prepared.read(Source(file), request)
        plan = yield from match(table, data.layout, request)
        given.append((yield from encode(table, plan, request)))
    if all(_same(half, data, rows) for half, rows in zip(given, usual, strict=True)):
        return data, usual
    for half in given:
        if not set(half.classes) <= set(data.classes):
            raise LcguiError(f"{half.name} has a class that {data.name} lacks.")
    joined = replace(
        data,
        X=np.concatenate([half.X for half in given]),
        codes=np.searchsorted(data.classes, np.concatenate([half.y for half in given])).astype(
            np.int32
        ),
        notes=(*data.notes, f"The two folds are the files {given[0].name} and {given[1].name}."),
    )
    first, second = np.split(np.arange(joined.samples), [given[0].samples])
    return joined, (first, second)


def _same(half: Dataset, data: Dataset, rows: RowIndices) -> bool:
    """Whether a half file holds exactly these rows of the data.

    They are compared as float32, since the whole file may be read as that while its halves are not.
    """
    return np.array_equal(half.y, data.y[rows]) and all(
        np.array_equal(
            half.X[start : start + 500].astype(np.float32),
            data.X[rows[start : start + 500]].astype(np.float32),
            equal_nan=True,
        )
        for start in range(0, len(rows), 500)
    )
