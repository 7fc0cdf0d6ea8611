"""Short names that tell apart files of the same name."""

from collections.abc import Iterable
from pathlib import Path

from lcgui.core.base.words import escape_undecodable


def folder_prefix(path: Path | None, among: Iterable[Path | None]) -> str:
    """Return the fewest folders, such as "cats/", that tell `path` from others of its name."""
    if path is None:
        return ""
    rivals = {x.parts for x in among if x is not None and x.name == path.name and x != path}
    count = 1
    while count < len(path.parts) and any(x[-count:] == path.parts[-count:] for x in rivals):
        count += 1
    folders = path.parts[-count:-1]
    return escape_undecodable(Path(*folders).as_posix().rstrip("/") + "/") if folders else ""
