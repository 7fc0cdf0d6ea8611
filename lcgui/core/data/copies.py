"""Finding samples that are copies of each other, and telling them from repeats by chance.

A model that has trained on a copy of a sample can score on it by memory alone. But rows of a few
yes-or-no answers repeat by chance, and new data would repeat them too.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_workers, slices
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data.columns import columns_of
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.groups import Groups

_FIRST_COLUMNS, _CHUNK_VALUES = 4, 100_000
_SAMPLED_VALUES, _LEAST_SAMPLED_ROWS = 200_000, 2_000
_MOST_SEARCHED_ROWS = 50_000
_MOST_TEXTS_BY_CHANCE = 0.001
"""If more texts than this are expected to have all of a text's words, it has too common words."""
_MOST_ROWS_BY_CHANCE = 0.05
"""If a row's near misses make more equal rows than this likely, its repeats are no copies."""
_LEAST_CHANCE = 0.001
"""If two values of some column are equal less often than this, near misses are not looked for."""


def with_copies_grouped(data: Dataset) -> Task[Dataset]:
    """Put each copy in the group of its original, and add a note on the groups.

    Rows from different times are no copies, and those from one time are together already.
    """
    groups, by_single_samples = data.groups, data.options.group == "none"
    if not by_single_samples and not (groups and groups.time and not groups.shared):
        data = replace(data, groups=(yield from _groups_with_copies(data)))
    # In an old saved project, "none" was not the user's choice.
    if data.groups or (by_single_samples and data.options.rules != "old"):
        return replace(data, notes=(*data.notes, data.split_sentence))
    return data


def _groups_with_copies(data: Dataset) -> Task[Groups | None]:
    rows, hashes = yield from _repeating_rows([_values(data)])
    rows, hashes = yield from _without_common_texts(data, rows, hashes)
    repeats = _repeats(hashes)
    if not (repeats and _is_beyond(repeats, by_chance := _repeats_by_chance(data))):
        return data.groups
    telling, hashes = yield from _without_crowded(data, rows, hashes)
    rows, repeats = telling, repeats if len(telling) == len(rows) else _repeats(hashes)
    if not _is_beyond(repeats, by_chance):
        return data.groups
    order, originals = hashes.argsort(), np.arange(data.samples)
    is_new = np.r_[True, np.diff(hashes[order]) != 0]
    firsts = np.minimum.reduceat(rows[order], np.flatnonzero(is_new))
    originals[rows[order]] = firsts[is_new.cumsum() - 1]
    return _joined(data.groups, originals, repeats)


def _repeats(hashes: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes)) == 0))


def training_rows(data: Dataset, test: Dataset | None) -> Task[np.ndarray]:
    """Return the rows that are no copies of test samples."""
    rows = np.arange(data.samples)
    if test is None or data.options.group == "none":
        return rows
    repeating, hashes = yield from _repeating_rows([_values(data), _values(test)])
    repeating, hashes = yield from _without_common_texts(data, repeating, hashes)

    def in_test(repeating: np.ndarray, hashes: np.ndarray) -> np.ndarray:
        found, own = np.zeros(data.samples, bool), repeating < data.samples
        found[repeating[own]] = np.isin(hashes[own], hashes[~own])
        return found

    count = int((found := in_test(repeating, hashes)).sum())
    by_chance = data.samples * (1 - (1 - _chances(data)) ** test.samples).mean() if count else 0
    if not _is_beyond(count, by_chance):
        return rows
    if len(np.unique(data.codes[~found])) < 2:
        raise LcguiError(
            f"{count:,} of the {data.samples:,} training samples are also in {test.name}, which "
            "leaves too little to train on. A test needs samples that the model has not seen: "
            "choose another test set, or lock away a test share."
        )
    found = in_test(*(yield from _without_crowded(data, repeating, hashes)))
    return rows[~found] if _is_beyond(int(found.sum()), by_chance) else rows


def left_out_notes(data: Dataset, trained: int) -> list[str]:
    """Say how many samples `training_rows` left out, if it left out any."""
    count = counted(data.samples - trained, "sample")
    return [f"Left out of training: {count} that the test set also has."] * (trained < data.samples)


