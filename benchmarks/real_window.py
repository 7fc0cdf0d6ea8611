"""Drives the real window for the benchmarks, on a virtual screen if there is no other."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

from benchmarks.harness import MissingDataError


@contextmanager
def screen() -> Iterator[None]:
    """Start a virtual screen if there is no display, and use temporary preferences."""
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_STATE_HOME=scratch)
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
            if not shutil.which("Xvfb"):
                raise MissingDataError("there is no display, and no Xvfb")
            command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-noreset"]
            server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            stack.callback(server.terminate)
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
        yield


class Driver:
    def __init__(self) -> None:
        from PySide6.QtCore import QTimer

        from lcgui.gui.application import startup

        self.app, self.window = startup.start()
        self.state, self.canvas = self.window.state, self.window.explore.canvas
        self._ticker = QTimer(interval=5)  # wakes `until` now and then
        self._ticker.start()
        self._shown: Any = None
        self.canvas.painted.connect(lambda: setattr(self, "_shown", self.canvas.renderer.frame))
        self.rest()

    def until(self, done: Callable[[], object]) -> None:
        from PySide6.QtCore import QEventLoop

        deadline = time.monotonic() + 300
        while not done():
            assert time.monotonic() < deadline, "the window did not answer"
            self.app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def wait(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() >= end)

    def rest(self) -> None:
        """Wait until every job has ended."""
        from lcgui.gui.controllers import jobs

        for _ in range(2):
            self.wait(0.2)
            self.until(jobs.idle)

    def size_canvas(self, side: int) -> None:
        for _ in range(6):
            extra = side - self.canvas.width(), side - self.canvas.height()
            self.window.resize(self.window.width() + extra[0], self.window.height() + extra[1])
            self.wait(0.05)
        self.rest()

    def mouse(self, widget: Any, kind: str, x: float, y: float) -> None:
        """Send an event of the left button. `kind` is "ButtonPress", "Move" or "ButtonRelease"."""
        from PySide6.QtCore import QEvent, QPointF, Qt
        from PySide6.QtGui import QMouseEvent

        left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        at = QPointF(x, y)
        event = QMouseEvent(
            getattr(QEvent.Type, f"Mouse{kind}"), at, widget.mapToGlobal(at),
            none if kind == "Move" else left, none if kind == "ButtonRelease" else left,
            Qt.KeyboardModifier.NoModifier,
        )  # fmt: skip
        self.app.sendEvent(widget, event)

    def press(self, name: str) -> None:
        from PySide6.QtWidgets import QAbstractButton

        buttons = self.window.findChildren(QAbstractButton)
        next(each for each in buttons if each.isVisible() and each.text() == name).click()

    def drag(self, widget: Any, path: list[tuple[float, float]]) -> float:
        """Drag along a path. Return the median time from a move until its regions are painted."""
        self.mouse(widget, "ButtonPress", *path[0])
        self.rest()
        times = []
        for place in path[1:]:
            before, model = (self.state.document, self.state.view), self.window.training.model
            start = time.perf_counter()
            self.mouse(widget, "Move", *place)
            if (self.state.document, self.state.view) == before:
                continue
            retrains = self.state.document is not before[0]
            self.until(partial(self._caught_up, model if retrains else None))
            times.append(time.perf_counter() - start)
            self.wait(1 / 60 - times[-1])
        self.mouse(widget, "ButtonRelease", *path[-1])
        self.rest()
        return statistics.median(times)

    def _caught_up(self, outdated: object) -> bool:
        shown, scene = self._shown.scene, self.canvas.renderer.scene
        fresh = shown.models[-1] is not outdated and shown.models[-1] is scene.models[-1]
        return fresh and shown.document is scene.document and shown.window == scene.window

    def longest_stall(self, action: Callable[[], object]) -> float:
        """Return the longest gap between a timer's ticks, until the action's jobs have ended."""
        from PySide6.QtCore import QTimer

        ticks = [time.perf_counter()]
        timer = QTimer(interval=2)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        action()
        self.rest()
        timer.stop()
        return max(after - before for before, after in pairwise(ticks))

    def close(self) -> None:
        self.window.close_without_asking()
