"""An executor under which a test chooses when jobs run, messages arrive and timers fire."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from lcgui.gui.controllers import jobs

_NEVER = 10**9


class ControlledJobs:
    """Holds jobs, messages and single-shot timers back until the test releases them.

    Progress reports depend on the clock, so no job sends any unless the test sets
    `QUICK_JOB_SECONDS`.
    """

    def __init__(self, monkeypatch):
        self.waiting, self.messages, self._timers = [], [], {}
        executor = self._executor = jobs.executor()
        self._start_thread, start_timer = executor.start, QTimer.start

        def start(timer, *interval):
            if timer.isSingleShot():
                self._timers[timer], interval = None, (_NEVER,)
            start_timer(timer, *interval)

        monkeypatch.setattr(QTimer, "start", start)
        monkeypatch.setattr(executor, "start", self.waiting.append)
        monkeypatch.setattr(executor, "post", self._post)
        for name in ("QUICK_JOB_SECONDS", "FIRST_SLICE_SECONDS"):
            monkeypatch.setattr(jobs, name, _NEVER)

    def _post(self, job, kind, value=None):
        self.messages.append((job, kind, [value]))

    def run_here(self, job):
        """Run a job to its end on this thread. Its messages wait."""
        self.waiting.remove(job)
        jobs._run_job(job, self._executor)

    def run_on_thread(self, job):
        """Run a job to its end on a worker.

        Whatever starts meanwhile is run too, since the job may be waiting for it.
        """
        earlier = [move.args for move in self.moves]
        self.waiting.remove(job)
        self._start_thread(job)
        while job.thread.is_alive():
            QApplication.processEvents()
            for move in [each for each in self.moves if each.args not in earlier][:1]:
                move()
            job.thread.join(0.002)

    def deliver(self, job):
        """Deliver a job's oldest message."""
        at = next(at for at, message in enumerate(self.messages) if message[0] is job)
        self._executor.deliver(*self.messages.pop(at))

    def fire(self, timer):
        timer.stop()
        timer.timeout.emit()

    @property
    def moves(self):
        """The events that can happen next, each as a function that makes it happen."""
        self._timers = {x: None for x in self._timers if isValid(x) and x.isActive()}
        return [
            *(partial(self.run_on_thread, job) for job in self.waiting),
            *(partial(self.deliver, job) for job, _, _ in self.messages),
            *(partial(self.fire, timer) for timer in self._timers),
        ]

    def finish(self):
        while moves := self.moves:
            moves[0]()
