"""Keeps the canvas's scene, frame and explanations up to date, with the work done on workers."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from lcgui.core.base.tasks import Progress
from lcgui.core.canvas.projection import Plane, mistakes, project
from lcgui.core.document import Document, panels
from lcgui.core.document.view import View, Window
from lcgui.core.learning.explanation import Explanation
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.registry import learner
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.resamples import Resamples
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.frames import Frame, render, sketch
from lcgui.gui.workspaces.canvas.scene import Scene

Explanations = tuple[Explanation | None, ...]


class CanvasRenderer(QObject):
    scene_changed = Signal()
    """Sent when the scene has changed. Its frame may not be ready yet."""
    repaint_needed = Signal()
    """Sent when a frame or an explanation is ready to be painted."""
    probes_changed = Signal()

    def __init__(self, state: State, training: Training, held: Training) -> None:
        super().__init__(state)
        self._state, self._training = state, training
        self._held = held
        self.frame: Frame | None = None
        self.probes: Explanations = ()
        self.hovers: Explanations = ()
        self.highlighted_line: np.ndarray | None = None
        """A line that a panel highlights on the canvas, as a (segments, 2, 2) array."""
        self.highlighted_box: np.ndarray | None = None
        """The (2, 2) ranges of x and of y that a panel highlights."""
        self.error = ""
        """Why the data cannot be shown."""
        self._plane: Plane | None = None
        self._first_window = Window()
        self._mistakes: Query[np.ndarray] = Query(self)
        self._resamples = [Resamples(state, each) for each in (held, training)]
        self._size, self._ratio = (0, 0), 1.0
        self._pointer: np.ndarray | None = None
        self._sketching = True
        self._runners = [JobRunner(self) for _ in range(5)]
        self._rendering, self._sketches, self._projecting, self._probing, self._hovering = (
            self._runners
        )
        state.data_replaced.connect(self._on_data_replaced)
        state.changed.connect(self._on_document_changed)
        state.view_changed.connect(self._on_view_changed)
        for each in (training, self._held):
            each.model_changed.connect(self._on_model_changed)
        for resamples in self._resamples:
            resamples.changed.connect(self._request_frame)
        held.run_changed.connect(self.repaint_needed)
        training.run_changed.connect(self._find_mistakes)
        state.class_picked.connect(self._explain_probe)
        state.class_picked.connect(self._request_frame)
        look.changed.connect(self._request_frame)
        self._compute_plane()

    @property
    def scene(self) -> Scene | None:
        """The current scene, or None while a projection is being computed."""
        if self._plane is None:
            return None
        document, view = self._state.document, self._state.view
        if document.planar and self._plane.points is not document.data.X:
            self._plane = Plane.of_two_features(document.data)
        return Scene(
            document, self._plane, view.window or self._first_window, self._models, self._size,
            self._ratio, look.colours, look.scale, view.lines,
            self._state.view.picked_class, self._mistakes.value, self._training.coming_batch,
            panels.shown_tree(document, view),
            tuple(x.models for x in self._resamples[-len(self._models) :]) * view.resamples,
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
        """Set the canvas's size.

        A size of (0, 0) means that it is hidden, and stops the drawing.
        """
        if (size, ratio) != (self._size, self._ratio):
            self._size, self._ratio = size, ratio
            self._find_mistakes()
            self._request_frame()

    def hover(self, point: np.ndarray | None) -> None:
        self._pointer = point
        if point is not None:
            self._explain(self._hovering, point, self._show_hovers)
        elif self.hovers or self._hovering.busy:
            self._hovering.cancel()
            self._show_hovers(())

    def highlight_line(self, line: np.ndarray | None) -> None:
        if line is not self.highlighted_line:
            self.highlighted_line = line
            self.repaint_needed.emit()

    def highlight_box(self, box: np.ndarray | None) -> None:
        if box is not self.highlighted_box:
            self.highlighted_box = box
            self.repaint_needed.emit()

    def _on_data_replaced(self) -> None:
        for runner in self._runners:
            runner.cancel()
        self.frame, self.hovers, self._pointer = None, (), None
        self._show_probes(())
        self._compute_plane()

    def _compute_plane(self) -> None:
        document = self._state.document
        self._plane = self.frame = None
        self._mistakes.clear()
        self.error = ""
        self._rendering.cancel()
        self._projecting.cancel()
        if document.planar:
            self._set_plane(Plane.of_two_features(document.data))
        else:
            work = partial(project, document.data, self._state.view.axes)
            self._projecting.submit(work, self._set_plane, failed=self._on_failed)
            self.scene_changed.emit()

    def _on_failed(self, error: Exception) -> None:
        self.error = str(error)
        self.repaint_needed.emit()

    def _set_plane(self, plane: Plane) -> None:
        self._plane, self._first_window = plane, plane.first_window()
        self._find_mistakes()
        self._request_frame()

    def _on_document_changed(self, before: Document) -> None:
        document = self._state.document
        # The new model will ask for a frame. If it is slow, draw one now, since the points may be
        # part of the frame's pixels.
        run = self._training.run
        slow = run is None or (not learner(run.settings.model).fits_quickly and run.seconds > 0.05)
        if (slow and not document.same_split(before)) or document.held is not before.held:
            self._request_frame()
        else:
            self.scene_changed.emit()

    def _on_view_changed(self, before: View) -> None:
        view = self._state.view
        if view.axes != before.axes:
            self._compute_plane()
        elif self._drawn_parts(view) != self._drawn_parts(before):
            self._request_frame()
        if view.probe != before.probe:
            self._explain_probe()
        if view.sample != before.sample:
            self.repaint_needed.emit()

    def _drawn_parts(self, view: View) -> tuple[object, ...]:
        """Return the parts of a view on which a frame depends."""
        tree = panels.shown_tree(self._state.document, view)
        return view.window, view.lines, view.batch, view.resamples, tree

    def _on_model_changed(self) -> None:
        if self._training.model is None:
            self._mistakes.clear()
        self._request_frame()
        self._find_mistakes()
        self._explain_probe()
        self.hover(self._pointer)

    def _request_frame(self) -> None:
        scene = self.scene
        if scene is None or not min(scene.size):
            return
        if self._sketching and any(scene.models) and scene.document.planar:
            work = partial(sketch, scene)
            self._sketches.submit(work, self._show_sketch, failed=lambda _: self._show_sketch(None))
        else:
            self._render(scene)
        self.scene_changed.emit()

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
            self.repaint_needed.emit()
        if scene is not None and min(scene.size):
            self._render(scene)

    def _show_rough(self, progress: Progress) -> None:
        if progress.partial is not None:
            self._show(progress.partial)

    def _show(self, frame: Frame) -> None:
        if any(layer.drawn for layer in frame.layers):
            self._sketching = False
        self.frame = frame
        self.repaint_needed.emit()

    def _explain_probe(self) -> None:
        """Compute the explanation of the pinned probe again."""
        probe = self._state.view.probe
        if probe is None:
            self._probing.cancel()
            self._show_probes(())
        else:
            self._explain(self._probing, np.array(probe), self._show_probes)

    def _explain(
        self, runner: JobRunner, point: np.ndarray, done: Callable[[Explanations], None]
    ) -> None:
        document, models, picked = self._state.document, self._models, self._state.view.picked_class

        def work() -> Explanations:
            names, truth = document.data.class_names, document.class_at(point, picked)
            return tuple(each.explain(point, names, truth) if each else None for each in models)

        if document.planar:
            runner.submit(work, done, failed=lambda _: done(()))  # the point is too far out

    def _show_probes(self, probes: Explanations) -> None:
        if probes or self.probes:
            self.probes = probes
            self.probes_changed.emit()
            self.repaint_needed.emit()

    def _show_hovers(self, hovers: Explanations) -> None:
        self.hovers = hovers
        self.repaint_needed.emit()

    def _find_mistakes(self) -> None:
        """Find the samples that the model gets wrong, for a projection.

        This waits until training ends or is paused, so that it does not slow a long run.
        """
        document, model = self._state.document, self._training.model
        stopped = self._training.finished or self._state.view.step is not None
        if document.planar or model is None or not min(self._size):
            return
        if stopped:
            self._mistakes.ask(
                model, partial(mistakes, model, document), lambda _: self._request_frame()
            )
        elif self._mistakes.value is not None and model is not self._mistakes.key:
            self._mistakes.clear()
            self._request_frame()
