"""What the text of one cell means: a number, a missing value or a word."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

Decimal = Literal[".", ",", "unknown"]
"""A table's decimal mark. It settles what "1,234" and "1.234" mean."""

MISSING = frozenset(
    ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "\\N")
)
_MISSING_AMONG_NUMBERS = frozenset(("na", "n.a", "n/a", "nan", "null", "none", "-", "--", "–", "—"))

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_GROUPED_BY_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_GROUPED_BY_GAPS = re.compile(r"[+-]?\d{1,3}([ '’]\d{3})+([.,]\d+)?")
_DRESSED = re.compile(r"([+-]?)[$€£¥]? ?([+-]?[\d.][\d.,'’ eE+-]*?) ?[%$€£¥]?")
_INVISIBLE = "\0\ufeff\u200b\x1a"


def clean(cell: str) -> str:
    """A cell's text without padding or enclosing quotes, and with accents in one form."""
    text = cell.strip().strip(_INVISIBLE)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1].strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def meaning(cell: str, decimal: Decimal = ".") -> float | str:
    """The cell's number, NaN if it is missing, or else its text."""
    text = clean(cell)
    if text in MISSING:
        return math.nan
    if text[0].isalpha():
        return text
    if decimal != "," and _PLAIN.fullmatch(text):
        return float(text)
    dressed = _DRESSED.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-"))
    if dressed is None:
        return text
    digits = _plain_digits("".join(dressed.groups()), decimal)
    return float(digits) if _PLAIN.fullmatch(digits) else text


def _plain_digits(text: str, decimal: Decimal) -> str:
    if _GROUPED_BY_GAPS.fullmatch(text):
        return re.sub("[ '’]", "", text).replace(",", ".")
    if _GROUPED_BY_POINTS.fullmatch(text) and (decimal == "," or "," in text):
        return text.replace(".", "").replace(",", ".")
    if is_ambiguous(text) and decimal != ".":
        return text.replace(",", ".") if decimal == "," else text
    if _GROUPED_BY_COMMAS.fullmatch(text):
        return text.replace(",", "")
    return text.replace(",", ".") if _COMMA.fullmatch(text) else text


def is_ambiguous(text: str) -> bool:
    """Whether the comma, as in "1,234", could mark decimals or thousands."""
    return bool(_COMMA.fullmatch(text) and _GROUPED_BY_COMMAS.fullmatch(text))


def is_word(cell: str) -> bool:
    return isinstance(meaning(cell), str)


def is_number(cell: str) -> bool:
    value = meaning(cell)
    return isinstance(value, float) and not math.isnan(value)


def marks_a_gap(word: str) -> bool:
    """Whether a word such as "none" or "-", a fair category elsewhere, is missing among numbers."""
    return word == "." or word.casefold().rstrip(".") in _MISSING_AMONG_NUMBERS


def decimal_mark(cells: Iterable[str], separator: str = "") -> Decimal:
    """The decimal mark that these cells give away, else the usual one for their separator."""
    points = commas = unsure_points = False
    for cell in cells:
        if "," not in cell and (points or "." not in cell):
            continue
        text = clean(cell).strip("%$€£¥ ")
        if is_ambiguous(text):
            continue
        if _PLAIN.fullmatch(text) and _GROUPED_BY_POINTS.fullmatch(text):
            unsure_points = True
        elif _PLAIN.fullmatch(text) or _GROUPED_BY_COMMAS.fullmatch(text):
            points = True
        elif _COMMA.fullmatch(text) or _GROUPED_BY_POINTS.fullmatch(text):
            commas = True
    if commas:
        return "unknown" if points else ","
    if points or unsure_points or separator == ",":
        return "."
    return "unknown"


def spelling(word: str) -> str:
    """What "Male", "male" and "male." share. Short codes, such as "Aa" and "AA", stay apart."""
    key = " ".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")
    return key if len(key) > 2 or key == "no" else word


def name_key(name: str) -> str:
    """What "Petal length" and "petal_length" share."""
    return re.sub(r"[\s_.-]+", "", name.casefold()) or name


def shown(value: float | str) -> str:
    """A cell's meaning as text, with whole numbers written without a point."""
    if isinstance(value, str):
        return value
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def quoted(text: str) -> str:
    """Users' text inside a message, cut short if it is long."""
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str], most: int = 6) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quoted(name) for name in names[:most]) + more
