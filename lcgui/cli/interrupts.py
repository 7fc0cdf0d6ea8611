"""Ctrl+C that works during numba's first compile too."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from lcgui.cli.output import warn

INTERRUPTED = 130


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _interrupt(*_: object) -> None:
    """The compiler swallows `KeyboardInterrupt`, or crashes on it, and cannot be waited for.

    No kernel compiles while a file is being written, so leaving at once then leaves nothing behind.
    """
    if not any(
        frame.f_globals.get("__name__", "").startswith("numba.")
        for top in sys._current_frames().values()
        for frame, _ in traceback.walk_stack(top)
    ):
        raise KeyboardInterrupt
    if sys.stderr.isatty():
        from rich.console import Console

        console = Console(stderr=True)  # the progress bar has hidden the cursor
        console.show_cursor()
        console.line()
    warn("Interrupted.")
    os._exit(INTERRUPTED)
