"""Explore's layout: tools, the canvas, and the model with its plots."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.params import PARAMS
from lcgui.opener import Opener
from lcgui.playback import Playback
from lcgui.session import Session
from lcgui.state import State
from lcgui.theme import look
from lcgui.views.canvas.stage import Stage
from lcgui.views.canvas.widget import Canvas
from lcgui.views.controls import ModelControls
from lcgui.views.explore.advice import Advice
from lcgui.views.explore.curves import Curves
from lcgui.views.explore.sidebar import Sidebar
from lcgui.views.explore.surface import Surface
from lcgui.views.explore.weights import Weights
from lcgui.views.explore.why import Why
from lcgui.views.transport import Transport
from lcgui.widgets.basic import Segmented, card, row

PANELS = {
    "curves": ("Curves", "Loss and scores over the run."),
    "why": ("Why", "The prediction at the probe, worked through."),
    "weights": ("Weights", "W and b, to read and to edit."),
    "surface": ("Loss surface", "The loss over the two weights, with the paths of BGD and SGD."),
}


class ExploreWorkspace(QWidget):
    def __init__(self, state: State, session: Session, playback: Playback, opener: Opener) -> None:
        super().__init__()
        self._state = state
        self.stage = Stage(state, session)
        self.canvas = Canvas(state, session, self.stage)
        self.sidebar = Sidebar(state, opener, self.canvas.fit)
        self.transport = Transport(state, session, playback)
        self.controls = ModelControls(state, session)
        self.advice = Advice(state, session)
        self.curves = Curves(state, session, playback)
        self.why, self.weights = Why(state, self.stage), Weights(state, session)
        self.surface = Surface(state, session)
        self.tabs = Segmented(
            "panel",
            {key: title for key, (title, _) in PANELS.items()},
            {key: tip for key, (_, tip) in PANELS.items()},
        )
        self.tabs.chosen.connect(lambda panel: show_panel(state, panel))
        self._panels = QStackedWidget()
        for panel in PANELS:
            self._panels.addWidget(getattr(self, panel))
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
        self._panels.setCurrentIndex(list(PANELS).index(view.panel))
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
