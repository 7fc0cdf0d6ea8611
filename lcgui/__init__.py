"""See how classifiers work. The library is `lcgui.core`, and `lcgui.explore` opens the window."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`explore` loads on first use, so that commands start quickly."""
    if name != "explore":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("lcgui.exploring").explore


def __dir__() -> list[str]:
    return [*globals(), "explore"]
