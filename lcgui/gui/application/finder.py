"""macOS hands a file to a running program as an event, as when one is dropped on its Dock icon."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from lcgui.core.base import files


class Application(QApplication):
    given = Signal(Path)

    def __init__(self) -> None:
        super().__init__(["lcgui"])
        self._own = [Path(word) for word in sys.argv]
        """The command line's words come once as such events too, the script's name among them."""

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QFileOpenEvent) and event.file()):
            return super().event(event)
        path = Path(event.file())
        if own := [word for word in self._own if files.same(word, path)]:
            self._own.remove(own[0])
        else:
            self.given.emit(path)
        return True
