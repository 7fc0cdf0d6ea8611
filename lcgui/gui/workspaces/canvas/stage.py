"""Keeps the canvas's scene, frame and explanations up to date, all off the GUI thread."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from lcgui.core.base.tasks import Progress
from lcgui.core.canvas.projection import Plane, mistakes, project
from lcgui.core.document import Document
from lcgui.core.document.view import View, Window
from lcgui.core.learning.explanation import Explanation
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.registry import learner
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.frames import Frame, render, sketch
from lcgui.gui.workspaces.canvas.scene import Scene

Explanations = tuple[Explanation | None, ...]


class Stage(QObject):
    moved = Signal()
    """The scene changed; a frame of it is on its way."""
    drawn = Signal()
    """A frame or an explanation arrived."""
    probed = Signal()

    def __init__(self, state: State, training: Training, held: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self._held = held
        self.frame: Frame | None = None
        self.probes: Explanations = ()
        self.hovers: Explanations = ()
        self.line: np.ndarray | None = None
        """(pieces, 2, 2) a line that a panel points out."""
        self.problem = ""
        """Why the data cannot be shown."""
        self._plane: Plane | None = None
        self._first_window = Window()
        self._marking: Query[np.ndarray] = Query(self)
        self._size, self._ratio = (0, 0), 1.0
        self._pointer: np.ndarray | None = None
        self._sketching = True
        self._lanes = [Lane(self) for _ in range(5)]
        self._rendering, self._sketches, self._projecting, self._probing, self._hovering = (
            self._lanes
        )
        state.replaced.connect(self._forget)
        state.changed.connect(self._follow)
        state.view_changed.connect(self._look)
        for each in (training, self._held):
            each.model_changed.connect(self._remodel)
        held.run_changed.connect(self.drawn)
        training.run_changed.connect(self._mark_mistakes)
        state.class_picked.connect(self._probe)
        state.class_picked.connect(self._draw)
        look.changed.connect(self._draw)
        self._lay_plane()

    @property
    def scene(self) -> Scene | None:
        """None while a projection is being worked out."""
        if self._plane is None:
            return None
        document, view = self._state.document, self._state.view
        if document.planar and self._plane.points is not document.data.X:
            self._plane = Plane.of_two_features(document.data)
        return Scene(
            document, self._plane, view.window or self._first_window, self._models, self._size,
            self._ratio, look.colours, look.scale, view.lines,
            self._state.view.picked_class, self._marking.value, self._training.coming_batch,
        )  # fmt: skip

    @property
    def rendering(self) -> bool:
        return self._rendering.busy

    @property
    def held_hint(self) -> str:
        """Why the left half of a split view has no model."""
        return self._held.hint

    @property
    def _models(self) -> tuple[Model | None, ...]:
        split = self._state.document.held is not None
        return (self._held.model, self._training.model) if split else (self._training.model,)

    def resize(self, size: tuple[int, int], ratio: float) -> None:
        """A size of (0, 0) means out of sight, and stops the drawing."""
        if (size, ratio) != (self._size, self._ratio):
            self._size, self._ratio = size, ratio
            self._mark_mistakes()
            self._draw()

    def hover(self, point: np.ndarray | None) -> None:
        self._pointer = point
        if point is not None:
            self._explain(self._hovering, point, self._show_hovers)
        elif self.hovers or self._hovering.busy:
            self._hovering.cancel()
            self._show_hovers(())

    def trace(self, line: np.ndarray | None) -> None:
        if line is not self.line:
            self.line = line
            self.drawn.emit()

    def _forget(self) -> None:
        for lane in self._lanes:
            lane.cancel()
        self.frame, self.hovers, self._pointer = None, (), None
        self._show_probes(())
        self._lay_plane()

    def _lay_plane(self) -> None:
        document = self._state.document
        self._plane = self.frame = None
        self._marking.clear()
        self.problem = ""
        self._rendering.cancel()
        self._projecting.cancel()
        if document.planar:
            self._take_plane(Plane.of_two_features(document.data))
        else:
            work = partial(project, document.data, self._state.view.axes)
            self._projecting.submit(work, self._take_plane, failed=self._fail)
            self.moved.emit()

    def _fail(self, error: Exception) -> None:
        self.problem = str(error)
        self.drawn.emit()

    def _take_plane(self, plane: Plane) -> None:
        self._plane, self._first_window = plane, plane.first_window()
        self._mark_mistakes()
        self._draw()

    def _follow(self, before: Document) -> None:
        document = self._state.document
        # The new model will ask for a frame, but stamped points cannot wait for a slow one.
        run = self._training.run
        slow = run is None or (not learner(run.settings.model).fits_quickly and run.seconds > 0.05)
        if (slow and not document.same_split(before)) or document.held is not before.held:
            self._draw()
        else:
            self.moved.emit()

    def _look(self, before: View) -> None:
        view = self._state.view
        if view.axes != before.axes:
            self._lay_plane()
        elif (view.window, view.lines, view.batch) != (before.window, before.lines, before.batch):
            self._draw()
        if view.probe != before.probe:
            self._probe()
        if view.sample != before.sample:
            self.drawn.emit()

    def _remodel(self) -> None:
        if self._training.model is None:
            self._marking.clear()
        self._draw()
        self._mark_mistakes()
        self._probe()
        self.hover(self._pointer)

    def _draw(self) -> None:
        scene = self.scene
        if scene is None or not min(scene.size):
            return
        if self._sketching and any(scene.models) and scene.document.planar:
            work = partial(sketch, scene)
            self._sketches.submit(work, self._show_sketch, failed=lambda _: self._show_sketch(None))
        else:
            self._render(scene)
        self.moved.emit()

    def _render(self, scene: Scene) -> None:
        self._rendering.submit(
            lambda: render(scene, self.frame, on_screen=True),
            self._show,
            self._show_rough,
        )

    def _show_sketch(self, frame: Frame | None) -> None:
        scene = self.scene
        if self._sketching:
            self.frame = frame
            self.drawn.emit()
        if scene is not None and min(scene.size):
            self._render(scene)

    def _show_rough(self, progress: Progress) -> None:
        if progress.partial is not None:
            self._show(progress.partial)

    def _show(self, frame: Frame) -> None:
        if any(layer.drawn for layer in frame.layers):
            self._sketching = False
        self.frame = frame
        self.drawn.emit()

    def _probe(self) -> None:
        """Explain the pinned point anew."""
        probe = self._state.view.probe
        if probe is None:
            self._probing.cancel()
            self._show_probes(())
        else:
            self._explain(self._probing, np.array(probe), self._show_probes)

    def _explain(self, lane: Lane, point: np.ndarray, done: Callable[[Explanations], None]) -> None:
        document, models, picked = self._state.document, self._models, self._state.view.picked_class

        def work() -> Explanations:
            names, truth = document.data.class_names, document.class_at(point, picked)
            return tuple(each.explain(point, names, truth) if each else None for each in models)

        if document.planar:
            lane.submit(work, done, failed=lambda _: done(()))  # too far out to work out

    def _show_probes(self, probes: Explanations) -> None:
        if probes or self.probes:
            self.probes = probes
            self.probed.emit()
            self.drawn.emit()

    def _show_hovers(self, hovers: Explanations) -> None:
        self.hovers = hovers
        self.drawn.emit()

    def _mark_mistakes(self) -> None:
        """Only once training rests, so that it takes nothing from a long run."""
        document, model = self._state.document, self._training.model
        resting = self._training.finished or self._state.view.step is not None
        if document.planar or model is None or not min(self._size):
            return
        if resting:
            self._marking.ask(model, partial(mistakes, model, document), lambda _: self._draw())
        elif self._marking.value is not None and model is not self._marking.key:
            self._marking.clear()
            self._draw()
