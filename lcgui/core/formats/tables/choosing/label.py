"""Choosing the label. Each column gets a score from its values, its name and its position."""

import math
from collections.abc import Sequence
from itertools import filterfalse

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.words import spelling_key
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.choosing import label_names
from lcgui.core.formats.tables.choosing.label_names import BACKGROUND, OUTCOME, name_score
from lcgui.core.formats.tables.choosing.label_score import CLEAR, CONSTANT, WEAK, value_scores
from lcgui.core.formats.tables.choosing.mixed_columns import MOST_CATEGORIES
from lcgui.core.formats.tables.schema import LABEL_NAMES
from lcgui.core.formats.tables.table import Table

MOST_CHOICES = 50
_AT_EACH_END = 50
"""How many columns at each end of a wide table are always scored.

In between, only text columns and columns with promising names are scored.
"""
_POSITION_SCORES = {True: (1.5, 0, 3), False: (3, -2, 3)}
"""The scores for being first, inside and last. The key is whether the names are meaningful."""
_MIN_LEAD = {True: 4.5, False: 3}
"""How far the best score must be ahead of the next.

With meaningful names, position alone never gives this much.
"""
_MIN_SCORE = 4
"""The score that an only candidate needs if it has many values, as ages or counts have."""
_EVENT_RANK = 2
"""What a name such as "failure" adds to a column's rank. It does not help to choose the column."""


class AmbiguousLabelError(LcguiError):
    """Raised when a file does not show which column is the label.

    `candidates` names the possible columns, likeliest first.
    """

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def score_columns(table: Table, usable: Sequence[int]) -> dict[int, float]:
    """Score the usable columns that could be the label, and return them likeliest first."""
    if not usable:
        return {}
    names, named = table.names, _has_meaningful_names(table, usable)
    columns = {*usable[:_AT_EACH_END], *usable[-_AT_EACH_END:]}
    inside = usable[_AT_EACH_END:-_AT_EACH_END]
    columns.update([at for at in inside if at in table.text_columns][:MOST_CHOICES])
    if table.schema.named:
        columns.update([at for at in inside if label_names.may_score(names[at])][:1000])
    keys = {at: cells.name_key(names[at]) for at in columns} if table.schema.names else {}
    has_x = "x" in keys.values()
    first, middle, last = _POSITION_SCORES[named]
    scores, constant = {}, {}
    for at, value_score in value_scores(table, sorted(columns, reverse=True)).items():
        key = keys.get(at)
        if not value_score and key not in LABEL_NAMES:
            continue
        name_part = name_score(names[at]) if table.schema.named else 0
        if key in LABEL_NAMES:
            value_score = max(value_score, 2 * WEAK)
        elif key in ("x", "y") and has_x:
            name_part = BACKGROUND
        elif value_score <= WEAK:
            name_part = min(name_part, 0 if key == "y" else label_names.POSSIBLE)
        position_score = last if at == usable[-1] else first if at == usable[0] else middle
        if value_score > CONSTANT:
            penalty = 3 * _is_one_of_several_ratings(table, at, usable)
            scores[at] = value_score + name_part + position_score - penalty
        else:
            constant[at] = WEAK + name_part + position_score
    found = scores or constant
    order = {at: found[at] + _EVENT_RANK * label_names.names_an_event(names[at]) for at in found}
    return dict(sorted(found.items(), key=lambda item: -order[item[0]]))


def find_label(table: Table, usable: Sequence[int], scores: dict[int, float]) -> tuple[int, str]:
    """Return the label's column and the reason for choosing it.

    Raises `AmbiguousLabelError` if no column is clearly the best.
    """
    if table.schema.label is not None:
        return table.schema.label, "as the file declares"
    if marked := [table.names[at] for at in table.schema.labels]:
        why = (
            f"{table.source} marks {cells.quoted_list(marked)} as classes. Choose one with --label."
        )
        raise AmbiguousLabelError(why, marked)
    if not scores:
        raise AmbiguousLabelError(
            f"{table.source}: no column looks like classes. Choose the label with --label, giving "
            "a column's name or number.",
            [table.names[at] for at in dict.fromkeys([*usable[-1:], *usable[:1]])],
        )
    best, best_score = max(scores.items(), key=lambda item: item[1])
    lead = _MIN_LEAD[_has_meaningful_names(table, usable)]
    close = [at for at, score in scores.items() if best_score - score < lead]
    few = best_score >= WEAK and len(_values(table, best)) <= MOST_CATEGORIES
    if len(close) == 1 and (few or best_score >= _MIN_SCORE):
        by_name = table.schema.named and name_score(table.names[best]) >= OUTCOME
        return (
            best,
            "judging by its name" if by_name else "because its values look most like classes",
        )
    if _last_is_the_label(table, usable, scores):
        return usable[-1], "because it is the last column and has two values"
    names = [table.names[at] for at in close[:MOST_CHOICES]]
    options = (
        " or ".join(map(cells.quoted, names)) if len(names) < 3 else cells.quoted_list(names, 8)
    )
    raise AmbiguousLabelError(
        f"{table.source}: the label could be {options}{' (most likely first)' * (len(names) > 2)}. "
        "Choose it with --label, giving a column's name or number, or the word first or last.",
        names,
    )


def _last_is_the_label(table: Table, usable: Sequence[int], scores: dict[int, float]) -> bool:
    """Whether the last column has two values, and no other column has a telling name."""
    first, last = usable[0], usable[-1]
    values = _values(table, last)
    if last not in scores or len(values) != 2:
        return False
    if table.schema.named and any(name_score(table.names[at]) > 0 for at in scores if at != last):
        return False
    # The last of a run of yes-or-no answers, such as votes, is a feature if the classes are first.
    in_run = len(usable) > 4 and all(_values(table, at) == values for at in usable[-4:-1])
    leads = first in scores and scores[first] >= CLEAR
    return not (in_run and leads and (_values(table, first) != values or not table.schema.named))


def _values(table: Table, column: int) -> set[float | str]:
    """A column's distinct values, but for those that mean missing. A long table is sampled."""
    numbers = [*table.sample(2000, [column]).ravel(), *(bound[column] for bound in table.min_max)]
    words = filterfalse(cells.means_missing, table.word_counts(column))
    return {*filterfalse(math.isnan, numbers), *map(spelling_key, words)}


def _has_meaningful_names(table: Table, usable: Sequence[int]) -> bool:
    some = [table.names[at] for at in (*usable[:_AT_EACH_END], *usable[-_AT_EACH_END:])]
    return table.schema.named and not all(map(label_names.is_numbered, some))


def _is_one_of_several_ratings(table: Table, column: int, usable: Sequence[int]) -> bool:
    """Whether a first or last column has the same range as its neighbours, such as 1 to 10."""
    low, high = table.min_max
    run = list(usable[:4] if column == usable[0] else usable[-4:] if column == usable[-1] else ())
    if len(run) < 4 or not high[column] > low[column] + 1:
        return False
    return len(set(low[run])) == len(set(high[run])) == 1
