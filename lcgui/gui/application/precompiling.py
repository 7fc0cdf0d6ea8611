"""Compiles the kernels ahead of need on a first start, in processes of their own.

Compiling is Python work: on a thread it would hold the GIL and slow the window. The results are
kept on disk, where the window finds them.
"""

from contextlib import suppress
from subprocess import DEVNULL, Popen

from PySide6.QtCore import QObject, QTimer

from lcgui.core.base import processes
from lcgui.core.base.threads import CORES

DELAY_MS = 200
"""The wait before the first process starts, so that the window shows first."""
SECOND_MS = 3000
"""The further wait before the second starts. By then the window has compiled its regions."""
_PROGRAM = "from lcgui.core.precompile import main; main()"


class Precompiler(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._processes: list[Popen[bytes]] = []
        QTimer.singleShot(DELAY_MS, self, self._start)

    def _start(self) -> None:
        from lcgui.core import precompile

        if not precompile.is_due():
            return
        with suppress(OSError):  # the window then compiles each kernel when it needs it
            self._processes.append(
                processes.start(_PROGRAM, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
            )
            if len(self._processes) < min(CORES, 2):
                QTimer.singleShot(SECOND_MS, self, self._start)

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()
