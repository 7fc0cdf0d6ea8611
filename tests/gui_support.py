"""Fixtures and gestures for tests of the window."""

import time

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox
from shiboken6 import isValid

from lcgui.core.learning.registry import learner
from lcgui.gui.controllers import jobs

_SHORT_TIMER_MS = 200


def wait_until_idle(window, timeout=180, timers=True, skip_delays=False):
    """Run the event loop until no job and no short timer is left.

    The timeout is long, since a first compile is slow. With `skip_delays`, the next short timer
    fires as soon as there is nothing else to wait for.
    """
    deadline = time.monotonic() + timeout
    timers = window.findChildren(QTimer) if timers else []
    idle_rounds = 0
    while idle_rounds < 2:
        assert time.monotonic() < deadline, "the window never became idle"
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        waiting = [timer for timer in timers if _is_short_timer(timer)]
        idle_rounds = idle_rounds + 1 if jobs.idle() and not waiting else 0
        if skip_delays and waiting and jobs.idle():
            timer = min(waiting, key=QTimer.remainingTime)
            timer.stop()
            timer.timeout.emit()
        elif not idle_rounds:
            time.sleep(0.001)


def _is_short_timer(timer):
    return (
        isValid(timer)
        and timer.isActive()
        and timer.isSingleShot()
        and timer.interval() <= _SHORT_TIMER_MS
    )


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Keep preferences, logs and recovery copies out of the user's own folders."""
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
    """The real window at 1280 x 720, idle. `window.wait_until_idle()` waits until it is again."""
    import gc

    from lcgui.gui.application.window import MainWindow
    from lcgui.gui.widgets.theme import look

    gc.disable()  # as in the application: a worker must never free a Qt object
    look.choose("light", 1)
    made = MainWindow()
    made.wait_until_idle = lambda **options: wait_until_idle(made, **options)
    made.resize(1280, 720)
    with qtbot.waitExposed(made):
        made.show()
    made.activateWindow()
    made.training.start()
    made.wait_until_idle(skip_delays=True)
    yield made
    made.close_without_asking()
    assert jobs.stop_all(patience=120)
    QApplication.processEvents()
    made.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    stopped = jobs.stop_all(patience=120)  # a timer may have started one more job
    QApplication.processEvents()
    gc.collect(0)
    gc.enable()
    assert stopped


def click(widget, at=None, button=Qt.MouseButton.LeftButton):
    QTest.mouseClick(widget, button, pos=widget.rect().center() if at is None else _point(at))


def choose_model(controls, name):
    """Pick a model from the drop-down list."""
    choice = controls.model
    choice.showPopup()
    view = choice.view()
    index = choice.model().index(choice.findText(learner(name).title), 0)
    view.setCurrentIndex(index)
    QTest.keyClick(view, Qt.Key.Key_Return)


def drag(widget, *path, button=Qt.MouseButton.LeftButton):
    QTest.mousePress(widget, button, pos=_point(path[0]))
    for at in path[1:]:
        QTest.mouseMove(widget, _point(at))
    QTest.mouseRelease(widget, button, pos=_point(path[-1]))


def press(window, keys):
    """Send a shortcut through the window, as a keyboard would."""
    window.activateWindow()
    QApplication.processEvents()
    QTest.keySequence(window.windowHandle(), QKeySequence(keys))


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def dialogs(window, kind=QDialog):
    return [dialog for dialog in window.findChildren(kind) if dialog.isVisible()]


def answer(window, caption):
    """Press a button of the open message, and return the message's text."""
    (box,) = dialogs(window, QMessageBox)
    text = box.text()
    click(next(button for button in box.buttons() if button.text() == caption))
    window.wait_until_idle()
    return text


def pick_file(window, path):
    (dialog,) = dialogs(window, QFileDialog)
    dialog.focusWidget().setText(str(path))
    dialog.accept()
    window.wait_until_idle()


def drop(window, path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path)])
    action, button = Qt.DropAction.CopyAction, Qt.MouseButton.LeftButton
    window.dropEvent(
        QDropEvent(QPointF(9, 9), action, mime, button, Qt.KeyboardModifier.NoModifier)
    )
    window.wait_until_idle()


def data_table(window):
    """Show the Data table page."""
    window.datasets.choose_columns()
    window.wait_until_idle()
    return window.workspaces["inspect"].data_table


def choose(choice, value):
    choice.show_value(value)
    choice.activated.emit(choice.currentIndex())


def shown_codes(window, pane=-1):
    """Return the class codes of the regions on screen, and their grid."""
    renderer = window.explore.renderer
    _, regions = renderer.frame.layers[pane].drawn
    assert regions.grid == renderer.scene.viewport.grid(renderer.scene.ratio)
    return regions.codes, regions.grid


def _point(at):
    return QPoint(round(at[0]), round(at[1]))
