"""From a file, a folder or a bundled set to a document, and the settings that it starts with."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.examples import Recipe
from lcgui.core.document import FIRST_SETTINGS, Document, locking, rederived, switched
from lcgui.core.learning.evaluation import matched
from lcgui.core.learning.registry import usual_model
from lcgui.core.learning.settings import Settings


def new_document(reading: Task[Dataset], model: str) -> Task[Document]:
    """The data with its split and any test set beside it, under the user's kind of model."""
    data = yield from reading
    test = formats.find_test(data.path, data.layout) if data.path else None
    test = test or (yield from _namesake(data))
    return Document.of(data, fresh_settings(model, data), test=test)


def _namesake(data: Dataset) -> Task[Path | None]:
    """Such as test.csv beside train.csv, if it fits. One with no labels does not."""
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


def fresh_settings(model: str, data: Dataset) -> Settings:
    """What suited other data would mislead, so only the kind of model is carried over."""
    return switched(FIRST_SETTINGS, usual_model(data) if model == Settings().model else model)


def given_document(data: Dataset | None, guest: str = "", k: int | None = None) -> Document:
    """A program's arrays, or the example. Its own model faces our kNN, on the same features."""
    document = Document.example(Recipe()) if data is None else Document.of(data)
    if not guest:
        return document
    ours = document.tuned(k=k or FIRST_SETTINGS.k, standardize=False).settings
    return replace(document.tuned(model=guest, k=ours.k), held=ours if document.planar else None)


def reread(old: Document, new: Document) -> Document:
    """The same table with other columns. Under the same label, it is the same problem."""
    own_rows = old.test == old.data.path  # which rows test may have changed with the columns
    new = replace(new, origin=old.origin, test=new.test if own_rows else old.test or new.test)
    if old.locked is not None:
        locked = old.locked.over(new.data)
        new = replace(locking.holding(new, locked.rest, locked), test=old.test)
    if (new.data.layout.label, new.data.classes) != (old.data.layout.label, old.data.classes):
        return new
    split = Document.of(new.data, rederived(old.settings))
    return replace(
        new, ranks=split.ranks, settings=split.settings, share=old.share, positive=old.positive
    )


def with_features(document: Document, data: Dataset) -> Document:
    """The same pictures as other features. The split stays, so that the two can be compared."""
    settings = rederived(document.settings)
    return replace(document, data=data, settings=settings, start=None, held=None, held_weights=None)
