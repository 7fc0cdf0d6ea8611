"""The pedestrian study's files: the raw folders, the four prepared files, and the two halves."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from lcgui.core.dataset import Dataset, ReadOptions
from lcgui.core.errors import LcguiError
from lcgui.core.files import replacing
from lcgui.core.formats import raw, read
from lcgui.core.formats.raw import child
from lcgui.core.formats.table import Table
from lcgui.core.tasks import Progress, Task

TRAIN, FIRST_HALF, SECOND_HALF, TEST = FILES = (
    "all_train_data",
    "train_data_1",
    "train_data_2",
    "test_data",
)
FEATURES = 2330

Rows = np.ndarray


class FilesExistError(LcguiError):
    """Preparing would overwrite the files in `existing`."""

    def __init__(self, message: str, existing: list[Path] | None = None) -> None:
        super().__init__(message)
        self.existing = existing or []


def mark(table: Table) -> Table:
    """Declare the label of a table in the study's format: no header, and 1 or 0 first."""
    stem = table.source.partition(".")[0].lower()
    if table.heading.names is None and (stem in FILES or table.width == FEATURES + 1):
        first = table.numbers(0)
        numeric = len(table.wordy) * 20 < table.width or all(
            np.isnan(table.numbers(at)).mean() < 0.5 for at in table.wordy
        )
        # Other people call a file test_data.csv too, and put its label anywhere.
        ours = table.width == FEATURES + 1 or stem != TEST or "." not in table.source
        if ours and numeric and np.isin(first, (-1, 0, 1)).mean() > 0.5:
            table.study = table.heading.all_features = True
            table.heading.label = 0
    return table


def root(folder: Path) -> Path:
    """The folder itself, or the PR_dataset inside it."""
    inside = not any(child(folder, name) for name in ("train", TRAIN, FIRST_HALF))
    return (inside and child(folder, "pr_dataset")) or folder


def training_source(folder: Path) -> list[Path]:
    """What holds a study folder's training data: one file, the two halves, or a raw set."""
    folder = root(folder)
    for names in ([TRAIN], [FIRST_HALF, SECOND_HALF]):
        found = [path for name in names if (path := child(folder, name)) and path.is_file()]
        if len(found) == len(names):
            return found
    return [path for path in (child(folder, "train"), folder) if path and raw.is_set(path)][:1]


def test_source(path: Path) -> Path | None:
    """The test set that belongs with a study's file or folder."""
    if path.is_dir():
        if not training_source(path):
            return None
        folder = path.parent if path.name.lower() == "train" else root(path)
    elif path.name.partition(".")[0].lower() in (TRAIN, FIRST_HALF, SECOND_HALF):
        folder = path.parent
    else:
        return None
    samples = child(folder, "test")
    return child(folder, TEST) or (samples if raw.is_set(samples) else None)


def halves(data: Dataset) -> tuple[Rows, Rows]:
    """The rows of the first half of each class, and the rest. An odd row goes to the first."""
    first = _in_first_half(data.codes)
    return np.flatnonzero(first), np.flatnonzero(~first)


def _in_first_half(codes: np.ndarray) -> np.ndarray:
    first = np.zeros(len(codes), bool)
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        first[rows[: (len(rows) + 1) // 2]] = True
    return first


def given_halves(data: Dataset) -> Task[tuple[Dataset, tuple[Rows, Rows]]]:
    """The data to cross-validate on, and its halves, honouring half files that lie beside it.

    That is `data` and `halves(data)`, unless the two files hold something else. Then it is those
    files joined, and the rows of each.
    """
    usual = halves(data)
    path = data.path
    if data.layout.kind != "study" or path is None:
        return data, usual
    if not path.is_dir() and path.name.partition(".")[0].lower() != TRAIN:
        return data, usual
    folder = root(path) if path.is_dir() else path.parent
    paths = [found for name in (FIRST_HALF, SECOND_HALF) if (found := child(folder, name))]
    if len(paths) < 2:
        return data, usual
    given = []
    for file in paths:
        given.append((yield from read(file, ReadOptions(), data.layout)))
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
        notes=(*data.notes, f"The halves are {given[0].name} and {given[1].name}, as they are."),
    )
    first, second = np.split(np.arange(joined.samples), [given[0].samples])
    return joined, (first, second)


def _same(half: Dataset, data: Dataset, rows: Rows) -> bool:
    """In float32, which a whole file may be read as while its smaller halves are not."""
    return np.array_equal(half.y, data.y[rows]) and all(
        np.array_equal(
            half.X[start : start + 500].astype(np.float32),
            data.X[rows[start : start + 500]].astype(np.float32),
            equal_nan=True,
        )
        for start in range(0, len(rows), 500)
    )


def prepare(folder: str | Path, overwrite: bool = False) -> Task[list[Path]]:
    """Write the four prepared files from the raw folders: all of them, or none."""
    folder = root(Path(folder))
    sets = [found for name in ("train", "test") if (found := child(folder, name))]
    if len(sets) < 2 or not all(map(raw.is_set, sets)):
        raise LcguiError(
            f"{folder} is not in the study's raw layout: train/pos, train/neg, test/pos and "
            "test/neg, with a text file of numbers for each sample."
        )
    targets = [folder / name for name in FILES]
    for target in filter(Path.is_dir, targets):
        raise LcguiError(f"Cannot write {target}: a folder has that name.")
    if (existing := [path for path in targets if path.exists()]) and not overwrite:
        names = ", ".join(path.name for path in existing)
        raise FilesExistError(f"{folder} already has {names}. Nothing was written.", existing)
    train, test = map(raw.samples, sets)
    length = raw.usual_length(train)
    in_first = _in_first_half(np.array([label for _, label in train]))
    with ExitStack() as stack:
        whole, first, second, tests = files = [stack.enter_context(replacing(x)) for x in targets]
        done = 0
        for samples in (train, test):
            for lines, _ in raw.batches(samples, length):
                for line in lines:
                    if samples is train:
                        whole.write(line)
                        (first if in_first[done] else second).write(line)
                    else:
                        tests.write(line)
                    done += 1
                yield Progress(done, len(train) + len(test), f"Preparing {folder.name}")
        for file in files:  # a full disk must show before the first file takes its place
            file.flush()
            os.fsync(file.fileno())
    return targets
