"""Start-up: the command line, or the window."""

import sys
from pathlib import Path


def main() -> int:
    from lcgui import cli

    words = sys.argv[1:]
    if len(words) > 1 or (words and (words[0] in cli.COMMANDS or words[0].startswith("-"))):
        return cli.run(words)

    from lcgui import system

    path = Path(words[0]) if words else None
    if path is not None and not path.exists():
        problem = f"{path} does not exist, and is not a command. See lcgui --help."
    else:
        problem = system.display_problem() or system.library_problem()
    if problem:
        print(f"lcgui: {problem}", file=sys.stderr)
        return 2

    from lcgui.gui.application import startup

    return startup.run(path)