def _without_common_texts(
    data: Dataset, rows: np.ndarray, hashes: np.ndarray
) -> Task[tuple[np.ndarray, np.ndarray]]:
    """Drop the rows whose words are so few or so common that other texts may have equal counts.

    None is dropped if the other columns alone tell the samples apart. Rows past the data stay.
    """
    words, telling = data.layout.word_features, np.ones(len(rows), bool)
    if len(words) and _chances(data, with_words=False).mean() * data.samples > 0.1:
        sample = data.X[:: data.samples // _LEAST_SAMPLED_ROWS + 1, words]
        log_shares = np.log(np.count_nonzero(sample, 0).clip(1) / len(sample))
        for some in slices(int(rows.searchsorted(data.samples)), _CHUNK_VALUES // len(words) + 1):
            yield Progress(some.start, len(rows), "Looking for copies")
            chances = np.exp(((data.X[rows[some]][:, words] != 0) * log_shares).sum(1))
            telling[some] = chances * data.samples < _MOST_TEXTS_BY_CHANCE
    return rows[telling], hashes[telling]


def _without_crowded(
    data: Dataset, rows: np.ndarray, hashes: np.ndarray
) -> Task[tuple[np.ndarray, np.ndarray]]:
    """Drop the rows that have many near misses, since some must then be equal by chance.

    Passengers who bought nothing, say, differ only in their age. A near miss differs only in the
    column that varies most among the repeating rows. Rows past the data stay.
    """
    own, values = rows[rows < data.samples][:_MOST_SEARCHED_ROWS], _values(data)
    patterns = own[np.unique(hashes[: len(own)], return_index=True)[1]][:_LEAST_SAMPLED_ROWS]
    if data.images is not None or len(patterns) < 2:
        return rows, hashes
    chance, span = 1.0, slice(0)
    for each in columns_of(data).values():
        times = np.unique(_hashes(values[patterns, each], 0), return_counts=True)[1]
        if (equal := int(times @ (times - 1)) / len(patterns) / (len(patterns) - 1)) < chance:
            chance, span = equal, each
        if chance < _LEAST_CHANCE:
            return rows, hashes
    alike, others = yield from _repeating_rows([values], span)
    firsts = np.unique(others + _hashes(values[alike, span], 0), return_index=True)[1]
    kinds, distinct = np.unique(others[firsts], return_counts=True)
    crowded = alike[np.isin(others, kinds[(distinct - 1) * chance > _MOST_ROWS_BY_CHANCE])]
    telling = ~np.isin(rows, crowded)
    return rows[telling], hashes[telling]


def _is_beyond(repeats: int, expected: float) -> bool:
    """Whether there are far more repeats than expected. Related columns alone can double them."""
    return repeats > 3 * (expected + expected**0.5)


def _repeats_by_chance(data: Dataset) -> float:
    """Return the expected number of repeated rows, if each column were shuffled on its own."""
    count, chances = data.samples, _chances(data).clip(1e-300, 1 - 1e-16)
    distinct = -np.expm1(count * np.log1p(-chances)) / chances
    return max(count - float(distinct.mean()), 0)


def _chances(data: Dataset, with_words: bool = True) -> np.ndarray:
    """Shuffle each column of some rows, and return each new row's chance of being drawn again."""
    values, random = _values(data), np.random.default_rng(0)
    count = min(data.samples, max(_SAMPLED_VALUES // values.shape[1], _LEAST_SAMPLED_ROWS))
    rows, chances = np.sort(random.choice(data.samples, count, replace=False)), np.ones(count)
    for span in _column_spans(data, with_words):
        hashes = _hashes(values[rows, span], span.start)
        _, value, times = np.unique(hashes, return_inverse=True, return_counts=True)
        chances *= random.permutation(times[value] - 1) / max(count - 1, 1)
        if chances.mean() < 1e-6 / data.samples**2:
            break
    return chances


def _column_spans(data: Dataset, with_words: bool) -> Iterator[slice]:
    """Yield the features of each column of a table, or else each value of a sample.

    Each word of free text counts as a column.
    """
    columns = zip(data.layout.columns, data.layout.spans, strict=True)
    yield from (span for column, span in columns if not column.words)
    words = data.layout.word_features.tolist()
    single = words if data.layout.columns else range(_values(data).shape[1])
    yield from (slice(at, at + 1) for at in single if with_words)


def _joined(groups: Groups | None, originals: np.ndarray, copies: int) -> Groups | None:
    """Join the groups that hold copies of one sample, unless that leaves too little to split."""
    if groups is None:
        return Groups(originals, copies=copies)
    from scipy.sparse import coo_array, csgraph

    size = groups.numbers.max() + originals.max() + 2
    links = np.ones(len(originals), bool), (groups.numbers, size - 1 - originals)
    # Components are numbered by their lowest group, so an order in time stays.
    _, joined = csgraph.connected_components(coo_array(links, (size, size)), directed=False)
    numbers = joined[groups.numbers]
    too_large = np.bincount(numbers).max() > max(
        len(numbers) / 2, np.bincount(groups.numbers).max()
    )
    return groups if too_large else replace(groups, numbers=numbers, copies=copies)


def _values(data: Dataset) -> np.ndarray:
    return data.X if data.images is None else data.images.reshape(data.samples, -1)


def _repeating_rows(
    arrays: list[np.ndarray], ignored: slice | None = None
) -> Task[tuple[np.ndarray, np.ndarray]]:
    """Return the rows that may repeat, numbered through all the arrays, and a hash of each.

    A row is read only until it differs from all others, so most data needs only its first columns.
    Rows may differ in the `ignored` features.
    """
    starts = np.cumsum([0, *map(len, arrays)])
    rows, hashes = np.arange(starts[-1]), np.zeros(starts[-1], np.uint64)
    kind = np.float64 if all(each.dtype == np.float64 for each in arrays) else np.float32
    is_ignored = np.zeros(arrays[0].shape[1], bool)
    is_ignored[ignored or slice(0)] = True

    def add_hashes(jobs: Iterator[tuple[np.ndarray, int, slice, slice]]) -> Iterator[float]:
        for array, start, some, columns in jobs:
            own = rows[some] - start
            is_stretch = own[-1] - own[0] < len(own)  # a slice is much quicker to read
            values = array[slice(own[0], own[-1] + 1) if is_stretch else own, columns]
            if ignored:
                values = np.where(is_ignored[columns], 0, values)
            with np.errstate(over="ignore"):
                hashes[some] += _hashes(values.astype(kind, copy=False), columns.start)
            yield 1

    width, first = arrays[0].shape[1], 0
    while first < width and len(rows):
        if first:
            candidates = may_repeat(hashes)
            rows, hashes = rows[candidates], hashes[candidates]
        last = min(max(4 * first, _FIRST_COLUMNS), width)
        jobs = [
            (array, start, some, slice(first, last))
            for array, start, stop in zip(arrays, starts, starts[1:], strict=False)
            for begin, end in [rows.searchsorted([start, stop])]
            for some in slices(end, _CHUNK_VALUES // (last - first) + 1, begin)
        ]
        yield from run_workers(add_hashes, jobs, "Looking for copies")
        first = last
    return rows, hashes


def may_repeat(hashes: np.ndarray) -> np.ndarray:
    """Mark each uint64 hash that repeats, and a few that only start as such a one does."""
    ordered, bits = np.sort(hashes), (4 * len(hashes)).bit_length()
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return np.zeros(len(hashes), bool)
    marked, shift = np.zeros(1 << bits, bool), np.uint64(64 - bits)
    marked[repeated >> shift] = True
    return marked[(hashes >> shift).view(np.int64)]


def _hashes(values: np.ndarray, seed: int) -> np.ndarray:
    """Hash each row of a block to 64 bits."""
    values = values + np.float32(0)  # 0 and -0 become one value
    values[np.isnan(values)] = np.nan
    bits = values.view(f"u{values.itemsize}").astype(np.uint64, copy=False)
    bits ^= bits >> np.uint64(31)
    bits *= np.uint64(0x9E37_79B9_7F4A_7C15)
    bits ^= bits >> np.uint64(32)
    factors = np.random.default_rng(seed).integers(2**64, size=values.shape[1], dtype=np.uint64)
    return bits @ (factors | np.uint64(1))
