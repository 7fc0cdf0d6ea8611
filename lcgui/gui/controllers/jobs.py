"""The one way to run work off the GUI thread."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import FIRST_SLICE_SECONDS, Progress, Task
from lcgui.core.features.weights import MissingWeightsError

GRACE_SECONDS = 0.12
"""A job younger than this may finish although a newer request waits, so that a drag draws frames.

Its progress is kept back for as long, so that a quick job shows only its result.
"""
REPORT_SECONDS = 0.1
"""The least time between two reports, so that drawing them takes little from the job."""
GLIMPSE_SHARES = 0.2, 0.5
"""A hurried job shows where it has got to if that means something, and its end is not near."""
REST_SECONDS = 0.1
"""It then waits so long for the hand to move on, lest glimpses and results take turns on screen."""


@dataclass(eq=False)
class _Job:
    """What the worker thread sees. Callbacks stay on the GUI thread, with the objects they hold."""

    work: Callable[[], Any] | None
    hurried: bool = False
    cancelled: bool = False
    outdated: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None
    going: threading.Event = field(default_factory=threading.Event)
    thread: threading.Thread | None = None

    def stop(self) -> None:
        self.cancelled = True
        self.supersede()

    def supersede(self) -> None:
        self.outdated.set()
        self.going.set()


@dataclass(frozen=True)
class _Submission:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    progress: Callable[[Progress], object] | None
    failed: Callable[[LcguiError], object] | None
    hurried: bool


class _Executor(QObject):
    """Starts each job on a thread, and passes its messages to its lane on the GUI thread.

    Tests replace `start` and `post`, to choose the order in which jobs run and messages arrive.
    """

    posted = Signal(object, str, object)
    unhandled = Signal(str)
    weights_wanted = Signal(object, object)
    """An activity lacks these weights; call the second with the task that brings them."""

    def __init__(self) -> None:
        super().__init__()
        self.lanes: dict[_Job, Lane] = {}
        self.posted.connect(self.deliver, Qt.ConnectionType.QueuedConnection)

    def start(self, job: _Job) -> None:
        job.thread = threading.Thread(target=_work, args=(job, self), name="lcgui-job", daemon=True)
        job.thread.start()

    def post(self, job: _Job, kind: str, value: Any = None) -> None:
        self.posted.emit(job, kind, [value])

    def deliver(self, job: _Job, kind: str, box: list[Any]) -> None:
        value = box.pop()
        if kind == "progress":
            lane = self.lanes[job]
        else:
            lane, job.work = self.lanes.pop(job), None
        if isValid(lane):
            lane._receive(job, kind, value)
        else:
            job.stop()


@cache
def executor() -> _Executor:
    return _Executor()


def _drive(job: _Job, task: Generator[Progress, None, Any], post: Callable[..., None]) -> Any:
    began = time.perf_counter()
    due, reported = began + GRACE_SECONDS, False
    try:
        while not job.cancelled:
            progress = next(task)
            if job.outdated.is_set() and reported:
                break
            now = time.perf_counter()
            early = job.hurried and not reported and began + FIRST_SLICE_SECONDS <= now < due
            glimpse = early and _worth_a_glimpse(progress)
            if now < due and not glimpse:
                continue
            due = now + REPORT_SECONDS * (1 + glimpse)
            waiting, job.progress, reported = job.progress, progress, True
            if waiting is None:  # otherwise the GUI thread has yet to fetch, and gets the newer
                post("progress")
            if glimpse and job.outdated.wait(REST_SECONDS):
                break
            job.going.wait()
    except StopIteration as end:
        return end.value
    finally:
        task.close()
    job.cancelled = True
    return None


def _worth_a_glimpse(progress: Progress) -> bool:
    least, most = GLIMPSE_SHARES
    return progress.partial is not None and least <= progress.fraction <= most


def _work(job: _Job, runner: _Executor) -> None:
    post = partial(runner.post, job)
    assert job.work is not None
    began = time.perf_counter()
    try:
        result = job.work()
        post("done", _drive(job, result, post) if isinstance(result, Generator) else result)
    except MemoryError:
        post("failed", LcguiError("There is not enough free memory for this."))
    except BaseException as error:
        post("failed", error)
    if time.perf_counter() - began > 0.5:
        _return_freed_memory()


def _return_freed_memory() -> None:
    """Unless told, glibc keeps what a thread has freed, such as the pieces of a large file."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Lane(QObject):
    """Runs one job at a time on a thread of its own; of the requests that wait, the newest wins.

    Lanes never wait for one another, so interactive work and batch work each take their own.
    """

    busy_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: _Job | None = None
        self._running: _Submission | None = None
        self._waiting: _Submission | None = None

    @property
    def busy(self) -> bool:
        return self._running is not None or self._waiting is not None

    def submit(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        progress: Callable[[Progress], object] | None = None,
        failed: Callable[[LcguiError], object] | None = None,
        hurried: bool = False,
    ) -> None:
        """Call `work` on a worker, driving it if it returns a task; the rest are called back here.

        `work` must touch no widget. A job in flight may still deliver first: `cancel` beforehand
        if its result would be wrong and not just late. With no `failed`, the window shows an
        `LcguiError` itself. A `hurried` job is one of a drag's: see `GLIMPSE_SHARES`.
        """
        was_busy = self.busy
        self._waiting = _Submission(work, done, progress, failed, hurried)
        if self._job is None:
            self._start()
        else:
            self._job.supersede()
        if not was_busy:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Stop at the next yield. No callback of an earlier request comes after this."""
        was_busy = self.busy
        self._running = self._waiting = None
        if self._job is not None:
            self._job.stop()
        if was_busy:
            self.busy_changed.emit(False)

    def hold(self, held: bool) -> None:
        """Pause the job in flight at its next yield, or let it go on."""
        if self._job is not None and self._running is not None and self._waiting is None:
            (self._job.going.clear if held else self._job.going.set)()

    def _start(self) -> None:
        assert self._waiting is not None
        self._running, self._waiting = self._waiting, None
        job = self._job = _Job(self._running.work, self._running.hurried)
        job.going.set()
        executor().lanes[job] = self
        executor().start(job)

    def _receive(self, job: _Job, kind: str, value: Any) -> None:
        request = self._running
        if kind == "progress":
            progress, job.progress = job.progress, None
            if request and request.progress and progress:
                request.progress(progress)
            return
        self._job = self._running = None
        if self._waiting is not None:
            self._start()
        if request is not None and not self.busy:
            self.busy_changed.emit(False)
        if kind == "failed" and not isinstance(value, LcguiError):
            sys.excepthook(type(value), value, value.__traceback__)
            if request is not None and request.failed:
                request.failed(LcguiError("This failed unexpectedly."))
        elif request is None or job.cancelled:
            return
        elif kind == "done":
            request.done(value)
        elif request.failed:
            request.failed(value)
        else:
            executor().unhandled.emit(str(value))


def idle() -> bool:
    """Whether every job has ended and been delivered, apart from those that are held."""
    return not any(job.going.is_set() for job in executor().lanes)


def stop_all(patience: float = 1.0) -> bool:
    """Cancel every job and wait a moment. False if one is in a long call, such as a compile."""
    jobs = list(executor().lanes.items())
    for job, lane in jobs:
        job.stop()
        if isValid(lane):
            lane.cancel()
    deadline = time.monotonic() + patience
    threads = [job.thread for job, _ in jobs if job.thread]
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return not any(thread.is_alive() for thread in threads)


class Activity(QObject):
    """A job that the user asked for, with progress and cancel in the status bar."""

    changed = Signal()
    cancelled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.awaited = ""
        """What the job will give, if that is work which leaving the project would lose."""
        self._lane = Lane(self)
        self._lane.busy_changed.connect(self.changed)
        self.may_ask = True
        """Whether it may wait for an answer that might never come."""
        self._turn = 0
        self.title = ""
        self.progress = Progress(0, 0)

    @property
    def busy(self) -> bool:
        return self._lane.busy

    def start(
        self,
        title: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[LcguiError], object] | None = None,
        so_far: Callable[[Any], object] | None = None,
    ) -> None:
        """Begin, in place of whatever this activity was doing.

        `so_far` is given each partial result. If `work` lacks a network's weights, the user is
        asked, and it is called a second time.
        """
        self._lane.cancel()
        self.title, self.progress = title, Progress(0, 0)
        turn = self._turn = self._turn + 1

        def go_on(bring: Callable[[], Task[None]]) -> None:
            if turn == self._turn:
                again = partial(self.start, title, work, done, failed, so_far)
                self.start(title, bring, lambda _: again(), failed)

        def stopped(error: LcguiError) -> None:
            if isinstance(error, MissingWeightsError) and self.may_ask:
                executor().weights_wanted.emit(error.weights, go_on)
            elif failed:
                failed(error)
            else:
                executor().unhandled.emit(str(error))

        def advance(progress: Progress) -> None:
            self.progress = Progress(progress.done, progress.total, progress.what)
            if so_far and progress.partial is not None:
                so_far(progress.partial)
            self.changed.emit()

        self._lane.submit(work, done, advance, stopped)

    def cancel(self) -> None:
        self._turn += 1
        if self.busy:
            self._lane.cancel()
            self.cancelled.emit()
