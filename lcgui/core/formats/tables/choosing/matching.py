"""Reading a test file, or a file to predict, the way that the training data was read."""

from collections.abc import Sequence

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Layout
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing.date_columns import read_dates
from lcgui.core.formats.tables.choosing.mixed_columns import stray_word, without_gaps
from lcgui.core.formats.tables.choosing.negatives import settle_negatives
from lcgui.core.formats.tables.choosing.not_features import id_column
from lcgui.core.formats.tables.choosing.plan import Plan
from lcgui.core.formats.tables.choosing.split_column import marked
from lcgui.core.formats.tables.heading import LABEL_NAMES
from lcgui.core.formats.tables.parsed import Table


def match(table: Table, like: Layout, request: ReadRequest) -> Task[Plan]:
    """Find the training data's columns in the table: by name if both have names, else by place."""
    labelled = request.labelled
    yield from table.measure()
    names = [column.name for column in like.columns]
    label = like.label or "label"
    header = list(like.header) or [*names, label]
    places = _by_name(table, header) if table.heading.named else {}
    lacking = [name for name in names if name not in places]
    if not _names_decide(table, like, len(lacking)):
        places = _by_place(table, header, label, names, labelled)
    elif lacking:
        raise LcguiError(
            f"{table.source} has {len(names) - len(lacking):,} of the training data's "
            f"{counted(len(names), 'feature')}. It lacks {cells.listed(lacking)}. A column that "
            "new data cannot have must be left out of training, with --drop or in the data table."
        )
    elif (
        label not in places
        and (own := _own_label(table)) is not None
        and own not in places.values()
    ):
        places[label] = own
    table.settle_na([places[name] for name in like.na_names if name in places])
    plan = Plan(places.get(label), [places[name] for name in names])
    if labelled and plan.label is None:
        raise LcguiError(
            f"{table.source} lacks the label column, {cells.quoted(label)}, so it cannot be "
            "scored. To predict its classes, use Model > Apply to a file, or lcgui predict."
        )
    # Only an old saved project or model sets `negatives`. It read (1.09) as text.
    if request.options.negatives == "auto" and table.wordy:
        pairs = zip(plan.used, like.columns, strict=True)
        numeric = [at for at, x in pairs if x.categories is None and x.dates is None]
        yield from settle_negatives(table, numeric, known=True)
        yield from settle_negatives(table, [] if plan.label is None else [plan.label])
    for at, column in zip(plan.used, like.columns, strict=True):
        if column.categories is not None:
            plan.categories[at] = column.categories
        elif column.dates is not None:
            order = request.options.dates if column.dates == "auto" else column.dates
            plan.dates[at] = yield from read_dates(table, at, (yield from table.words(at)), order)
        elif at in table.wordy:
            words = without_gaps((yield from table.words(at)))
            if words.values:
                raise stray_word(table, at, words)
    extra = sorted(set(range(table.width)) - set(places.values()))
    plan.left_out = dict.fromkeys(extra, "the training data lacks it")
    if not labelled:
        plan.ids = id_column(table, set(range(table.width)) - {*plan.used, plan.label})
    elif like.split is not None and like.split in places:
        split = yield from marked(table, places[like.split], like.test_marks)
        if split.tested.any():
            plan.split, plan.testing = split, True
    return plan


def _names_decide(table: Table, like: Layout, lacking: int) -> bool:
    """Whether to go by the table's header, which lacks this many of the training features."""
    if not table.heading.named:
        return False
    if not like.header:  # drawn or bundled data, whose names came from no file
        return not lacking
    if like.named or (like.named is None and not _only_count(like.header)):
        return True
    # The training names may be a reader's own. A header that uses them still means them, unless
    # it only counts its own columns, perhaps from another start.
    if _count(table.names, "column", 1):
        return False
    return not lacking or (lacking < len(like.columns) and not _only_count(table.names))


def _only_count(names: Sequence[str]) -> bool:
    """Whether these are the names that a reader gives to columns that have none."""
    features = [name for name in names if name != "label"]
    return _count(names, "column", 1) or any(_count(features, "feature", at) for at in (0, 1))


def _count(names: Sequence[str], word: str, first: int) -> bool:
    return all(cells.name_key(name) == f"{word}{at}" for at, name in enumerate(names, first))


def _own_label(table: Table) -> int | None:
    """The label's column, if the table itself says which that is."""
    if table.heading.label is not None or table.heading.names is None:
        return table.heading.label
    return next((at for at, x in enumerate(table.names) if cells.name_key(x) in LABEL_NAMES), None)


def _by_name(table: Table, header: list[str]) -> dict[str, int]:
    exact = {name: at for at, name in enumerate(table.names)}
    places = {name: exact[name] for name in header if name in exact}
    taken = set(places.values())
    loose = {cells.name_key(name): at for name, at in exact.items() if at not in taken}
    for name in header:
        if name not in places and cells.name_key(name) in loose:
            places[name] = loose.pop(cells.name_key(name))
    return places


def _by_place(
    table: Table, header: list[str], label: str, features: list[str], labelled: bool
) -> dict[str, int]:
    width = table.width
    while width > len(header) and table.is_padding(width - 1):
        width -= 1
    declared = _own_label(table)
    if declared is not None:
        # The table says where its label is, which need not be where the training file had it.
        others = [name for name in header if name != label]
        if len(others) == width - 1:
            others.insert(declared, label)
            return {name: at for at, name in enumerate(others)}
        labelled = True
    choices = [header]
    if not labelled:
        choices += [[name for name in header if name != label], features]
    for names in choices:
        if len(names) == width:
            return {name: at for at, name in enumerate(names)}
    wanted = len(header) - 1
    found = width - 1 if labelled else width
    raise LcguiError(
        f"{table.source} has {counted(found, 'feature' if labelled else 'column')}, "
        f"but the training data has {counted(wanted, 'feature')}"
        + (", beside the label." if labelled else " and a label.")
    )
