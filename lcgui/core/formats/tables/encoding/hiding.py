"""Taking the test rows out of a table, so that its preview neither shows nor counts them."""

from dataclasses import replace

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.encoding.classes import encode_classes
from lcgui.core.formats.tables.matrices import LabelledPart
from lcgui.core.formats.tables.parts import Part
from lcgui.core.formats.tables.table import Table


def without_test_rows(
    table: Table, plan: Plan, locked: np.ndarray | None
) -> Task[tuple[Table, Plan]]:
    """Drop the rows that a column marks as the test set, and the `locked` ones of the samples."""
    shown = np.ones(table.rows, bool) if plan.split is None else ~plan.split.is_test
    if locked is not None:
        _, codes = yield from encode_classes(table, plan, [])
        shown[np.flatnonzero(shown & (codes != UNLABELLED))[locked]] = False
    if shown.all():
        return table, plan

    def cut(index: int) -> Part:
        part, rows = table.parts[index], shown[table.starts[index] : table.starts[index + 1]]
        words = {at: coded.of_rows(rows) for at, coded in part.words.items()}
        words = {at: coded for at, coded in words.items() if coded.values}
        rest = replace(part, numbers=part.numbers[rows], lines=part.lines[rows], words=words)
        return replace(rest, labels=rest.labels[rows]) if isinstance(rest, LabelledPart) else rest

    rest = replace(
        table, parts=[part for part in (yield from table.map_parts(cut)) if len(part.lines)]
    )
    yield from rest.compute_min_max()
    dates = {at: replace(column, days=column.days[shown]) for at, column in plan.dates.items()}
    return rest, replace(plan, dates=dates)
