"""Makes Ctrl+C stop a command at once, even while numba compiles."""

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
    """Raise `KeyboardInterrupt`, or exit at once if numba is compiling.

    The compiler swallows that exception, or crashes on it. No kernel compiles while a file is being
    written, so exiting then leaves nothing behind.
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
