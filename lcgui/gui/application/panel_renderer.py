"""Pictures of Explore's open panel at any step of a run, for a worker that is making a GIF."""

from dataclasses import replace
from queue import Empty, SimpleQueue

from PySide6.QtCore import QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from lcgui.core.base.tasks import Progress, Task
from lcgui.core.document import panels
from lcgui.core.learning.run import Run
from lcgui.core.project import Project
from lcgui.core.project.work import Work
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.playback import Playback
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import card
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas import figures
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer, Explanations
from lcgui.gui.workspaces.explore.curves import CurvesPanel
from lcgui.gui.workspaces.explore.feature_space import FeatureSpacePanel
from lcgui.gui.workspaces.explore.lambda_curve import LambdaPanel
from lcgui.gui.workspaces.explore.network import NetworkPanel
from lcgui.gui.workspaces.explore.surface import LossSurfacePanel
from lcgui.gui.workspaces.explore.tree import TreePanel
from lcgui.gui.workspaces.explore.weights import WeightsPanel
from lcgui.gui.workspaces.explore.why import ProbePanel
from lcgui.gui.workspaces.panels.templates import TemplatesPanel

_POLL_MS = 10
PLOTS = ("loss", "scores")


def open_panel(
    state: State, training: Training, playback: Playback, renderer: CanvasRenderer
) -> QWidget:
    """Make the open panel, without the hints on what to click or point at."""
    name = panels.view_name(state.document, state.panel)
    if name == "why" and state.view.probe is not None:
        return ProbePanel(state, renderer)
    if name == "surface":
        return LossSurfacePanel(state, training)
    if name == "lambda":
        return LambdaPanel(state, training)
    if name == "features":
        return FeatureSpacePanel(state, training)
    if name == "weights":
        return WeightsPanel(state, training)
    if name == "layers":
        return NetworkPanel(state, training, renderer, interactive=False)
    if name == "trees":
        return TreePanel(state, training, renderer, interactive=False)
    if name == "templates":
        templates = TemplatesPanel(state, training)
        templates.which.setMaximumHeight(0)  # the bars' heading names the class too
        return templates
    return CurvesPanel(state, training, playback)


def is_settled(owner: QObject) -> bool:
    """Whether no job of an object or its children is running, and no redraw is waiting."""
    busy = any(runner.busy for runner in owner.findChildren(JobRunner))
    return not (busy or any(x.isSingleShot() and x.isActive() for x in owner.findChildren(QTimer)))


class PanelRenderer(QObject):
    """Renders a panel at any step of a run.

    It has a hidden panel and a state of its own, so the user can go on working.
    """

    _step_requested = Signal(int)

    def __init__(self, parent: QObject, window_state: State, run: Run) -> None:
        super().__init__(parent)
        plots = tuple(filter(window_state.shows_control, PLOTS)) or PLOTS
        view = replace(window_state.view, controls=plots, batch=None, resamples=False)
        if view.panel in ("lambda", "features"):  # they change little in a run
            view = replace(view, panel="curves")
        state = State(Work.given(Project(replace(window_state.document, held=None), view)), self)
        state.set_presenting(True)
        training = Training(state)
        self._playback = Playback(state, training)
        self._renderer = CanvasRenderer(state, training, Training(state, held=True))
        training.show_run(run)
        self._zoom = figures.SLIDE_SCALE / look.scale
        self._card = card(
            (open_panel(state, training, self._playback, self._renderer), 1), margin=9
        )
        self._card.setStyleSheet(look.style_sheet())
        self._card.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._card.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._card.setFixedSize(*(round(side / self._zoom) for side in figures.SLIDE_PANEL))
        self._card.show()
        self._pictures: SimpleQueue[tuple[QImage, Explanations]] = SimpleQueue()
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._capture_if_ready)
        self._step_requested.connect(self._seek, Qt.ConnectionType.QueuedConnection)

    def picture(self, step: int, progress: Progress) -> Task[tuple[QImage, Explanations]]:
        """Return the panel's picture and the probe's explanations at a step.

        A worker calls this, and waits while the GUI thread paints.
        """
        self._step_requested.emit(step)
        while True:
            try:
                return self._pictures.get(timeout=_POLL_MS / 1000)
            except Empty:
                yield progress

    def close(self) -> None:
        self._poll.stop()
        self._card.deleteLater()
        self.deleteLater()

    def _seek(self, step: int) -> None:
        self._playback.seek(step)
        self._poll.start()

    def _capture_if_ready(self) -> None:
        """Render the panel, once it has finished updating for the step."""
        if not (is_settled(self) and is_settled(self._card)):
            return
        self._poll.stop()
        size, background = (self._card.width(), self._card.height()), look.colours.surface
        image = figures.as_image(
            lambda p: self._card.render(p, QPoint()), size, self._zoom, background
        )
        self._pictures.put((image, self._renderer.probes))
