"""Writing the study's four prepared files from its raw folders."""

import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import replacing
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats.pedestrians import sample_files
from lcgui.core.formats.pedestrians.file_names import FILES, child, root
from lcgui.core.formats.pedestrians.halves import in_first_half


class FilesExistError(LcguiError):
    """Raised when preparing would overwrite the files in `existing`."""

    def __init__(self, message: str, existing: list[Path] | None = None) -> None:
        super().__init__(message)
        self.existing = existing or []


def prepare(folder: str | Path, overwrite: bool = False) -> Task[list[Path]]:
    """Write the four prepared files from the raw folders: all of them, or none."""
    folder = root(Path(folder))
    sets = [found for name in ("train", "test") if (found := child(folder, name))]
    if len(sets) < 2 or not all(map(sample_files.is_set, sets)):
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
    train, test = map(sample_files.samples, sets)
    length = sample_files.usual_length(train)
    in_first = in_first_half(np.array([label for _, label in train]))
    with ExitStack() as stack:
        whole, first, second, tests = files = [stack.enter_context(replacing(x)) for x in targets]
        done = 0
        for samples in (train, test):
            for lines, _ in sample_files.batches(samples, length):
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
