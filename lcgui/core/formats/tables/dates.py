"""Dates and times of day as numbers: days since the start of 1970."""

import math
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache

import numpy as np

_EPOCH = datetime(1970, 1, 1)
_MONTHS = {
    short: number
    for number, name in enumerate(
        "january february march april may june july august september october november "  # noqa: SIM905
        "december".split(),
        1,
    )
    for short in (name, name[:3], name[:4])
}
_TIME = re.compile(
    r"(?:^|,? +|T)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AaPp][Mm])? ?(Z|UTC|GMT|[+-]\d\d:?\d*)?$"
)
_YEAR_FIRST = re.compile(r"([12]\d{3})([-/.])(\d\d?)\2(\d\d?)|((?:19|20)\d\d)[-/](\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|\d\d)")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?"
_WITH_MONTH_NAME = [
    re.compile(rf"{_WEEKDAY}{_DAY}[- /]{_MONTH},?[- /](?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_WEEKDAY}{_MONTH}[- /]{_DAY},?[- /](?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_MONTH}[- ](?P<year>\d{{4}})"),
]
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_TIMESTAMP = re.compile(rb"(0000-00-00[ T]00:00(:00(\.0{1,6})?)?)Z?\n")


def all_days(texts: list[str], day_first: bool) -> np.ndarray:
    """Convert each text as `days` does. Timestamps that all have one form are converted at once."""
    joined = "\n".join([*texts, ""]).encode(errors="replace")
    forms = joined.translate(_DIGITS_TO_ZERO)
    if (form := _TIMESTAMP.match(forms)) and forms == form[0] * len(texts):
        stamps = np.frombuffer(joined, f"S{form.end()}").astype(f"S{form.end(1)}")
        with suppress(ValueError):  # a 13th month, say
            moments = stamps.astype("datetime64[us]")
            if np.datetime64("1000") <= moments.min() <= moments.max() < np.datetime64("3000"):
                seconds, micro = np.divmod(moments.view(np.int64), 10**6)
                day, seconds = np.divmod(seconds, 86_400)
                return day + (seconds + micro / 1e6) / 86_400
    return np.array([days(text, day_first) for text in texts], np.float64)


def days(text: str, day_first: bool) -> float:
    """Convert a date or time to days since 1970, or to NaN if it is neither.

    A time with no date becomes a fraction of a day.
    """
    colon = text.find(":")
    if colon < 0:
        return _day(text, day_first)
    if colon == 13 and len(text) == 19 and text[4] == "-":  # the commonest form, and quickly
        try:
            since = datetime.fromisoformat(text) - _EPOCH
            return since.days + since.seconds / 86_400
        except (ValueError, TypeError):
            pass
    if colon > 40 or (clock := _TIME.search(text, max(colon - 5, 0))) is None:
        return math.nan
    day = _day(text[: clock.start()], day_first) if clock.start() else 0
    return day + _fraction_of_day(*clock.groups())


def to_text(number: float) -> str:
    """Format days since 1970 as a date or time, to the minute."""
    moment = _EPOCH + timedelta(seconds=round(number * 86_400))
    if 0 <= number < 1:
        return f"{moment:%H:%M}"
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00")


@lru_cache(maxsize=1 << 16)
def _day(text: str, day_first: bool) -> float:
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = match[1] or match[5], match[3] or match[6], match[4] or "1"
    elif match := _YEAR_LAST.fullmatch(text):
        day, mark, month, year = match.groups()
        if mark == "." and len(text) < 8:  # a version, such as 1.2.10
            return math.nan
        if not day_first:
            day, month = month, day
    elif match := next(
        filter(None, (form.fullmatch(text.lower()) for form in _WITH_MONTH_NAME)), None
    ):
        day, year = match.groupdict().get("day", "1"), match["year"]
        month = str(_MONTHS.get(match["month"], 0))
    else:
        return math.nan
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX has it
    try:
        return (date(century + int(year), int(month), int(day)) - _EPOCH.date()).days
    except ValueError:
        return math.nan


@lru_cache(maxsize=1 << 11)
def _fraction_of_day(hour: str, rest: str, am_pm: str | None, zone: str | None) -> float:
    hours = int(hour) % 12 + 12 * (am_pm.lower() == "pm") if am_pm else int(hour)
    try:
        clock = time.fromisoformat(f"{hours:02}{rest}{'' if not zone or zone.isalpha() else zone}")
    except ValueError:
        return math.nan
    seconds = clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6
    offset = clock.utcoffset()
    return (seconds - (offset.total_seconds() if offset else 0)) / 86_400
