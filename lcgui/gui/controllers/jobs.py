"""Runs work off the GUI thread. All background work goes through this file."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import FIRST_SLICE_SECONDS, Progress, Task
from lcgui.core.base.time_left import TimeLeft
from lcgui.core.features.weights import MissingWeightsError

_THREAD_NAME = "lcgui-job"
QUICK_JOB_SECONDS = 0.12
"""How long a job may run and still finish although a newer request is waiting.

This lets a drag draw frames. A job reports no progress during this time, so a quick job shows only
its result.
"""
REPORT_SECONDS = 0.1
"""The least time between two progress reports, so that drawing them barely slows the job."""
EARLY_REPORT_FRACTIONS = 0.2, 0.5
"""The fractions of its work between which a job with `report_early` reports its partial result.

Before that the result means too little, and after that the job will soon finish.
"""
EARLY_REPORT_WAIT_SECONDS = 0.1
"""How long a job waits for a newer request after an early report.

Without the wait, partial and final results would alternate on screen during a drag.
"""


@dataclass(eq=False)
class _Job:
    """The part of a request that the worker thread sees.

    The callbacks, and the objects that they hold, stay on the GUI thread.
    """

    work: Callable[[], Any] | None
    report_early: bool = False
    cancelled: bool = False
    superseded: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None
    unpaused: threading.Event = field(default_factory=threading.Event)
    thread: threading.Thread | None = None

    def stop(self) -> None:
        self.cancelled = True
        self.supersede()

    def supersede(self) -> None:
        self.superseded.set()
        self.unpaused.set()


@dataclass(frozen=True)
class _Submission:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    progress: Callable[[Progress], object] | None
    failed: Callable[[LcguiError], object] | None
    report_early: bool


class _Executor(QObject):
    """Starts each job on a thread, and passes its messages to its runner on the GUI thread.

    Tests replace `start` and `post`, to choose the order in which jobs run and messages arrive.
    """

    posted = Signal(object, str, object)
    unhandled_error = Signal(str)
    weights_needed = Signal(object, object)
    """Sent when an activity needs pretrained weights, with the weights and a callback.

    Give the callback the task that fetches them.
    """

    def __init__(self) -> None:
        super().__init__()
        self.runners: dict[_Job, JobRunner] = {}
        self.posted.connect(self.deliver, Qt.ConnectionType.QueuedConnection)

    def start(self, job: _Job) -> None:
        job.thread = threading.Thread(
            target=_run_job, args=(job, self), name=_THREAD_NAME, daemon=True
        )
        job.thread.start()

    def post(self, job: _Job, kind: str, value: Any = None) -> None:
        self.posted.emit(job, kind, [value])

    def deliver(self, job: _Job, kind: str, box: list[Any]) -> None:
        value = box.pop()
        if kind == "progress":
            runner = self.runners[job]
        else:
            runner, job.work = self.runners.pop(job), None
        if isValid(runner):
            runner._receive(job, kind, value)
        else:
            job.stop()


@cache
def executor() -> _Executor:
    return _Executor()


def _run_task(job: _Job, task: Generator[Progress, None, Any], post: Callable[..., None]) -> Any:
    """Run a task, and post its progress. Return its result, or None if it was stopped."""
    started, time_left = time.perf_counter(), TimeLeft()
    due, reported = started + QUICK_JOB_SECONDS, False
    try:
        while not job.cancelled:
            progress = next(task)
            if job.superseded.is_set() and reported:
                break
            now = time.perf_counter()
            may_report_early = (
                job.report_early and not reported and started + FIRST_SLICE_SECONDS <= now < due
            )
            reports_now = may_report_early and _is_worth_reporting_early(progress)
            if now < due and not reports_now:
                continue
            due = now + REPORT_SECONDS * (1 + reports_now)
            waiting, job.progress, reported = job.progress, time_left.added_to(progress), True
            if waiting is None:  # otherwise a message is pending, and will deliver this one
                post("progress")
            if reports_now and job.superseded.wait(EARLY_REPORT_WAIT_SECONDS):
                break
            job.unpaused.wait()
            time_left.resume()
    except StopIteration as end:
        return end.value
    finally:
        task.close()
    job.cancelled = True
    return None


def _is_worth_reporting_early(progress: Progress) -> bool:
    least, most = EARLY_REPORT_FRACTIONS
    return progress.partial is not None and (progress.preview or least <= progress.fraction <= most)


def _run_job(job: _Job, sender: _Executor) -> None:
    post = partial(sender.post, job)
    assert job.work is not None
    started = time.perf_counter()
    try:
        result = job.work()
        post("done", _run_task(job, result, post) if isinstance(result, Generator) else result)
    except MemoryError:
        post("failed", LcguiError("There is not enough free memory for this."))
    except BaseException as error:
        post("failed", error)
    if time.perf_counter() - started > 0.5:
        _return_freed_memory()


def _return_freed_memory() -> None:
    """Return freed memory to the system.

    glibc otherwise keeps what a thread has freed, such as the pieces of a large file.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class JobRunner(QObject):
    """Runs one job at a time, on a thread of its own. Only the newest waiting request is kept.

    Runners never wait for each other, so interactive work and batch work should each have their
    own.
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
        report_early: bool = False,
    ) -> None:
        """Call `work` on a worker thread, and run its task to the end if it returns one.

        `work` must not touch any widget. The callbacks are called on the GUI thread. A running job
        may still deliver its result first, so call `cancel` beforehand if that result would be
        wrong and not just late. With no `failed`, the window shows an `LcguiError` itself. Set
        `report_early` during a drag: see `EARLY_REPORT_FRACTIONS`.
        """
        was_busy = self.busy
        self._waiting = _Submission(work, done, progress, failed, report_early)
        if self._job is None:
            self._start()
        else:
            self._job.supersede()
        if not was_busy:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Stop the job at its next yield.

        No callback of an earlier request is called after this.
        """
        was_busy = self.busy
        self._running = self._waiting = None
        if self._job is not None:
            self._job.stop()
        if was_busy:
            self.busy_changed.emit(False)

    def set_paused(self, paused: bool) -> None:
        """Pause the running job at its next yield, or resume it."""
        if self._job is not None and self._running is not None and self._waiting is None:
            (self._job.unpaused.clear if paused else self._job.unpaused.set)()

    def _start(self) -> None:
        assert self._waiting is not None
        self._running, self._waiting = self._waiting, None
        job = self._job = _Job(self._running.work, self._running.report_early)
        job.unpaused.set()
        executor().runners[job] = self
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
            executor().unhandled_error.emit(str(value))


