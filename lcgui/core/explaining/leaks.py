"""Finding columns that leak the label, which make any score too good to be true."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import shortened
from lcgui.core.data.dataset import Dataset

LEAST_OTHERS = 10
"""The fewest samples outside the largest class. With fewer, a column may match by chance."""
MOST_WRONG = 0.02
"""The most mistakes of a leaking column, as a share of the majority baseline's."""
MOST_TOGETHER = 6
MOST_WRONG_TOGETHER, MOST_ROWS_WRONG = 0.05, 0.002
"""The most mistakes of several columns, as shares of the baseline's and of all the rows."""
LEAST_WRONG_WITHOUT = 0.3
"""If other columns make under this share of the baseline's mistakes, the data is merely easy."""
_SCREENED_ROWS, _CHECKED_ROWS, _MOST_COLUMNS = 300, 100_000, 2_000
_SEARCHED_ROWS, _MOST_SEARCHED, _MOST_LEVELS, _ROWS_A_COMBINATION = 4_000, 300, 12, 10

_NAME_LETTERS = 60
"""The room for the columns' names in the sentence on a leak."""

_found: WeakKeyDictionary[Dataset, tuple[str, ...]] = WeakKeyDictionary()


def sentence(columns: tuple[str, ...]) -> str:
    room = _NAME_LETTERS // (len(columns) if sum(map(len, columns)) > _NAME_LETTERS else 1)
    *others, last = (f"“{shortened(name, room)}”" for name in columns)
    if others:
        return (
            f"Together, {', '.join(others)} and {last} give away the label. "
            "If new data lacks them, the scores are too high."
        )
    return f"The column {last} gives away the label. If new data lacks it, the scores are too high."


def leaking_columns(data: Dataset) -> Task[tuple[str, ...]]:
    """Name the first column that alone gives the label, or else a few that give it together."""
    if data not in _found:
        _found[data] = yield from _search(data)
    return _found[data]


def _search(data: Dataset) -> Task[tuple[str, ...]]:
    others = data.samples - data.counts.max(initial=0)
    columns = len(data.layout.columns)
    if data.layout.kind != "table" or not 2 <= columns <= _MOST_COLUMNS or others < LEAST_OTHERS:
        return ()
    # Shuffled, so that the order of the file does not sort the ties by class.
    rows = np.random.default_rng(0).permutation(data.samples)[:_CHECKED_ROWS]
    codes = data.codes[rows]
    allowed = MOST_WRONG * (len(codes) - np.bincount(codes).max())
    first = _screened(codes, _SCREENED_ROWS)
    for done, (name, part) in enumerate(_columns(data)):
        if done % 50 == 0:
            yield Progress(done, columns, "Checking the columns")
        if (
            _mistakes(_values(data, rows[first], part), codes[first], True)
            > 2 + MOST_WRONG * _SCREENED_ROWS
        ):
            continue
        if _mistakes(_values(data, rows, part), codes, False) <= allowed:
            return (name,)
    return (yield from _together(data, rows))


def _together(data: Dataset, rows: np.ndarray) -> Task[tuple[str, ...]]:
    """Find a few columns whose combinations of values each have one class.

    They are chosen on some of the rows, and checked on all.
    """
    parts, some = dict(_columns(data)), rows[_screened(data.codes[rows], _SEARCHED_ROWS)]
    if len(parts) > _MOST_SEARCHED:
        return ()
    levels: dict[str, np.ndarray] = {}
    for name, part in parts.items():
        yield Progress(len(levels), len(parts), "Checking the columns")
        levels[name] = _levels(_values(data, some, part))
    chosen, _ = yield from _choose(levels, data.codes[some])
    if not 2 <= len(chosen) < len(parts):  # all columns together are expected to give the label
        return ()
    codes = data.codes[rows]
    combined = reduce(_combined, (_levels(_values(data, rows, parts[name])) for name in chosen))
    found, others = _lookup(combined, codes), len(codes) - np.bincount(codes).max()
    allowed = min(MOST_WRONG_TOGETHER * others, MOST_ROWS_WRONG * len(codes))
    if found.wrong > allowed or found.levels * _ROWS_A_COMBINATION > len(codes):
        return ()
    codes, rest = data.codes[some], {x: y for x, y in levels.items() if x not in chosen}
    _, wrong = yield from _choose(rest, codes)
    easy = wrong < LEAST_WRONG_WITHOUT * (len(codes) - np.bincount(codes).max())
    return () if easy else tuple(name for name in parts if name in chosen)


