"""Scoring a column's values by how much they look like classes."""

from collections.abc import Sequence

import numpy as np

from lcgui.core.base import limits
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.table import Table

CLEAR, LIKELY, WEAK, CONSTANT = 5.0, 4.0, 1.0, 0.5
_FEW, _SOME = 10, 50
_SAMPLE_ROWS = 2 * limits.CLASSES


def value_scores(table: Table, columns: Sequence[int]) -> dict[int, float]:
    """Score each column, from 0 if it cannot hold classes up to `CLEAR`.

    A long table is sampled.
    """
    sample = table.sample(_SAMPLE_ROWS, columns)
    numbers = (~np.isnan(sample)).sum(axis=0) * table.rows / len(sample)
    # The extremes bring in a rare class that the sample missed.
    sample = np.sort(np.vstack([sample, *(bound[columns] for bound in table.min_max)]), axis=0)
    distinct = (sample[1:] > sample[:-1]).sum(axis=0) + ~np.isnan(sample[0])
    whole = ~(np.floor(sample) < sample).any(axis=0)
    statistics = zip(columns, numbers.tolist(), distinct.tolist(), whole.tolist(), strict=True)
    return {each[0]: _value_score(table, *each) for each in statistics}


def _value_score(table: Table, column: int, numbers: float, distinct: int, whole: bool) -> float:
    if not whole and distinct > _FEW and column not in table.text_columns:
        return 0
    words = table.word_counts(column)
    if distinct:
        words = {word: count for word, count in words.items() if not cells.means_missing(word)}
    in_words = sum(words.values())
    rows, distinct = numbers + in_words, distinct + len(words)
    text = in_words > numbers
    if not 0 < distinct <= limits.CLASSES:
        return 0
    if distinct == 1:
        return CONSTANT if text or whole else 0
    if text and distinct <= _SOME and (distinct < rows or rows < 4):
        score = CLEAR if distinct <= _FEW else LIKELY
    elif whole and distinct <= _FEW and distinct * 2 <= rows:
        score = CLEAR if distinct == 2 else LIKELY
    elif text or (whole and (distinct <= 3 or distinct * (2 if distinct <= _SOME else 5) <= rows)):
        score = WEAK
    else:
        return WEAK if distinct <= _FEW and distinct * 5 <= rows else 0
    return score if rows * 4 > table.rows else WEAK
