"""Encoding the label's column as classes."""

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.mixed_columns import (
    MOST_CATEGORIES,
    are_typos,
    not_a_number_error,
    without_missing_words,
)
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.class_names import classes_of, clean_labels
from lcgui.core.formats.tables.table import Table


def encode_classes(table: Table, plan: Plan, notes: list[str]) -> Task[tuple[list, np.ndarray]]:
    """Return the sorted classes, and the code of each row."""
    if (label := plan.label) is None:
        return [], np.full(table.rows, UNLABELLED, np.int32)
    column = plan.label_values or (yield from table.values(label))
    if len(column.values) > limits.CLASSES:
        limits.check_size(
            f"{table.source}, with {table.title(label)} as the label,",
            classes=len(column.values),
        )
    table.check_finite([label])
    fractions = sum(isinstance(value, float) and value % 1 > 0 for value in column.values)
    if fractions > MOST_CATEGORIES and len(column.values) * 5 > table.rows:
        raise LcguiError(
            f"{table.source}: {table.title(label)} holds measurements, with "
            f"{len(column.values):,} different values. Choose a column of classes as the label."
        )
    if max(abs(bound[label]) for bound in table.min_max) >= 2**53:
        place = table.location(int(np.nanargmax(np.abs(table.numbers(label)))), label)
        raise LcguiError(f"{place}: the class has too many digits. Put a letter before each.")
    numbers = table.count_numbers(label)
    if numbers and label in table.text_columns and not table.schema.of(label).nominal:
        column = without_missing_words(column)
        words = column.renamed([x if isinstance(x, str) else None for x in column.values])
        if words.values and (yield from are_typos(table, label, words, numbers)):
            raise not_a_number_error(table, label, words, advice="Correct it")
    exact = table.schema.of(label).categories is not None
    column, merged = (column, []) if exact else clean_labels(column)
    if merged:
        notes.append(f"Read {cells.quoted_list(merged)} as other spellings of existing classes.")
    classes, codes = classes_of(column.values)
    return classes, np.append(codes, np.int32(UNLABELLED)).take(column.codes)
