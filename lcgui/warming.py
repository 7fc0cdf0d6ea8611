"""Compiles the kernels ahead of need on a first start, in a process of its own.

Compiling is Python work: on a thread it would fight the window for the GIL. numba keeps the results
on disk, where the window finds them.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, QProcess, QTimer

from lcgui.core.kernel_cache import SOURCES, edition

DELAY_MS = 2500
"""The first picture's own compile goes first."""
_PACKAGE = Path(__file__).resolve().parent
_PROGRAM = "import sys; sys.path.insert(0, sys.argv[1]); import lcgui.core.rehearsal as r; r.main()"


def _marker() -> Path:
    """Exists once this installation's kernels have been compiled."""
    identity = repr([sys.executable, SOURCES, Path(__file__).stat().st_mtime, edition()])
    name = hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]
    return platformdirs.user_cache_path("lcgui", appauthor=False) / f"compiled-{name}"


class Warmer(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.finished.connect(self._note)
        QTimer.singleShot(DELAY_MS, self, self._start)

    def _start(self) -> None:
        if not _marker().exists():  # -P keeps the working folder's files from being imported
            self._process.start(sys.executable, ["-P", "-c", _PROGRAM, str(_PACKAGE.parent)])

    def _note(self, status: int, ending: QProcess.ExitStatus) -> None:
        if status == 0 and ending == QProcess.ExitStatus.NormalExit:
            with suppress(OSError):
                _marker().parent.mkdir(parents=True, exist_ok=True)
                _marker().touch()

    def stop(self) -> None:
        self._process.kill()
        self._process.waitForFinished(1000)
