"""The definitions that tooltips and `--help` give. They are read from the manual's glossary."""

import re
from functools import cache, lru_cache

from lcgui.core.base.resources import MANUAL

MOST_TERMS = 6
"""The most definitions that one tooltip gives."""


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
    longest_first = sorted(entries(), key=len, reverse=True)
    return re.compile(rf"\b({'|'.join(map(re.escape, longest_first))})(?:e?s)?\b")


@lru_cache(256)
def explained(text: str, tip: str = "") -> str:
    """Return `tip`, and then a line for each term in `text` that `tip` does not yet define."""
    lines = [tip] if tip else []
    for term in list(dict.fromkeys(_pattern().findall(text.lower())))[:MOST_TERMS]:
        spelling, sentence = entries()[term]
        if not any(sentence in line for line in lines):
            lines.append(f"{spelling}: {sentence}")
    return "\n".join(lines)
