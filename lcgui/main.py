"""Starts the command line or the window."""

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
    """Open the window. It reports a bad path itself, since `lcgui-window` has no console."""
    _fill_streams()
    from lcgui import system
    from lcgui.core.kernels import jit_problem

    if problem := jit_problem() or system.display_problem() or system.library_problem():
        return _refuse(problem)

    from lcgui.gui.application import startup

    return startup.run(Path(sys.argv[1]) if sys.argv[1:] else None)


def _fill_streams() -> None:
    """Open the null device for stdout and stderr if they are None, as with no console."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="replace"))  # noqa: SIM115


def _refuse(problem: str) -> int:
    print(f"lcgui: {problem}", file=sys.stderr)
    return 2
