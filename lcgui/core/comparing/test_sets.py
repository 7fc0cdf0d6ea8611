"""A document's test set: reading it, scoring it, and counting how often that was done."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from os import fsencode
from pathlib import Path
from typing import Any

import numpy as np

from lcgui.core import formats
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset, fingerprinting
from lcgui.core.document import Document, turning
from lcgui.core.formats import bundled
from lcgui.core.models import evaluation
from lcgui.core.models.evaluation import Evaluation
from lcgui.core.models.run import Status
from lcgui.core.models.settings import Settings


@dataclass(frozen=True, eq=False)
class FinalScore:
    """What a final test gave. Plain values only, so that a project can save it."""

    settings: Settings
    trained: int
    """The number of training samples."""
    status: Status
    message: str
    evaluation: Evaluation
    test: str
    """The test set's name."""
    notes: tuple[str, ...] = ()
    earlier_looks: int = 0

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """A header, a row for the whole test set and one for each class, for export."""
        scored = self.evaluation
        header = ["class", "samples", *(scores.TITLES[name] for name in scores.SCORES)]
        rows = [[f"all ({scored.averaging})", len(scored.actual), *scored.scores.values()]]
        for code in scored.involved:
            own = (values[code] for values in scored.per_class.values())
            rows.append([scored.class_names[code], scored.confusion[code].sum(), None, *own])
        return header, rows


def has_test(document: Document) -> bool:
    return document.test is not None or bundled.has_test(document.data.bundled)


def load(document: Document) -> Task[Dataset]:
    """The test set as its file is now: read, renamed and turned as the training data was."""
    data = document.data
    if document.test is not None:
        test = yield from formats.read(document.test, data.options, like=data.layout)
    elif data.bundled is not None:
        test = yield from bundled.load_test(data.bundled, data.layout)
    else:
        raise LcguiError("There is no test set. Choose one with Data > Choose test set.")
    return _turned(_renamed(test, document), document)


def _renamed(test: Dataset, document: Document) -> Dataset:
    if document.labels is None:
        _check_names(test, document.data)
        return test
    now = document.data.classes
    before = [*document.labels[: len(now)], *now[len(document.labels) :]]
    by_before, by_now = (evaluation.codes_of(test.classes, classes) for classes in (before, now))
    if None in by_before and None not in by_now:  # it was written with the new names
        return test
    names = [
        label if code is None else now[code]
        for label, code in zip(test.classes, by_before, strict=True)
    ]
    return replace(test, classes=names)


def _check_names(test: Dataset, data: Dataset) -> None:
    """Version 1 projects did not remember a class's name from before it was renamed."""
    codes = evaluation.codes_of(test.classes, data.classes)
    absent = [code for code in np.flatnonzero(data.counts) if code not in codes]
    if data.path is None and data.bundled is None and None in codes and absent:
        theirs, ours = test.class_names[codes.index(None)], data.class_names[absent[0]]
        raise LcguiError(
            f"{test.name} has the class {theirs} and lacks {ours}. If they are the same, "
            f"rename {ours} to {theirs} first."
        )


def _turned(test: Dataset, document: Document) -> Dataset:
    if test.features != 2 or (document.angle, *document.shift) == (0, 0, 0):
        return test
    complete = np.isfinite(test.X).all(1)[:, None]
    return replace(
        test, X=np.where(complete, test.X @ turning(document.angle) + document.shift, test.X)
    )


def final_test(document: Document) -> Task[FinalScore]:
    """Refit the document's settings on all of its data, and score its test set."""
    test, data = (yield from load(document)), document.data
    final = yield from evaluation.final_test(data, test, document.settings, document.positive)
    run, notes = final.run, []
    if document.angle:
        notes.append("The test set was rotated along with the data.")
    if document.start is not None:
        notes.append("It trained from zero, not from the weights that were set by hand.")
    return FinalScore(
        run.settings, data.samples, run.status, run.message, final.evaluation, test.name,
        tuple(notes),
    )  # fmt: skip


def identity(document: Document) -> Task[str]:
    """Tells test sets apart by what they hold, wherever they lie and whatever their name.

    With none, it is that of the fifth which the study sets aside.
    """
    if document.test is not None:
        return content_hash(document.test)
    if bundled.has_test(document.data.bundled):
        return _hashed(f"bundled {document.data.bundled}".encode())
    samples = yield from fingerprinting(document.data)
    return _hashed(f"a fifth of {samples} by {document.settings.seed}".encode())


def content_hash(path: Path) -> str:
    """Of a file's bytes, or of the names and sizes in a folder. Failing that, of its name."""
    with suppress(OSError):
        if path.is_file():
            return _file_hash(path, files.edition(path))
        if inside := sorted(file for file in path.rglob("[!.]*") if file.is_file()):
            listing = (f"{x.relative_to(path).as_posix()} {x.stat().st_size}" for x in inside)
            return _hashed(fsencode("\n".join(listing)))
    return _hashed(fsencode(path.name))


@lru_cache(maxsize=16)
def _file_hash(path: Path, _: files.Edition | None) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Tally:
    """How often each test set was scored on this computer, whether or not a project was saved."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def looks(self, document: Document, known: Mapping[str, int]) -> Task[int]:
        """The greater of this computer's count and the project's, which is `known`."""
        return self._looks((yield from identity(document)), known)

    def looking(
        self, document: Document, known: dict[str, int], job: Callable[[], Task[Any]]
    ) -> Task[Any]:
        """Run a job that scores the test set, count that, and set its result's `earlier_looks`."""
        result = yield from job()
        test = yield from identity(document)
        earlier = self._looks(test, known)
        known[test] = earlier + 1
        with suppress(OSError, LcguiError):  # the project still has the count
            self._folder.mkdir(parents=True, exist_ok=True)
            with files.replacing(self._folder / test) as file:
                file.write(b"%d" % known[test])
        return replace(result, earlier_looks=earlier)

    def _looks(self, test: str, known: Mapping[str, int]) -> int:
        with suppress(OSError, ValueError):
            return max(int((self._folder / test).read_bytes()), known.get(test, 0))
        return known.get(test, 0)
