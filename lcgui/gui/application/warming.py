"""Compiles the kernels ahead of need on a first start, in a process of its own.

Compiling is Python work: on a thread it would fight the window for the GIL. The results are kept on
disk, where the window finds them.
"""

import sys
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer

DELAY_MS = 2500
"""The first picture's own compile goes first."""
_PACKAGE = Path(__file__).resolve().parents[2]
_PROGRAM = "import sys; sys.path.insert(0, sys.argv[1]); import lcgui.core.rehearsal as r; r.main()"


class Warmer(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        QTimer.singleShot(DELAY_MS, self, self._start)

    def _start(self) -> None:
        from lcgui.core import rehearsal

        if rehearsal.is_due():  # -P keeps the working folder's files from being imported
            self._process.start(sys.executable, ["-P", "-c", _PROGRAM, str(_PACKAGE.parent)])

    def stop(self) -> None:
        self._process.kill()
        self._process.waitForFinished(1000)
