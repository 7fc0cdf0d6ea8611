"""Helpers for text that people read: counts, file names and spellings."""

import re
import unicodedata

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def markup_bytes(markup: str) -> bytes:
    """Encode SVG or HTML as UTF-8, with � for each forbidden character, such as a control."""
    return _UNWRITABLE.sub("\ufffd", markup).encode()


def counted(count: int, noun: str, plural: str = "") -> str:
    """Format a count with its noun, such as "1 class" or "1,200 classes"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(name: str, most: int = 30) -> str:
    """Cut a long name, so that the sentence around it stays short."""
    return name if len(name) <= most else name[: most - 1] + "…"


def escape_undecodable(text: str) -> str:
    """Escape the bytes of a file name that are not UTF-8, so that it can be shown and stored."""
    if text.isascii():
        return text
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeError:  # half of a surrogate pair, which Windows allows in a name
        return text.encode(errors="backslashreplace").decode()


def spelling_key(word: str) -> str:
    """Return a key that is equal for "Male", "male" and "male.".

    Short codes, such as "Aa" and "AA", keep different keys.
    """
    key = " ".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")
    return key if len(key) > 2 or key == "no" else word
