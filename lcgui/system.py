"""Checks that a Linux system has what Qt needs. Without it Qt aborts, and gives no help.

Run as a script, this prints the Debian packages that are missing; `make` installs them.
"""

import ctypes
import os
import sys

_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
NO_DISPLAY = (
    "there is no display to open a window on. Run lcgui in a desktop session, or connect with "
    "ssh -X. Its commands need no display: see lcgui --help."
)


def _uses_x11() -> bool:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    return platform == "xcb" or not (platform or os.environ.get("WAYLAND_DISPLAY"))


def missing_packages(x11: bool) -> list[str]:
    if sys.platform != "linux":
        return []
    missing = []
    for library, package in (_ALWAYS | _X11 if x11 else _ALWAYS).items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def library_problem(window: bool = True) -> str:
    missing = " ".join(missing_packages(window and _uses_x11()))
    return missing and (
        f"Qt needs system libraries that are missing. On Debian or Ubuntu, run:\n"
        f"    sudo apt-get install {missing}"
    )


def display_problem() -> str:
    unset = sys.platform == "linux" and _uses_x11() and not os.environ.get("DISPLAY")
    return NO_DISPLAY if unset else ""


if __name__ == "__main__":
    print(*missing_packages(x11=True))
