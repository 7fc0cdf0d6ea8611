"""Keeps a run up to date with the document. Every change retrains at once."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress
from lcgui.core.data.problem import Problem
from lcgui.core.document import Document, Weights
from lcgui.core.document.view import View
from lcgui.core.learning import memory, registry
from lcgui.core.learning.declaration import LazyLearner
from lcgui.core.learning.fitted import Editable, Model
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.linear import updates
from lcgui.gui.controllers.jobs import QUICK_JOB_SECONDS, JobRunner
from lcgui.gui.controllers.state import State

CURVES_DELAY_MS = 70
"""The delay before a lazy model's curves are computed, so that its regions get the cores first."""
CANCELLED = "Training was cancelled. Change a setting, or press Space, to train again."
RUN_SIGNAL_MS = 40
"""The least time between two `run_changed` signals during a drag.

The canvas still gets every model at once.
"""


class Training(QObject):
    """Trains the document's settings or, if `held` is true, those of a split view's left half.

    After an edit, `run` and `model` are the old ones until the new ones are ready, so read the data
    from `run.problem`. When other data replaces the old, they become None at once.
    """

    run_changed = Signal()
    """Sent when `run`, `progress` or `hint` has changed."""
    model_changed = Signal()

    def __init__(self, state: State, held: bool = False) -> None:
        super().__init__(state)
        self._state, self._held = state, held
        self.run: Run | None = None
        self.previous: Run | None = None
        """The run before the latest change or gesture, on the same axis."""
        self.model: Model | None = None
        """The model at the iteration slider."""
        self.model_run: Run | None = None
        """The run that `model` was replayed from, or None for a lazy model.

        It may be older than `run`.
        """
        self.settings: Settings | None = None
        self.progress: Progress | None = None
        """The progress of a slow run, or None if there is no such run."""
        self.hint = ""
        """Why there is no run."""
        self.problem: Problem | None = None
        self.finished = False
        """Whether `run` is complete, and belongs to the document as it is now."""
        self._undo_step, self._signals_pending = -1, False
        self._training_runner, self._model_runner = JobRunner(self), JobRunner(self)
        self._curves_timer = QTimer(self, singleShot=True, interval=CURVES_DELAY_MS)
        self._curves_timer.timeout.connect(self._train)
        self._run_signal_timer = QTimer(self, singleShot=True, interval=RUN_SIGNAL_MS)
        self._run_signal_timer.timeout.connect(self.run_changed)
        state.data_replaced.connect(self._reset)
        state.changed.connect(self._on_document_changed)
        state.view_changed.connect(self._update_model)

    @property
    def busy(self) -> bool:
        return self._training_runner.busy or self._curves_timer.isActive()

    @property
    def _lazy(self) -> LazyLearner | None:
        """The kind of model if it is lazy, and so can be shown at any step before its run ends."""
        kind = None if self.settings is None else registry.learner(self.settings.model)
        return kind if isinstance(kind, LazyLearner) else None

    @property
    def step(self) -> int | None:
        """The k, iteration or round that is shown."""
        if self.settings is None or self.run is None or not len(self.run.steps):
            return None
        first, last = int(self.run.steps[0]), int(self.run.steps[-1])
        if lazy := self._lazy:
            return min(lazy.last_step(self.settings), len(self.run.problem.train))
        wanted = self._state.view.step
        if self._held and self._state.document.held_weights is not None:
            wanted = 0
        return last if wanted is None else min(max(wanted, first), last)

    @property
    def batch(self) -> int | None:
        """How many batches past `step` are shown, or None unless stepping by batches."""
        wanted, count = self._state.view.batch, updates.batches_of(self.run)
        if wanted is None or self.run is None or self._held or not count:
            return None
        return 0 if self.step == self.run.steps[-1] else min(wanted, count - 1)

    @property
    def coming_batch(self) -> updates.Batch | None:
        run, step, done = self.run, self.step or 0, self.batch
        if run is None or done is None or step == run.steps[-1]:
            return None
        current = run.problem.data is self._state.document.data
        return updates.Batch(run.problem, run.settings, step, done) if current else None

    @property
    def weights(self) -> Weights | None:
        """W and b at the iteration slider, if the model has them."""
        model = self.model
        return (model.coef, model.intercept) if isinstance(model, Editable) else None

    def start(self) -> None:
        """Train for the first time. The window calls it once it is on screen."""
        self._on_document_changed(self._state.document)

    def show_run(self, run: Run) -> None:
        """Show a finished run of the open document. Call this in place of `start`."""
        self.problem, self.settings = run.problem, self._state.document.settings
        self._set_model(run.model, None if self._lazy else run)
        self._on_done(run)

    def stop(self) -> None:
        self._run_signal_timer.stop()
        self._curves_timer.stop()

    def cancel(self) -> None:
        """Stop a slow run. There is then no model, until a change or `resume`."""
        self._training_runner.cancel()
        self._curves_timer.stop()
        self._on_failed(LcguiError(CANCELLED))

    def resume(self) -> None:
        """Go on after a pause, or start again after `cancel`."""
        self.set_paused(False)
        if self.hint == CANCELLED and not self.busy:
            self._restart()

    def set_paused(self, paused: bool) -> None:
        """Pause the training, or resume it."""
        self._training_runner.set_paused(paused)

    def _reset(self) -> None:
        """Drop the run and the model, and stop their jobs.

        No signal is sent yet, since other listeners may not know of the new data. `_emit_pending`
        sends them.
        """
        self._curves_timer.stop()
        self._training_runner.cancel()
        self._model_runner.cancel()
        self.problem = self.settings = self.run = self.previous = self.progress = self.model = None
        self.finished, self.hint, self._signals_pending, self.model_run = False, "", True, None

    def _emit_pending(self) -> None:
        if self._signals_pending:
            self._signals_pending = False
            self.model_changed.emit()
            self.run_changed.emit()

    def _on_document_changed(self, before: Document) -> None:
        document, old = self._state.document, self.settings
        settings = document.held if self._held else document.settings
        if old is not None and (settings is None or settings.model != old.model):
            self._reset()
            old = None
        self._emit_pending()
        if settings is None:
            return
        if self._held:
            document, before = (replace(x, start=x.held_weights) for x in (document, before))
        same_problem = self.problem is not None and document.same_problem(before)
        if same_problem and settings == old:
            return
        if self.problem is None or not same_problem:
            self.problem = document.problem()
        was_finished, self.finished, self.settings = self.finished, False, settings
        if not len(self.problem.train):
            self._on_failed(LcguiError("Click on the canvas to add training points."))
        elif (
            same_problem
            and old
            and (lazy := self._lazy)
            and lazy.covers_shorter_runs(settings)
            and replace(old, **{lazy.axis.setting: lazy.last_step(settings)}) == settings
        ):
            self._change_step(lazy, was_finished)
        else:
            dragging = self._undo_step == self._state.undo_step_count
            if was_finished and not dragging:
                self.previous = self.run
            self._undo_step = self._state.undo_step_count
            self._restart(dragging)

    def _restart(self, dragging: bool = False) -> None:
        assert self.problem is not None and self.settings is not None
        if self.run is not None and memory.is_too_large_to_keep(
            self.run, self.problem, self.settings
        ):
            self.run = self.previous = self.model = self.model_run = None
            self._signals_pending = True
            self._emit_pending()
        if (lazy := self._lazy) is None:
            self._train(dragging)
            return
        work = partial(lazy.fitting, self.problem, self.settings)
        self._model_runner.submit(work, self._set_model, failed=self._on_failed)
        self._train_later()

    def _change_step(self, lazy: LazyLearner, was_finished: bool) -> None:
        """Show another step of a lazy model.

        Its curves already hold every step, and one fitted model serves them all.
        """
        assert self.settings is not None and self.problem is not None
        if self._model_runner.busy or self.model is None:
            self._restart()
            return
        step = lazy.last_step(self.settings)
        model = lazy.at_step(self.model, step)
        self._set_model(model)
        reached = min(step, len(self.problem.train))
        if was_finished and self.run is not None and self.run.at(reached) is not None:
            settings = replace(self.run.settings, **{lazy.axis.setting: step})
            run = replace(self.run, settings=settings, model=model)
            self._on_done(run)
        else:
            self._train_later()
            self.run_changed.emit()

    def _train_later(self) -> None:
        if self._held:
            return
        slow = self.run is None or self.run.seconds > 0.02
        if slow:
            self._training_runner.cancel()
        if slow or not self._curves_timer.isActive():
            self._curves_timer.start()

    def _train(self, report_early: bool = False) -> None:
        assert self.problem is not None and self.settings is not None
        work = partial(registry.train, self.problem, self.settings)
        self._training_runner.submit(
            work, self._on_done, self._on_progress, self._on_failed, report_early
        )

    def _on_progress(self, progress: Progress) -> None:
        is_early_report = (
            progress.partial is not None and progress.partial.seconds < QUICK_JOB_SECONDS / 2
        )
        self.progress = None if is_early_report and self._state.in_gesture else progress
        if progress.partial is not None:
            self.run, self.hint = progress.partial, ""
            self._update_model()
        self._emit_run_changed()

    def _on_done(self, run: Run) -> None:
        self.run, self.progress, self.hint = run, None, ""
        self.finished = not self.busy
        self._update_model()
        self._emit_run_changed()

    def _emit_run_changed(self) -> None:
        if not self._state.in_gesture:
            self._run_signal_timer.stop()
            self.run_changed.emit()
        elif not self._run_signal_timer.isActive():
            self._run_signal_timer.start()

    def _on_failed(self, error: LcguiError) -> None:
        stale = self.busy and self.problem is not None and len(self.problem.train)
        if stale and self.settings and not self._lazy:
            return
        problem, settings = self.problem, self.settings
        self._reset()
        self.problem, self.settings, self.hint = problem, settings, str(error)
        self._emit_pending()

    def _update_model(self, before: View | None = None) -> None:
        """Update `model` to the step at the iteration slider."""
        run, step = self.run, self.step
        view = self._state.view
        if before is not None and (before.step, before.batch) == (view.step, view.batch):
            return
        if run is None or step is None or self._lazy:
            return
        set_model = partial(self._set_model, run=run)
        if step == run.steps[-1]:
            self._model_runner.cancel()
            set_model(run.model)
        elif self.batch:
            self._model_runner.submit(partial(updates.model_at, run, step, self.batch), set_model)
        else:
            self._model_runner.submit(partial(run.model_at, step), set_model)

    def _set_model(self, model: Any, run: Run | None = None) -> None:
        self.model_run = run
        if model is not self.model:
            self.model = model
            self.model_changed.emit()
