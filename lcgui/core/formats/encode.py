"""From a table and its columns' roles to a data set."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from lcgui.core import limits
from lcgui.core.dataset import UNLABELLED, Column, Dataset, Layout, ReadOptions
from lcgui.core.errors import LcguiError
from lcgui.core.formats import cells, columns, labels
from lcgui.core.formats.columns import Plan
from lcgui.core.formats.matching import match
from lcgui.core.formats.table import Table
from lcgui.core.tasks import Progress, Task
from lcgui.core.words import counted

LARGE = 5_000_000
"""From this many values on, features are float32 where that keeps them apart."""


def to_dataset(
    table: Table, options: ReadOptions, like: Layout | None, labelled: bool
) -> Task[Dataset]:
    yield from table.measure()
    if like is None or not like.columns:
        plan = yield from columns.choose(table, options)
        _check(table, plan)
    else:
        plan = yield from match(table, like, labelled)
    notes = [*table.heading.notes, *plan.notes, *_left_out_notes(table, plan)]
    classes, codes = yield from _classes(table, plan.label, notes)
    kept = (codes != UNLABELLED) | (not labelled)
    if not kept.any():
        raise LcguiError(f"{table.source} has no row with a label.")
    if not kept.all():
        first = f"{table.unit} {table.line(int(kept.argmin()))}"
        rows = counted(int((~kept).sum()), "row")
        notes.append(f"Left out {rows} with no label, the first at {first}.")
    X = yield from _features(table, plan, kept, notes)
    layout = like if like is not None and like.columns else _layout(table, plan)
    return Dataset(X, codes[kept], classes, table.source, layout, notes=tuple(notes))


def _check(table: Table, plan: Plan) -> None:
    if table.width == 1:
        raise LcguiError(
            f"{table.source} has one column. A table needs a label and at least one feature, "
            "separated by commas, semicolons, tabs or spaces."
        )
    for fault in (*plan.faults.values(), plan.unsure):
        if fault is not None:
            raise fault
    if not plan.used:
        reasons = " ".join(_left_out_notes(table, plan))
        raise LcguiError(f"{table.source} has no column to use as a feature. {reasons}".strip())


def _layout(table: Table, plan: Plan) -> Layout:
    names = table.names
    width = table.width
    while width - 1 in plan.left_out and columns.is_padding(table, width - 1):
        width -= 1
    return Layout(
        "study" if table.study else "table",
        tuple(Column(names[at], plan.categories.get(at)) for at in plan.used),
        None if plan.label is None else names[plan.label],
        tuple(names[at] for at in sorted(plan.left_out) if at < width),
        header=tuple(names[:width]),
        decimal_commas=table.heading.decimal_commas,
        named=table.heading.named,
    )


def _left_out_notes(table: Table, plan: Plan) -> list[str]:
    by_reason = defaultdict(list)
    for at, why in sorted(plan.left_out.items()):
        if not columns.is_padding(table, at):
            by_reason[why].append(table.names[at])
    return [f"Left out {cells.listed(names)}: {why}." for why, names in by_reason.items()]


def _classes(table: Table, label: int | None, notes: list[str]) -> Task[tuple[list, np.ndarray]]:
    if label is None:
        return [], np.full(table.rows, UNLABELLED, np.int32)
    column = yield from table.values(label)
    if len(column.values) > limits.CLASSES:
        limits.check_size(
            f"{table.source}, with {columns.title(table, label)} as the label,",
            classes=len(column.values),
        )
    _check_finite(table, [label])
    fractions = sum(isinstance(value, float) and value % 1 > 0 for value in column.values)
    if fractions > columns.MOST_CATEGORIES and len(column.values) * 5 > table.rows:
        raise LcguiError(
            f"{table.source}: {columns.title(table, label)} holds measurements, with "
            f"{len(column.values):,} different values. Choose a column of classes as the label."
        )
    if max(abs(bound[label]) for bound in table.extent) >= 2**53:
        place = table.place(int(np.nanargmax(np.abs(table.numbers(label)))), label)
        raise LcguiError(f"{place}: the class has too many digits. Put a letter before each.")
    numbers = int(np.count_nonzero(~np.isnan(table.numbers(label))))
    if numbers and label in table.wordy and label not in table.heading.nominal:
        column = columns.without_gaps(column)
        words = column.renamed([x if isinstance(x, str) else None for x in column.values])
        if words.values and (yield from columns.is_stray(table, label, words, numbers)):
            raise columns.stray_word(table, label, words, advice="Correct it")
    column, merged = labels.tidy_labels(column)
    if merged:
        notes.append(f"Took {cells.listed(merged)} for the same class in its usual spelling.")
    classes, codes = labels.classes_of(column.values)
    return classes, np.append(codes, np.int32(UNLABELLED))[column.codes]


def _check_finite(table: Table, places: list[int]) -> None:
    low, high = table.extent
    for at in np.array(places, np.intp)[np.isinf(low[places]) | np.isinf(high[places])]:
        row = int(np.isinf(table.numbers(at)).argmax())
        raise LcguiError(f"{table.place(row, at)}: the number is infinite, or too large to hold.")


def _features(table: Table, plan: Plan, kept: np.ndarray, notes: list[str]) -> Task[np.ndarray]:
    sizes = [len(plan.categories[at]) if at in plan.categories else 1 for at in plan.used]
    offsets = dict(zip(plan.used, np.cumsum([0, *sizes]).tolist(), strict=False))
    numeric = [at for at in plan.used if at not in plan.categories]
    shape = int(kept.sum()), sum(sizes)
    limits.check_size(table.source, *shape)
    _check_finite(table, numeric)
    small = shape[0] * shape[1] >= LARGE and _fits_float32(table, numeric)
    X = np.empty(shape, np.float32 if small else np.float64)
    missing = yield from _copy_numbers(table, X, kept, numeric, [offsets[at] for at in numeric])
    for count, (at, categories) in enumerate(plan.categories.items(), 1):
        block = X[:, offsets[at] : offsets[at] + len(categories)]
        missing += yield from _one_hot(table, at, categories, kept, block, notes)
        if count % 200 == 0 or table.rows > 10_000:
            yield Progress(count, len(plan.categories), f"Encoding {table.source}")
    if plan.categories:
        names = cells.listed([table.names[at] for at in plan.categories])
        features = counted(shape[1] - len(numeric), "feature")
        notes.append(f"One-hot encoded {names} as {features}.")
    if missing:
        values = counted(missing, "missing value")
        notes.append(f"{values}, to be filled from the training rows.")
    return X


def _fits_float32(table: Table, numeric: list[int]) -> bool:
    """Whether float32 keeps each column's differences: over its range, and among a sample."""
    low, high = (np.nan_to_num(bound[numeric]) for bound in table.extent)
    size = np.maximum(-low, high)
    if (size > 2**24).any() or ((high > low) & (high - low < size * 1e-3 + 1e-30)).any():
        return False
    every = max(table.rows // min(2000, max(300_000 // table.width, 16)), 1)
    sample = np.concatenate(
        [
            part.numbers[-start % every :: every]
            for part, start in zip(table.parts, table.starts, strict=False)
        ]
    )
    sample = np.sort(sample.T[numeric])
    apart = (np.diff(sample) > 0).sum(axis=1)
    lost = apart - (np.diff(sample.astype(np.float32)) > 0).sum(axis=1)
    # Long decimals meet by chance now and then.
    return bool((lost <= np.where(apart >= 12, 2 + apart // 50, 0)).all())


def _copy_numbers(
    table: Table, X: np.ndarray, kept: np.ndarray, sources: list[int], targets: list[int]
) -> Task[int]:
    """Copy numeric columns into `X` in runs of neighbours, and count the missing values."""
    cuts = np.flatnonzero((np.diff(sources) != 1) | (np.diff(targets) != 1)) + 1
    bounds = [0, *cuts.tolist(), len(sources)] if sources else [0]
    runs = [(sources[start], targets[start], stop - start) for start, stop in pairwise(bounds)]
    starts = np.concatenate([[0], np.cumsum(kept)])[table.starts]

    def copy(index: int) -> int:
        block = table.parts[index].numbers
        out = X[starts[index] : starts[index + 1]]
        if len(out) < len(block):
            block = block[kept[table.starts[index] : table.starts[index + 1]]]
        missing = 0
        for source, target, count in runs:
            out[:, target : target + count] = block[:, source : source + count]
            missing += int(np.count_nonzero(np.isnan(out[:, target : target + count])))
        return missing

    return sum((yield from table.each_part(copy)))


def _one_hot(
    table: Table,
    column: int,
    categories: tuple[str, ...],
    kept: np.ndarray,
    out: np.ndarray,
    notes: list[str],
) -> Task[int]:
    """Fill `out`, with NaN for a missing value and zeros for a new one. Counts the missing."""
    values = yield from table.values(column)
    index = {cells.spelling(name): at for at, name in enumerate(categories)}
    index |= {name: at for at, name in enumerate(categories)}
    texts = list(map(cells.shown, values.values))
    new = len(categories)
    places = [index.get(text, index.get(cells.spelling(text), new)) for text in texts]
    patterns = np.eye(new + 2, new, dtype=out.dtype)
    patterns[-1] = np.nan
    codes = np.array([*places, -1])[values.codes[kept]]
    out[:] = patterns[codes]
    if unknown := [text for text, at in zip(texts, places, strict=True) if at == new]:
        notes.append(
            f"{columns.title(table, column)} has {cells.listed(unknown)}, which the training "
            f"data lacks, in {counted(int((codes == new).sum()), 'row')}."
        )
    return int((codes < 0).sum())
