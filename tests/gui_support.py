"""Fixtures for tests of the window."""

import time

import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from lcgui import jobs

_BRIEF_MS = 200


def settle(window, timeout=180):
    """Run the event loop until no job and no brief timer is left. A first compile is slow."""
    deadline = time.monotonic() + timeout
    timers = window.findChildren(QTimer)
    quiet = 0
    while quiet < 2:
        assert time.monotonic() < deadline, "the window never came to rest"
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        waiting = any(_is_brief(timer) for timer in timers)
        quiet = quiet + 1 if jobs.idle() and not waiting else 0
        if not quiet:
            time.sleep(0.001)


def _is_brief(timer):
    from shiboken6 import isValid

    return (
        isValid(timer)
        and timer.isActive()
        and timer.isSingleShot()
        and timer.interval() <= _BRIEF_MS
    )


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Keeps preferences, logs and recovery copies out of the user's own folders."""
    import platformdirs

    for kind in ("config", "state", "cache"):
        folder = tmp_path / "home" / kind
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(folder))
        monkeypatch.setattr(
            platformdirs, f"user_{kind}_path", lambda *_, at=folder, **__: at / "lcgui"
        )
    return tmp_path / "home"


@pytest.fixture
def window(qtbot, home):
    """The real window at 1280 x 720, at rest. `window.settle()` waits for it to rest again."""
    import gc
    import threading

    from lcgui.theme import look
    from lcgui.window import MainWindow

    gc.disable()  # as in the application: a worker must never free a Qt object
    look.choose("light", 1)
    made = MainWindow()
    made.settle = lambda: settle(made)
    made.resize(1280, 720)
    with qtbot.waitExposed(made):
        made.show()
    made.activateWindow()
    made.session.start()
    made.settle()
    yield made
    made.close_unasked()
    assert jobs.stop_all(patience=120)
    QApplication.processEvents()
    made.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name == "lcgui-job"]
