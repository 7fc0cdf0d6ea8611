"""A data set's columns as its file had them, and which of them are correlated."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import Column, Dataset

NEAR_COPY, STRONG = 0.9, 0.8
"""The correlations from which two columns are near copies, and are strongly correlated."""
MOST_FEATURES = 5000
"""With more features than this, not counting words, no correlations are computed."""
_FEWEST_ROWS, _MOST_ROWS, _MOST_VALUES = 20, 10_000, 3_000_000

Spans = dict[Column, slice]


def columns_of(data: Dataset) -> Spans:
    """Map each column to its features. In an array each feature is a column. Pictures have none."""
    if data.images is not None:
        return {}
    if data.layout.columns:
        return dict(zip(data.layout.columns, data.layout.spans, strict=True))
    return {Column(name): slice(at, at + 1) for at, name in enumerate(data.feature_names)}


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


def correlated(data: Dataset, least: float) -> Task[list[Correlated]]:
    """Find the groups of columns whose `correlations` reach `least`, the strongest first."""
    names, matrix = yield from correlations(data)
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
