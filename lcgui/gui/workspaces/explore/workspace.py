"""Explore's layout: tools, the canvas, and the model with its plots."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from lcgui.core.learning.registry import learner
from lcgui.core.learning.settings import PARAMS
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import card, column, row
from lcgui.gui.widgets.scrolling import scrolling_column
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.canvas.widget import Canvas
from lcgui.gui.workspaces.declaration import Tab, tabs
from lcgui.gui.workspaces.explore.advice import AdviceBox
from lcgui.gui.workspaces.explore.curves import CurvesPanel
from lcgui.gui.workspaces.explore.feature_space import FeatureSpacePanel
from lcgui.gui.workspaces.explore.lambda_curve import LambdaPanel
from lcgui.gui.workspaces.explore.network import NetworkPanel
from lcgui.gui.workspaces.explore.sidebar import Sidebar
from lcgui.gui.workspaces.explore.surface import LossSurfacePanel
from lcgui.gui.workspaces.explore.weights import WeightsPanel
from lcgui.gui.workspaces.explore.why import ProbePanel
from lcgui.gui.workspaces.panels.controls import ModelControls
from lcgui.gui.workspaces.panels.playback_controls import PlaybackControls


class ExploreWorkspace(QWidget):
    def __init__(self, controllers: Controllers, pages: Mapping[str, Tab]) -> None:
        super().__init__()
        state, training, playback = controllers.state, controllers.training, controllers.playback
        self._state, self._pages = state, pages
        self.renderer = CanvasRenderer(state, training, controllers.held_training)
        self.canvas = Canvas(state, training, self.renderer)
        self.sidebar = Sidebar(state, controllers.datasets, self.canvas.fit)
        self.playback_controls = PlaybackControls(state, training, playback)
        self.controls = ModelControls(state, training, foldable=True)
        self._lessons = controllers.lessons
        self._step_view: object = None
        self._lessons.changed.connect(self._fold_for_step)
        self.advice = AdviceBox(state, training, controllers.datasets)
        self.curves = CurvesPanel(state, training, playback)
        self.why, self.weights = ProbePanel(state, self.renderer), WeightsPanel(state, training)
        self.surface = LossSurfacePanel(state, training)
        self.lambda_panel = LambdaPanel(state, training)
        self.features = FeatureSpacePanel(state, training)
        self.network = NetworkPanel(state, training, self.renderer)
        self.tabs = tabs("panel", pages)
        self.tabs.chosen.connect(lambda panel: show_panel(state, panel))
        # A QStackedWidget would reserve the height of the tallest panel.
        self._panels = (
            self.curves,
            self.why,
            self.weights,
            self.surface,
            self.lambda_panel,
            self.features,
        )
        parts = (
            self.controls,
            self.tabs,
            *((each, 1000) for each in self._panels),
            (self.network, 1000),
            None,
        )
        content = QWidget()
        column(*parts, on=content).setContentsMargins(9, 9, 9, 3)
        below = column(self.advice)  # outside the scroll area, so its button is always visible
        below.setContentsMargins(9, 0, 9, 6)
        self._side = card((scrolling_column(content), 1), below, spacing=0, margin=1)
        centre = card((self.canvas, 1), self.playback_controls, spacing=2, margin=3)
        row(self.sidebar, (centre, 1), self._side, on=self)
        for signal in (state.changed, state.view_changed, state.presenting_changed, look.changed):
            signal.connect(self._refresh)
        for signal in (state.changed, state.view_changed):
            signal.connect(self._update_lambda_tab)
        self._update_lambda_tab()
        self._refresh()

    def _fold_for_step(self) -> None:
        """Fold the settings away if a lesson's step is about a panel, to give that panel space.

        The settings that the step names stay.
        """
        lessons, step = self._lessons, self._lessons.step
        view = None if step is None or lessons.editing else step.view
        if view is not self._step_view:
            self._step_view = view
            folded = view is not None and view.controls is not None and view.panel != "curves"
            self.controls.set_folded(folded)

    def _update_lambda_tab(self) -> None:
        applies = "lam" in learner(self._state.document.settings.model).params
        self.tabs.buttons["lambda"].setVisible(applies or self._state.view.panel == "lambda")

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        view = self._state.view
        state = self._state
        self.tabs.setVisible(state.shows_control("panels"))
        self.tabs.show_value(view.panel)
        self.playback_controls.setVisible(state.shows_control("play"))
        panel = (
            view.panel != "curves" or state.shows_control("loss") or state.shows_control("scores")
        )
        # A network's weights are drawn, in place of the table.
        drawn = view.panel == "weights" and learner(state.document.settings.model).layered
        self.network.setVisible(drawn)
        for name, each in zip(self._pages, self._panels, strict=True):
            each.setVisible(panel and name == view.panel and not drawn)
        self._side.setVisible(panel or any(map(state.shows_control, PARAMS)))
        for each in (self.curves, self.surface, self.lambda_panel, self.features):
            each.setMinimumHeight(look.px(120 if state.presenting else 220))
        wide = self.width() >= 900
        least = look.px((372 if wide else 344) if not state.presenting else 340 if panel else 250)
        self._side.setFixedWidth(max(least, min(self.width() * 27 // 100, look.px(520))))


def show_panel(state: State, panel: str) -> None:
    """Open a panel, and turn on the tool or the lines that go with it."""
    view, tool = state.view, state.view.tool
    if panel == "why" and view.probe is None:
        tool = "probe"
    elif panel == "weights" and tool not in ("point", "validation"):
        tool = "move"
    state.set_view(
        workspace="explore",
        panel=panel,
        tool=tool,
        lines=view.lines or panel == "weights",
    )
