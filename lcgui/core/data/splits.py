"""Every split of the rows: validation, the test share, folds, subsets and the four ways.

A split is stratified, and keeps each of the data's `groups` on one side. Groups that are in the
order of time are split past to future.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.dataset import Dataset

VALIDATION_SHARE = 0.2
ALWAYS_TRAINS = 2.0
ALWAYS_VALIDATES = -1.0
_FIRST_GROUP_RANK = 0.09
"""The highest rank of a class's first group, so that a usual share holds out even a large one."""
_MOST_ROW_NUMBERS = 100_000_000

Pair = tuple[np.ndarray, np.ndarray]
"""The rows that train, and the rows that are scored."""


def ranks_of(
    data: Dataset, seed: int = 0, shuffle: bool | None = None, rows: np.ndarray | None = None
) -> np.ndarray:
    """Rank the data's rows, or some of them, as `holdout_ranks` does. A group has one rank."""
    rows = np.arange(data.samples) if rows is None else rows
    shuffle = not data.ordered if shuffle is None else shuffle
    if data.groups is None or not len(rows):
        return holdout_ranks(data.codes[rows], seed, shuffle)
    group, codes, sizes = _groups(data, rows)
    if data.in_time_order:
        return np.r_[ALWAYS_TRAINS, _middles(sizes[::-1])[-2::-1]][group]
    # Groups take the places of their first rows, so that a few copies change the split little.
    is_first, ranks = np.diff(np.maximum.accumulate(group), prepend=-1) > 0, np.empty(len(sizes))
    # A group weighs as much as it has of its own class, so that a rare class is shared out evenly.
    weights = np.bincount(group, data.codes[rows] == codes[group])
    for own in _orders(codes[group], seed, shuffle):
        order = group[own[is_first[own]]]
        own_weights = weights[order]
        # Groups that would fill a share alone go last, so that they train.
        is_largest = own_weights == max(own_weights.max(), 2)
        too_large = is_largest & (own_weights > VALIDATION_SHARE * own_weights.sum())
        too_large |= sizes[order] > max(VALIDATION_SHARE * len(rows), 1)
        order = np.r_[order[~too_large], order[too_large]]
        ranks[order] = _middles(weights[order])
        ranks[order[-1]] = ALWAYS_TRAINS
    return ranks[group]


def holdout_ranks(codes: np.ndarray, seed: int = 0, shuffle: bool = True) -> np.ndarray:
    """Give each row a rank between 0 and 1.

    A row validates when its rank is below the share. Ranks are even within each class, so every
    share is stratified, and neither a new point nor a new share reshuffles the others. Each class
    keeps one row that always trains.
    """
    ranks = np.empty(len(codes))
    for order in _orders(codes, seed, shuffle):
        ranks[order] = (np.arange(len(order)) + 0.5) / len(order)
        ranks[order[-1]] = ALWAYS_TRAINS
    return ranks


def _orders(codes: np.ndarray, seed: int, shuffle: bool) -> Iterator[np.ndarray]:
    """Yield each class's rows: shuffled, or else consecutive from a seeded start."""
    random = np.random.default_rng(seed)
    for rows in _by_class(codes):
        yield random.permutation(rows) if shuffle else np.roll(rows, random.integers(len(rows)))


def _middles(sizes: np.ndarray) -> np.ndarray:
    """Lay groups end to end from 0 to 1, and return the middle of each."""
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    if sizes[0] > 1:
        middles[0] = min(middles[0], _FIRST_GROUP_RANK)
    return middles


def _by_class(codes: np.ndarray) -> list[np.ndarray]:
    """Return each class's rows, in order of first appearance, so that names play no part."""
    by_class = np.argsort(codes, kind="stable")
    _, starts = np.unique(codes[by_class], return_index=True)
    return sorted(np.split(by_class, starts)[1:], key=lambda rows: rows[0])


