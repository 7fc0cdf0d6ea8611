"""The report's table of missing values, and of what was done about them."""

import numpy as np

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.columns import columns_of
from lcgui.core.data.dataset import Column, Dataset
from lcgui.core.reports.report_tables import Table

_MOST_COLUMNS = 30


def table(data: Dataset) -> Task[Table | None]:
    """List the columns that have gaps, those with the most first. None if none has any."""
    if data.images is not None or not data.samples:
        return None
    missing, size = np.zeros(data.features, int), 2_000_000 // data.features + 1
    for start in range(0, data.samples, size):
        missing += np.isnan(data.X[start : start + size]).sum(0)
        yield Progress(start, data.samples, "Counting the gaps")
    found = []
    for column, span in columns_of(data).items():
        filled = int(missing[span].max(initial=0))
        marked = np.count_nonzero(data.X[:, span.stop - 1] == 1) if column.marks_missing else 0
        if count := max(filled, marked):
            found.append((count, column.name, _treatment(column, filled > 0)))
    found.sort(key=lambda each: -each[0])
    rows = [[name, how, f"{n:,}", f"{n / data.samples:.1%}"] for n, name, how in found]
    if rest := rows[_MOST_COLUMNS:]:
        rows[_MOST_COLUMNS:] = [[f"and {len(rest):,} more", "", "", ""]]
    return (["column", "what was done", "gaps", "share"], rows) if rows else None


def _treatment(column: Column, is_filled: bool) -> str:
    done = ["filled with the mean of the training rows"] * is_filled
    if column.marks_missing and column.categories is not None:
        done.append("made a category of its own")
    elif column.marks_missing:
        done.append("marked by a “was missing” feature")
    return ", and ".join(done)
