"""Applying a model to new data, for the window and for `lcgui predict`."""

from collections.abc import Sequence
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
from lcgui.core.data.dataset import UNLABELLED, Dataset
from lcgui.core.data.positive import positive_class
from lcgui.core.document import Document
from lcgui.core.features import image
from lcgui.core.learning import chunked, evaluation, registry, settings_text
from lcgui.core.project import saved_models
from lcgui.core.project.own_files import own_test
from lcgui.core.project.saved_models import Description, SavedModel

MOST_SUPPORTS = 4_000_000
"""With more samples times classes, only the support for the predicted class is kept."""


def refit(document: Document) -> Task[SavedModel]:
    """The document's settings, trained on all of its rows: the model that a final test scores."""
    run = yield from registry.refit(document.data, document.settings, document.positive)
    return saved_models.of_run(run, document)


def open_model(path: Path) -> OpenedModel:
    about = saved_models.load(path).description
    if about.layout.weights:
        image.feature(about.layout.kind).check_ready(about.layout.weights)
    return OpenedModel(settings_text.title(about.settings), test_sets.content_hash(path))


def reopen(opened: OpenedModel, path: Path | None) -> SavedModel:
    """The model that was opened, and no other that has since taken its name."""
    if path is None or not path.is_file():
        raise LcguiError(f"The model is no longer at {path}. Open it again from where it is now.")
    if test_sets.content_hash(path) != opened.sha256:
        raise LcguiError(f"{path.name} has changed since it was opened. Open it again to use it.")
    return saved_models.load(path)


def read(path: Path, about: Description) -> Task[Dataset]:
    """A file or folder, read, renamed and turned as the model's training data was."""
    path = own_test(path, about.layout) or path
    data = yield from formats.read(path, about.options, about.layout, False)
    evaluation.check_features(data, about.features)
    trained = Document(
        _training_classes(about), np.empty(0), angle=about.angle, shift=about.shift,
        labels=about.labels,
    )  # fmt: skip
    turned = ("The points were rotated as the training data was.",) * bool(about.angle)
    return replace(test_sets.aligned(data, trained), notes=data.notes + turned)


def data_of(document: Document, about: Description) -> Task[Dataset]:
    """A project's data. Its file has the ids, and serves a model that reads it in another way."""
    data = document.data
    theirs, ours = ((x.columns, x.image_shape) for x in (data.layout, about.layout))
    fits = theirs == ours and (data.images is None or data.layout.kind == about.layout.kind)
    if fits and not data.layout.left_out:
        return data
    if data.path is not None and data.path.exists():
        again = yield from formats.read(data.path, about.options, about.layout, False)
        if not fits or np.array_equal(again.X, data.X, equal_nan=True):
            return again
    if not fits:
        raise LcguiError(f"{data.name} has other features than the model was trained on.")
    return data


def predict(
    saved: SavedModel, data: Dataset, title: str = "", most: int = MOST_SUPPORTS
) -> Task[Predictions]:
    about, model, notes = saved.description, saved.model, list(data.notes)
    evaluation.check_features(data, about.features)
    if not data.samples:
        raise LcguiError(f"{data.name} has no samples to predict.")
    complete = data.samples * len(model.classes) <= most
    if not complete:
        notes.append(
            f"With {counted(data.samples, 'sample')} and {len(model.classes):,} classes, only the "
            f"predicted class's {model.measure} is given. For every class's, predict fewer at once."
        )

    def answer(X: np.ndarray) -> tuple[bytes, bytes]:
        codes, support = model.predict_with_support(X)
        if not complete:
            support = support[np.arange(len(X)), np.searchsorted(model.classes, codes)]
        return codes.astype(CODE).tobytes(), support.astype(SUPPORT).tobytes()

    start = clock.now()
    parts = yield from chunked.in_chunks(answer, data.X, classes=len(model.classes))
    seconds = clock.now() - start
    labelled = _labelled(data, about, notes)
    ids = data.files or (data.ids.values if data.ids else ())
    found = Predictions(
        escape_undecodable(title) or settings_text.title(about.settings),
        labelled.class_names,
        model.classes.tolist(),
        model.measure,
        b"".join(codes for codes, _ in parts),
        labelled.codes.astype(CODE).tobytes(),
        b"".join(support for _, support in parts),
        (data.ids.name or "id") if data.ids and not data.files else "",
        _packed(ids),
        _positive(saved, labelled),
        about.majority,
        seconds,
        tuple(notes),
    )
    return replace(found, notes=(*notes, *found.evaluation.notes)) if found.evaluation else found


def _packed(ids: Sequence[str]) -> bytes:
    if "\0" in "".join(ids):
        ids = [each.replace("\0", "") for each in ids]
    return "\0".join([*ids, ""]).encode("utf-8", "surrogateescape")


def _training_classes(about: Description) -> Dataset:
    return Dataset(np.empty((0, about.features)), np.empty(0, np.int32), list(about.classes))


def _labelled(data: Dataset, about: Description, notes: list[str]) -> Dataset:
    """In the model's codes. Labels of which it knows none, such as a folder's name, are ignored."""
    trained = _training_classes(about)
    if all(code is None for code in evaluation.codes_of(data.classes, trained.classes)):
        if len(data.classes) > 1:
            names = ", ".join(data.class_names[:5])
            notes.append(f"Nothing is scored, since the model knows none of the labels: {names}.")
        return replace(data, codes=np.full(data.samples, UNLABELLED), classes=trained.classes)
    matched = evaluation.matched(data, trained)
    return replace(matched, codes=np.where(data.codes == UNLABELLED, UNLABELLED, matched.codes))


def _positive(saved: SavedModel, labelled: Dataset) -> int | None:
    """A model that did not record its positive class leaves that to the usual rule."""
    if saved.description.majority is not None or len(saved.model.classes) != 2:
        return saved.description.positive
    known = labelled.codes[np.isin(labelled.codes, saved.model.classes)]
    return positive_class(replace(labelled, codes=np.r_[saved.model.classes, known]), None)
