"""`lcgui.explore`: the window on a program's arrays and model.

The window has a process of its own, so that it shares no Qt, GIL or crash with a notebook. The
caller's thread answers for the model. Only these two processes write to the pipes between them.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import partial
from typing import IO, Any

from lcgui import system
from lcgui.core.base import processes
from lcgui.core.base.errors import LcguiError
from lcgui.core.document.opening import given_document
from lcgui.core.formats.arrays.in_memory import dataset_of
from lcgui.core.kernels import jit_problem
from lcgui.core.learning.external_client import ExternalLearner
from lcgui.core.learning.external_model import ExternalModelError
from lcgui.core.learning.external_server import ModelRequest, ModelServer

_PROGRAM = "from lcgui.exploring import show; show()"


def explore(X: Any = None, y: Any = None, model: Any = None) -> None:
    """Open the window on samples `X` with labels `y`, and return when it is closed.

    `model` is any object with `fit(X, y)` and `predict(X)`. Copies of it are fitted, and on two
    features it is shown beside lcgui's kNN, with stripes where they disagree. With no data, the
    window opens on its example.
    """
    data = None if X is None and y is None else dataset_of(X, y)
    about = data.classes if data else (), getattr(X, "columns", ())
    server = None if model is None else ModelServer(model, *about, partial(print, file=sys.stderr))
    if problem := jit_problem() or system.display_problem() or system.library_problem():
        raise LcguiError(f"The window cannot open: {problem}")
    # In a session or console of its own, the window and its work outlive an interrupted cell.
    with processes.start(
        _PROGRAM, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as window:
        assert window.stdin and window.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), window.stdin:
            _send((data, server and server.card), window.stdin)
            while True:
                request = pickle.load(window.stdout)
                _send(server and server.answer(request), window.stdin)
    if window.returncode:
        raise LcguiError(f"The window ended unexpectedly, with the status {window.returncode}.")


def _send(value: Any, pipe: IO[bytes]) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def show() -> None:
    """Show the window. This runs in the child process."""
    answers, requests = (open(os.dup(at), how) for at, how in enumerate(("rb", "wb")))  # noqa: PTH123, SIM115
    for at in (0, 1):  # so that no library and no child process reaches the pipes
        os.dup2(os.open(os.devnull, os.O_RDWR), at)
    data, card = pickle.load(answers)

    def ask(request: ModelRequest) -> Any:
        try:
            _send(request, requests)
            return pickle.load(answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            return ExternalModelError(
                "Your model is gone: its Python has stopped, or was interrupted."
            )

    from lcgui.gui.application import startup

    if card is None:
        os._exit(startup.run(given_document(data)))
    learner = ExternalLearner(card, ask)
    with learner.offered():
        os._exit(startup.run(given_document(data, learner.name, card.k)))
