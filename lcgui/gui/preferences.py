"""What lcgui remembers between starts, and where."""

import os
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs
from PySide6.QtCore import QSettings

from lcgui.core.base.files import resolved

MOST_RECENT = 8


def _store() -> QSettings:
    file = platformdirs.user_config_path("lcgui", appauthor=False) / "preferences.ini"
    return QSettings(str(file), QSettings.Format.IniFormat)


def theme() -> str:
    choice = _store().value("theme")
    return str(choice) if choice in ("light", "dark") else "system"


def set_theme(choice: str) -> None:
    _store().setValue("theme", choice)


def recent() -> list[Path]:
    lines = str(_store().value("recent", "")).splitlines()
    return [Path(unquote(line, errors="surrogateescape")) for line in lines]


def remember(path: Path) -> None:
    """Add a path to the recent files.

    It is percent-encoded, since Qt stores only text, and a file's name may be any bytes.
    """
    paths = list(dict.fromkeys([resolved(path), *recent()]))[:MOST_RECENT]
    _store().setValue("recent", "\n".join(quote(os.fsencode(path)) for path in paths))
