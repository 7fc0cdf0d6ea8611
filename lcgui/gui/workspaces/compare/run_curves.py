"""A plot of the selected runs' curves."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtWidgets import QFrame

from lcgui.core.comparing.kept import RunRecord
from lcgui.core.data import scores
from lcgui.core.learning import registry
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.learning.settings import PARAMS
from lcgui.gui.widgets.basic import column, label, row, set_role
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.term_choice import TermChoice
from lcgui.gui.workspaces.compare.page import score_range, series_colour


class RunCurvesPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        set_role(self, "card")
        self._results: Mapping[int, RunRecord] = {}
        self.labels: Mapping[int, str] = {}
        """The runs' full names, by index."""
        self._wanted = ""
        self.curve = TermChoice("Curve", "Choose what to plot.")
        self.curve.chosen.connect(self._choose)
        self.plot = Plot("Curves", "Strong lines are for validation, and faint lines for training.")
        self.note = label(role="muted", wrap=True)
        column(row((self.curve, 1), None), (self.plot, 1), self.note, on=self, margin=10, spacing=6)

    def _choose(self, name: str) -> None:
        self._wanted = name
        self.show_results(self._results)

    def show_results(self, results: Mapping[int, RunRecord]) -> None:
        """Show the results, which are keyed by the index of their run.

        The first decides the x axis. Runs over k cannot share an axis with other runs.
        """
        self._results = results
        first = next(iter(results.values()))
        axis = registry.learner(first.settings.model).axis
        names = [name for name in scores.TITLES if name in first.curves]
        name = self._wanted if self._wanted in names else first.evaluation.main_score
        self.curve.offer({name: scores.TITLES[name] for name in names})
        self.curve.show_value(name)
        lines, others = [], []
        for index, result in sorted(results.items()):
            alike = axis is not None and registry.learner(result.settings.model).axis == axis
            if not (alike and name in result.curves and len(result.steps)):
                others.append(str(index + 1))
                continue
            colour, curve = series_colour(index), result.curves[name]
            if result.held_out:
                lines.append(Line(result.steps, curve[:, TRAIN], colour, faint=True))
            shown = curve[:, VALIDATION if result.held_out else TRAIN]
            full = self.labels.get(index, "")
            lines.append(Line(result.steps, shown, colour, f"run {index + 1}", label=full))
        across = PARAMS[axis.setting].title if axis else ""
        self.plot.describe(scores.TITLES[name] + (across and f" against {across}"), across)
        part = "validation" if first.held_out else "training"
        self.plot.name_axes(across, f"{part} {scores.TITLES[name]}")
        if axis and lines:
            steps = np.concatenate([line.x for line in lines])
            ends = _range(lines, name == "loss")
            self.plot.set_axes((steps.min(), steps.max()), ends, log_x=axis.log, whole_x=True)
        self.plot.show_lines(lines)
        self.setVisible(bool(lines))
        left_out = f" This plot cannot show run {', '.join(others)}." if others else ""
        self.note.setText(
            ("Faint lines are for training samples." if first.held_out else "") + left_out
        )


def _range(lines: list[Line], loss: bool) -> tuple[float, float]:
    """Return a y range in which a diverged run, or the score at zero weights, flattens no curve."""
    values = np.concatenate([line.y[int(line.x[0] == 0 and not loss) :] for line in lines])
    if not loss:
        return score_range(values)
    starts = np.nan_to_num([line.y[0] for line in lines])
    return 0, min(np.nan_to_num(values).max(), 3 * starts.max()) or 1
