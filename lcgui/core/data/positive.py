"""Choosing which of two classes is the positive one, when the user has not said."""

import re

from lcgui.core.data.dataset import Dataset

_YES = {"yes", "true", "pos", "positive", "positives", "present", "ja", "oui", "si", "sí"}
_NO = {"no", "false", "neg", "negative", "negatives", "absent", "none", "nein", "non", "not", "0"}
_ONLY_IN_PAIRS = {("n", "y"), ("f", "t"), ("-", "+"), ("0", "1"), ("-1", "1"), ("-1", "0")}
"""Names that mean (no, yes) only as a pair.

Alone, "f" may be female, and 1 beside 2 is only the first class.
"""


def positive_class(data: Dataset, chosen: int | None = None) -> int | None:
    """Return the code of the positive class, or None unless exactly two classes have samples.

    The names decide first, and then the rarer class wins. In drawn data the counts change with
    every click, so there the later class wins.
    """
    present = data.counts.nonzero()[0].tolist()
    if len(present) != 2:
        return None
    if chosen in present:
        return chosen
    earlier, later = present
    first, second = (data.class_names[code].casefold().strip() for code in present)
    if _is_positive_name(first, second) != _is_positive_name(second, first):
        return earlier if _is_positive_name(first, second) else later
    rarer = data.layout.kind != "drawn" and data.counts[earlier] < data.counts[later]
    return earlier if rarer else later


def _is_positive_name(name: str, other: str) -> bool:
    """Whether `name` means yes, or `other` is its negation."""
    if (other, name) in _ONLY_IN_PAIRS or (name, other) in _ONLY_IN_PAIRS:
        return (other, name) in _ONLY_IN_PAIRS
    words, other_words = (re.findall(r"[^\W_]+", text) for text in (name, other))
    if "".join(other_words) in {f"{no}{''.join(words)}" for no in ("no", "non", "not")}:
        return True
    only_in_name, only_in_other = set(words) - set(other_words), set(other_words) - set(words)
    # A 0 among other words, as in "stage 0" or "0.5", denies nothing.
    negations = only_in_other & (_NO if len(other_words) == 1 else _NO - {"0"})
    return bool(only_in_name & _YES or negations)
