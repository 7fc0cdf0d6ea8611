"""Encoding a column of free text as the number of times that each word occurs."""

from itertools import chain, repeat

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing import free_text
from lcgui.core.formats.tables.table import Table

_BLOCK_VALUES = 2_000_000


def write(
    table: Table, column: int, words: tuple[str, ...], kept: np.ndarray, out: np.ndarray
) -> Task[None]:
    """Write the counts for the kept rows into `out`, which is (rows, words) of zeros."""
    values, places = (yield from table.values(column)), {word: at for at, word in enumerate(words)}
    codes = values.codes[kept]
    for block in slices(len(codes), _BLOCK_VALUES // len(words) + 1):
        texts = ["" if x < 0 else cells.to_text(values.values[x]) for x in codes[block].tolist()]
        for step in free_text.in_steps(texts):
            yield Progress(block.start, len(codes), f"Counting the words of {table.source}")
            split = list(map(free_text.words_of, texts[step]))
            rows = np.repeat(np.arange(len(split)), list(map(len, split)))
            found = np.fromiter(map(places.get, chain.from_iterable(split), repeat(-1)), int)
            np.add.at(out[block][step], (rows[found >= 0], found[found >= 0]), out.dtype.type(1))
