"""The live plots: against the model's axis, or else against one of its settings."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from lcgui.core.data import scores
from lcgui.core.learning.declaration import Axis
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import TRAIN, VALIDATION, Run
from lcgui.gui.controllers.along_setting import AlongSetting
from lcgui.gui.controllers.playback import Playback
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import column, described
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.theme import class_colour, look

REDRAW_MS = 90
"""The least time between two redraws. During a drag, the canvas gets the frames in between."""
_NO_AXIS = Axis("", "", "Accuracy", curve="accuracy", log=False)
_PARTS = ("training", "validation")


class CurvesPanel(QWidget):
    def __init__(self, state: State, training: Training, playback: Playback) -> None:
        super().__init__()
        self._state, self._training, self._playback = state, training, playback
        self._along = AlongSetting(state, training)
        tip = "Point at the plot to read its values, or click to go to that step. "
        tip += "Click the horizontal axis to make it linear or logarithmic. "
        tip += "Faint lines are from your previous settings."
        self.top, self.bottom = Plot("Loss", tip), Plot("Scores", tip)
        tip = "Also show accuracy, and the scores of the training samples."
        self.all_curves = described(QCheckBox("all curves"), "All curves", tip)
        self.all_curves.clicked.connect(lambda shown: state.set_view(all_curves=shown))
        self.bottom.add_to_heading(self.all_curves)
        column(self.top, self.bottom, on=self, spacing=7)
        for plot in (self.top, self.bottom):
            plot.picked.connect(self._pick)
            plot.gesture.connect(state.set_gesture_active)
            plot.switches_axis = True
            plot.axis_clicked.connect(self.switch_axis)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._drawn: tuple[object, ...] = (None,) * 5
        self._stale = False
        self._redraw_timer = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self._redraw_timer.timeout.connect(self._redraw_if_stale)
        for signal in (
            training.run_changed,
            self._along.changed,
            state.view_changed,
            state.presenting_changed,
            look.changed,
        ):
            signal.connect(self._request_redraw)

    def _pick(self, x: float) -> None:
        if self._along.name:
            self._along.choose(x)
        else:
            self._playback.seek(round(x))

    def switch_axis(self) -> None:
        self._state.set_view(linear_axis=not self._state.view.linear_axis)

    def showEvent(self, event: QShowEvent) -> None:
        self._request_redraw()

    def _request_redraw(self) -> None:
        self.top.setVisible(self._state.shows_control("loss"))
        self.bottom.setVisible(self._state.shows_control("scores"))
        self.all_curves.setVisible(self._state.shows_control("panels"))
        self.all_curves.setFixedHeight(look.px(18))
        self.all_curves.setChecked(self._state.view.all_curves)
        self._stale = True
        if not self._redraw_timer.isActive() or self._training.run is None:
            self._redraw_if_stale()

    def _redraw_if_stale(self) -> None:
        if not (self._stale and self.isVisible()):
            return
        self._stale = False
        run, previous = self._training.run, self._training.previous
        view = self._state.view
        mark: tuple[Any, ...] = (self._training.step,)
        if self._along.name and run is not None:
            run, previous, mark = self._along.plotted(run), None, self._along.mark(run)
        drawn = (run and run.curves, previous, look.colours, view.linear_axis, view.all_curves)
        if not all(map(operator.is_, drawn, self._drawn)):
            self._drawn = drawn
            self._draw(run, previous)
        for plot in (self.top, self.bottom):
            plot.mark(*mark)
        if run is not None:
            self._redraw_timer.start()

    def _draw(self, run: Run | None, previous: Run | None) -> None:
        kind = learner(self._state.document.settings.model)
        axis = kind.axis or replace(_NO_AXIS, label=kind.plotted, log=bool(kind.plotted))
        title = axis.plot
        if run is None or not np.isfinite(run.curves["accuracy"]).any():
            for plot, text in ((self.top, title), (self.bottom, "Scores")):
                plot.describe(text)
                plot.set_axes((0, 1), (0, 1))
                plot.show_lines([])
            return
        end = (
            run.steps[-1]
            if run.status != "running" or kind.steps_are_settings
            else kind.last_step(run.settings)
        )
        x = (float(run.steps[0]), float(max(end, run.steps[0] + 1))) if kind.axis else (0.5, 1.5)
        if kind.plotted:
            x = self._along.span(run)
        parts = (TRAIN, VALIDATION) if len(run.problem.validation) else (TRAIN,)
        ink, accent = look.colours.muted, look.colours.accent
        if axis.series:
            upper = [
                Line(run.steps, run.curves[name][:, TRAIN], colour, text, dots=len(run.steps) <= 40)
                for (name, text), colour in zip(axis.series, (accent, ink), strict=True)
            ]
        else:
            upper = _faint(previous, axis.curve, ink, parts)
            upper += _curves(run, axis.curve, parts, (ink, accent), _PARTS)
        everything = self._state.view.all_curves
        parts = parts if everything else parts[-1:]
        # Not the colours of the first four classes, which the canvas shows beside the plot.
        colours = {
            "precision": class_colour(4), "recall": class_colour(5), "f1": QColor(look.colours.ink),
        }  # fmt: skip
        lower = _faint(previous, "f1", colours["f1"], parts)
        if everything and axis.curve != "accuracy":
            colours = {"accuracy": QColor(accent), **colours}
        for name, colour in colours.items():
            lower += _curves(run, name, parts, [colour] * 2, [scores.TITLES[name]] * 2)

        positive, names = run.problem.positive, run.problem.data.class_names
        heading = f"{_PARTS[parts[0]].title()} scores"
        self.bottom.describe("Training / validation (dashed)" if parts[1:] else heading)
        remark = "○ = many tied votes" * bool(run.has_many_ties().any())
        x_name = axis.label.removesuffix(" =")
        automatic = kind.plotted and getattr(run.settings, kind.plotted) is None
        read_out = ("", f"far left: {x_name} auto") if automatic else (x_name, remark)
        self.top.describe(title + " (lower is better)" * (title == "Loss"), *read_out)
        self.top.name_axes(x_name, scores.TITLES.get(axis.curve, title.lower()))
        of = "mean over classes" if positive is None else f"class {names[positive]}"
        self.bottom.name_axes(x_name, f"score, {of}")
        random_start = kind.layered or ("init" in kind.params and run.settings.init == "random")
        for plot, lines, is_score in (
            (self.top, upper, axis.curve in scores.SCORES),
            (self.bottom, lower, True),
        ):
            y, log_y = _range(lines, is_score, random_start or not axis.gradual)
            log_x = axis.log and not self._state.view.linear_axis
            plot.set_axes(x, y, log_x=log_x, log_y=log_y, whole_x=not kind.plotted)
            plot.fades_ahead = not (kind.steps_are_settings or kind.plotted)
            plot.show_lines(lines)


def _curves(
    run: Run, name: str, parts: Sequence[int], colours: Sequence, names: Sequence[str]
) -> list[Line]:
    """Return a curve's line for each part. Beside training, validation is dashed."""
    dots = learner(run.settings.model).axis is None
    return [
        Line(
            run.steps,
            run.curves[name][:, part],
            colours[part],
            names[part],
            part != parts[0],
            dots=dots,
            label=_PARTS[part] if names[part] in _PARTS else f"{names[part]}, {_PARTS[part]}",
            ringed=run.has_many_ties()[:, part] if name == "accuracy" else None,
        )
        for part in parts
        # kNN scores its validation rows first, so the training column may be yet to come.
        if run.status != "running"
        or part == VALIDATION
        or np.isfinite(run.curves["accuracy"][0, part])
    ]


def _faint(run: Run | None, name: str, colour: QColor | str, parts: Sequence[int]) -> list[Line]:
    """Return the previous run's curves as faint lines."""
    if run is None or name not in run.curves:
        return []
    return [Line(run.steps, run.curves[name][:, part], colour, faint=True) for part in parts]


def _range(lines: list[Line], is_score: bool, with_start: bool) -> tuple[tuple[float, float], bool]:
    """Return a y range, and whether it should be logarithmic.

    The range stays the same when the curves shift a little.
    """
    # Skip the score of the zero weights at the start, which would flatten the rest.
    skip = is_score and not with_start and lines[-1].x[0] == 0 and len(lines[-1].x) > 1
    values = np.concatenate([line.y[int(skip) :] for line in lines if not line.faint])
    values = values[np.isfinite(values)]
    if not len(values):
        return (0, 1), False
    if is_score:
        return (min(np.floor(values.min() * 5) / 5, 0.8), 1), False
    low, high = float(values.min()), float(values.max())
    start = next(line.y[0] for line in lines if not line.faint)
    if high > 30 * start > 0 or start > max(10 * low, 3):
        return (max(low, start / 1000, 0.001), min(high, 1e300)), True
    return (0, high or 1), False
