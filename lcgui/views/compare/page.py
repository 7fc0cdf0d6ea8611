"""What Compare's pages share: keeping up with the state while in sight, a job, and export."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QSpinBox, QWidget

from lcgui.core.document import Document
from lcgui.core.errors import LcguiError
from lcgui.core.tasks import Progress, Task, relay
from lcgui.state import State
from lcgui.theme import class_colour, look
from lcgui.widgets.basic import button, label, set_role
from lcgui.widgets.files import choose_target

Table = tuple[list[str], list[list[Any]]]


def series_colour(number: int) -> QColor:
    """For runs and curves. They start where few data sets' classes reach."""
    return class_colour((4, 5, 6, 7, 8, 9, 0, 1, 2, 3)[number % 10])


def score_range(values: np.ndarray) -> tuple[float, float]:
    """The ends of an axis of scores, with room for a label at 1 but for none above it."""
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    room = max(0.06 * (high - low), 0.005)
    return low - room, min(high + room, 1 + 0.06 * (high - low + room))


def hint() -> QLabel:
    """A label to stand in the middle of a panel that has nothing to show yet."""
    widget = label(role="muted", wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


class Page(QWidget):
    shown = Signal()
    """The page was drawn anew."""
    file_name = ""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._writing = state.new_activity()
        state.changed.connect(self._follow)
        for signal in (state.presenting_changed, look.changed):
            signal.connect(self.refresh)

    def _follow(self, before: Document) -> None:
        self.refresh()

    def refresh(self) -> None:
        """A hidden page does nothing, so that it costs Explore no time."""
        if self.isVisible():
            self._draw()
            self.shown.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _draw(self) -> None:
        raise NotImplementedError

    @property
    def has_table(self) -> bool:
        raise NotImplementedError

    def _table(self) -> Callable[[], Table]:
        """What makes the table, on a worker."""
        raise NotImplementedError

    def export(self) -> None:
        choose_target(
            self, "Export the table", self.file_name, {"csv": "CSV table"}, self.write_csv
        )

    def write_csv(self, path: Path) -> None:
        if not self.has_table:
            return
        table = self._table()

        def work() -> None:
            from lcgui.core.formats.export import write_table

            write_table(path, *table())

        self._writing.start(f"Writing {path.name}", work, lambda _: self._written(path))

    def _written(self, path: Path) -> None:
        self._state.noticed.emit(f"Wrote {path}.")


class JobPage(Page):
    """A page with one long job. What the job has finished stays when it is cancelled."""

    outlives_data = False
    """Whether a finished result stays on show, with a note, when other data is opened."""

    def __init__(self, state: State, title: str, tip: str) -> None:
        super().__init__(state)
        self._title = title
        self.result: Any = None
        self.problem = ""
        """Why the job failed."""
        self._asked: object = None
        self._latest: list[Any] = [None]
        self.activity = state.new_activity()
        self.activity.changed.connect(self._advance)
        self.go = button(title, tip, self._toggle, "primary")

    def _request(self) -> tuple[object, Callable[[], Task[Any]], bool]:
        """From the controls: a key that tells requests apart, the job, and whether it is quick."""
        raise NotImplementedError

    def _show(self, note: str) -> None:
        """Draw `result`. `note` says what is amiss, if anything is."""
        raise NotImplementedError

    @property
    def has_table(self) -> bool:
        return self.result is not None

    def _table(self) -> Callable[[], Table]:
        return self.result.table

    def _toggle(self) -> None:
        if self.activity.busy:
            self.activity.cancel()
            return
        # A click on a button takes no focus, so a field that is being typed in must be told.
        for field in self.findChildren(QLineEdit):
            field.editingFinished.emit()
        for box in self.findChildren(QSpinBox):
            box.interpretText()
        self.start()

    def start(self) -> None:
        try:
            self._asked, work, _ = self._request()
        except LcguiError:
            return  # `_draw` shows why
        # A box for each job, so that one that is winding down cannot write into its successor's.
        latest = self._latest = [None]
        self.problem, self.result = "", None
        self.activity.start(self._title, partial(_watched, work, latest), self._finish, self._fail)
        self.refresh()

    def _draw(self) -> None:
        note, allowed, current = self.problem, True, self.result is not None
        try:
            key, _, quick = self._request()
        except LcguiError as error:
            note, allowed = str(error), False
        else:
            if key != self._asked and quick:
                self.start()
                return
            if key != self._asked:
                note = "The data or the settings have changed since." if self.result else ""
                current = False
        busy = self.activity.busy
        self.go.setText("Cancel" if busy else self._title)
        self.go.setAccessibleName(self.go.text())
        self.go.setEnabled(busy or allowed)
        set_role(self.go, "" if busy or current else "primary")
        self._show(note)

    def _advance(self) -> None:
        self.result = self._latest[0] or self.result
        if not self.activity.busy:
            self._latest = [None]
        self.refresh()

    def _finish(self, result: Any) -> None:
        self.result = result
        self.refresh()

    def _fail(self, error: LcguiError) -> None:
        self.result, self.problem = None, str(error)
        self.refresh()

    def _follow(self, before: Document) -> None:
        if self._state.document.data is not before.data:
            self._latest, self.problem = [None], ""
            if not self.outlives_data:
                self.result = self._asked = None
            self.activity.cancel()
        self.refresh()


def _watched(work: Callable[[], Task[Any]], latest: list[Any]) -> Task[Any]:
    def note(progress: Progress) -> Progress:
        latest[0] = progress.partial
        return replace(progress, partial=None)

    return relay(work(), note)
