"""Running a generator in another process, so that a long call into a library can be cancelled.

Cancelling ends the process. One that has finished waits a while for the next call, since starting
takes a second. Only these two processes write to the pipes between them.
"""

import os
import pickle
import subprocess
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from lcgui.core.base import processes
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import SLICE_SECONDS

T = TypeVar("T")
_PROGRAM = f"from {__name__} import serve; serve()"
_IDLE_SECONDS = 120
_ENDED = "The job ended unexpectedly. The computer may have run out of memory."


class _Child:
    """A process, and the thread that passes it each call and collects the replies."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        try:
            self.process = processes.start(
                _PROGRAM, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
            )
        except OSError as error:
            raise LcguiError(f"Training could not start: {error.strerror or error}.") from error
        self.calls: SimpleQueue[object] = SimpleQueue()
        self.replies: SimpleQueue[object] = SimpleQueue()
        threading.Thread(target=self._relay, name="lcgui-child", daemon=True).start()

    def _relay(self) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self.process:
            while call := self._next_call():
                _send(call, self.process.stdin)
                del call  # it holds the samples
                while not isinstance(reply := pickle.load(self.process.stdout), Exception):
                    self.replies.put(reply)
                self.replies.put(reply)
        self.replies.put(LcguiError(_ENDED))

    def _next_call(self) -> object:
        """Wait for a call. Return None if the process should end, and so free its memory."""
        while True:
            with suppress(Empty):
                return self.calls.get(timeout=_IDLE_SECONDS)
            with suppress(ValueError):  # it has just been taken
                _idle.remove(self)
                return None

    def end(self) -> None:
        self.process.kill()
        self.calls.put(None)


serving = False
"""Whether this process is a child."""
_idle: list[_Child] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def items(function: Callable[..., Iterator[T]], *arguments: Any) -> Generator[T | None, None, None]:
    """Yield the items of a module's generator, and None for each slice of time with no item."""
    try:
        child = _idle.pop()
    except IndexError:
        child = _Child()
    reply: Any = None
    try:
        child.calls.put((function, arguments))
        while True:
            try:
                reply = child.replies.get(timeout=SLICE_SECONDS)
            except Empty:
                reply = None
            if isinstance(reply, StopIteration):
                return
            if isinstance(reply, Exception):
                raise reply
            yield reply
    finally:
        if isinstance(reply, StopIteration):
            _idle.append(child)
        else:
            child.end()


def _send(value: object, pipe: IO[bytes]) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """Answer calls until the parent is gone. This runs in the child process."""
    global serving
    serving = True
    calls, replies = (open(os.dup(at), how) for at, how in enumerate(("rb", "wb")))  # noqa: PTH123, SIM115
    for at in (0, 1):  # so that no library reaches the pipes
        os.dup2(os.open(os.devnull, os.O_RDWR), at)

    def answer(function: Callable[..., Iterator[object]], arguments: tuple[Any, ...]) -> None:
        try:
            for item in function(*arguments):
                _send(item, replies)
            _send(StopIteration(), replies)
        except Exception as error:
            _send(error, replies)

    try:
        while True:
            threading.Thread(target=answer, args=pickle.load(calls), daemon=True).start()
    finally:
        os._exit(0)
