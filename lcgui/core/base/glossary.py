"""The definitions that tooltips and `--help` give. They are read from the manual's glossary."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from lcgui.core.base.resources import MANUAL

_MOST_LETTERS = 1000
"""The length of text that is searched, since a name in a user's file can be very long."""
_NOT_TERMS = (
    r"“[^”]*”|\"[^\"]*\""  # the user's own names are in quotes
    r"|[\w-]+(?:[./][A-Za-z][\w-]*)+(?![\w(])"  # a file, such as labels.csv
    r"|\b(?:K|Run|degrees|[Ss]plit view)\b"  # a key, a verb, an angle and a view
)
"""Text that only looks like a term."""


@cache
def entries() -> dict[str, tuple[str, str]]:
    """Return each term, in lower case, with its usual spelling and its definition."""
    page = (MANUAL / "glossary.md").read_text("utf-8")
    return {
        term.lower(): (term, sentence)
        for terms, sentence in re.findall(r"^- \*\*(.+)\*\*: (.+)$", page, re.MULTILINE)
        for term in terms.split("**, **")
    }


def define(term: str) -> str:
    return entries()[term.lower()][1]


@cache
def _pattern() -> re.Pattern[str]:
    """Match a term or its plural. Capital letters in a term must match, as in "AP" and "Adam"."""
    longest_first = sorted((term for term, _ in entries().values()), key=len, reverse=True)
    terms = (f"(?i:{re.escape(x)})" if x.islower() else re.escape(x) for x in longest_first)
    return re.compile(rf"{_NOT_TERMS}|\b({'|'.join(terms)})(?:e?s)?\b")


def terms_in(text: str, names: Iterable[str] = ()) -> list[str]:
    """Return the terms in a text, in lower case. The user's own `names` are not terms."""
    for name in names:
        if name in text:
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "", text)
    found = (term.lower() for term in _pattern().findall(text[:_MOST_LETTERS]))
    return [term for term in dict.fromkeys(found) if term in entries()]


@lru_cache(256)
def explained(text: str, tip: str = "", names: tuple[str, ...] = ()) -> str:
    """Return `tip`, and then a line for each term in `text` that `tip` does not yet define."""
    lines = [tip] if tip else []
    for term in terms_in(text, names):
        spelling, sentence = entries()[term]
        if not any(sentence in line for line in lines):
            lines.append(f"{spelling}: {sentence}")
    return "\n".join(lines)
