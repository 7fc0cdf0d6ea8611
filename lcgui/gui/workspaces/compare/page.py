"""What Compare's pages share: keeping up with the state while in sight, and export."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from lcgui.core.document import Document
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import label
from lcgui.gui.widgets.files import choose_target
from lcgui.gui.widgets.theme import class_colour, look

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

    def __init__(self, state: State, writes: Writes) -> None:
        super().__init__()
        self._state, self._writes = state, writes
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

    def tables(self) -> Callable[[], list[Table]] | None:
        if not self.has_table:
            return None
        table = self._table()
        return lambda: [table()]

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

        self._writes.start(path, work)
