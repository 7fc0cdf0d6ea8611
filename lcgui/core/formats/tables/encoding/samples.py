"""Encoding a table's columns as the samples of a data set."""

from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted, spelling_key
from lcgui.core.data.dataset import UNLABELLED, Column, Dataset, Layout
from lcgui.core.data.ids import Ids, IdTexts
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing import gaps
from lcgui.core.formats.tables.choosing.plan import Plan, left_out_notes
from lcgui.core.formats.tables.encoding import word_counts
from lcgui.core.formats.tables.encoding.classes import encode_classes
from lcgui.core.formats.tables.table import Table

LARGE = 5_000_000
"""The number of values from which features are float32, if that keeps them distinct."""


def encode(table: Table, plan: Plan, request: ReadRequest) -> Task[Dataset]:
    like, labelled = request.like, request.labelled
    plan = replace(
        plan,
        categories={at: x for at, x in plan.categories.items() if at not in plan.left_out},
        dates={at: x for at, x in plan.dates.items() if at not in plan.left_out},
    )
    notes = [*table.schema.notes, *plan.notes, *left_out_notes(table, plan)]
    classes, codes = yield from encode_classes(table, plan, notes)
    wanted, has_test = np.ones(table.rows, bool), False
    if plan.split is not None:
        is_test = plan.split.is_test
        wanted, has_test = is_test == plan.testing, bool((codes[is_test] != UNLABELLED).any())
        marks = f"{table.title(plan.split.column)} marks {counted(int(is_test.sum()), 'test row')}"
        outcome = "They are the test set" if has_test else "They have no labels, and are left out"
        notes.append(f"{marks} of {table.rows:,}. {outcome}.")
        classes, codes = _drop_absent_classes(wanted, classes, codes)
    unlabelled = wanted & (codes == UNLABELLED) & labelled
    kept = wanted & ~unlabelled
    if not kept.any():
        raise LcguiError(f"{table.source} has no row with a label.")
    if unlabelled.any():
        first = f"{table.unit} {table.line(int(unlabelled.argmax()))}"
        rows = counted(int(unlabelled.sum()), "row")
        notes.append(f"Left out {rows} with no label, the first at {first}.")
    if named := [table.names[at] for at in plan.na_names if at not in plan.left_out]:
        notes.append(
            f"In {cells.quoted_list(named)}, NA is read as a name, and not as a missing value."
        )
    layout = like if like is not None and like.columns else _layout(table, plan, has_test)
    X = yield from _features(table, plan, layout, kept, notes)
    ids = None if plan.ids is None else (yield from as_ids(table, plan.ids, kept))
    groups = plan.groups and plan.groups.of_rows(np.flatnonzero(kept))
    texts = []
    for at in plan.words:
        texts.append((yield from as_ids(table, at, kept)))
    return Dataset(
        X, codes[kept], classes, table.source, layout, notes=tuple(notes), ids=ids,
        texts=tuple(texts), groups=groups,
    )  # fmt: skip


def _drop_absent_classes(
    rows: np.ndarray, classes: list, codes: np.ndarray
) -> tuple[list, np.ndarray]:
    """Remove the classes that these rows lack, and renumber the codes."""
    present = np.isin(np.arange(len(classes)), codes[rows])
    renumbered = np.append(np.cumsum(present) - 1, UNLABELLED).astype(np.int32)
    return list(compress(classes, present)), renumbered[codes]


def as_ids(table: Table, column: int, kept: np.ndarray) -> Task[Ids]:
    values = table.schema.exact_ids.get(column)
    if values is None:
        values = table.numbers(column)
        if column in table.text_columns or np.nan_to_num(np.modf(values)[0]).any():
            values = np.empty(table.rows, object)
            for part, start in zip(table.parts, table.starts, strict=False):
                values[start : start + len(part.lines)] = part.texts(column)
                yield Progress(start, table.rows, f"Encoding {table.source}")
    return Ids(table.names[column], IdTexts(values if kept.all() else values[kept]))


def _column(table: Table, plan: Plan, at: int) -> Column:
    order = plan.dates[at].order if at in plan.dates else None
    marked, given = at in plan.marked, at in plan.given_numbers
    return Column(
        table.names[at], plan.categories.get(at), order, plan.words.get(at), marked, given
    )


def _layout(table: Table, plan: Plan, has_test: bool) -> Layout:
    split = plan.split if has_test else None
    names = table.names
    width = table.width
    while width - 1 in plan.left_out and table.is_padding(width - 1):
        width -= 1
    layout = Layout(
        "table",
        tuple(_column(table, plan, at) for at in plan.used),
        None if plan.label is None else names[plan.label],
        tuple(names[at] for at in sorted(plan.left_out) if at < width),
        header=tuple(names[:width]),
        named=table.schema.named,
        split=names[split.column] if split else None,
        test_marks=split.marks if split else (),
        na_names=tuple(names[at] for at in plan.na_names),
        id_column=None if plan.ids is None else names[plan.ids],
        label_choices=tuple(names[at] for at in plan.label_choices),
        group_choices=tuple(names[at] for at in plan.group_choices),
        time_choices=tuple(names[at] for at in plan.time_choices),
    )
    return replace(layout, **table.schema.layout_fields)


