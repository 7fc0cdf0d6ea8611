"""A data set's columns as its file had them, and which of them are correlated."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted, shortened
from lcgui.core.data.dataset import Column, Dataset, Layout

NEAR_COPY, STRONG = 0.9, 0.8
"""The correlations from which two columns are near copies, and are strongly correlated."""
MOST_FEATURES = 5000
"""With more features than this, not counting words, no correlations are computed."""
_FEWEST_ROWS, _MOST_ROWS, _MOST_VALUES = 20, 10_000, 3_000_000
_MOST_NAMED = 4

_spans: WeakKeyDictionary[Dataset, dict[Column, slice]] = WeakKeyDictionary()


def columns_of(data: Dataset) -> dict[Column, slice]:
    """Map each column to its features. In an array each feature is a column. Pictures have none."""
    if data not in _spans:
        columns = data.layout.columns
        if not columns and data.images is None:
            columns = tuple(map(Column, data.feature_names))
        _spans[data] = dict(zip(columns, Layout(columns=columns).spans, strict=True))
    return _spans[data]


def count(data: Dataset) -> int:
    """Count the columns or, where the data has none, its features."""
    return len(data.layout.columns) or data.features


def values_of(column: Column, features: np.ndarray) -> np.ndarray:
    """Turn a column's (samples, width) features into its numbers, or its categories' indices.

    NaN is missing, and -1 is a category that the training data lacks.
    """
    if column.categories is None:
        return features[:, 0]
    indices = np.r_[1 : len(column.categories) + 1, [0] * column.marks_missing]
    values = features @ indices - 1.0
    if column.marks_missing:
        values[features[:, -1] == 1] = np.nan
    return values


def features_of(column: Column, value: float) -> np.ndarray:
    """Return the (width,) features of one of `values_of`."""
    missing = bool(np.isnan(value))
    if column.categories is None:
        return np.r_[value, [missing] * column.marks_missing]
    if missing and not column.marks_missing:
        return np.full(column.width, np.nan)
    return np.eye(1, column.width, column.width - 1 if missing else int(value))[0]


def some_rows(rows: np.ndarray, most: int) -> np.ndarray:
    """Return the rows or, if there are too many, a random part that is the same every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


@dataclass(frozen=True)
class Correlated:
    """Some columns, each of which is correlated with at least one of the others."""

    names: tuple[str, ...]
    strongest: float

    @property
    def text(self) -> str:
        names = [f"“{shortened(name)}”" for name in self.names]
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more"]
        return f"{', '.join(names[:-1])} and {names[-1]}"


def near_copies_sentence(groups: list[Correlated]) -> str:
    listed = "; ".join(f"{group.text} ({group.strongest:.2f})" for group in groups[:_MOST_NAMED])
    more = f"; and {len(groups) - _MOST_NAMED:,} more" * (len(groups) > _MOST_NAMED)
    return f"Near copies, with their correlation: {listed}{more}." if groups else ""


def weights_caution(data: Dataset) -> Task[str]:
    """Return a sentence on weights that cannot be read one by one, or ""."""
    if data.layout.kind == "drawn":
        return ""
    groups = yield from correlated(data, STRONG)
    if not groups:
        return ""
    verb = "is" if len(groups) == 2 else "are"
    others = f", as {verb} {counted(len(groups) - 1, 'other group')}" * (len(groups) > 1)
    return (
        f"The columns {groups[0].text} are strongly correlated{others}. They share their weight, "
        "so its size and sign for any one of them may mislead."
    )


def correlated(data: Dataset, least: float) -> Task[list[Correlated]]:
    """Find the groups of columns that reach `NEAR_COPY` or `STRONG`, the strongest first."""
    if data not in _found:
        names, matrix = yield from correlations(data)
        _found[data] = {level: _groups(names, matrix, level) for level in (NEAR_COPY, STRONG)}
    return _found[data][least]


_found: WeakKeyDictionary[Dataset, dict[float, list[Correlated]]] = WeakKeyDictionary()


def _groups(names: list[str], matrix: np.ndarray, least: float) -> list[Correlated]:
    np.fill_diagonal(matrix, 0)
    linked, groups = matrix >= least, []
    left = linked.any(0)
    while left.any():
        members = new = np.arange(len(names)) == left.argmax()
        while (new := linked[new].any(0) & ~members).any():
            members = members | new
        left &= ~members
        found = tuple(names[at] for at in np.flatnonzero(members))
        groups.append(Correlated(found, float(matrix[members].max())))
    return sorted(groups, key=lambda group: -round(group.strongest, 6))


def correlations(data: Dataset) -> Task[tuple[list[str], np.ndarray]]:
    """Return the names of the columns other than text, and how related each pair is, from 0 to 1.

    For two columns of numbers it is Spearman's correlation without its sign, for two of categories
    Cramér's V, and for one of each the correlation ratio of the ranks. One formula gives all three.
    What chance alone would give is taken off, since that is a lot for many categories.
    """
    spans = {x: span for x, span in columns_of(data).items() if x.words is None}
    features = sum(column.width for column in spans)
    if not 1 < features <= MOST_FEATURES or data.samples < _FEWEST_ROWS:
        return [], np.zeros((0, 0))
    rows = some_rows(np.arange(data.samples), min(_MOST_ROWS, _MOST_VALUES // features))
    blocks = []
    for column, span in spans.items():
        values = data.X[rows, span].astype(np.float64)
        blocks.append(_ranks(values[:, 0]) if column.categories is None else _indicators(values))
        yield Progress(0, 0, "Comparing the columns")
    widths = np.array([block.shape[1] for block in blocks])
    freedom = np.array([max(np.count_nonzero(block.any(0)) - 1, 1) for block in blocks])
    terms, starts, sums = np.hstack(blocks), np.cumsum(widths) - widths, []
    for part in slices(terms.shape[1], 256):
        products = terms[:, part].T @ terms / len(rows)
        sums.append(np.add.reduceat(products**2, starts, 1))
        yield Progress(0, 0, "Comparing the columns")
    explained = np.add.reduceat(np.vstack(sums), starts, 0)
    chance = np.outer(freedom, freedom) / (len(rows) - 1)
    most = np.minimum.outer(freedom, freedom)
    shares = (explained - chance) / np.maximum(most - chance, 0.1 * most)
    return [column.name for column in spans], np.sqrt(shares.clip(0, 1))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Return (samples, 1) standardised ranks. A missing value gets the middle one."""
    ordered = np.sort(values[present := ~np.isnan(values)])
    ranks = ordered.searchsorted(values) + ordered.searchsorted(values, "right") - len(ordered)
    ranks = np.where(present, ranks, 0)
    return (ranks / (ranks.std() or 1))[:, None]


def _indicators(one_hot: np.ndarray) -> np.ndarray:
    """Centre and scale one-hot features as the chi-squared statistic does."""
    one_hot = np.nan_to_num(one_hot)
    shares = one_hot.mean(0)
    return (one_hot - shares) / np.sqrt(np.where(shares > 0, shares, 1))
