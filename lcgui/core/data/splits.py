"""Splitting rows into training and validation rows."""

import numpy as np

VALIDATION_SHARE = 0.2
ALWAYS_TRAINS = 2.0
ALWAYS_VALIDATES = -1.0


def holdout_ranks(codes: np.ndarray, seed: int = 0, shuffle: bool = True) -> np.ndarray:
    """Give each row a rank between 0 and 1.

    A row validates when its rank is below the share. Ranks are even within each class, so every
    share is stratified, and neither a new point nor a new share reshuffles the others. Each class
    keeps one row that always trains. Without shuffling, a class's validation rows are consecutive,
    from a seeded start.
    """
    random = np.random.default_rng(seed)
    ranks = np.empty(len(codes))
    by_class = np.argsort(codes, kind="stable")
    _, starts = np.unique(codes[by_class], return_index=True)
    # In order of first appearance, so that renaming the classes changes nothing.
    for rows in sorted(np.split(by_class, starts)[1:], key=lambda rows: rows[0]):
        count = len(rows)
        order = random.permutation(rows) if shuffle else np.roll(rows, random.integers(count))
        ranks[order] = (np.arange(count) + 0.5) / count
        ranks[order[-1]] = ALWAYS_TRAINS
    return ranks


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


def holdout(ranks: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The training rows and the validation rows."""
    validates = ranks < share
    return np.flatnonzero(~validates), np.flatnonzero(validates)


def evenly_spaced(rows: np.ndarray, most: int) -> np.ndarray:
    """Return up to `most` of the rows, evenly spaced."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
