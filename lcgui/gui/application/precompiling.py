"""Compiles the kernels ahead of need on a first start, in processes of their own.

Compiling is Python work: on a thread it would fight the window for the GIL. The results are kept on
disk, where the window finds them.
"""

import sys
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer

from lcgui.core.base.threads import CORES

DELAY_MS = 200
"""The window shows first. The first process then begins on what the window will need next."""
SECOND_MS = 3000
"""By then the first picture is compiled, and its core is free."""
_PACKAGE = Path(__file__).resolve().parents[2]
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv[1]); import lcgui.core.precompile as r; r.main()"
)


class Precompiler(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._processes: list[QProcess] = []
        QTimer.singleShot(DELAY_MS, self, self._start)

    def _start(self) -> None:
        from lcgui.core import precompile

        if precompile.is_due():  # -P keeps the working folder's files from being imported
            self._processes.append(process := QProcess(self))
            process.start(sys.executable, ["-P", "-c", _PROGRAM, str(_PACKAGE.parent)])
            if len(self._processes) < min(CORES, 2):
                QTimer.singleShot(SECOND_MS, self, self._start)

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.waitForFinished(1000)
