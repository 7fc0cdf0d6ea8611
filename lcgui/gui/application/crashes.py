"""Reporting unexpected errors in a log and a dialog, while the window keeps running."""

import platform
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from lcgui import __version__
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.gui.widgets.basic import ask

MOST_LOG_BYTES = 1_000_000


def log_path() -> Path:
    return files.state_folder() / "errors.log"


class CrashReporter(QObject):
    _error_reported = Signal(str, str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._seen: set[str] = set()
        self._showing = False
        # Queued, since the error may have come in the middle of painting.
        self._error_reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """Report an error. This has the signature of `sys.excepthook`."""
        if isinstance(error, LcguiError):
            self._error_reported.emit(str(error), "")
            return
        details = (
            f"lcgui {__version__}, Python {platform.python_version()}, {platform.platform()}\n"
        )
        details += "".join(traceback.format_exception(kind, error, trace))
        if details in self._seen:  # an error in painting comes again with every frame
            return
        self._seen.add(details)
        log, where = log_path(), ""
        print(details, file=sys.stderr)
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            if log.exists() and log.stat().st_size > MOST_LOG_BYTES:
                log.replace(log.with_suffix(".old"))
            with log.open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"{time.ctime()}\n{details}\n")
            where = f" The details are also in {log}."
        self._error_reported.emit(
            f"lcgui had an unexpected error. Your work is not lost.{where}", details
        )

    def _show(self, text: str, details: str) -> None:
        if self._showing:
            return
        copy = (
            {"Copy details": lambda: QApplication.clipboard().setText(details)} if details else {}
        )
        self._showing = True
        box = ask(self._window, text, {**copy, "Close": None}, details)
        box.finished.connect(lambda _: setattr(self, "_showing", False))
