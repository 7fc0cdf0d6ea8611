"""Counts in words, and text that a page can hold."""

import re

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def markup_bytes(markup: str) -> bytes:
    """SVG or HTML as UTF-8, with � for each character that they forbid, such as a control."""
    return _UNWRITABLE.sub("\ufffd", markup).encode()


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 class" or "1,200 classes"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
