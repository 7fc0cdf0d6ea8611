"""Finding the samples and labels among a file's arrays, and reading them as a table or images."""

import math
from dataclasses import replace

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.formats import unpack
from lcgui.core.formats.arrays.containers import ArrayFile, with_sparse_matrix_joined
from lcgui.core.formats.declaration import Pictures, ReadRequest
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.class_names import classes_of
from lcgui.core.formats.tables.matrices import LabelledPart
from lcgui.core.formats.tables.parts import Factorized, Part
from lcgui.core.formats.tables.reading import typed
from lcgui.core.formats.tables.schema import DeclaredColumn, TableSchema
from lcgui.core.formats.tables.table import Table

_SAMPLES = ("x", "data", "features", "images", "fea", "samples", "inputs", "meas", "arr0")
_LABELS = ("y", "labels", "label", "target", "targets", "gnd", "class", "species", "arr1")
_CLASSES = ("classes", "classnames", "targetnames", "labelnames", "listclasses")
_FEATURES = ("featurenames", "columns")
_PART_CELLS = 500_000


def has_test(archive: ArrayFile) -> bool:
    return all(archive.named(_SAMPLES, parts) for parts in (("", "train"), ("test",)))


def read_arrays(archive: ArrayFile, request: ReadRequest) -> Task[Table | Pictures]:
    """Read the samples and labels.

    If `request.like` is set, a file that holds both sets gives its test set.
    """
    source = archive.source
    if archive.columns is not None:
        with unpack.library_errors(source, "a table"):
            found = (yield from archive.columns()).items()
            columns = ((name, typed.of_array(x) if x.ndim == 1 else None) for name, x in found)
            return (yield from typed.table_of(source, columns))
    archive = archive if request.legacy else with_sparse_matrix_joined(archive)
    archive = replace(archive, links={}) if request.options.rules == "old" else archive
    samples, labels = _choose(archive, test=request.like is not None)
    shape = archive.shapes[samples]
    if 0 in shape:
        raise LcguiError(f"{source} has no rows of data.")
    limits.check_size(source, max(shape), math.prod(shape) // max(shape))
    extras = archive.named(_CLASSES), archive.named(_FEATURES)
    with unpack.library_errors(source, "arrays of numbers and labels"):
        loaded = yield from archive.load([name for name in (samples, labels, *extras) if name])
        X, y = loaded[samples], loaded[labels] if labels else None
        classes, names = (_texts(loaded[name]) if name else None for name in extras)
    if X.dtype.kind not in "biuf" or X.ndim > 4:
        raise LcguiError(
            f"{source}: {samples} is not a table or a stack of images of real numbers."
        )
    column = None
    numbering: dict[int, str] = {}
    if y is not None:
        one_hot = y.squeeze().ndim == 2
        X, y = _aligned(archive, X, y, f"{samples} and {labels}")
        first = 0 if request.legacy or one_hot else archive.first
        if not one_hot and _are_class_names(y, classes, request):
            classes = None
        column, numbering = _labels(source, y, classes, first, request)
    layout_fields = {} if request.legacy else {"numbering": tuple(numbering.items())}
    if X.ndim > 2:
        if column is None and request.labelled:
            raise LcguiError(f"{source} has images but no labels. Name the labels y.")
        return replace(_images(source, X, column), layout_fields=layout_fields)
    table = yield from _table(source, X, column, names)
    table.schema.layout_fields |= layout_fields
    return table


def _choose(archive: ArrayFile, test: bool) -> tuple[str, str | None]:
    """Return the names of the array of samples and the array of labels."""
    shapes = archive.shapes
    for part in ("test", "", "train") if test else ("", "train", "test"):
        if samples := archive.named(_SAMPLES, [part]):
            labels = archive.named(_LABELS, [part])
            break
    else:
        tables = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) > 1]
        if len(tables) != 1:
            held = cells.quoted_list(list(shapes)) or "no arrays"
            raise LcguiError(f"{archive.source} holds {held}. Name the samples X and the labels y.")
        samples, labels = tables[0], archive.named(_LABELS)
    if not shapes[samples]:
        raise LcguiError(f"{archive.source}: {samples} is one number, not a table.")
    if labels is None:
        rows = shapes[samples][0]
        fitting = [name for name, shape in shapes.items() if math.prod(shape) == rows]
        fitting = [name for name in fitting if name not in (samples, archive.named(_FEATURES))]
        labels = fitting[0] if len(fitting) == 1 else None
    return samples, labels


def _texts(array: np.ndarray) -> list[str]:
    return [cells.clean(typed.as_text(text)) for text in array.ravel().tolist()]


