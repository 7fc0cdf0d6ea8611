"""Starts every child process of lcgui."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from lcgui.core.base.resources import BUNDLED

_INSTALL_FOLDER = Path(__file__).resolve().parents[3]
# The package is loaded by its path. Its folder comes last on `sys.path`, so that nothing beside it,
# such as an old `enum` in site-packages, takes the place of the standard library.
_IMPORT_LCGUI = """
import importlib.util, os, sys
folder = sys.argv.pop(1)
if not os.path.samefile(folder, os.curdir):
    sys.path.append(folder)
spec = importlib.util.spec_from_file_location("lcgui", os.path.join(folder, "lcgui", "__init__.py"))
sys.modules["lcgui"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["lcgui"])
"""


def start(program: str, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    """Run Python code as `python -c` would, with this same lcgui. `options` are those of `Popen`.

    The child imports nothing from the working folder, and opens no console on Windows.
    """
    # A bundle's program takes -c too, and has only its own modules.
    words = ["-c", program] if BUNDLED else ["-P", "-c", _IMPORT_LCGUI + program, _INSTALL_FOLDER]
    command = [sys.executable, *words, *arguments]
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    elsewhere = os.pathsep.join(path for path in paths if Path(path) != Path())
    return subprocess.Popen(
        [str(word) for word in command],
        env=os.environ | {"PYTHONPATH": elsewhere},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **options,
    )
