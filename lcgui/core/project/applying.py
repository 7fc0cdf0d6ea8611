"""Applying a model to new data, for the window and for `lcgui predict`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from lcgui.core import formats
from lcgui.core.base import clock
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted, escape_undecodable
from lcgui.core.comparing import test_sets
from lcgui.core.comparing.predictions import CODE, SUPPORT, OpenedModel, Predictions
from lcgui.core.data import ranges
from lcgui.core.data.dataset import UNLABELLED, Dataset
from lcgui.core.data.positive import positive_class
from lcgui.core.document import Document, locking
from lcgui.core.features import image
from lcgui.core.learning import chunked, evaluation, registry, settings_text
from lcgui.core.project import saved_models
from lcgui.core.project.own_files import own_test
from lcgui.core.project.saved_models import Description, SavedModel
from lcgui.core.results.declaration import Result
from lcgui.core.results.final_test import FinalTestRequest

MOST_SUPPORTS = 4_000_000
"""The limit on samples times classes. Above it, only the predicted class's support is kept."""
TRAINING_DATA_NOTE = "The model was trained on this data, so these scores are too high."


def refit(document: Document) -> Task[SavedModel]:
    """Train the model that a final test scores: on every row that is no copy of a test sample."""
    test = None
    with suppress(LcguiError):  # a model can do without its test set
        test = (yield from test_sets.load(document)) if test_sets.has_test(document) else None
    run = yield from registry.refit(document.data, document.settings, document.positive, test)
    return saved_models.of_run(run, document)


def may_use_every_row(document: Document, results: Iterable[Result]) -> bool:
    """Whether it has a test share, and that has had its final test."""
    tests = (x for x in results if isinstance(x.request, FinalTestRequest))
    return document.locked is not None and any(x.is_of(document.data) for x in tests)


def refit_on_every_row(document: Document) -> Task[SavedModel]:
    """Train on the locked rows too. They stay locked in the document, and nothing is scored."""
    return (yield from refit((yield from locking.with_test_share(document, 0))))


def look_note(document: Document) -> str:
    """Say that scoring the file of the document's test set, or of its test share, was counted."""
    if document.test is not None:
        return "This is the test set, so scoring it adds one to the times tested."
    return (
        "This file holds the test share, so scoring it adds one to the times tested. It also holds "
        "the training samples, so these scores are too high."
    )


def open_model(path: Path) -> OpenedModel:
    description = saved_models.load(path).description
    if description.layout.weights:
        image.feature(description.layout.kind).check_ready(description.layout.weights)
    return OpenedModel(settings_text.title(description.settings), test_sets.content_hash(path))


def reopen(opened: OpenedModel, path: Path | None) -> SavedModel:
    """Load the model that was opened. Refuse if its file is gone or has changed since."""
    if path is None or not path.is_file():
        raise LcguiError(f"The model is no longer at {path}. Open it again from where it is now.")
    if test_sets.content_hash(path) != opened.sha256:
        raise LcguiError(f"{path.name} has changed since it was opened. Open it again to use it.")
    return saved_models.load(path)


def read(path: Path, description: Description) -> Task[Dataset]:
    """Read a file or folder, and rename and rotate it as the model's training data was."""
    path = own_test(path, description.layout) or path
    data = yield from formats.read(path, description.options, description.layout, False)
    evaluation.check_features(data, description.features)
    trained = Document(
        _training_classes(description), np.empty(0), angle=description.angle,
        shift=description.shift, labels=description.labels,
    )  # fmt: skip
    rotated = ("The points were rotated as the training data was.",) * bool(description.angle)
    return replace(test_sets.aligned(data, trained), notes=data.notes + rotated)


