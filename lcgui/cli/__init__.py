"""The command line. Nothing heavier than argparse loads until a command runs."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from lcgui.cli.arguments import parser
from lcgui.cli.help_text import COMMANDS
from lcgui.cli.interrupts import INTERRUPTED, prompt_interrupts
from lcgui.cli.output import is_closed_pipe, prepare_streams, wait, warn, warned
from lcgui.core.base.errors import LcguiError
from lcgui.core.kernels import jit_problem

__all__ = ["COMMANDS", "run"]

BAD_INPUT, PIPE_CLOSED = 2, 141


def run(argv: Sequence[str]) -> int:
    """Carry out a command, and return the exit status."""
    atexit.register(gc.freeze)  # collecting numba's objects on the way out takes 0.2 s
    prepare_streams()
    warned.clear()
    try:
        try:
            args, unknown = parser().parse_known_args(argv)
            if unknown:
                raise LcguiError(
                    f"unrecognized arguments: {' '.join(unknown)}. "
                    f"See `lcgui {args.command} --help`."
                )
            if problem := jit_problem():
                raise LcguiError(problem)
            with prompt_interrupts():
                command = import_module(f"{__name__}.{args.command}")
                from lcgui.core.features.weights import fetching

                fetching(partial(command.run, args), warn, wait)
        finally:
            sys.stdout.flush()
    except SystemExit as end:  # --help and --version
        return int(end.code or 0)
    except LcguiError as error:
        warn(str(error))
        return BAD_INPUT
    except MemoryError:
        warn("There is not enough memory for this. Use fewer samples or features.")
        return BAD_INPUT
    except KeyboardInterrupt:
        warn("Interrupted.")
        return INTERRUPTED
    except OSError as error:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if is_closed_pipe(error):
            return PIPE_CLOSED
        warn(f"{error.filename or 'Standard output'}: {error.strerror or error}.")
        return BAD_INPUT
    return 0