def _features(
    table: Table, plan: Plan, layout: Layout, kept: np.ndarray, notes: list[str]
) -> Task[np.ndarray]:
    sizes, numeric = [column.width for column in layout.columns], plan.numeric
    offsets = dict(zip(plan.used, np.cumsum([0, *sizes]).tolist(), strict=False))
    shape = int(kept.sum()), sum(sizes)
    limits.check_size(table.source, *shape)
    table.check_finite(numeric)
    small = shape[0] * shape[1] >= LARGE and not plan.dates and _fits_float32(table, numeric)
    X = np.zeros(shape, np.float32 if small else np.float64)
    one_hot = {}
    for count, (at, categories) in enumerate(plan.categories.items(), 1):
        codes = yield from _category_codes(table, at, categories, kept, notes)
        width = len(categories)
        if at in plan.marked:  # a gap is the last category, and an unknown one comes after it
            codes, width = np.where(codes < 0, width, codes + (codes == width)), width + 1
        one_hot[offsets[at], offsets[at] + width] = codes
        if count % 200 == 0 or table.rows > 10_000:
            yield Progress(count, len(plan.categories), f"Encoding {table.source}")
    missing = yield from _fill(table, X, kept, numeric, [offsets[at] for at in numeric], one_hot)
    for at, column in plan.dates.items():
        X[:, offsets[at]] = column.days[kept]
        missing += int(np.isnan(X[:, offsets[at]]).sum())
        order = "" if column.order == "auto" else f" ({column.order})"
        notes.append(f"Read {table.title(at)} as dates or times{order}, in days.")
    for at in plan.marked - plan.categories.keys():
        X[:, offsets[at] + 1] = np.isnan(X[:, offsets[at]])
    for at, words in plan.words.items():
        out = X[:, offsets[at] : offsets[at] + len(words)]
        yield from word_counts.write(table, at, words, kept, out)
        notes.append(
            f"Read {table.title(at)} as free text. Its features count "
            f"{counted(len(words), 'word')}, the commonest in the training data."
        )
    if plan.categories:
        names = cells.quoted_list([table.names[at] for at in plan.categories])
        features = counted(sum(stop - start for start, stop in one_hot), "feature")
        notes.append(f"One-hot encoded {names} as {features}, one for each category.")
    if not table.schema.all_features and (missing or plan.marked or plan.words):
        notes += gaps.notes(table, plan, (yield from gaps.count(table, plan, kept)))
    elif missing:
        notes.append(f"Missing values ({missing:,}) are replaced by the mean of the training rows.")
    return X


def _fits_float32(table: Table, numeric: list[int]) -> bool:
    """Whether float32 keeps each column's values distinct, judged by its range and a sample."""
    low, high = (np.nan_to_num(bound[numeric]) for bound in table.min_max)
    size = np.maximum(-low, high)
    if (size > 2**24).any() or ((high > low) & (high - low < size * 1e-3 + 1e-30)).any():
        return False
    every = max(table.rows // min(2000, max(300_000 // table.width, 16)), 1)
    varying = np.array(numeric, int)[high > low].tolist()
    sample = np.sort(table.block(np.arange(0, table.rows, every), varying).T)
    distinct = (np.diff(sample) > 0).sum(axis=1)
    lost = distinct - (np.diff(sample.astype(np.float32)) > 0).sum(axis=1)
    # Long decimals sometimes round to the same float32 by chance.
    return bool((lost <= np.where(distinct >= 12, 2 + distinct // 50, 0)).all())


def _fill(
    table: Table,
    X: np.ndarray,
    kept: np.ndarray,
    sources: list[int],
    targets: list[int],
    one_hot: dict[tuple[int, int], np.ndarray],
) -> Task[int]:
    """Write numbers and categories into the zeros of `X`, and count the missing values.

    `one_hot` maps each span of one-hot features to its `_category_codes`.
    """
    cuts = np.flatnonzero((np.diff(sources) != 1) | (np.diff(targets) != 1)) + 1
    bounds = [0, *cuts.tolist(), len(sources)] if sources else [0]
    runs = [(sources[start], targets[start], stop - start) for start, stop in pairwise(bounds)]
    kept_per_part = np.split(kept, table.starts[1:-1])
    starts = np.cumsum([0, *map(np.count_nonzero, kept_per_part)])

    def fill(index: int) -> int:
        part, here = table.parts[index], slice(starts[index], starts[index + 1])
        out = X[here]
        rows = None if len(out) == len(part.lines) else np.flatnonzero(kept_per_part[index])
        missing = sum(_one_hot(out, span, codes[here]) for span, codes in one_hot.items())
        for source, target, count in runs:
            missing += part.copy(source, rows, out[:, target : target + count])
        return missing

    return sum((yield from table.map_parts(fill, X.shape[1])))


def _one_hot(out: np.ndarray, span: tuple[int, int], codes: np.ndarray) -> int:
    """One-hot encode into a span of columns that hold zeros, and count the missing values.

    A missing value becomes NaN, and an unknown category stays all zeros.
    """
    start, stop = span
    flat_indices = np.arange(start, out.size, out.shape[1]) + codes
    known = (codes >= 0) & (codes < stop - start)
    out.reshape(-1)[flat_indices if known.all() else flat_indices[known]] = 1
    missing = np.flatnonzero(codes < 0)
    out[missing, start:stop] = np.nan
    return len(missing)


def _category_codes(
    table: Table, column: int, categories: tuple[str, ...], kept: np.ndarray, notes: list[str]
) -> Task[np.ndarray]:
    """Return each kept row's index among the categories.

    It is -1 for a missing value, and `len(categories)` for an unknown one.
    """
    values = yield from table.values(column)
    index = {spelling_key(name): at for at, name in enumerate(categories)}
    index |= {name: at for at, name in enumerate(categories)}
    texts = list(map(cells.to_text, values.values))
    new = len(categories)
    indices = [index.get(text, index.get(spelling_key(text), new)) for text in texts]
    codes = np.array([*indices, -1], np.int32).take(values.codes[kept])
    if unknown := [text for text, at in zip(texts, indices, strict=True) if at == new]:
        notes.append(
            f"{table.title(column)} has {cells.quoted_list(unknown)}, which the training "
            f"data lacks, in {counted(int((codes == new).sum()), 'row')}."
        )
    return codes
