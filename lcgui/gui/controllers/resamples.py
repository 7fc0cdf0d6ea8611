"""Keeps the models of a run's resamples up to date, while the view shows their boundaries."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from lcgui.core.canvas.resampling import resampled_models
from lcgui.core.learning.fitted import Model
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training


class Resamples(QObject):
    changed = Signal()

    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self.models: tuple[Model, ...] = ()
        """The models so far. There are none during a drag, which needs the cores."""
        self._query: Query[tuple[Model, ...]] = Query(self, lambda _: self._show(()))
        for signal in (
            state.changed,
            state.view_changed,
            state.gesture_ended,
            training.model_changed,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        state, problem, settings = self._state, self._training.problem, self._training.settings
        key = problem, settings, state.view.step
        wanted = state.view.resamples and state.document.planar and self._training.model
        if not wanted or key != self._query.key:
            self._query.clear()
            self._show(())
        if wanted and problem and settings and not state.in_gesture:
            work = partial(resampled_models, problem, settings, state.view.step)
            self._query.ask(key, work, self._show, lambda now: self._show(now.partial))

    def _show(self, models: tuple[Model, ...]) -> None:
        if models != self.models:
            self.models = models
            self.changed.emit()
