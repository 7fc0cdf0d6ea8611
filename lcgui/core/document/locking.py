"""Locking a test share away, and unlocking it."""

from dataclasses import replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import Dataset, fingerprinting
from lcgui.core.document import Document
from lcgui.core.document.locked import Locked

USUAL_SHARE = 0.2
SHARES = (0, 0.1, USUAL_SHARE, 0.3)
"""The shares that the window offers."""


def share_of(document: Document) -> float:
    return document.locked.key.share if document.locked else 0


def can_lock(document: Document) -> bool:
    return document.data.layout.kind != "drawn"


def with_test_share(
    document: Document, share: float, shuffle: bool | None = None
) -> Task[Document]:
    """Lock away a share as the test set, in place of any other. A share of 0 unlocks the rows."""
    old = document.locked
    if share == share_of(document) and (document.test is None or not share):
        return document
    if not can_lock(document):
        raise LcguiError("A drawing has no test share. It is for tables and pictures.")
    if document.data.added:
        raise LcguiError("Crops have been added from photographs. Set the test share before that.")
    if document.angle or any(document.shift):
        raise LcguiError("The points have been rotated. Undo that, then set the test share.")
    whole = yield from _whole(document)
    yield Progress(0, 0, "Setting the test share")
    if not share:
        yield from fingerprinting(whole)
        return with_rows(document, whole, None)
    seed = old.key.seed if old else document.settings.seed
    locked = Locked.drawn(whole, share, seed, shuffle, old.key.identity if old else "")
    yield from fingerprinting(locked.rest)
    return replace(with_rows(document, locked.rest, locked), test=None)


def with_rows(document: Document, data: Dataset, locked: Locked | None) -> Document:
    """Give a document more or fewer of the same samples, and a new split.

    The positive class stays.
    """
    ranks = Document.of(data, document.settings).ranks
    changed = replace(document, data=data, ranks=ranks, locked=locked)
    if changed.positive_class == document.positive_class:
        return changed
    return replace(changed, positive=document.positive_class)


def converted_to_match(samples: Dataset, data: Dataset) -> Task[Dataset]:
    """Give rows of the whole data the class names and the features that `data` has now."""
    if samples.images is not None:
        from lcgui.core.features import pictures

        return (yield from pictures.with_features(samples, data.layout.kind))
    if samples.classes == data.classes:
        return samples
    return replace(samples, classes=data.classes, path=data.path, bundled=data.bundled)


def _whole(document: Document) -> Task[Dataset]:
    """Return the data with its locked rows put back. Refuse if the points have been edited."""
    data, locked = document.data, document.locked
    if locked is None:
        return data
    if not locked.describes(data) and not (
        np.array_equal(data.X, locked.rest.X, equal_nan=True)
        and np.array_equal(data.codes, locked.rest.codes)
    ):
        raise LcguiError("The points have been edited. Undo that, then change the test share.")
    return (yield from converted_to_match(locked.all_rows(), data))
