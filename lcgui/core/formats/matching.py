"""Reading a test file, or a file to predict, the way that the training data was read."""

from lcgui.core.dataset import Layout
from lcgui.core.errors import LcguiError
from lcgui.core.formats import cells
from lcgui.core.formats.columns import Plan, is_padding, stray_word, without_gaps
from lcgui.core.formats.table import Table, unnamed
from lcgui.core.tasks import Task


def match(table: Table, like: Layout, labelled: bool) -> Task[Plan]:
    """Find the training data's columns in the table: by name if both have names, else by place."""
    names = [column.name for column in like.columns]
    header = list(like.header)
    named = bool(table.heading.names) and header != unnamed(len(header)) and bool(header)
    if not header:
        header = _assumed_header(table, like)
    places = _by_name(table, header, names) if named else None
    if places is None:
        places = _by_place(table, header, like, labelled)
    plan = Plan(places.get(like.label or ""), [places[name] for name in names])
    if labelled and plan.label is None:
        raise LcguiError(
            f"{table.source} lacks the label column, {cells.quoted(like.label or '')}."
        )
    for at, column in zip(plan.used, like.columns, strict=True):
        if column.categories is not None:
            plan.categories[at] = column.categories
        elif at in table.wordy:
            words = without_gaps((yield from table.words(at)))
            if words.values:
                raise stray_word(table, at, words)
    extra = sorted(set(range(table.width)) - set(places.values()))
    plan.left_out = dict.fromkeys(extra, "the training data lacks it")
    return plan


def _assumed_header(table: Table, like: Layout) -> list[str]:
    """For training data that came from no file: its features, and the label first or last."""
    names = [column.name for column in like.columns]
    label = like.label or ""
    return [label, *names] if table.heading.label == 0 else [*names, label]


def _by_name(table: Table, header: list[str], needed: list[str]) -> dict[str, int] | None:
    """None if the names are not the file's own but made up by its reader, and do not match."""
    exact = {name: at for at, name in enumerate(table.names)}
    places = {name: exact[name] for name in header if name in exact}
    taken = set(places.values())
    loose = {cells.name_key(name): at for name, at in exact.items() if at not in taken}
    for name in header:
        if name not in places and cells.name_key(name) in loose:
            places[name] = loose.pop(cells.name_key(name))
    lacking = [name for name in needed if name not in places]
    if not lacking:
        return places
    if table.heading.all_features:
        return None
    raise LcguiError(
        f"{table.source} has {len(needed) - len(lacking):,} of the training data's "
        f"{cells.counted(len(needed), 'feature')}. It lacks {cells.listed(lacking)}."
    )


def _by_place(table: Table, header: list[str], like: Layout, labelled: bool) -> dict[str, int]:
    label = like.label or ""
    width = table.width
    while width > len(header) and is_padding(table, width - 1):
        width -= 1
    features = [column.name for column in like.columns]
    declared = table.heading.label
    if table.heading.all_features and declared is not None:
        # The format says where its label is, which need not be where the training file had it.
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
        f"{table.source} has {cells.counted(found, 'feature' if labelled else 'column')}, "
        f"but the training data has {cells.counted(wanted, 'feature')}"
        + (", beside the label." if labelled else " and a label.")
    )
