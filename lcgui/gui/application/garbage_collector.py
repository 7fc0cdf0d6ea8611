"""Runs the cycle collector on the GUI thread. On a worker it could free a Qt object and crash."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

INTERVAL_MS = 100


class Collector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._modules = 0
        timer = QTimer(self, interval=INTERVAL_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        if len(sys.modules) != self._modules:
            # Imports make many permanent objects. Scanning them would stall the window.
            self._modules = len(sys.modules)
            gc.freeze()
        due = [count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect([*due, False].index(False) - 1)
