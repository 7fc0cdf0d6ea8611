"""Explore's layout: tools, the canvas, and the model with its plots."""

from collections.abc import Mapping

from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.models.settings import PARAMS
from lcgui.gui.controllers.assembly import Controllers
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import card, row
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.stage import Stage
from lcgui.gui.workspaces.canvas.widget import Canvas
from lcgui.gui.workspaces.declaration import Tab, tabs
from lcgui.gui.workspaces.explore.advice import Advice
from lcgui.gui.workspaces.explore.curves import Curves
from lcgui.gui.workspaces.explore.sidebar import Sidebar
from lcgui.gui.workspaces.explore.surface import Surface
from lcgui.gui.workspaces.explore.weights import Weights
from lcgui.gui.workspaces.explore.why import Why
from lcgui.gui.workspaces.panels.controls import ModelControls
from lcgui.gui.workspaces.panels.transport import Transport


class ExploreWorkspace(QWidget):
    def __init__(self, controllers: Controllers, pages: Mapping[str, Tab]) -> None:
        super().__init__()
        state, training, playback = controllers.state, controllers.training, controllers.playback
        self._state, self._pages = state, pages
        self.stage = Stage(state, training, controllers.held)
        self.canvas = Canvas(state, training, self.stage)
        self.sidebar = Sidebar(state, controllers.datasets, self.canvas.fit)
        self.transport = Transport(state, training, playback)
        self.controls = ModelControls(state, training)
        self.advice = Advice(state, training, controllers.datasets)
        self.curves = Curves(state, training, playback)
        self.why, self.weights = Why(state, self.stage), Weights(state, training)
        self.surface = Surface(state, training)
        self.tabs = tabs("panel", pages)
        self.tabs.chosen.connect(lambda panel: show_panel(state, panel))
        self._panels = QStackedWidget()
        for panel in (self.curves, self.why, self.weights, self.surface):
            self._panels.addWidget(panel)
        parts = (self.controls, self.tabs, (self._panels, 1000), self.advice, None)
        self._side = card(*parts)
        centre = card((self.canvas, 1), self.transport, spacing=2, margin=3)
        row(self.sidebar, (centre, 1), self._side, on=self)
        self._tabs_wanted = False
        state.replaced.connect(self._forget_tabs)
        for signal in (state.view_changed, state.presenting_changed, look.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _forget_tabs(self) -> None:
        self._tabs_wanted = False

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        view = self._state.view
        # The first screen has no tabs; they stay once the user has been to one.
        self._tabs_wanted |= view.panel != "curves"
        state = self._state
        self.tabs.setVisible(self._tabs_wanted and state.needs("panels"))
        self.tabs.show_value(view.panel)
        self.transport.setVisible(state.needs("play"))
        panel = view.panel != "curves" or state.needs("loss") or state.needs("scores")
        self._panels.setCurrentIndex(list(self._pages).index(view.panel))
        self._panels.setVisible(panel)
        self._side.setVisible(panel or any(map(state.needs, PARAMS)))
        least = look.px(372 if not state.presenting else 340 if panel else 250)
        self._side.setFixedWidth(max(least, min(self.width() * 27 // 100, look.px(520))))


def show_panel(state: State, panel: str) -> None:
    """Open a panel, with the tool or the lines that it is about."""
    view, tool = state.view, state.view.tool
    if panel == "why" and view.probe is None:
        tool = "probe"
    elif panel == "weights" and tool not in ("point", "validation"):
        tool = "move"
    state.look(
        workspace="explore",
        panel=panel,
        tool=tool,
        lines=view.lines or panel == "weights",
    )
