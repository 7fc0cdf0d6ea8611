"""Writes every file that the window saves. No write cancels another, or replaces an input."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.project.own_files import refuse_input
from lcgui.gui.controllers.jobs import executor
from lcgui.gui.controllers.state import State


@dataclass(frozen=True, eq=False)
class _Write:
    path: Path
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[LcguiError], object]
    cleanup: Callable[[], object]
    is_project: bool


class Writes(QObject):
    """Queues the writes by suffix, so that the file asked for last is written last."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self._queues: dict[str, list[_Write]] = {}
        self._waiting: list[tuple[str | None, Callable[[], object]]] = []

    def start(
        self,
        path: Path,
        work: Callable[[], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[LcguiError], object] | None = None,
        cleanup: Callable[[], object] = lambda: None,
        is_project: bool = False,
    ) -> None:
        """Queue `work`, which writes `path` on a worker.

        With no `done`, the status bar says that the file was written. `cleanup` is called however
        the write ends, even if it is cancelled. Only a project may replace a project file that this
        window has open.
        """
        write = _Write(
            path,
            work,
            done or (lambda _: self._state.status_message.emit(f"Wrote {path}.")),
            failed or (lambda error: executor().unhandled_error.emit(str(error))),
            cleanup,
            is_project,
        )
        queue = self._queues.setdefault(path.suffix.lower(), [])
        queue.append(write)
        if len(queue) == 1:
            self._begin(write)

    def start_table(self, path: Path, table: Callable[[], tuple[Any, Any]]) -> None:
        """Queue a CSV file. `table` makes its header and rows on the worker."""

        def work() -> None:
            from lcgui.core.formats.export import write_table

            write_table(path, *table())

        self.start(path, work)

    def busy(self, suffix: str | None = None) -> bool:
        return bool(self._queues if suffix is None else suffix in self._queues)

    def after(self, then: Callable[[], object], suffix: str | None = None) -> None:
        """Call `then` once all files, or all with one suffix, are written.

        If one of those writes fails or is cancelled, `then` is not called.
        """
        if self.busy(suffix):
            self._waiting.append((suffix, then))
        else:
            then()

    def _begin(self, write: _Write) -> None:
        activity = self._state.new_activity()
        activity.may_prompt = False  # quitting waits for it

        def ended(succeeded: bool, callback: Callable[[Any], object], value: Any = None) -> None:
            activity.deleteLater()
            write.cleanup()
            kind = write.path.suffix.lower()
            self._queues[kind].pop(0)
            if self._queues[kind]:
                self._begin(self._queues[kind][0])
            else:
                del self._queues[kind]
            if not succeeded:
                self._waiting = [each for each in self._waiting if each[0] not in (kind, None)]
            callback(value)
            waiting, self._waiting = self._waiting, []
            for suffix, then in waiting:
                self.after(then, suffix)

        stopped = f"Stopped writing {write.path.name}."
        activity.cancelled.connect(partial(ended, False, self._state.status_message.emit, stopped))
        activity.start(
            f"Writing {write.path.name}",
            partial(
                _checked_write, write, self._state.work.inputs, self._state.work.save_state.paths
            ),
            partial(ended, True, write.done),
            partial(ended, False, write.failed),
        )


def _checked_write(write: _Write, inputs: set[Path], projects: set[Path]) -> Task[Any]:
    if not write.is_project and any(files.same(write.path, project) for project in projects):
        raise LcguiError(f"{write.path.name} is your project. Choose another name for this file.")
    refuse_input(write.path, inputs)
    result = write.work()
    return (yield from result) if isinstance(result, Generator) else result
