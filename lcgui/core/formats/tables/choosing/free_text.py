"""Recognising free text, such as reviews or messages, and choosing the words to count."""

import re
from collections import Counter
from itertools import chain

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.mixed_columns import MOST_CATEGORIES
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.table import Table

MOST_WORDS, LEAST_WORDS = 1000, 100
MOST_COUNTS = 50_000_000
"""The most rows times words of a table. A long table gets fewer words, to save memory."""
_MOST_TEXTS = 100_000
"""How many texts the vocabulary is chosen from."""
_LETTERS_A_STEP = 100_000
_WORD = re.compile(r"\W*([^\W\d_]+(?:['’-][^\W\d_]+)*)\W*")
_COUNTED_WORD = re.compile(r"\w\w+")


def words_of(text: str) -> list[str]:
    """Split a text as scikit-learn's `CountVectorizer` does. Saved models rely on this rule."""
    return _COUNTED_WORD.findall(text.lower())


def is_prose(texts: Factorized, rows: int) -> bool:
    """Whether a column holds sentences, and not names, codes or a few repeated answers.

    Sentences have several words. Unless they are long, most of those start with a small letter.
    """
    distinct, present = len(texts.values), int(texts.counts.sum())
    if distinct <= MOST_CATEGORIES or distinct * 10 < present or present * 10 < rows:
        return False
    some = [text[:1000].split() for text in texts.values[:: distinct // 200 + 1]]
    words = [match[1] for text in some for each in text if (match := _WORD.fullmatch(each))]
    small = sum(not word[0].isupper() for word in words)
    return len(words) >= len(some) * (4 if small * 2 > len(words) else 8)


def in_steps(texts: list[str]) -> list[slice]:
    """Cut texts into runs that are each split into words within a few hundredths of a second."""
    steps = np.cumsum([len(text) + 20 for text in texts]) // _LETTERS_A_STEP
    starts = np.flatnonzero(np.diff(steps, prepend=-1)).tolist()
    return list(map(slice, starts, [*starts[1:], len(texts)]))


def vocabulary(table: Table, column: int, rows: np.ndarray, columns: int) -> Task[tuple[str, ...]]:
    """Choose the words that are in the most texts of the marked rows, and sort them.

    A word must be in two different texts. `columns` is the number of columns of free text.
    """
    values = yield from table.values(column)
    codes = np.flatnonzero(Factorized(values.codes[rows], values.values).counts)
    codes = codes[:: len(codes) // _MOST_TEXTS + 1]
    texts = [cells.to_text(values.values[code]) for code in codes.tolist()]
    counts = Counter[str]()
    for step in in_steps(texts):
        yield Progress(step.start, len(texts), f"Choosing the words of {table.source}")
        counts.update(chain.from_iterable(map(set, map(words_of, texts[step]))))
    most = min(max(MOST_COUNTS // (table.rows * columns), LEAST_WORDS), MOST_WORDS)
    repeated = sorted(word for word, count in counts.items() if count > 1)
    return tuple(sorted(sorted(repeated, key=counts.__getitem__, reverse=True)[:most]))
