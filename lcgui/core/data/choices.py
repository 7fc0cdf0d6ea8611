"""The allowed values of `ReadOptions`.

They are kept apart so that `lcgui --help` can list them without loading NumPy.
"""

from typing import Literal

DEFAULT_FEATURES = "pixels"
Dates = Literal["auto", "day-first", "month-first", "text"]
NA = Literal["auto", "missing", "name"]
Folders = Literal["auto", "classes"]
Boxes = Literal["auto", "ignore"]
Pixels = Literal["auto", "columns"]
Depth = Literal["auto", "16"]
