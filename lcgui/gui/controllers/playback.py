"""Play, pause, step and reset: replaying a run slowly enough for an audience to follow."""

import math
import time

from PySide6.QtCore import QObject, QTimer, Signal

from lcgui.core.document import Document
from lcgui.core.learning.declaration import Axis
from lcgui.core.learning.registry import learner
from lcgui.core.linear.updates import batches_of
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training

REPLAY_SECONDS = 8.0
STEP_SECONDS = 0.7
"""The time that each round, or each value of k, stays on screen."""
BATCH_SECONDS = 0.25


class Playback(QObject):
    changed = Signal()

    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._start_time = 0.0
        self._stepping = False
        self._undo_step = -1
        state.changed.connect(self._on_document_changed)
        training.run_changed.connect(self.changed)

    @property
    def axis(self) -> Axis | None:
        return learner(self._state.document.settings.model).axis

    @property
    def steps_are_settings(self) -> bool:
        """Whether each step is a value of a setting, such as k, and not a stage of training."""
        return learner(self._state.document.settings.model).steps_are_settings

    @property
    def _gradual(self) -> bool:
        return self.axis is not None and self.axis.gradual

    @property
    def span(self) -> tuple[int, int]:
        """The first and the last step that can be shown."""
        run = self._training.run
        if run is None or not len(run.steps):
            return 0, 0
        return int(run.steps[0]), len(run.problem.train) if self.steps_are_settings else int(
            run.steps[-1]
        )

    @property
    def batches(self) -> int:
        """The number of batches in a pass, or 0 if the run cannot be stepped through by batches."""
        return batches_of(self._training.run)

    def step_by_batch(self, wanted: bool) -> None:
        """Turn stepping by batches on or off.

        Turning it on at the end of a run goes back to the start, since the end has no next batch.
        """
        self.pause()
        step = self._training.step or 0
        at_end = wanted and step >= self.span[1]
        self._state.set_view(
            batch=0 if wanted else None, step=0 if at_end else self._state.view.step
        )

    @property
    def playing(self) -> bool:
        return self._timer.isActive() or self._follows_training

    @property
    def _follows_training(self) -> bool:
        """Whether the view is following a run that is still training."""
        live = self._training.progress is not None and self._state.view.step is None
        return live and self.axis is not None and not self.steps_are_settings

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def play(self) -> None:
        self._training.resume()
        (first, last), step = self.span, self._training.step
        if step is None or self.axis is None:
            return
        if self._training.progress is not None and not self.steps_are_settings:
            self._state.set_view(step=None)
        elif self._training.batch is not None:
            if step >= last:
                self._show_step(first)
            self._timer.start(round(BATCH_SECONDS * 1000))
        else:
            step = first if step >= last else step
            if self.steps_are_settings:
                self._state.set_gesture_active(True)
            self._show_step(step)
            elapsed = math.log(step + 1, max(last, 1) + 1) * self._duration
            self._start_time = time.monotonic() - elapsed
            self._timer.start(16 if self._gradual else round(STEP_SECONDS * 1000))
        self.changed.emit()

    def pause(self) -> None:
        if self._follows_training:
            self._state.set_view(step=self._training.step or 0)
            self._training.set_paused(True)
        elif self._timer.isActive() and self.steps_are_settings:
            self._state.set_gesture_active(False)
        self._timer.stop()
        self.changed.emit()

    def seek(self, step: int, batch: int = 0) -> None:
        if self._timer.isActive():
            self.pause()
        if step > self.span[1]:
            self._training.set_paused(False)
        self._show_step(step, batch)
        self.changed.emit()

    def advance(self, by: int = 1) -> None:
        if self._training.step is not None:
            self.seek(*self._position_after(by))

    def _position_after(self, by: int) -> tuple[int, int]:
        """Return the step and the batch that are `by` places after those that are shown."""
        step, batch = self._training.step or 0, self._training.batch
        if batch is None:
            return step + by, 0
        return divmod(max(step * self.batches + batch + by, 0), self.batches)

    def reset(self) -> None:
        self.seek(0)

    @property
    def _duration(self) -> float:
        return min(REPLAY_SECONDS, self.span[1] * 0.25)

    def _show_step(self, step: int, batch: int = 0) -> None:
        first, last = self.span
        if self._training.run is None:
            return
        if self.steps_are_settings and self.axis:
            self._stepping = True
            self._state.set_settings(**{self.axis.setting: min(max(step, 1), max(last, 1))})
            self._stepping, self._undo_step = False, self._state.undo_step_count
        else:
            at_end = step >= last and self._training.progress is None
            done = None if self._state.view.batch is None else batch
            self._state.set_view(step=None if at_end else max(step, first), batch=done)

    def _tick(self) -> None:
        last, step, batch = self.span[1], self._training.step or 0, 0
        if self._training.batch is not None:
            step, batch = self._position_after(1)
        elif self._gradual:
            share = (time.monotonic() - self._start_time) / max(self._duration, 0.1)
            step = round((last + 1) ** min(share, 1)) - 1  # an even pace along the log axis
        else:
            step += 1 + step // (10 if self.steps_are_settings else 30)
        self._show_step(step, batch)
        if step >= last:
            self.pause()

    def _on_document_changed(self, before: Document) -> None:
        if self._timer.isActive() and not self._stepping:
            self._timer.stop()
            if self._state.undo_step_count == self._undo_step:  # otherwise another gesture began
                self._state.set_gesture_active(False)
            self.changed.emit()
