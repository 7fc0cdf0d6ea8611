"""Values of `ReadOptions`, kept apart so that `lcgui --help` lists them without loading NumPy."""

from typing import Literal

DEFAULT_FEATURES = "pixels"
Dates = Literal["auto", "day-first", "month-first", "text"]
NA = Literal["auto", "missing", "name"]
Folders = Literal["auto", "classes"]
Depth = Literal["auto", "16"]
