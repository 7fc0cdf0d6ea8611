"""The columns in which NA is a name, as of North America or Namibia, and not a missing value."""

import re

import numpy as np

from lcgui.core.data.choices import NA
from lcgui.core.formats.tables.parsed import Table

_CODE = re.compile(r"[A-Z]{2,5}")


def na_names(table: Table, choice: NA) -> list[int]:
    if choice == "missing":
        return []
    return [at for at in table.with_na() if _is_name(table, at, choice == "name")]


def _is_name(table: Table, column: int, asked: bool) -> bool:
    others = [word for word in table.word_counts(column) if word != "NA"]
    if not others or not np.isnan(table.extent[0][column]):
        return False
    short = sum(len(word) == 2 for word in others)
    return asked or (short * 2 > len(others) and all(map(_CODE.fullmatch, others)))
