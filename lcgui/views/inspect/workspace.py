"""Inspect's layout: one page in the middle; the model and the picked sample at the side."""

from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.formats.images.image_file import is_picture
from lcgui.opener import Opener
from lcgui.playback import Playback
from lcgui.session import Session
from lcgui.state import State
from lcgui.theme import look
from lcgui.views.controls import ModelControls
from lcgui.views.features import FeatureSwitch
from lcgui.views.inspect.gap import GapPanel
from lcgui.views.inspect.mistakes import MistakesPanel
from lcgui.views.inspect.neighbours import NeighboursPanel
from lcgui.views.inspect.picker import Picker
from lcgui.views.inspect.sample import SamplePanel
from lcgui.views.inspect.templates import TemplatesPanel
from lcgui.views.transport import Transport
from lcgui.widgets.basic import Segmented, card, column, row

PAGES = {
    "sample": ("Neighbours", "The training samples nearest to the picked one."),
    "templates": ("Templates", "What a linear model has learnt about each class."),
    "mistakes": ("Mistakes", "What the model gets wrong, and the confusion matrix."),
    "gap": ("Semantic gap", "Shift, turn or darken a picture, and watch the prediction."),
}


class InspectWorkspace(QWidget):
    def __init__(self, state: State, session: Session) -> None:
        super().__init__()
        playback, opener = state.findChild(Playback), state.findChild(Opener)
        assert playback is not None and opener is not None
        self._state = state
        self.picker = Picker(state, self)
        self.tabs = Segmented(
            "page",
            {key: title for key, (title, _) in PAGES.items()},
            {key: tip for key, (_, tip) in PAGES.items()},
        )
        self.tabs.chosen.connect(lambda page: state.look(page=page))
        self.features = FeatureSwitch(state, opener)
        self.neighbours = NeighboursPanel(state, session, self.picker)
        self.templates = TemplatesPanel(state, session, self.picker)
        self.mistakes = MistakesPanel(state, session, self.picker)
        self.gap = GapPanel(state, session, self.picker)
        self._pages = QStackedWidget()
        for panel in (self.neighbours, self.templates, self.mistakes, self.gap):
            self._pages.addWidget(panel)
        self.transport = Transport(state, session, playback)
        self.controls = ModelControls(state, session)
        self.sample = SamplePanel(state, session, self.picker)
        self._model_card = card(self.controls)
        self._side = QWidget()
        column(self._model_card, (card(self.sample), 1), on=self._side)
        centre = card(row(self.tabs, None, self.features), (self._pages, 1), self.transport)
        row((centre, 1), self._side, on=self)
        self.setAcceptDrops(True)
        state.view_changed.connect(self._switch)
        for signal in (state.changed, state.presenting_changed, look.changed):
            signal.connect(self._refresh)
        self._switch()

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _switch(self) -> None:
        """Only once the view has changed: by then every page has heard of any new data."""
        view = self._state.view
        page = view.page if view.page in PAGES else next(iter(PAGES))
        self.tabs.show_value(page)
        self._pages.setCurrentIndex(list(PAGES).index(page))
        self._refresh()

    def _refresh(self) -> None:
        short_of_room = self.tabs.value == "gap" and self._state.presenting
        self.transport.setVisible(not short_of_room)
        self._model_card.setVisible(self.controls.isVisibleTo(self._model_card))
        least = look.px(310 if self._state.presenting else 360)
        self._side.setFixedWidth(max(least, min(self.width() * 27 // 100, look.px(520))))

    def _dropped_picture(self, event: QDropEvent) -> Path | None:
        """Anything else that is dropped is for the window to open."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        wanted = self._state.document.data.images is not None
        return paths[0] if wanted and paths and is_picture(paths[0].name) else None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self._dropped_picture(event) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := self._dropped_picture(event):
            event.acceptProposedAction()
            self.picker.open_picture(path)
