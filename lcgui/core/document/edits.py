"""Changes to the points of a document with two features. Each returns a new document."""

from dataclasses import replace
from itertools import count

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.document import DRAWN, Document, default_name, rotation_matrix


def class_names(data: Dataset, at_least: int) -> list[str]:
    """Return the classes' names, followed by default names until there are `at_least`."""
    names = list(data.class_names)
    unused = (name for code in count(len(names)) if (name := default_name(code)) not in names)
    while len(names) < at_least:
        names.append(next(unused))
    return names


def _with_points(
    document: Document, X: np.ndarray, codes: np.ndarray, ranks: np.ndarray, classes: list
) -> Document:
    """Replace the points, which then no longer equal their file or example.

    A drawing on an empty canvas is new data, since all empty canvases are alike.
    """
    limits.check_size("The drawing", len(X), 2, len(classes))
    data = replace(
        document.data, X=X, codes=codes, classes=classes,
        places=document.data.places if len(X) == document.data.samples else None,
        path=None, bundled=None, notes=(), options=ReadOptions(),
        derived_from=document.data.original if document.data.samples else "",
    )  # fmt: skip
    positive = document.positive
    if positive is None and data.layout.kind != "drawn":
        positive = document.positive_class  # or it would flip as the other class became the rarer
    return replace(document, data=data, ranks=ranks, recipe=None, positive=positive)


def add(document: Document, points: np.ndarray, code: int, validation: bool = False) -> Document:
    """Add (n, 2) points of one class.

    Validation points are always held out. Other points train until `hold_out` is next called.
    """
    data = document.data
    rank = splits.ALWAYS_VALIDATES if validation else splits.ALWAYS_TRAINS
    return _with_points(
        document,
        np.concatenate([data.X, points], dtype=np.float64),
        np.concatenate([data.codes, np.full(len(points), code, np.int32)]),
        np.concatenate([document.ranks, np.full(len(points), rank)]),
        data.classes if code < len(data.classes) else class_names(data, code + 1),
    )


def hold_out(document: Document, share: float) -> Document:
    """Set the validation share. Points that were drawn since it was last set now take part."""
    ranks = document.ranks
    # An example may need certain points to be in the training set, and a group must stay whole.
    if document.planar and document.recipe is None and document.data.groups is None:
        ranks = splits.rank_new_rows(ranks, document.data.codes, document.settings.seed)
    return replace(document, share=share, ranks=ranks)


def move(document: Document, row: int, point: np.ndarray) -> Document:
    data = document.data
    X = data.X.astype(np.float64)
    X[row] = point
    return _with_points(document, X, data.codes, document.ranks, data.classes)


def remove(document: Document, rows: np.ndarray) -> Document:
    """Delete points. An emptied class stays, so that the others keep their names and colours."""
    if not len(rows):
        return document
    data = document.data
    X, codes, ranks = (np.delete(array, rows, 0) for array in (data.X, data.codes, document.ranks))
    left = _with_points(document, X, codes, ranks, data.classes)
    kept = np.delete(np.arange(data.samples), rows)
    groups, ids = data.groups and data.groups.of_rows(kept), data.ids and data.ids.of_rows(kept)
    return replace(left, data=replace(left.data, groups=groups, ids=ids, texts=()))


def rename(document: Document, code: int, name: str) -> Document:
    data = document.data
    names = class_names(data, code + 1)
    name = " ".join(name.split())
    if not name or name == names[code]:
        return document
    if name in names:
        raise LcguiError(f"Another class is already named {name}.")
    names[code] = name
    renamed = _with_points(document, data.X, data.codes, document.ranks, names)
    return replace(renamed, recipe=document.recipe, labels=document.labels or tuple(data.classes))


def rotate(document: Document, angle: float) -> Document:
    """Rotate the points about their mean, to a total of `angle` degrees."""
    data = document.data
    complete = np.isfinite(data.X).all(1)
    if angle == document.angle or not complete.any():
        return replace(document, angle=angle)
    matrix = rotation_matrix(angle - document.angle)
    centre = data.X[complete].mean(0, dtype=np.float64)
    X = np.where(complete[:, None], (data.X - centre) @ matrix + centre, data.X)
    x, y = ((document.shift - centre) @ matrix + centre).tolist()
    rotated = _with_points(document, X, data.codes, document.ranks, data.classes)
    return replace(rotated, angle=angle, shift=(x, y))


def clear(document: Document) -> Document:
    """Return an empty canvas with the same settings. A drawing also keeps its class names."""
    drawn = document.data.layout.kind == "drawn"
    names = document.data.classes if drawn else [default_name(0), default_name(1)]
    data = Dataset(np.empty((0, 2)), np.empty(0, np.int32), names, "Drawing", DRAWN)
    return Document(data, np.empty(0), document.share, document.settings, held=document.held)
