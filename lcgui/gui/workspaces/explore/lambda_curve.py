"""The Lambda panel, which plots accuracy against lambda.

The curve is computed between gestures. Dragging lambda does not need a new curve.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from lcgui.core.base.tasks import Progress
from lcgui.core.explaining.setting_curve import (
    LAMBDAS,
    SettingCurve,
    is_quick,
    nearest,
    setting_curve,
)
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import button, column, label
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.theme import look

DELAY_MS = 150


class LambdaPanel(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self.curve: SettingCurve | None = None
        """The latest curve, complete or partial. It is drawn faint once it is stale."""
        self._query: Query[SettingCurve] = Query(self, lambda _: self._refresh())
        self._wanted: object = None
        """The key of a slow curve that the user asked for."""
        self.plot = Plot("Accuracy against lambda", "Click or drag to set lambda.")
        self.plot.picked.connect(self._choose)
        self.plot.gesture.connect(state.set_gesture_active)
        self.caption = label(wrap=True)
        self.trace = button("Plot the curve", "Train once for each lambda.", self._on_trace_clicked)
        column((self.plot, 100), self.caption, self.trace, None, on=self, spacing=6)
        self._delay = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._delay.timeout.connect(self._start)
        for signal in (state.changed, state.gesture_ended, training.run_changed, look.changed):
            signal.connect(self._refresh)

    @property
    def _key(self) -> object:
        return self._training.problem, replace(self._state.document.settings, lam=0.0)

    def showEvent(self, event: object) -> None:
        self._refresh()

    def hideEvent(self, event: object) -> None:
        if self._query.key != self._wanted:
            self._query.stop()

    def _choose(self, lam: float) -> None:
        self._state.set_settings(lam=nearest(LAMBDAS, lam))

    def _on_trace_clicked(self) -> None:
        self._wanted = self._key
        self._refresh()

    def _refresh(self) -> None:
        if self._state.in_gesture and not (self.isVisible() or self._query.busy):
            return
        problem, settings = self._training.problem, self._state.document.settings
        if self._wanted != (key := self._key):
            self._wanted = None
        self._query.clear_unless(key)
        self._query.set_paused(self._state.in_gesture)
        if not self.isVisible():
            return
        hint = self._training.hint or self._query.error
        needs_click = (
            not hint and problem is not None and not (self._wanted or is_quick(problem, settings))
        )
        if needs_click:
            hint = f"The curve takes {len(LAMBDAS)} runs, which is slow on this data."
        if hint or problem is None:
            self.curve = None
        elif self._query.key is None:
            self._delay.start()
        self.caption.setText(hint)
        self.caption.setVisible(bool(hint))
        self.trace.setVisible(needs_click)
        self.plot.setVisible(not hint)
        self._draw()

    def _start(self) -> None:
        training = self._training
        ready = self.plot.isVisible() and training.finished and not self._state.in_gesture
        if ready and training.problem:
            work = partial(
                setting_curve, training.problem, self._state.document.settings, "lam", LAMBDAS
            )
            self._query.ask(self._key, work, self._show_curve, self._on_progress)

    def _on_progress(self, progress: Progress) -> None:
        self._show_curve(progress.partial)

    def _show_curve(self, curve: SettingCurve | None) -> None:
        self.curve = curve
        self._draw()

    def _draw(self) -> None:
        curve, run, colours = self.curve, self._training.run, look.colours
        lines, low, stale = [], 0.0, self._query.key is None
        if curve is not None:
            finished = self._training.finished and not stale
            if run is not None and finished and LAMBDAS[0] < run.settings.lam < LAMBDAS[-1]:
                curve = curve.through(run.settings.lam, run)
            parts = ((TRAIN, colours.muted, "training"), (VALIDATION, colours.accent, "validation"))
            lines = [
                Line(curve.values, y, colour, name, part == VALIDATION, stale, dots=True)
                for part, colour, name in parts
                if np.isfinite(y := curve.curves["accuracy"][:, part]).any()
            ]
            low = np.floor(np.nanmin(curve.curves["accuracy"], initial=0.9) * 10) / 10
        self.plot.describe(self.plot.title, "lambda", "training…" * (stale or self._query.busy))
        self.plot.name_axes("lambda", "accuracy")
        self.plot.set_axes((LAMBDAS[0], LAMBDAS[-1]), (low, 1), log_x=True)
        self.plot.show_lines(lines)
        lam = self._state.document.settings.lam
        self.plot.mark(lam if LAMBDAS[0] <= lam <= LAMBDAS[-1] else None, f"lambda {lam:g}")
