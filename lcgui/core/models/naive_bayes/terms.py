"""Choosing each feature's kind of likelihood, from its training values alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from lcgui.core.models.naive_bayes.model import COUNT, MEASURED

LARGEST_CATEGORY = 10
"""A feature is a category if it has only whole numbers from 0 to this."""
LEAST_COUNTS, LARGEST_MEAN_COUNT = 20, 20
"""Counts of one kind of thing, such as words, are so many features or more, and small."""


def terms_of(X: np.ndarray, all_measured: bool, words: Sequence[int] = ()) -> np.ndarray:
    """Return (terms, 3) each term's feature; its value, `MEASURED` or `COUNT`; and its group.

    The likelihoods of a group's categories add up to 1, and so do the rates of all the counts.
    `words` are the features that are known to count words.
    """
    every = np.arange(X.shape[1])
    kinds, groups = np.full(len(every), MEASURED), every.copy()
    if all_measured:
        return np.column_stack([every, kinds, groups])
    whole, (largest, means, zeros) = np.ones(len(every), bool), np.zeros((3, len(every)))
    for part in map(np.nan_to_num, np.array_split(X, X.size // 2**20 + 1)):
        whole &= ((part >= 0) & (np.floor(part) == part)).all(0)
        largest = np.maximum(largest, part.max(0, initial=0))
        means, zeros = means + part.sum(0, float) / len(X), zeros + (part == 0).sum(0) / len(X)
    if len(words):
        kinds[list(words)], groups[list(words)], whole[list(words)] = COUNT, words[0], False
    for span in _one_hot_spans(X, whole & (largest <= 1)):
        kinds[span], groups[span], whole[span] = 1, span.start, False
    kinds[whole & (largest <= LARGEST_CATEGORY)] = 0
    counts = whole & (zeros > 0) & (means < LARGEST_MEAN_COUNT)
    if (largest[counts] > 1).sum() >= LEAST_COUNTS and zeros[counts].mean() > 1 / 3:
        kinds[counts], groups[counts] = COUNT, every[counts][0]
    features = every.repeat(np.where(kinds == 0, largest.clip(1) + 1, 1).astype(int))
    further = np.arange(len(features)) - features.searchsorted(features)
    return np.column_stack([features, kinds[features] + further, groups[features]])


def _one_hot_spans(X: np.ndarray, binary: np.ndarray) -> Iterator[slice]:
    """Yield each run of features of which exactly one is 1 in every row that has values."""
    start = 0
    while start < len(binary):
        covered, end = np.isnan(X[:, start]) if binary[start] else np.zeros(1, bool), start
        while end < len(binary) and binary[end] and not (covered & (ones := X[:, end] == 1)).any():
            covered, end = covered | ones, end + 1
        if found := end > start and covered.all():
            yield slice(start, end)
        start = end if found else start + 1
