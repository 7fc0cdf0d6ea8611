"""Makes a document, with its first settings, from a file, a folder or a bundled data set."""

import re
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from lcgui.core import formats
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.base.words import escape_undecodable
from lcgui.core.data.copies import with_copies_grouped
from lcgui.core.data.dataset import Dataset, ReadOptions, fingerprinting, with_original
from lcgui.core.data.examples import Recipe
from lcgui.core.document import (
    DRAWN,
    FIRST_SETTINGS,
    Document,
    locking,
    reset_for_new_features,
    with_model,
)
from lcgui.core.learning.evaluation import matched
from lcgui.core.learning.registry import learner, usual_model
from lcgui.core.learning.settings import Settings

_QUICK_WORK = 1_000_000_000
"""The values times passes that a model can train on in a few seconds."""


class ChangedFileError(LcguiError):
    """The data's file no longer holds the samples that are open."""


def new_document(reading: Task[Dataset], old: Document) -> Task[Document]:
    """Read data and make its document, with any test set beside it. It replaces `old`."""
    data = yield from reading
    yield from fingerprinting(data)
    test = formats.find_test(data.path, data.layout) if data.path else None
    test = test or (yield from _test_file_beside(data))
    document = Document.of(data, fresh_settings(old, data), test=test)
    # Detect scores on a detection set's test part, so all of its training part trains.
    return replace(document, share=0) if data.photographs and test else document


def _test_file_beside(data: Dataset) -> Task[Path | None]:
    """Find a test file by its name, such as test.csv beside train.csv.

    It must fit the data, so a file with no labels does not count.
    """
    if data.path is None or not data.path.is_file():
        return None
    name = data.path.name.casefold()
    wanted = {re.sub("train(ing)?", word, name) for word in ("test", "testing")} - {name}
    with suppress(OSError, LcguiError):
        for path in data.path.parent.iterdir() if wanted else ():
            if path.name.casefold() in wanted:
                matched((yield from formats.read(path, data.options, data.layout)), data)
                return path
    return None


def first_settings(data: Dataset, **given: Any) -> Settings:
    """Return the settings for opened data, in the window and on the command line."""
    return Settings(**{"model": usual_model(data)} | given)


def fresh_settings(old: Document, data: Dataset) -> Settings:
    """Return the settings for data that replaces a document in the window.

    Only the kind of model is carried over, since settings that suited other data would mislead.
    Opened data takes it only if the user picked it, and if it will train quickly. A detection set
    never does, since not every model can slide.
    """
    model = old.settings.model
    if data.layout.kind == DRAWN.kind:
        return with_model(FIRST_SETTINGS, usual_model(data) if model == Settings().model else model)
    first = FIRST_SETTINGS if old.data.layout.kind == DRAWN.kind else first_settings(old.data)
    picked = model not in (first.model, Settings().model) and not data.photographs
    work = data.X.size * learner(model).likely_cost(Settings(model), data.samples)
    return first_settings(data, **{"model": model} if picked and work < _QUICK_WORK else {})


def given_document(data: Dataset | None, external: str = "", k: int | None = None) -> Document:
    """Make a document of a program's arrays or, with None, of the example.

    `external` names the program's own model. It is compared with our kNN, on the same features.
    """
    data = data and finish(with_copies_grouped(data))
    document = Document.example(Recipe()) if data is None else Document.of(data)
    finish(fingerprinting(document.data))  # now, so that the window never waits for it
    if not external:
        return document if data is None else replace(document, settings=first_settings(data))
    ours = document.tuned(k=k or FIRST_SETTINGS.k, standardize=False).settings
    return replace(document.tuned(model=external, k=ours.k), held=ours if document.planar else None)


def is_in_file(data: Dataset, options: ReadOptions | None = None) -> Task[bool]:
    """Whether the data's file gives these samples now, read with its own options or others."""
    options = options or data.options
    if data.path is None:
        return False
    if (
        options == data.options
        and data.file_stamp
        and data.file_stamp == files.file_stamp(data.path)
    ):
        return True
    try:
        again = yield from formats.read(data.path, options)
    except LcguiError:
        return False
    for each in (data, again):
        yield from fingerprinting(each)
    return again.identity.samples == data.identity.samples


def check_unchanged(document: Document) -> Task[None]:
    """Refuse to choose other columns from a file that has changed since it was read.

    Its rows would replace those that a project holds, and the test share would be other rows.
    """
    data = document.whole_data
    if data.path is not None and not data.path.exists():
        raise LcguiError(
            f"{data.name} is no longer in {escape_undecodable(str(data.path.parent))}. Your table "
            "is still open. To choose other columns, put the file back or open it where it is now."
        )
    if data.path is not None and not (yield from is_in_file(data)):
        raise ChangedFileError(
            f"{data.name} has changed since it was opened, so its columns cannot be chosen again."
        )


def reread(old: Document, new: Document) -> Task[Document]:
    """Move from one reading of a table to another, after `check_unchanged`.

    With the same label it is the same problem, so the settings stay. So does the split, unless the
    groups have changed.
    """
    whole = old.whole_data
    same_label = (new.data.layout.label, new.data.classes) == (whole.layout.label, whole.classes)
    reading = attrgetter("layout", "identity.samples", "options.group", "options.time")
    if reading(new.data) == reading(whole):
        return old
    if same_label:
        new = replace(new, data=(yield from with_original(new.data, whole.original)))
    test_in_same_file = old.test == old.data.path  # other columns may mark other test rows
    new = replace(
        new, origin=old.origin, test=new.test if test_in_same_file else old.test or new.test
    )
    if old.locked is not None:
        locked = old.locked.over(new.data)
        yield from fingerprinting(locked.rest)
        new = replace(locking.with_rows(new, locked.rest, locked), test=old.test)
    if not same_label:
        return new
    same_features = new.data.layout.columns == whole.layout.columns
    settings = old.settings if same_features else reset_for_new_features(old.settings)
    splitting = ((x.codes, x.groups and x.groups.numbers) for x in (old.data, new.data))
    same_rows = all(map(np.array_equal, *splitting))
    ranks = old.ranks if same_rows else Document.of(new.data, settings).ranks
    return replace(new, ranks=ranks, settings=settings, share=old.share, positive=old.positive)


def with_features(document: Document, data: Dataset) -> Document:
    """Switch to another image feature. The split stays, so that the two can be compared."""
    settings = reset_for_new_features(document.settings)
    return replace(document, data=data, settings=settings, start=None, held=None, held_weights=None)
