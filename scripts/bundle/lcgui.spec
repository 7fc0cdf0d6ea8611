"""PyInstaller's recipe for the download, on every system. See docs/download.md."""

import platform
import re
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

HERE = Path(SPECPATH)
CHECKOUT = HERE.parents[1]
sys.path[:0] = [str(HERE), str(CHECKOUT)]

import licences
from lcgui import __version__

NAME = f"lcgui-{__version__}-{platform.system()}-{platform.machine()}".lower()
PROGRAMS = ["lcgui", "lcgui-window"] if sys.platform == "win32" else ["lcgui"]
ARCHIVE = "gztar" if sys.platform == "darwin" else "zip"  # a Mac's frameworks need their links
# PyInstaller does not know that these read files of their own.
LIBRARIES_WITH_DATA = ["anyascii", "latex2mathml", "ziafont", "ziamath"]
UNUSED_MODULES = [
    "readline",  # under the GPL
    *("PyInstaller", "curses", "dbm", "pkg_resources", "setuptools", "tkinter"),
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools"),
]
UNUSED_FILES = re.compile(
    r"""^pyarrow/(include/|src/|tests/|.*(flight|s3|gcs|azure))
    | ^onnxruntime/capi/(lib)?onnxruntime\.  # for C programs
    | ^PySide6/.*(translations/|opengl32sw|Qt6?(Egl|Network|Pdf|Qml|Quick))
    | ^PySide6/.*plugins/(egl|generic|.*(direct2d|eglfs|gtk3|linuxfb|minimal|pdf|vkkhr|vnc))
    | ^PySide6/.*VirtualKeyboard  # under the GPL
    | ^(PySide6|shiboken6)/(msvcp|vcruntime)140  # older than Python's, and only one can load
    | ^api-ms-win  # for Windows before 10
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A Linux desktop has the rest of what Qt needs, in versions that suit its drivers and fonts.
SYSTEM_LIBRARIES = [
    *("libxcb-*", "libxkbcommon*"),
    *("libbz2*", "libcrypto*", "libffi*", "liblzma*", "libsqlite3*", "libssl*", "libuuid*"),
]

datas = [(CHECKOUT / "resources", "lcgui/resources"), (CHECKOUT / "docs", "lcgui/docs")]
imports = ["kernel_locator", "onnx.onnx_ml_pb2", *collect_submodules("lcgui")]
for library in LIBRARIES_WITH_DATA:
    datas += collect_data_files(library)
    imports += collect_submodules(library)
for library in ("llvmlite", "numba", "numpy"):  # their versions name the kernels' cache
    datas += copy_metadata(library)

found = Analysis(
    [HERE / "launcher.py"],
    pathex=[str(HERE), str(CHECKOUT)],
    hiddenimports=imports,
    excludes=UNUSED_MODULES,
    datas=datas,
    binaries=[(file, ".") for file in Path(sys.base_prefix).glob("msvcp140*.dll")],
    # lcgui reads its own source and ONNX's. The LGPL asks that PySide6 can be replaced.
    module_collection_mode={"lcgui": "pyz+py", "onnx": "py", "PySide6": "py", "shiboken6": "py"},
)
found.exclude_system_libraries(SYSTEM_LIBRARIES)
files = [
    (name, source, kind)
    for name, source, kind in found.binaries + found.datas
    if not UNUSED_FILES.search(Path(name).as_posix())
    and not (kind == "SYMLINK" and sys.platform == "linux")  # a USB stick cannot hold links
]

icon = str(Path(workpath, "icon.png"))
QImage(str(CHECKOUT / "resources/icons/lcgui.svg")).save(icon)
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=name == "lcgui", icon=icon)
    for name in PROGRAMS
]
folder = Path(COLLECT(*programs, files, name=NAME).name)
if sys.platform == "win32":
    # Windows always uses its own C runtime. Wine's has gaps, and it looks here for another.
    (folder / "_internal/ucrtbase.dll").rename(folder / "ucrtbase.dll")

ours = [Path(workpath), HERE, CHECKOUT / "lcgui", CHECKOUT / "resources", CHECKOUT / "docs"]
# A link, and a package with no file of its own, have no absolute path.
sources = [Path(source) for _, source, _ in files + found.pure + found.scripts]
licences.write(
    folder / "licences",
    {file for file in sources if file.is_absolute() and not any(map(file.is_relative_to, ours))},
)
shutil.copyfile(CHECKOUT / "LICENSE", folder / "LICENSE.txt")
print("Wrote", shutil.make_archive(str(folder), ARCHIVE, DISTPATH, NAME))