def data_of(document: Document, description: Description) -> Task[Dataset]:
    """Return a project's data, for a model to predict.

    The data's file is read again to get the ids, or if the model reads it in another way.
    """
    data = document.data
    theirs, ours = ((x.columns, x.image_shape) for x in (data.layout, description.layout))
    fits = theirs == ours and (data.images is None or data.layout.kind == description.layout.kind)
    if fits and not data.layout.left_out:
        return data
    if data.path is not None and data.path.exists():
        again = yield from formats.read(data.path, description.options, description.layout, False)
        if not fits or np.array_equal(again.X, data.X, equal_nan=True):
            return again
    if not fits:
        raise LcguiError(f"{data.name} has other features than the model was trained on.")
    return data


def predict(
    saved: SavedModel, data: Dataset, title: str = "", most: int = MOST_SUPPORTS
) -> Task[Predictions]:
    description, model, notes = saved.description, saved.model, list(data.notes)
    evaluation.check_features(data, description.features)
    if not data.samples:
        raise LcguiError(f"{data.name} has no samples to predict.")
    complete = data.samples * len(model.classes) <= most
    if not complete:
        notes.append(
            f"With {counted(data.samples, 'sample')} and {len(model.classes):,} classes, only the "
            f"predicted class's {model.measure} is given. For every class's, predict fewer at once."
        )

    def predict_chunk(X: np.ndarray) -> tuple[bytes, bytes]:
        codes, support = model.predict_with_support(X)
        if not complete:
            support = support[np.arange(len(X)), np.searchsorted(model.classes, codes)]
        return codes.astype(CODE).tobytes(), support.astype(SUPPORT).tobytes()

    start = clock.now()
    parts = yield from chunked.in_chunks(predict_chunk, data.X, classes=len(model.classes))
    seconds = clock.now() - start
    labelled = _labelled(data, description, notes)
    ids = data.files or (data.ids.values if data.ids else ())
    predictions = Predictions(
        escape_undecodable(title) or settings_text.title(description.settings),
        labelled.class_names,
        model.classes.tolist(),
        model.measure,
        b"".join(codes for codes, _ in parts),
        labelled.codes.astype(CODE).tobytes(),
        b"".join(support for _, support in parts),
        (data.ids.name or "id") if data.ids and not data.files else "",
        _packed(ids),
        _positive(saved, labelled),
        seconds,
        tuple(notes),
        warnings=(yield from ranges.warnings((yield from saved.training_ranges()), data)),
        label=description.layout.label or "label",
    )
    return (
        replace(predictions, notes=(*notes, *predictions.evaluation.notes))
        if predictions.evaluation
        else predictions
    )


def _packed(ids: Sequence[str]) -> bytes:
    if "\0" in "".join(ids):
        ids = [each.replace("\0", "") for each in ids]
    return "\0".join([*ids, ""]).encode("utf-8", "surrogateescape")


def _training_classes(description: Description) -> Dataset:
    return Dataset(
        np.empty((0, description.features)), np.empty(0, np.int32), list(description.classes)
    )


def _labelled(data: Dataset, description: Description, notes: list[str]) -> Dataset:
    """Recode the labels to the model's codes.

    If the model knows none of them, they are ignored. They may be only a folder's name.
    """
    trained = _training_classes(description)
    if all(code is None for code in evaluation.codes_of(data.classes, trained.classes)):
        if len(data.classes) > 1:
            names = ", ".join(data.class_names[:5])
            notes.append(f"Nothing is scored, since the model knows none of the labels: {names}.")
        return replace(data, codes=np.full(data.samples, UNLABELLED), classes=trained.classes)
    matched = evaluation.matched(data, trained)
    return replace(matched, codes=np.where(data.codes == UNLABELLED, UNLABELLED, matched.codes))


def _positive(saved: SavedModel, labelled: Dataset) -> int | None:
    """Return the model's positive class. If it did not record one, apply the usual rule."""
    if saved.description.majority is not None or len(saved.model.classes) != 2:
        return saved.description.positive
    known = labelled.codes[np.isin(labelled.codes, saved.model.classes)]
    return positive_class(replace(labelled, codes=np.r_[saved.model.classes, known]), None)
