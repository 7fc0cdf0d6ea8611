"""Reads a number that someone typed, in the style of any country."""

import math
import re
from contextlib import suppress

from lcgui.core.base.errors import LcguiError

_STYLES = (
    (re.compile(r"[+-]?[1-9]\d{0,2}((,\d\d)*,\d{3})+(\.\d*)?"), ","),
    (re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(\.\d{3}|,\d*)"), "[.]"),
    (re.compile(r"[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?"), r"[\s'’]"),
)
"""The ways to group thousands, each with its separator. A single full stop is a decimal point."""


def readings(text: str) -> list[float]:
    """Return every number that a text could mean.

    0.85, 0,85, 85% and 17/20 each have one reading. 3,072 has two: 3072 and 3.072.
    """
    text = text.strip().replace("−", "-")
    top, slash, bottom = (f"{text[:-1]}/100" if text.endswith("%") else text).partition("/")
    divisors = _plain_readings(bottom) if slash else [1.0]
    numbers = (x / divisor for x in _plain_readings(top) for divisor in divisors if divisor)
    return list(dict.fromkeys(filter(math.isfinite, numbers)))


def _plain_readings(text: str) -> list[float]:
    text, numbers = text.strip(), []
    ungrouped = (re.sub(gap, "", text) for style, gap in _STYLES if style.fullmatch(text))
    for digits in (*ungrouped, text):
        with suppress(ValueError):
            numbers.append(float(digits.replace(",", ".")))
    return [number for number in numbers if math.isfinite(number)]


def as_text(number: float) -> str:
    """Write a number so that it has only one reading."""
    return f"{number:.12g}"


def only_reading(text: str, name: str) -> float:
    """Return the number that a text means, or raise an error that begins with `name`."""
    numbers = readings(text)
    if not numbers:
        raise LcguiError(f"{name} is missing, or is not a number.")
    if len(numbers) > 1:
        raise LcguiError(f"{name} could be {' or '.join(map(as_text, numbers))}. Type one of them.")
    return numbers[0]
