"""Explore's layout: the tools, the model's settings above the canvas, and the plots."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from lcgui.core.document import panels
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import card, column, row
from lcgui.gui.widgets.scrolling import scrolling_column
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.canvas.widget import Canvas
from lcgui.gui.workspaces.declaration import Tab, hide_tabs, tabs
from lcgui.gui.workspaces.explore.advice import AdviceBox
from lcgui.gui.workspaces.explore.curves import CurvesPanel
from lcgui.gui.workspaces.explore.feature_space import FeatureSpacePanel
from lcgui.gui.workspaces.explore.first_steps import FirstSteps
from lcgui.gui.workspaces.explore.lambda_curve import LambdaPanel
from lcgui.gui.workspaces.explore.network import NetworkPanel
from lcgui.gui.workspaces.explore.sidebar import Sidebar
from lcgui.gui.workspaces.explore.surface import LossSurfacePanel
from lcgui.gui.workspaces.explore.tree import TreePanel
from lcgui.gui.workspaces.explore.weights import WeightsPanel
from lcgui.gui.workspaces.explore.why import ProbePanel
from lcgui.gui.workspaces.panels.controls import ModelControls
from lcgui.gui.workspaces.panels.playback_controls import PlaybackControls
from lcgui.gui.workspaces.panels.templates import TemplatesPanel


class ExploreWorkspace(QWidget):
    def __init__(self, controllers: Controllers, pages: Mapping[str, Tab]) -> None:
        super().__init__()
        state, training, playback = controllers.state, controllers.training, controllers.playback
        self._state = state
        self.renderer = CanvasRenderer(state, training, controllers.held_training)
        self.canvas = Canvas(state, training, self.renderer)
        self.sidebar = Sidebar(state, controllers.datasets, self.canvas.fit)
        self.playback_controls = PlaybackControls(state, training, playback)
        self.controls = ModelControls(state, training)
        self.advice = AdviceBox(state, training, controllers.datasets)
        self.curves = CurvesPanel(state, training, playback)
        self.why, self.weights = ProbePanel(state, self.renderer), WeightsPanel(state, training)
        self.surface = LossSurfacePanel(state, training)
        self.lambda_panel = LambdaPanel(state, training)
        self.features = FeatureSpacePanel(state, training)
        self.network = NetworkPanel(state, training, self.renderer)
        self.tree = TreePanel(state, training, self.renderer)
        self.templates = TemplatesPanel(state, training)
        self.first_steps = FirstSteps(state, controllers.lessons, self.canvas)
        self.tabs = tabs("panel", pages)
        self.tabs.setStyleSheet("QPushButton { padding-left: 3px; padding-right: 3px }")  # six fit
        self.tabs.chosen.connect(lambda panel: show_panel(state, panel))
        # A QStackedWidget would reserve the height of the tallest panel.
        self._panels = {
            "curves": self.curves, "why": self.why, "weights": self.weights,
            "surface": self.surface, "lambda": self.lambda_panel, "features": self.features,
            "layers": self.network, "templates": self.templates, "trees": self.tree,
        }  # fmt: skip
        content = QWidget()
        parts = ((each, 1000) for each in self._panels.values())
        column(self.tabs, *parts, None, on=content, spacing=6).setContentsMargins(9, 8, 9, 3)
        below = column(self.advice)  # outside the scroll area, so its button is always visible
        below.setContentsMargins(9, 0, 9, 6)
        self._side = card((scrolling_column(content), 1), below, spacing=0, margin=1)
        self.controls.setContentsMargins(6, 4, 4, 3)
        layers = QGridLayout()
        layers.addWidget(self.canvas, 0, 0)
        layers.addWidget(self.first_steps, 0, 0, Qt.AlignmentFlag.AlignTop)
        centre = card(self.controls, (layers, 1), self.playback_controls, spacing=2, margin=3)
        row(self.sidebar, (centre, 1), self._side, on=self)
        for signal in (state.changed, state.view_changed, state.presenting_changed, look.changed):
            signal.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _open_panel(self) -> QWidget | None:
        state = self._state
        name = panels.view_name(state.document, state.panel)
        if name == "curves" and not (state.shows_control("loss") or state.shows_control("scores")):
            return None
        return self._panels[name]

    def _refresh(self) -> None:
        state, panel = self._state, self._open_panel()
        applicable = panels.applicable(state.document)
        hide_tabs(self.tabs, self.tabs.buttons.keys() - applicable)
        self.tabs.setVisible(state.shows_control("panels") and len(applicable) > 1)
        self.tabs.show_value(state.panel)
        self.playback_controls.setVisible(state.shows_control("play"))
        for each in self._panels.values():
            each.setVisible(each is panel)
        self._side.setVisible(panel is not None or state.shows_control("panels"))
        for each in (self.curves, self.surface, self.lambda_panel, self.features):
            each.setMinimumHeight(look.px(120 if state.presenting else 220))
        crowded = self.width() < 1000 or (state.presenting and not self.sidebar.isHidden())
        least = look.px(300 if crowded else 372)
        self._side.setFixedWidth(max(least, min(self.width() * 31 // 100, look.px(560))))


def show_panel(state: State, panel: str) -> None:
    """Open a panel, with the probe, the tool or the lines that go with it."""
    view, data = state.view, state.document.data
    changes: dict[str, object] = {}
    if panel == "why" and view.probe is None:
        middle = np.nan_to_num(data.X).mean(0).tolist() if data.samples else (0.0, 0.0)
        changes = {"tool": "probe", "probe": tuple(middle)}
    elif panel == "weights" and panels.has_editable_weights(state.document):
        changes = {
            "tool": view.tool if view.tool in ("point", "validation") else "move",
            "lines": True,
        }
    state.set_view(workspace="explore", panel=panel, **changes)
