"""The words and system calls that differ among Linux, Windows and macOS."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable

WINDOWS, MAC = sys.platform == "win32", sys.platform == "darwin"
_CONTROL = re.compile(r"\bCtrl(?=\+(?:Shift\+)?(?:[A-Z0-9/]|click|arrows|scroll)(?!\w))")


def key_names(text: str) -> str:
    """Write Cmd for Ctrl in shortcuts on a Mac, as Qt does. A class named "Ctrl+" stays so."""
    return _CONTROL.sub("Cmd", text) if MAC else text


def command_line(words: Iterable[str]) -> str:
    """Quote a command for a terminal. Only double quotes work in both of Windows's shells."""
    if not WINDOWS:
        return shlex.join(words)
    return " ".join(x if shlex.quote(x) == x else '"' + x.replace('"', '""') + '"' for x in words)


def lower_priority() -> None:
    """Lower this process's priority, so that it does not slow the window."""
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(
            this_process, subprocess.BELOW_NORMAL_PRIORITY_CLASS
        )
    else:
        os.nice(10)
