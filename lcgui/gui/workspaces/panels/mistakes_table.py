"""A table of mistakes: each one's name, classes, score and values."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Signal

from lcgui.core.base.words import shortened
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.gui.widgets.table import LazyRows, ModelIndex, TextTable


class MistakesTable(TextTable):
    picked = Signal(int)
    opened = Signal(int)
    """Sent with a mistake's place when it is selected, and when it is double-clicked."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "The most confident mistake is first. Double-click one to see why.")
        self.align_left()
        self.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.selectionModel().currentRowChanged.connect(self._pick)
        self.activated.connect(lambda at: self.opened.emit(at.row()))

    def _pick(self, index: ModelIndex) -> None:
        if index.isValid():
            self.picked.emit(index.row())

    def show_mistakes(
        self, count: int, make: Callable[[int], Mistake], names: Sequence[str]
    ) -> None:
        """List `count` mistakes. Each is made when it is shown. `names` are the classes' names."""

        def cells(place: int) -> list[str]:
            each = make(place)
            values = (shortened(value, 60) for value in each.values.values())
            return [each.name, names[each.actual], names[each.predicted], each.confidence, *values]

        columns = list(make(0).values) if count else []
        header = ["sample", "true class", "predicted", "score", *columns]
        self.show_rows(header, LazyRows(np.arange(count), cells), user_names=columns)