def idle() -> bool:
    """Whether every job that is not paused has ended and been delivered."""
    return not any(job.unpaused.is_set() for job in executor().runners)


def stop_all(patience: float = 1.0) -> bool:
    """Cancel every job, and wait up to `patience` seconds for them to end.

    Returns False if one is still in a long call, such as a compile.
    """
    for job, runner in list(executor().runners.items()):
        job.stop()
        if isValid(runner):
            runner.cancel()
    deadline = time.monotonic() + patience
    # A job's thread can outlive the delivery of its result, so `runners` may not list it.
    threads = [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return not any(thread.is_alive() for thread in threads)


class Activity(QObject):
    """A job that the user asked for. The status bar shows its progress and a Cancel button."""

    changed = Signal()
    cancelled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pending_work = ""
        """Words for the job's result, if closing the project before it ends would lose work."""
        self._runner = JobRunner(self)
        self._runner.busy_changed.connect(self.changed)
        self.may_prompt = True
        """Whether it may ask the user a question, whose answer might never come."""
        self._generation = 0
        self.title = ""
        self.progress = Progress(0, 0)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def start(
        self,
        title: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[LcguiError], object] | None = None,
        on_partial: Callable[[Any], object] | None = None,
    ) -> None:
        """Start a job, and cancel the one that this activity was running.

        `on_partial` is called with each partial result. If `work` lacks a network's weights, the
        user is asked for them, and `work` is called a second time.
        """
        self._runner.cancel()
        self.title, self.progress = title, Progress(0, 0)
        generation = self._generation = self._generation + 1

        def retry_after(fetch_weights: Callable[[], Task[None]]) -> None:
            if generation == self._generation:
                restart = partial(self.start, title, work, done, failed, on_partial)
                self.start(title, fetch_weights, lambda _: restart(), failed)

        def on_failed(error: LcguiError) -> None:
            if isinstance(error, MissingWeightsError) and self.may_prompt:
                executor().weights_needed.emit(error.weights, retry_after)
            elif failed:
                failed(error)
            else:
                executor().unhandled_error.emit(str(error))

        def on_progress(progress: Progress) -> None:
            self.progress = replace(progress, partial=None)
            if on_partial and progress.partial is not None:
                on_partial(progress.partial)
            self.changed.emit()

        self._runner.submit(work, done, on_progress, on_failed)

    def cancel(self) -> None:
        self._generation += 1
        if self.busy:
            self._runner.cancel()
            self.cancelled.emit()
