"""What the bundle's programs run: the window, a command, or the code of a child process."""

import ctypes
import os
import sys
from pathlib import Path

from lcgui import main


def hide_own_libraries() -> None:
    """Let a program that lcgui starts, such as the browser, load the system's libraries.

    This process has found its own by now, and a child of lcgui looks for them again.
    """
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    del os.environ["QT_PLUGIN_PATH"]
    if sys.platform == "linux":
        del os.environ["LD_LIBRARY_PATH"]
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
            os.environ["LD_LIBRARY_PATH"] = original


def is_wine_8() -> bool:
    if sys.platform != "win32" or not hasattr(ctypes.cdll.ntdll, "wine_get_version"):
        return False
    ctypes.cdll.ntdll.wine_get_version.restype = ctypes.c_char_p
    return ctypes.cdll.ntdll.wine_get_version().startswith(b"8.")


def run() -> int:
    hide_own_libraries()
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "kernel_locator.KernelLocator"
    if sys.argv[1:2] == ["-c"]:  # see `processes.start`
        del sys.argv[0]
        exec(sys.argv.pop(1), {"__name__": "__main__"})
        return 0
    if is_wine_8():  # where the bundle is checked. Qt aborts there if it asks for system colours.
        from PySide6.QtGui import QGuiApplication

        QGuiApplication.setDesktopSettingsAware(False)
    program = Path(sys.executable)
    if program.stem != "lcgui-window":
        return main.main()
    # Children use the other program, since this one would show their errors in a dialog.
    sys.executable = str(program.with_stem("lcgui"))
    return main.window()


sys.exit(run())
