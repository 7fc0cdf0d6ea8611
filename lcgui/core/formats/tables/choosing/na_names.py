"""Finding the columns in which NA is a name, such as North America, and not a missing value."""

import re

import numpy as np

from lcgui.core.data.choices import NA
from lcgui.core.formats.tables.table import Table

_CODE = re.compile(r"[A-Z]{2,5}")


def na_names(table: Table, choice: NA) -> list[int]:
    if choice == "missing":
        return []
    return [at for at in table.columns_with_na() if _is_name(table, at, choice == "name")]


def _is_name(table: Table, column: int, forced: bool) -> bool:
    if not np.isnan(table.min_max[0][column]):
        return False
    others = {word: count for word, count in table.word_counts(column).items() if word != "NA"}
    codes = list(filter(_CODE.fullmatch, others))
    mostly_codes = sum(others[code] for code in codes) > 0.8 * sum(others.values())
    mostly_short = sum(len(code) == 2 for code in codes) * 2 > len(codes)
    return bool(others) and (forced or (mostly_codes and mostly_short))
