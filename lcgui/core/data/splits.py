"""Which rows train and which validate."""

import numpy as np

VALIDATION_SHARE = 0.2
ALWAYS_TRAINS = 2.0
ALWAYS_VALIDATES = -1.0


def holdout_ranks(codes: np.ndarray, seed: int = 0, shuffle: bool = True) -> np.ndarray:
    """Give each row a rank between 0 and 1; a row validates when its rank is below the share.

    Ranks are even within each class, so every share is stratified, and neither a new point nor a
    new share reshuffles the others. Each class keeps one row that always trains. Unshuffled, a
    class's validation rows are one stretch that starts at a seeded place.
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


def dealt_in(ranks: np.ndarray, codes: np.ndarray, seed: int) -> np.ndarray:
    """With ranks for the rows that always train, but for the first of them in each class.

    They are spread evenly among the class's ranked rows, which keep their order.
    """
    waiting = np.flatnonzero(ranks == ALWAYS_TRAINS)
    classes = np.flatnonzero(np.bincount(codes[waiting]) > 1)
    if not len(classes):
        return ranks
    ranks = ranks.copy()
    for code in classes:
        new = waiting[codes[waiting] == code][1:]
        random = np.random.default_rng([seed, new[0]])
        ranks[new] = (random.permutation(len(new)) + random.random()) / len(new)
        rows = np.flatnonzero((codes == code) & (ranks >= 0) & (ranks <= 1))
        ranks[rows[ranks[rows].argsort()]] = (np.arange(len(rows)) + 0.5) / (len(rows) + 1)
    return ranks


def holdout(ranks: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The training rows and the validation rows."""
    validates = ranks < share
    return np.flatnonzero(~validates), np.flatnonzero(validates)


def spread(rows: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` of the rows, at even steps."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
