"""For a model that has no axis, keeps its scores along one of its settings up to date."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from lcgui.core.explaining.setting_curve import SettingCurve, is_quick, nearest, setting_curve
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import PARAMS
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training


class AlongSetting(QObject):
    changed = Signal()

    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self._query: Query[SettingCurve] = Query(self, lambda _: None)
        state.gesture_ended.connect(self.changed)

    @property
    def name(self) -> str:
        return learner(self._state.document.settings.model).plotted

    def choose(self, x: float) -> None:
        self._state.set_settings(**{self.name: nearest(PARAMS[self.name].suggested, x)})

    def mark(self, run: Run) -> tuple[float, str]:
        """Return the run's place on the axis, and its caption. "auto" is left of all the values."""
        if (value := getattr(run.settings, self.name)) is None:
            return PARAMS[self.name].suggested[0] / 100, f"{self.name}: auto"
        return value, f"{self.name} = {value:.3g}"

    def span(self, run: Run) -> tuple[float, float]:
        values = (*PARAMS[self.name].suggested, *run.steps)
        return min(values), max(values)

    def plotted(self, run: Run) -> Run:
        """Return the run with the setting's values as its steps, and ask for any that it lacks.

        On slow data, and while the points are being changed, it has only its own value.
        """
        name, settings = self.name, self._state.document.settings
        key = run.problem, replace(settings, **{name: None})
        self._query.clear_unless(key)
        if self._training.finished and not self._state.in_gesture and is_quick(*key):
            work = partial(setting_curve, *key, name, PARAMS[name].suggested)
            self._query.ask(key, work, lambda _: self.changed.emit())
        curve = (self._query.value or SettingCurve.empty()).through(self.mark(run)[0], run)
        return replace(run, steps=curve.values, curves=curve.curves)
