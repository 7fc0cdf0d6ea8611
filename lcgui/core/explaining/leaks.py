"""Finding a column that leaks the label, which makes any score too good to be true."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import Dataset

LEAST_OTHERS = 10
"""The fewest samples outside the largest class. With fewer, a column may match by chance."""
MOST_WRONG = 0.02
"""The most mistakes of a leaking column, as a share of the majority baseline's."""
_SCREENED_ROWS, _CHECKED_ROWS, _MOST_COLUMNS = 300, 100_000, 2_000

_found: WeakKeyDictionary[Dataset, str | None] = WeakKeyDictionary()


def sentence(column: str) -> str:
    return (
        f"The column “{column}” alone gives the label. "
        "If it is known only afterwards, the score is too good to be true."
    )


def leaking_column(data: Dataset) -> Task[str | None]:
    """Return the name of the first column that alone gives the label, or None."""
    if data not in _found:
        _found[data] = yield from _search(data)
    return _found[data]


def _search(data: Dataset) -> Task[str | None]:
    others = data.samples - data.counts.max(initial=0)
    columns = len(data.layout.columns)
    if data.layout.kind != "table" or not 2 <= columns <= _MOST_COLUMNS or others < LEAST_OTHERS:
        return None
    # Shuffled, so that the order of the file does not sort the ties by class.
    rows = np.random.default_rng(0).permutation(data.samples)[:_CHECKED_ROWS]
    codes = data.codes[rows]
    allowed = MOST_WRONG * (len(codes) - np.bincount(codes).max())
    first = _screened(codes)
    for done, (name, part) in enumerate(_columns(data)):
        if done % 50 == 0:
            yield Progress(done, columns, "Checking the columns")
        if (
            _mistakes(_values(data, rows[first], part), codes[first], True)
            > 2 + MOST_WRONG * _SCREENED_ROWS
        ):
            continue
        if _mistakes(_values(data, rows, part), codes, False) <= allowed:
            return name
    return None


def _screened(codes: np.ndarray) -> np.ndarray:
    """Choose a few rows for a quick first check, with enough of any rare class among them."""
    largest = codes == np.bincount(codes).argmax()
    if largest.mean() <= 0.5:
        return np.arange(len(codes))[:_SCREENED_ROWS]
    others = np.flatnonzero(~largest)[: _SCREENED_ROWS // 2]
    return np.sort(np.r_[others, np.flatnonzero(largest)[: _SCREENED_ROWS - len(others)]])


def _columns(data: Dataset) -> Iterator[tuple[str, slice]]:
    start = 0
    for column in data.layout.columns:
        width = 1 if column.categories is None else len(column.categories)
        yield column.name, slice(start, start + width)
        start += width


def _values(data: Dataset, rows: np.ndarray, part: slice) -> np.ndarray:
    """Return a column as one number for each row. A missing value counts as one more value."""
    block = np.nan_to_num(data.X[rows, part].astype(np.float64), nan=np.inf)
    return block[:, 0] if block.shape[1] == 1 else (block == 1) @ np.arange(1, block.shape[1] + 1)


def _mistakes(values: np.ndarray, codes: np.ndarray, lenient: bool) -> float:
    """Count the mistakes of predicting from one column, by the better of two rules.

    One rule gives a class to each value, and the other an interval of values to each class.
    """
    order = np.argsort(values, kind="stable")
    values, codes = values[order], codes[order]
    classes = len(np.unique(codes))
    levels, level = np.unique(values, return_inverse=True)
    pairs, sizes = np.unique(level * (codes.max() + 1) + codes, return_counts=True)
    largest = np.zeros(len(levels), np.int64)
    np.maximum.at(largest, pairs // (codes.max() + 1), sizes)
    by_value = len(codes) - largest.sum()
    # With nearly a value for each row, a class for each value only memorises the labels.
    repeated = len(levels) <= max(classes, len(codes) // (2 if lenient else 10))
    if repeated:
        return by_value
    at_least = max((np.count_nonzero(np.diff(codes)) - (classes - 1)) / 2, by_value)
    if lenient or at_least > MOST_WRONG * len(codes):
        return at_least
    return max(_by_intervals(codes), by_value)


def _by_intervals(codes: np.ndarray) -> int:
    """Count the fewest mistakes of cutting a sequence of codes into one interval a class."""
    sizes = np.bincount(codes)
    middles = np.bincount(codes, np.arange(len(codes))) / np.maximum(sizes, 1)
    fewest = np.r_[0, np.full(len(codes), len(codes))]  # for each length, by the classes so far
    for code in (code for code in np.argsort(middles) if sizes[code]):
        wrong = np.r_[0, np.cumsum(codes != code)]
        fewest = np.minimum.accumulate(fewest - wrong) + wrong
    return int(fewest[-1])
