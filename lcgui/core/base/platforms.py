"""Where Windows and macOS want other words or another call than Linux."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable

WINDOWS, MAC = sys.platform == "win32", sys.platform == "darwin"
NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""The `creationflags` of every child process, for which Windows could otherwise open a console."""
_CONTROL = re.compile(r"\bCtrl(?=\+(?:Shift\+)?(?:[A-Z0-9/]|click|arrows|scroll)(?!\w))")


def key_names(text: str) -> str:
    """On a Mac, with Cmd for Ctrl, as Qt swaps the keys. A class named "Ctrl+" stays so."""
    return _CONTROL.sub("Cmd", text) if MAC else text


def command_line(words: Iterable[str]) -> str:
    """To be typed in a terminal. Only double quotes work in both of Windows's shells."""
    if not WINDOWS:
        return shlex.join(words)
    return " ".join(x if shlex.quote(x) == x else '"' + x.replace('"', '""') + '"' for x in words)


def lower_priority() -> None:
    """Have this process give way to the window."""
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(
            this_process, subprocess.BELOW_NORMAL_PRIORITY_CLASS
        )
    else:
        os.nice(10)
