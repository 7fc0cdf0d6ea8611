"""One run's confusion matrix, and its scores class by class."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QFrame, QStackedWidget

from lcgui.core.data import scores
from lcgui.gui.widgets.basic import ElidedLabel, Segmented, column, described, row, set_role
from lcgui.gui.widgets.confusion import ConfusionMatrix
from lcgui.gui.widgets.table import TextTable

_VIEWS = {"matrix": "Confusion matrix", "classes": "Per class"}
_TIPS = {"matrix": "Point at a cell to read it.", "classes": "The scores of each class."}


class ConfusionPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        set_role(self, "card")
        self.matrix = described(ConfusionMatrix(), "Confusion matrix", _TIPS["matrix"])
        self.classes = TextTable("Scores per class", _TIPS["classes"])
        stack = QStackedWidget()
        stack.addWidget(self.matrix)
        stack.addWidget(self.classes)
        self.view = Segmented("view", _VIEWS, _TIPS)
        self.view.show_value("matrix")
        self.view.chosen.connect(lambda name: stack.setCurrentIndex(list(_VIEWS).index(name)))
        self.run_title = ElidedLabel()
        column(row(self.view, (self.run_title, 1)), (stack, 1), on=self, margin=10, spacing=4)

    def show_counts(
        self, run_title: str, counts: np.ndarray, codes: Sequence[int], names: Sequence[str]
    ) -> None:
        """Show the classes in `codes`. `counts` and `names` cover every class."""
        self.run_title.show_text(run_title, "muted")
        self.matrix.show_counts(counts, codes, names)
        actual = counts.sum(1)
        values = scores.per_class(counts.diagonal(), counts.sum(0), actual)
        self.classes.show_rows(
            ["class", *(scores.TITLES[name] for name in values), "samples"],
            [
                [names[at], *(scores.shown(row[at]) for row in values.values()), f"{actual[at]:,}"]
                for at in codes
            ],
            codes,
        )