def _choose(levels: dict[str, np.ndarray], codes: np.ndarray) -> Task[tuple[list[str], int]]:
    """Add the column that helps most while one helps, and then drop those that are not needed.

    Return the columns, and the number of mistakes that they make.
    """
    nothing = np.zeros(len(codes), np.intp)

    def combined(names: Iterable[str]) -> np.ndarray:
        return reduce(_combined, map(levels.__getitem__, names), nothing)

    chosen: list[str] = []
    best = _lookup(nothing, codes)
    for step in range(MOST_TOGETHER):
        yield Progress(step, MOST_TOGETHER, "Checking the columns")
        so_far = combined(chosen)
        tried = {x: _lookup(so_far * (y.max() + 1) + y, codes) for x, y in levels.items()}
        name = min(tried, key=lambda x: tried[x].cost)
        if tried[name].cost >= best.cost:
            break
        chosen, best = [*chosen, name], tried[name]
    for name in chosen.copy():
        rest = [other for other in chosen if other != name]
        if _lookup(combined(rest), codes).wrong <= best.wrong:
            chosen = rest
    return chosen, best.wrong


def _levels(values: np.ndarray) -> np.ndarray:
    """Number a column's values from 0. Of many, only the commonest is told from the rest.

    That is enough for an amount that is mostly zero, or mostly missing.
    """
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if len(sizes) <= _MOST_LEVELS:
        return level
    common = sizes.max() * _MOST_LEVELS >= len(values)
    return ((level != sizes.argmax()) & common).astype(np.intp)


def _combined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the combinations of two columns' levels from 0."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


class _Lookup(NamedTuple):
    """How well the classes are predicted by giving each level its commonest class."""

    wrong: int
    levels: int
    cost: float
    """The Gini impurity summed over the rows, plus 1 for each level, since many would memorise."""


def _lookup(level: np.ndarray, codes: np.ndarray) -> _Lookup:
    classes = codes.max() + 1
    pairs, sizes = np.unique(level * classes + codes, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs // classes, prepend=-1))
    right = int(np.maximum.reduceat(sizes, starts).sum())
    pure = (np.add.reduceat(sizes**2, starts) / np.add.reduceat(sizes, starts)).sum()
    return _Lookup(len(codes) - right, len(starts), len(codes) - pure + len(starts))


def _screened(codes: np.ndarray, most: int) -> np.ndarray:
    """Choose a few rows for a quick first check, with enough of any rare class among them."""
    largest = codes == np.bincount(codes).argmax()
    if largest.mean() <= 0.5:
        return np.arange(len(codes))[:most]
    others = np.flatnonzero(~largest)[: most // 2]
    return np.sort(np.r_[others, np.flatnonzero(largest)[: most - len(others)]])


def _columns(data: Dataset) -> Iterator[tuple[str, slice]]:
    """Yield each column's name and features. Free text is skipped: it has no one value."""
    for column, span in zip(data.layout.columns, data.layout.spans, strict=True):
        if column.categories is not None:
            yield column.name, span
        elif column.words is None:
            yield column.name, slice(span.start, span.start + 1)  # its gaps are in its values too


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
    by_value, levels, _ = _lookup(np.unique(values, return_inverse=True)[1], codes)
    # With nearly a value for each row, a class for each value only memorises the labels.
    repeated = levels <= max(classes, len(codes) // (2 if lenient else 10))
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