def _groups(data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's group, and each group's class and size.

    Groups are numbered by time, or else by first appearance. A group's class is the rarest in it.
    """
    codes, count = data.codes[rows], len(rows)
    if data.groups is None or not count:
        return np.arange(count), codes, np.ones(count)
    # Added samples are groups of one. They count as the earliest, so that they train.
    added = np.arange(data.samples - len(data.groups.numbers))
    numbers = np.concatenate([data.groups.numbers + len(added), added])[rows]
    if not data.in_time_order:
        first = np.full(numbers.max() + 1, count)
        np.minimum.at(first, numbers, np.arange(count))
        numbers = first[numbers]
    group = (np.bincount(numbers) > 0).cumsum()[numbers] - 1
    by_rarity = np.bincount(codes).argsort(kind="stable")
    rarest = np.full(group.max() + 1, len(by_rarity))
    np.minimum.at(rarest, group, by_rarity.argsort()[codes])
    return group, by_rarity[rarest], np.bincount(group)


def rank_new_rows(ranks: np.ndarray, codes: np.ndarray, seed: int) -> np.ndarray:
    """Give ranks to the rows that always train, except the first of them in each class.

    They are spread evenly among the class's ranked rows, which keep their order.
    """
    unranked = np.flatnonzero(ranks == ALWAYS_TRAINS)
    classes = np.flatnonzero(np.bincount(codes[unranked]) > 1)
    if not len(classes):
        return ranks
    ranks = ranks.copy()
    for code in classes:
        new = unranked[codes[unranked] == code][1:]
        random = np.random.default_rng([seed, new[0]])
        ranks[new] = (random.permutation(len(new)) + random.random()) / len(new)
        rows = np.flatnonzero((codes == code) & (ranks >= 0) & (ranks <= 1))
        ranks[rows[ranks[rows].argsort()]] = (np.arange(len(rows)) + 0.5) / (len(rows) + 1)
    return ranks


def holdout(ranks: np.ndarray, share: float) -> Pair:
    """The training rows and the validation rows."""
    validates = ranks < share
    return np.flatnonzero(~validates), np.flatnonzero(validates)


def nested(
    data: Dataset, rows: np.ndarray, shares: Sequence[float], shuffle: bool, seed: int
) -> list[np.ndarray]:
    """Return about each share of some rows. A larger subset holds every smaller one.

    In the order of time they are the latest rows, so that every subset ends at the same moment.
    """
    ranks = ranks_of(data, seed, shuffle, rows)
    if data.in_time_order:
        return [rows[ranks.clip(max=1) <= max(share, ranks.min())] for share in shares]
    return [rows[ranks >= 1 - share] for share in shares]


def stratified(codes: np.ndarray, count: int, shuffle: bool, seed: int = 0) -> np.ndarray:
    """Return each row's fold, as `StratifiedKFold` does. Importing that takes a second."""
    random = np.random.RandomState(seed)
    fold_of = np.empty(len(codes), np.int32)
    assigned = 0
    for rows in _by_class(codes):
        # Each class starts at the fold after the previous class's last, to even out the sizes.
        folds = np.sort(np.arange(assigned, assigned + len(rows)) % count)
        fold_of[rows] = random.permutation(folds) if shuffle else folds
        assigned += len(rows)
    return fold_of


def parts(data: Dataset, rows: np.ndarray, count: int, shuffle: bool, seed: int) -> np.ndarray:
    """Cut some rows into `count` parts, or fewer if there are fewer groups. Return each row's part.

    In the order of time, part 0 is the latest.
    """
    group, codes, sizes = _groups(data, rows)
    if not data.in_time_order:
        return stratified(codes, min(count, len(codes)), shuffle, seed)[group]
    periods = (count * _middles(sizes[::-1])[::-1]).astype(int)
    return np.unique(periods, return_inverse=True)[1][group]


def fold_pairs(
    data: Dataset, rows: np.ndarray, count: int, shuffle: bool, seed: int
) -> tuple[Pair, ...]:
    """Hold out each part of some rows in turn.

    In the order of time, only the earlier parts train. The earliest is never scored, and neither
    is one whose past has a single class.
    """
    if count < 2:
        raise LcguiError(f"Cross-validation needs 2 folds or more, not {count}.")
    if count > len(rows):
        raise LcguiError(f"{count:,} folds need as many samples, and there are {len(rows):,}.")
    if count > (most := _MOST_ROW_NUMBERS // len(rows)):
        raise LcguiError(f"lcgui takes at most {most:,} folds of {len(rows):,} samples.")
    part_of = parts(data, rows, count + data.in_time_order, shuffle, seed)
    if data.in_time_order:
        part_of = _with_mixed_periods(part_of, data.codes[rows])
    trains = np.greater if data.in_time_order else np.not_equal
    pairs = [(rows[trains(part_of, at)], rows[part_of == at]) for at in range(part_of.max() + 1)]
    if data.groups is not None:
        pairs = [pair for pair in pairs if np.count_nonzero(np.bincount(data.codes[pair[0]])) > 1]
        if len(pairs) < 2:
            raise LcguiError(
                f"With the data split by {data.groups.title}, fewer than 2 folds have two classes "
                "to train on. Choose another “Split by”, or give --group none --time none."
            )
    return tuple(pairs)


def _with_mixed_periods(part_of: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Join each period that has one class to the period before it, if three periods remain.

    Such a period, as a night with nobody in the room, has no F1 or AUC however good the model is.
    """
    joined, seen = np.zeros(part_of.max() + 1, int), set[int]()
    for at in range(part_of.max()):
        seen.update(np.unique(codes[part_of == at]).tolist())
        joined[at + 1] = joined[at] + (len(seen) > 1)
        if len(seen) > 1:
            seen.clear()
    return joined[part_of] if joined[-1] >= 2 else part_of


def evenly_spaced(rows: np.ndarray, most: int) -> np.ndarray:
    """Return up to `most` of the rows, evenly spaced."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
