"""A reliability diagram, for kept runs and for final tests."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStackedWidget

from lcgui.core.comparing.calibration import OBSERVED, Calibration, why_missing
from lcgui.gui.widgets.empty_page import EmptyPage
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.theme import look

TIP = "Show whether the probabilities can be trusted."

Series = tuple[Calibration | None, QColor, str, str]
"""A calibration with its line's colour, name and full name."""


class ReliabilityDiagram(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        tip = "If the probabilities are right, the dots lie near the diagonal."
        self.plot = Plot("Calibration", tip, digits=2)
        for side in ("left", "bottom"):  # the room for the dots' numbers gets no ticks
            self.plot.item.getAxis(side).setTicks([[(at / 5, f"{at / 5:g}") for at in range(6)]])
        self.empty = EmptyPage()
        self.addWidget(self.plot)
        self.addWidget(self.empty)

    def show_series(self, part: str, whose: str, series: Sequence[Series]) -> None:
        """Draw those that have probabilities. If none has, say why.

        `part` names the samples, such as "Test", and `whose` the class.
        """
        drawn = [bins for bins, _, _, _ in series if bins and bins.counts]
        self.setCurrentWidget(self.plot if drawn else self.empty)
        self.empty.hint.setText(why_missing(series[0][0]) if series else "")
        lines = [
            Line(
                np.array(bins.predicted), np.array(bins.observed), colour, name, label=full,
                counts=np.array(bins.counts),
            )
            for bins, colour, name, full in series
            if bins and bins.counts
        ]  # fmt: skip
        axes = {bins.axis for bins in drawn}
        across = axes.pop() if len(axes) == 1 else "probability or share of the vote"
        self.plot.describe(f"{part} calibration", remark="dot size: samples")
        self.plot.name_axes(f"{across} for {whose}", OBSERVED)
        self.plot.set_axes((-0.05, 1.05), (-0.08, 1.08))
        ends = np.array([0.0, 1.0])
        diagonal = Line(ends, ends, look.colours.faint, dashed=True, label="perfect calibration")
        self.plot.show_lines([diagonal, *lines])
