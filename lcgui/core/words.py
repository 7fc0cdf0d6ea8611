"""Counts in words."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 class" or "1,200 classes"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
