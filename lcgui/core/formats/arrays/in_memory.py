"""Making a data set from arrays in memory. No column is chosen or encoded."""

from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.data.dataset import Column, Dataset, Layout


def dataset_of(X: Any, y: Any) -> Dataset:
    """Make a data set with each sample flattened to one row.

    The names of a DataFrame's columns and of a Series are kept.
    """
    if X is None or y is None:
        raise LcguiError("Give both X and y, or neither.")
    if isinstance(y, str):
        raise LcguiError(f"y must be the labels themselves, such as frame[{y!r}], and not in X.")
    rows, labels = _rows(X), _labels(y)
    if len(rows) != len(labels):
        raise LcguiError(f"X has {len(rows):,} samples, but y has {len(labels):,} labels.")
    classes, codes = np.unique(labels, return_inverse=True)
    limits.check_size("The data", len(rows), rows.shape[1], len(classes))
    names = list(getattr(X, "columns", ()))
    names = names or [f"feature {number}" for number in range(1, rows.shape[1] + 1)]
    label = str(getattr(y, "name", None) or "y")
    layout = Layout("table", tuple(Column(str(name)) for name in names), label)
    return Dataset(rows, codes.astype(np.int32), classes.tolist(), "Your arrays", layout)


def _rows(X: Any) -> np.ndarray:
    if hasattr(X, "toarray"):
        raise LcguiError("X is a sparse matrix. Give X.toarray().")
    try:
        rows = X.to_numpy(float, na_value=np.nan) if hasattr(X, "iloc") else np.asarray(X)
        if rows.dtype != np.float32:
            rows = rows.astype(np.float64, casting="unsafe" if rows.dtype == object else "safe")
    except (TypeError, ValueError) as error:
        raise LcguiError(
            f"X must be a table of numbers ({error}). Encode text with pandas.get_dummies, "
            "or save the table and open that file."
        ) from None
    if not (rows.ndim and rows.size):
        raise LcguiError(f"X has the shape {rows.shape}, but needs a row for each sample.")
    if np.isinf(rows).any():
        raise LcguiError("X has an infinite value. A missing one is NaN.")
    return np.ascontiguousarray(rows.reshape(len(rows), -1))


def _labels(y: Any) -> np.ndarray:
    labels = np.asarray(y)
    if labels.ndim not in (1, 2) or labels.size != len(labels):
        raise LcguiError(f"y has the shape {labels.shape}, but needs one label for each sample.")
    if labels.dtype.kind in "OST":
        values = [x.decode() if isinstance(x, bytes) else x for x in labels.ravel().tolist()]
        if len({isinstance(value, str) for value in values}) > 1:
            raise LcguiError("y has a missing label, or mixes text with numbers.")
        labels = np.array(values)
    if labels.dtype.kind not in "biufU" or (labels != labels).any():
        raise LcguiError("y has a missing label, or one that is neither a number nor text.")
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise LcguiError("y holds measurements, not classes. Use whole numbers or text.")
    return labels.ravel().astype(int) if labels.dtype == bool else labels.ravel()
