"""Writing a sample's features as the cells that they came from."""

from itertools import islice

import numpy as np

from lcgui.core.base.words import shortened
from lcgui.core.data.columns import columns_of, values_of
from lcgui.core.data.dataset import Column, Dataset
from lcgui.core.formats.tables import dates

MISSING = "missing"
_LONGEST = 400


def value_text(column: Column, value: float) -> str:
    """Write one of `columns.values_of`."""
    if np.isnan(value):
        return MISSING
    if column.categories is not None:
        return column.categories[int(value)] if value >= 0 else "a new category"
    if column.dates is not None:
        return dates.to_text(float(value))
    return f"{value:.0f}" if value == round(value) and abs(value) < 1e15 else f"{value:.6g}"


def sample_cells(data: Dataset, row: int, most: int) -> dict[str, str]:
    """Return a sample's values in the first `most` columns."""
    cells, texts = {}, {x.name: x.values[row] for x in data.texts if row < len(x.values)}
    for column, span in islice(columns_of(data).items(), most):
        if column.words is None:
            (value,) = values_of(column, data.X[row, None, span])
            cells[column.name] = value_text(column, float(value))
        else:
            cells[column.name] = shortened(" ".join(texts.get(column.name, "").split()), _LONGEST)
    return cells
