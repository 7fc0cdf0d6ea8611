"""Which column is the label. Each is weighed by its values, its name and its place."""

from collections.abc import Sequence

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing import label_names
from lcgui.core.formats.tables.choosing.label_names import BACKGROUND, OUTCOME, name_weight
from lcgui.core.formats.tables.choosing.label_score import CONSTANT, FAINT, likenesses
from lcgui.core.formats.tables.heading import LABEL_NAMES
from lcgui.core.formats.tables.parsed import Table

MOST_CHOICES = 50
_AT_EACH_END = 50
"""In the middle of a wider table, only text and telling names are weighed."""
_PLACES = {True: (1.5, 0, 3), False: (3, -2, 3)}
"""The weight of being first, inside and last, by whether the columns have telling names."""
_LEAD = {True: 4.5, False: 3}
"""How far the best must be ahead. Among named columns, a place alone never gives that much."""
_ENOUGH = 4


class AmbiguousLabelError(LcguiError):
    """The file does not show which column is the label. `candidates` has the likeliest first."""

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def weigh(table: Table, usable: Sequence[int]) -> dict[int, float]:
    """Those of the usable columns that could be the label, likeliest first."""
    if not usable:
        return {}
    names, named = table.names, _has_telling_names(table, usable)
    columns = {*usable[:_AT_EACH_END], *usable[-_AT_EACH_END:]}
    inside = usable[_AT_EACH_END:-_AT_EACH_END]
    columns.update([at for at in inside if at in table.wordy][:MOST_CHOICES])
    if table.heading.named:
        columns.update([at for at in inside if label_names.may_weigh(names[at])][:1000])
    keys = {at: cells.name_key(names[at]) for at in columns} if table.heading.names else {}
    points = "x" in keys.values()
    first, middle, last = _PLACES[named]
    weights, constant = {}, {}
    for at, likeness in likenesses(table, sorted(columns, reverse=True)).items():
        key = keys.get(at)
        if not likeness and key not in LABEL_NAMES:
            continue
        name = name_weight(names[at]) if table.heading.named else 0
        if key in LABEL_NAMES:
            likeness = max(likeness, 2 * FAINT)
        elif key in ("x", "y") and points:
            name = BACKGROUND
        elif likeness <= FAINT:
            name = min(name, 0 if key == "y" else label_names.POSSIBLE)
        place = last if at == usable[-1] else first if at == usable[0] else middle
        if likeness > CONSTANT:
            weights[at] = likeness + name + place - 3 * _on_a_shared_scale(table, at, usable)
        else:
            constant[at] = FAINT + name + place
    return dict(sorted((weights or constant).items(), key=lambda item: -item[1]))


def find_label(table: Table, usable: Sequence[int], weights: dict[int, float]) -> tuple[int, str]:
    """The label's column and the reason for it, if the evidence is one-sided."""
    if table.heading.label is not None:
        return table.heading.label, "as the format declares"
    if marked := [table.names[at] for at in table.heading.labels]:
        why = f"{table.source} marks {cells.listed(marked)} as classes. Choose one with --label."
        raise AmbiguousLabelError(why, marked)
    if not weights:
        raise AmbiguousLabelError(
            f"{table.source}: no column looks like classes. Choose the label with --label, giving "
            "a column's name or number.",
            [table.names[at] for at in dict.fromkeys([*usable[-1:], *usable[:1]])],
        )
    best, most = next(iter(weights.items()))
    lead = _LEAD[_has_telling_names(table, usable)]
    close = [at for at, weight in weights.items() if most - weight < lead]
    if len(close) == 1 and most >= _ENOUGH:
        if table.heading.named and name_weight(table.names[best]) >= OUTCOME:
            return best, "going by its name"
        if best in (usable[0], usable[-1]):
            return best, "which looks most like classes"
    names = [table.names[at] for at in close[:MOST_CHOICES]]
    could = " or ".join(map(cells.quoted, names)) if len(names) < 3 else cells.listed(names, 8)
    raise AmbiguousLabelError(
        f"{table.source}: the label could be {could}{', likeliest first' * (len(names) > 2)}. "
        "Choose it with --label, giving a column's name or number, first or last.",
        names,
    )


def _has_telling_names(table: Table, usable: Sequence[int]) -> bool:
    some = [table.names[at] for at in (*usable[:_AT_EACH_END], *usable[-_AT_EACH_END:])]
    return table.heading.named and not all(map(label_names.only_counts, some))


def _on_a_shared_scale(table: Table, column: int, usable: Sequence[int]) -> bool:
    """Whether an end is one of a run of ratings, from 1 to 10 say."""
    low, high = table.extent
    run = list(usable[:4] if column == usable[0] else usable[-4:] if column == usable[-1] else ())
    if len(run) < 4 or not high[column] > low[column] + 1:
        return False
    return len(set(low[run])) == len(set(high[run])) == 1
