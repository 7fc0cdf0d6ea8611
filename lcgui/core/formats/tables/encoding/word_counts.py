"""Encoding a column of free text as the number of times that each word occurs."""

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
    values, vectorizer = (yield from table.values(column)), free_text.vectorizer(words)
    codes = values.codes[kept]
    for block in slices(len(codes), _BLOCK_VALUES // len(words) + 1):
        texts = ["" if x < 0 else cells.to_text(values.values[x]) for x in codes[block].tolist()]
        for step in free_text.in_steps(texts):
            yield Progress(block.start, len(codes), f"Counting the words of {table.source}")
            found = vectorizer.transform(texts[step]).tocoo()
            out[block][step][found.row, found.col] = found.data
