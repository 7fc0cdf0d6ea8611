"""What the commands print. Users' text is never read as markup or as terminal escapes."""

import errno
import io
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from lcgui.core.base import platforms
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.base.time_left import TimeLeft

T = TypeVar("T")

warned: list[str] = []
"""The warnings that the running command has printed, for its JSON."""


def prepare_streams() -> None:
    """Make standard output and error able to print any character.

    Windows would give a pipe or a file its old code page, which has no λ.
    """
    unicode = platforms.WINDOWS and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if unicode else None, errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    """Whether an error means that the reader closed the pipe. Windows reports that as EINVAL."""
    invalid = platforms.WINDOWS and error.errno == errno.EINVAL and error.filename is None
    return invalid or isinstance(error, BrokenPipeError)


def escape_controls(text: object) -> str:
    """Return the text with its control characters escaped."""
    text = str(text)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def say(*lines: str) -> None:
    for line in lines:
        print(escape_controls(line))


def warn(*messages: str) -> None:
    warned.extend(messages)
    for message in messages:
        print(f"lcgui: {escape_controls(message)}", file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    try:  # looking for NaN first would take seconds over a million rows
        text = json.dumps(result, allow_nan=False)
    except ValueError:
        text = json.dumps(nan_to_none(result), allow_nan=False)
    print(text)


def nan_to_none(value: Any) -> Any:
    """Replace NaN and infinity with None at any depth, since JSON has neither."""
    if isinstance(value, dict):
        return {key: nan_to_none(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [nan_to_none(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print a table. The first `left` columns are aligned left, and the others right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, name in enumerate(header):
        justify: Any = "left" if index < left else "right"
        table.add_column(Text(escape_controls(name)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(escape_controls(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:  # rich would answer a closed pipe with an exit of its own
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def wait(task: Task[T]) -> T:
    with progress_bar() as show:
        return finish(task, show)


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yield a function that shows progress, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    row, time_left = bar.add_task("", total=None), TimeLeft()

    def show(now: Progress) -> None:
        parts = time_left.added_to(now).time_left, escape_controls(now.what)
        what = "  ".join(filter(None, parts))[: max(bar.console.width - 28, 0)]
        bar.update(row, description=what, completed=now.done, total=now.total or None)

    with bar:
        yield show