def _aligned(
    archive: ArrayFile, X: np.ndarray, y: np.ndarray, names: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return `X` with a sample in each row, and `y` with one label for each sample."""
    y = np.atleast_1d(y.squeeze())
    if y.ndim == 2 and y.dtype.kind in "biuf":
        one_hot = y if len(y) in X.shape and y.shape[0] >= y.shape[1] else y.T
        if np.isin(one_hot, (0, 1)).all() and (one_hot.sum(axis=1) == 1).all():
            y = one_hot.argmax(axis=1)
    if y.ndim == 1 and len(X) != len(y) and X.shape[-1] == len(y):
        X = np.moveaxis(X, -1, 0)  # MATLAB's custom is a sample in each column
    if y.ndim != 1 or len(X) != len(y):
        raise LcguiError(
            f"{archive.source}: {names} have shapes {X.shape} and {y.shape}, "
            "but each sample needs one label."
        )
    return X, y


def _are_class_names(y: np.ndarray, classes: list[str] | None, request: ReadRequest) -> bool:
    """Whether the labels are the class names themselves, and not places in the list of them.

    A list of numbers that is out of order, such as 0, 1, 10, 2, is there to be indexed.
    """
    if not classes or request.options.rules == "old" or (request.like and request.like.numbering):
        return False
    numbers = [x for x in map(cells.parse, classes) if isinstance(x, float)]
    in_order = len(numbers) == len(classes) and numbers == sorted(numbers)
    return in_order and y.dtype.kind in "iuf" and bool(np.isin(y, numbers).all())


def _labels(
    source: str, y: np.ndarray, classes: list[str] | None, first: int, request: ReadRequest
) -> tuple[Factorized, dict[int, str]]:
    """Return the labels as text, and the class that each number stands for."""
    if y.dtype.kind not in "biufUS":
        raise LcguiError(f"{source}: the labels are neither numbers nor text.")
    values, codes = np.unique(y.astype(np.uint8) if y.dtype == bool else y, return_inverse=True)
    limits.check_size(source, classes=len(values))
    if y.dtype.kind == "S":
        values = np.array([value.decode(errors="replace") for value in values.tolist()])
    texts = values.astype(str).tolist()
    if y.dtype.kind not in "iuf":
        return Factorized(codes, texts), {}
    numbers = values.tolist()
    numbering = dict(request.like.numbering) if request.like else {}
    if numbering and classes and set(classes) <= set(numbering.values()):
        first = min(numbering)  # its own list of names may be in another order
    if classes:
        options = (dict(enumerate(classes, start)) for start in (first, 1 - first))
        numbering = next((x for x in options if x.keys() >= set(numbers)), numbering)
    return Factorized(codes, list(map(numbering.get, numbers, texts))), numbering


def _images(source: str, X: np.ndarray, labels: Factorized | None) -> Pictures:
    if labels is None:
        return Pictures(X, np.full(len(X), UNLABELLED, np.int32), [])
    parsed = list(map(cells.parse, labels.values))
    if any(isinstance(value, float) and not math.isfinite(value) for value in parsed):
        raise LcguiError(f"{source}: some of the images have no label.")
    classes, codes = classes_of(parsed)
    return Pictures(X, codes[labels.codes], classes)


def _table(
    source: str, X: np.ndarray, labels: Factorized | None, names: list[str] | None
) -> Task[Table]:
    X = X.reshape(len(X), -1)
    features = X.shape[1]
    width = features + (labels is not None)
    limits.check_size(source, len(X), features)
    schema = TableSchema(names if names and len(names) == features else None)
    if labels is not None:
        names = schema.names or [f"feature {number}" for number in range(1, features + 1)]
        schema = TableSchema(
            [*names, "label"],
            {features: DeclaredColumn("category", "label")},
            all_features=True,
            numbered=not schema.named,
        )
        labels = labels.renamed(labels.values)
    parts: list[Part] = []
    step = max(_PART_CELLS // width, 16)
    for start in range(0, len(X), step):
        block = X[start : start + step]
        lines = np.arange(len(block)) + start + 1
        if labels is None:
            parts.append(Part(block.astype(np.result_type(X, np.float32), copy=False), lines))
        else:
            last = Part(np.empty((len(block), 1)), lines)
            last.put(0, labels.of_rows(slice(start, start + step)), ".")
            words = {features: last.words[0]} if last.words else {}
            parts.append(LabelledPart(block, lines, words, labels=last.column(0)))
        yield Progress(start, len(X), f"Reading {source}")
    return Table(source, schema, parts, unit="row")
