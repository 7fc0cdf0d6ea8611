"""Runs the window as a program."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from lcgui import system
from lcgui.core.base.resources import RESOURCES
from lcgui.core.document import Document
from lcgui.core.project.contents import Project
from lcgui.core.project.work import Work
from lcgui.gui import preferences
from lcgui.gui.application.crashes import CrashReporter
from lcgui.gui.application.file_open_events import Application
from lcgui.gui.application.garbage_collector import Collector
from lcgui.gui.application.precompiling import Precompiler
from lcgui.gui.application.window import MainWindow
from lcgui.gui.controllers import jobs
from lcgui.gui.widgets.theme import look

FRAME = 16, 48
"""Pixels left for the border and the title bar, whose sizes are unknown until the window shows."""
SWITCH_SECONDS = 0.0005
"""How long a worker may keep the GIL from the GUI thread. Python's 5 ms would stutter a drag."""


def _explain_abort(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    """Explain a fatal message and exit before Qt aborts, as on a display that does not answer."""
    if kind == QtMsgType.QtFatalMsg:
        print(
            f"lcgui: {system.NO_DISPLAY}\nQt said: {message.strip()}", file=sys.stderr, flush=True
        )
        os._exit(2)


def start() -> tuple[QApplication, MainWindow]:
    """Put the window on screen."""
    gc.disable()
    sys.setswitchinterval(SWITCH_SECONDS)
    qInstallMessageHandler(_explain_abort)
    app = Application()
    qInstallMessageHandler(None)
    app.setApplicationName("lcgui")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "lcgui.svg")))
    look.choose(preferences.theme())
    window = MainWindow()
    Collector(window)
    app.given.connect(window.opening.open)
    sys.excepthook = CrashReporter(window).report
    screen = app.primaryScreen().availableGeometry()
    window.resize(min(1440, screen.width() - FRAME[0]), min(880, screen.height() - FRAME[1]))
    window.show()
    QTimer.singleShot(0, window.training.start)
    return app, window


def run(what: Path | Document | None) -> int:
    """Run the window on a file, a program's data or the example. Return the exit status."""
    app, window = start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    precompiler = Precompiler(window)
    QTimer.singleShot(0, window.opening.offer_recovery)
    if isinstance(what, Document):
        window.state.begin(Work.given(Project(what)))
    elif what is not None:
        window.opening.open(what)
    status = app.exec()
    precompiler.stop()
    if not jobs.stop_all(patience=0):  # a compile cannot be interrupted, and must not be waited for
        os._exit(status)
    return status
