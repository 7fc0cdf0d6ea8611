"""Keeps a run in step with the document: every change retrains at once."""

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
from lcgui.gui.controllers.jobs import GRACE_SECONDS, Lane
from lcgui.gui.controllers.state import State

CURVES_DELAY_MS = 70
"""A lazy model's regions need no curves, which wait this long and leave the cores to them."""
PANELS_MS = 40
"""Under a drag the canvas gets every model at once, and the panels hear of the run at this pace."""


class Training(QObject):
    """The run of the document's settings or, with `held`, of a split view's left half.

    After an edit, `run` and `model` lag until the new ones arrive, so read data from
    `run.problem`. When the data is swapped outright they are None at once.
    """

    run_changed = Signal()
    """`run`, `progress` or `hint` changed."""
    model_changed = Signal()

    def __init__(self, state: State, held: bool = False) -> None:
        super().__init__(state)
        self._state, self._held = state, held
        self.run: Run | None = None
        self.previous: Run | None = None
        """The run before the latest change or gesture, on the same axis."""
        self.model: Model | None = None
        """The model at the scrubber."""
        self.model_run: Run | None = None
        """The run that `model` was replayed from, which lags `run`. None for a lazy model."""
        self.settings: Settings | None = None
        self.progress: Progress | None = None
        """None unless a slow run is under way."""
        self.hint = ""
        """Why there is no run."""
        self.problem: Problem | None = None
        self.finished = False
        """Whether `run` is complete, and of the document as it is now."""
        self._undo_step, self._untold = -1, False
        self._training, self._modelling = Lane(self), Lane(self)
        self._later = QTimer(self, singleShot=True, interval=CURVES_DELAY_MS)
        self._later.timeout.connect(self._train)
        self._telling = QTimer(self, singleShot=True, interval=PANELS_MS)
        self._telling.timeout.connect(self.run_changed)
        state.replaced.connect(self._forget)
        state.changed.connect(self._follow)
        state.view_changed.connect(self._scrub)

    @property
    def busy(self) -> bool:
        return self._training.busy or self._later.isActive()

    @property
    def _lazy(self) -> LazyLearner | None:
        """The kind of model, if it can be shown before its run, at any step."""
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
        """How many batches past `step` are shown; None unless stepping by batches."""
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
        """W and b at the scrubber, if the model has such."""
        model = self.model
        return (model.coef, model.intercept) if isinstance(model, Editable) else None

    def start(self) -> None:
        """Train for the first time. The window calls it once it is on screen."""
        self._follow(self._state.document)

    def take(self, run: Run) -> None:
        """In place of `start`, show a finished run of this very document."""
        self.problem, self.settings = run.problem, self._state.document.settings
        self._show(run.model, None if self._lazy else run)
        self._arrive(run)

    def stop(self) -> None:
        self._telling.stop()
        self._later.stop()

    def hold(self, held: bool) -> None:
        """Pause a run that is under way, or let it go on."""
        self._training.hold(held)

    def _forget(self) -> None:
        """Silently, since other listeners may not have heard of the new data yet."""
        self._later.stop()
        self._training.cancel()
        self._modelling.cancel()
        self.problem = self.settings = self.run = self.previous = self.progress = self.model = None
        self.finished, self.hint, self._untold, self.model_run = False, "", True, None

    def _tell(self) -> None:
        if self._untold:
            self._untold = False
            self.model_changed.emit()
            self.run_changed.emit()

    def _follow(self, before: Document) -> None:
        document, old = self._state.document, self.settings
        settings = document.held if self._held else document.settings
        if old is not None and (settings is None or settings.model != old.model):
            self._forget()
            old = None
        self._tell()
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
            self._refuse(LcguiError("Click on the canvas to add training points."))
        elif (
            same_problem
            and old
            and (lazy := self._lazy)
            and lazy.covers_shorter_runs(settings)
            and replace(old, **{lazy.axis.setting: lazy.last_step(settings)}) == settings
        ):
            self._change_step(lazy, was_finished)
        else:
            dragging = self._undo_step == self._state.steps_taken
            if was_finished and not dragging:
                self.previous = self.run
            self._undo_step = self._state.steps_taken
            self._restart(dragging)

    def _restart(self, dragging: bool = False) -> None:
        assert self.problem is not None and self.settings is not None
        if self.run is not None and memory.is_too_large_to_keep(
            self.run, self.problem, self.settings
        ):
            self.run = self.previous = self.model = self.model_run = None
            self._untold = True
            self._tell()
        if (lazy := self._lazy) is None:
            self._train(dragging)
            return
        work = partial(lazy.fitting, self.problem, self.settings)
        self._modelling.submit(work, self._show, failed=self._refuse)
        self._train_later()

    def _change_step(self, lazy: LazyLearner, was_finished: bool) -> None:
        """The curves hold every step already, and the model serves any."""
        assert self.settings is not None and self.problem is not None
        if self._modelling.busy or self.model is None:
            self._restart()
            return
        step = lazy.last_step(self.settings)
        model = lazy.at_step(self.model, step)
        self._show(model)
        reached = min(step, len(self.problem.train))
        if was_finished and self.run is not None and self.run.at(reached) is not None:
            settings = replace(self.run.settings, **{lazy.axis.setting: step})
            run = replace(self.run, settings=settings, model=model)
            self._arrive(run)
        else:
            self._train_later()
            self.run_changed.emit()

    def _train_later(self) -> None:
        if self._held:
            return
        slow = self.run is None or self.run.seconds > 0.02
        if slow:
            self._training.cancel()
        if slow or not self._later.isActive():
            self._later.start()

    def _train(self, hurried: bool = False) -> None:
        assert self.problem is not None and self.settings is not None
        work = partial(registry.train, self.problem, self.settings)
        self._training.submit(work, self._arrive, self._advance, self._refuse, hurried)

    def _advance(self, progress: Progress) -> None:
        glimpse = progress.partial is not None and progress.partial.seconds < GRACE_SECONDS / 2
        self.progress = None if glimpse and self._state.in_gesture else progress
        if progress.partial is not None:
            self.run, self.hint = progress.partial, ""
            self._scrub()
        self._announce()

    def _arrive(self, run: Run) -> None:
        self.run, self.progress, self.hint = run, None, ""
        self.finished = not self.busy
        self._scrub()
        self._announce()

    def _announce(self) -> None:
        if not self._state.in_gesture:
            self._telling.stop()
            self.run_changed.emit()
        elif not self._telling.isActive():
            self._telling.start()

    def _refuse(self, error: LcguiError) -> None:
        stale = self.busy and self.problem is not None and len(self.problem.train)
        if stale and self.settings and not self._lazy:
            return
        problem, settings = self.problem, self.settings
        self._forget()
        self.problem, self.settings, self.hint = problem, settings, str(error)
        self._tell()

    def _scrub(self, before: View | None = None) -> None:
        run, step = self.run, self.step
        view = self._state.view
        if before is not None and (before.step, before.batch) == (view.step, view.batch):
            return
        if run is None or step is None or self._lazy:
            return
        show = partial(self._show, run=run)
        if step == run.steps[-1]:
            self._modelling.cancel()
            show(run.model)
        elif self.batch:
            self._modelling.submit(partial(updates.model_at, run, step, self.batch), show)
        else:
            self._modelling.submit(partial(run.model_at, step), show)

    def _show(self, model: Any, run: Run | None = None) -> None:
        self.model_run = run
        if model is not self.model:
            self.model = model
            self.model_changed.emit()
