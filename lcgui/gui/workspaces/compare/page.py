"""The base of Compare's pages. A page refreshes while it is visible, and exports its table."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QWidget

from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.files import choose_target
from lcgui.gui.widgets.term_choice import TermChoice
from lcgui.gui.widgets.theme import class_colour, look

ExportTable = tuple[list[str], list[list[Any]]]


def series_colour(number: int) -> QColor:
    """Return the colour of a run or a curve. The first ones are those that classes rarely use."""
    return class_colour((4, 5, 6, 7, 8, 9, 0, 1, 2, 3)[number % 10])


def score_range(values: np.ndarray) -> tuple[float, float]:
    """Return the ends of an axis of scores, with space for a label at 1 but for none above it."""
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    margin = max(0.06 * (high - low), 0.005)
    return low - margin, min(high + margin, 1 + 0.06 * (high - low + margin))


class ScoreChoice(TermChoice):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, {name: scores.TITLES[name] for name in scores.ALL})
        self._default = ""

    def follow(self, data: Dataset) -> None:
        """Show the data's usual score, if that has changed. Otherwise the user's choice stays."""
        if (default := scores.main_score(data.counts)) != self._default:
            self._default = default
            self.show_value(default)


class ComparePage(QWidget):
    redrawn = Signal()
    """Sent after the page has been redrawn."""
    file_name = ""

    def __init__(self, state: State, writes: Writes) -> None:
        super().__init__()
        self._state, self._writes = state, writes
        state.changed.connect(self._on_document_changed)
        for signal in (state.presenting_changed, look.changed):
            signal.connect(self.refresh)

    def _on_document_changed(self, before: Document) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Redraw the page, unless it is hidden. A hidden page then does not slow Explore down."""
        if self.isVisible():
            self._draw()
            self.redrawn.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _draw(self) -> None:
        raise NotImplementedError

    @property
    def has_table(self) -> bool:
        raise NotImplementedError

    def _table(self) -> Callable[[], ExportTable]:
        """Return a function that makes the table. A worker calls it."""
        raise NotImplementedError

    def tables(self) -> Callable[[], list[ExportTable]] | None:
        if not self.has_table:
            return None
        table = self._table()
        return lambda: [table()]

    def export(self) -> None:
        choose_target(
            self, "Export the table", self.file_name, {"csv": "CSV table"}, self.write_csv
        )

    def write_csv(self, path: Path) -> None:
        if self.has_table:
            self._writes.start_table(path, self._table())
