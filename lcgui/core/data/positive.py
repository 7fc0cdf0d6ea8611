"""Which of two classes is the positive one, when the user has not said."""

import re

from lcgui.core.data.dataset import Dataset

_YES = {"yes", "true", "pos", "positive", "positives", "present", "ja", "oui", "si", "sí"}
_NO = {"no", "false", "neg", "negative", "negatives", "absent", "none", "nein", "non", "not", "0"}
_ONLY_IN_PAIRS = {("n", "y"), ("f", "t"), ("-", "+"), ("0", "1"), ("-1", "1"), ("-1", "0")}
"""Alone, "f" may be female, and 1 beside 2 is merely the first."""


def positive_class(data: Dataset, chosen: int | None = None) -> int | None:
    """None unless just two classes have samples.

    It goes by the names, and then to the rarer class. A drawing's counts change with every click,
    so there it is the later class.
    """
    present = data.counts.nonzero()[0].tolist()
    if len(present) != 2:
        return None
    if chosen in present:
        return chosen
    earlier, later = present
    first, second = (data.class_names[code].casefold().strip() for code in present)
    if _affirms(first, second) != _affirms(second, first):
        return earlier if _affirms(first, second) else later
    rarer = data.layout.kind != "drawn" and data.counts[earlier] < data.counts[later]
    return earlier if rarer else later


def _affirms(name: str, other: str) -> bool:
    """Whether `name` says yes, or `other` says no to it."""
    if (other, name) in _ONLY_IN_PAIRS or (name, other) in _ONLY_IN_PAIRS:
        return (other, name) in _ONLY_IN_PAIRS
    mine, theirs = (re.findall(r"[^\W_]+", text) for text in (name, other))
    if "".join(theirs) in {f"{no}{''.join(mine)}" for no in ("no", "non", "not")}:
        return True
    only_mine, only_theirs = set(mine) - set(theirs), set(theirs) - set(mine)
    # A 0 among other words, as in "stage 0" or "0.5", denies nothing.
    denials = only_theirs & (_NO if len(theirs) == 1 else _NO - {"0"})
    return bool(only_mine & _YES or denials)
