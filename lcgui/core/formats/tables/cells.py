"""Parsing the text of one cell as a number, a missing value or a word (any other text)."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from operator import contains, itemgetter
from typing import Literal

import numpy as np

DecimalMark = Literal[".", ",", "unknown", "both"]
"""A table's decimal mark, which decides what "1,234" and "1.234" mean.

If it is "unknown", "1,234" stays text. If it is "both", both of them stay text.
"""
COMMA_MARKS = (",", "both")

MISSING = frozenset(
    ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "\\N")
)
_MISSING_AMONG_NUMBERS = frozenset(
    ("na", "n.a", "n/a", "nan", "null", "none", "-", "--", "–", "—", "~")
)

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_GROUPED_BY_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_GROUPED_BY_SPACES = re.compile(r"[+-]?\d{1,3}([ '’]\d{3})+([.,]\d+)?")
_WITH_SYMBOL = re.compile(r"([+-]?)[$€£¥]? ?([+-]?[\d.][\d.,'’ ]*+(?:[eE][+-]?\d+)?) ?[%$€£¥]?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_WITH_UNIT = re.compile(r"[+-]?[\d.,]*\d ?([^\d\s.,:_-]\D{0,9})")
_INVISIBLE = "\0\ufeff\u200b\x1a"


def clean(cell: str) -> str:
    """Strip a cell of padding and enclosing quotes, and normalise its accents."""
    text = cell.strip().strip(_INVISIBLE)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1].strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def parse(cell: str, decimal: DecimalMark = ".") -> float | str:
    """Return the cell's number, NaN if it is missing, or else its text."""
    text = clean(cell)
    if text in MISSING:
        return math.nan
    if text[0].isalpha():
        return text
    if decimal not in COMMA_MARKS and _PLAIN.fullmatch(text):
        return float(text)
    match = _WITH_SYMBOL.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-"))
    if match is None:
        return text
    digits = "".join(match.groups()).rstrip()
    if is_ambiguous(digits) and (decimal == "both" or (decimal == "unknown" and "," in digits)):
        return text
    digits = _plain_digits(digits, decimal)
    return float(digits) if _PLAIN.fullmatch(digits) else text


def are_words(texts: Sequence[str]) -> bool:
    """Check quickly whether `parse` would return every text unchanged, as for names and times."""
    if not texts or not all(texts) or not MISSING.isdisjoint(texts):
        return False
    firsts = "".join(set(map(itemgetter(0), texts)))
    if not (firsts.isalpha() or (firsts.isalnum() and all(map(contains, texts, repeat(":"))))):
        return False
    lasts = set(map(itemgetter(-1), texts))
    padded = any(last.isspace() or last in _INVISIBLE for last in lasts)
    return not padded and unicodedata.is_normalized("NFC", "\n".join(texts))


def _plain_digits(text: str, decimal: DecimalMark) -> str:
    if _GROUPED_BY_SPACES.fullmatch(text):
        return re.sub("[ '’]", "", text).replace(",", ".")
    if _GROUPED_BY_POINTS.fullmatch(text) and (decimal == "," or "," in text):
        return text.replace(".", "").replace(",", ".")
    if _GROUPED_BY_COMMAS.fullmatch(text) and not (decimal == "," and is_ambiguous(text)):
        return text.replace(",", "")
    return text.replace(",", ".") if _COMMA.fullmatch(text) else text


def is_ambiguous(text: str) -> bool:
    """Whether the mark in a number such as "1,234" could be for decimals or for thousands."""
    return _AMBIGUOUS.fullmatch(text) is not None


def share_a_unit(words: list[str]) -> bool:
    """Whether nearly all are numbers with the same unit, such as "37.8 mm"."""
    units = Counter(match[1] for word in words if (match := _WITH_UNIT.fullmatch(word)))
    return max(units.values(), default=0) > 0.8 * len(words)


def is_word(cell: str) -> bool:
    return isinstance(parse(cell), str)


def is_number(cell: str) -> bool:
    value = parse(cell)
    return isinstance(value, float) and not math.isnan(value)


def means_missing(word: str) -> bool:
    """Whether a word such as "none" or "-" means a missing value in a column of numbers."""
    return word == "." or word.casefold().rstrip(".") in _MISSING_AMONG_NUMBERS


def decimal_mark(
    cells: Sequence[str], separator: str = "", after_commas: bool = False
) -> DecimalMark:
    """Infer the decimal mark from these cells, or else from their separator.

    `after_commas` says that they must match a training file with decimal commas.
    """
    plain = not after_commas and "," not in "".join(cells)
    if plain and any("." in cell and is_number(cell) for cell in cells):
        return "."
    found: Counter[str] = Counter()
    for cell in cells:
        if "," not in cell and "." not in cell:
            found["whole"] += cell.isdigit()
        elif is_ambiguous(text := clean(cell).strip("%$€£¥ ")):
            found["unsure ," if "," in text else "unsure ."] += 1
        elif _PLAIN.fullmatch(text) or _GROUPED_BY_COMMAS.fullmatch(text):
            found["."] += 1
        elif _COMMA.fullmatch(text) or _GROUPED_BY_POINTS.fullmatch(text):
            found[","] += 1
    if found[","] and found["."]:
        return "both" if found[","] * 4 > found["."] and separator != "," else "unknown"
    if found[","]:
        return "," if separator != "," or found[","] > found["unsure ."] else "unknown"
    if after_commas and not found["."] and separator != ",":
        return "both" if found["unsure ."] else ","
    if found["."] or found["unsure ."] or separator == ",":
        return "."
    return "," if separator == ";" and found["unsure ,"] >= max(found["whole"], 1) else "unknown"


def name_key(name: str) -> str:
    """Normalise a name, so that "Petal length" and "petal_length" are equal."""
    return re.sub(r"[\s_.-]+", "", name.casefold()) or name


def to_text(value: float | str) -> str:
    """Format a parsed cell as text. Whole numbers get no decimal point."""
    if isinstance(value, str):
        return value
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def numbers_to_text(numbers: np.ndarray) -> list[str]:
    """Format each number as `to_text` does. NaN becomes an empty string."""
    numbers = numbers.astype(np.float64, copy=False)
    if ((numbers == np.trunc(numbers)) & (np.abs(numbers) < 1e16)).all():
        return list(map(str, numbers.astype(np.int64).tolist()))
    return ["" if math.isnan(x) else to_text(x) for x in numbers.tolist()]


def quoted(text: str) -> str:
    """Put the user's text in quotes for a message, and shorten it if it is long."""
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'


def quoted_list(names: list[str], most: int = 6) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quoted(name) for name in names[:most]) + more
