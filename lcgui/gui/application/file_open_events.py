"""Receiving the files that macOS asks the program to open, such as one dropped on its Dock icon."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from lcgui.core.base import files


class Application(QApplication):
    given = Signal(Path)
    """Sent with the path of a file to open."""

    def __init__(self) -> None:
        super().__init__(["lcgui"])
        self._arguments = [Path(word) for word in sys.argv]
        """The command line's arguments.

        Each also arrives once as a file event, which is ignored.
        """

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QFileOpenEvent) and event.file()):
            return super().event(event)
        path = Path(event.file())
        if own := [word for word in self._arguments if files.same(word, path)]:
            self._arguments.remove(own[0])
        else:
            self.given.emit(path)
        return True
