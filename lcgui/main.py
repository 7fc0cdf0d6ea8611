"""Start-up: the command line, or the window."""

import os
import sys
from pathlib import Path


def main() -> int:
    _fill_streams()
    from lcgui import cli

    words = sys.argv[1:]
    if len(words) > 1 or (words and (words[0] in cli.COMMANDS or words[0].startswith("-"))):
        return cli.run(words)
    if words and not Path(words[0]).exists():
        return _refuse(f"{Path(words[0])} does not exist, and is not a command. See lcgui --help.")
    return window()


def window() -> int:
    """Also `lcgui-window`, for an icon. That has no console, so the window reports a bad path."""
    _fill_streams()
    from lcgui import system

    if problem := system.display_problem() or system.library_problem():
        return _refuse(problem)

    from lcgui.gui.application import startup

    return startup.run(Path(sys.argv[1]) if sys.argv[1:] else None)


def _fill_streams() -> None:
    """With no console they are None, and libraries that write to them would fail."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="replace"))  # noqa: SIM115


def _refuse(problem: str) -> int:
    print(f"lcgui: {problem}", file=sys.stderr)
    return 2
