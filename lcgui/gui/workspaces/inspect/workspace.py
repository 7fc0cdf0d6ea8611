"""Inspect's layout: one page in the middle; the model and the picked sample at the side."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.comparing import importance
from lcgui.core.formats.images.image_file import is_picture
from lcgui.core.learning.registry import learner
from lcgui.core.project import SUFFIX
from lcgui.core.project.saved_models import begins_as_model
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import card, group, row
from lcgui.gui.widgets.empty_page import EmptyPage
from lcgui.gui.widgets.scrolling import scrolling_column, show_page, stack_if
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.declaration import Tab, hide_tabs, tabs
from lcgui.gui.workspaces.inspect.data_table import DataTablePage
from lcgui.gui.workspaces.inspect.feature_comparison import FeatureComparisonPanel
from lcgui.gui.workspaces.inspect.gap import GapPanel
from lcgui.gui.workspaces.inspect.importance import ImportancePanel
from lcgui.gui.workspaces.inspect.mistakes import MistakesPanel
from lcgui.gui.workspaces.inspect.neighbours import NeighboursPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.inspect.predictions import PredictionsPage
from lcgui.gui.workspaces.inspect.sample import SamplePanel
from lcgui.gui.workspaces.inspect.why import WhyPanel
from lcgui.gui.workspaces.panels.controls import ModelControls
from lcgui.gui.workspaces.panels.data_buttons import NO_SAMPLES, add_points_button
from lcgui.gui.workspaces.panels.features import FeatureSwitch
from lcgui.gui.workspaces.panels.playback_controls import PlaybackControls
from lcgui.gui.workspaces.panels.templates import TemplatesPanel

_WIDGETS = {"data": "data_table", "sample": "neighbours", "features": "feature_comparison"}
"""The attributes of the pages whose names in `View` are different."""


class InspectWorkspace(QWidget):
    def __init__(self, controllers: Controllers, pages: Mapping[str, Tab]) -> None:
        super().__init__()
        state, training, playback = controllers.state, controllers.training, controllers.playback
        self._state, self._controllers = state, controllers
        self._detecting = controllers.detecting
        self.picker = SamplePicker(state, controllers.detecting, self)
        self.tabs = tabs("page", pages)
        self.tabs.chosen.connect(lambda page: state.set_view(page=page))
        self.features = FeatureSwitch(state, controllers.datasets)
        self.neighbours = NeighboursPanel(state, training, self.picker)
        self.templates = TemplatesPanel(state, training)
        self.mistakes = MistakesPanel(state, training, self.picker)
        self.why = WhyPanel(state, training, self.picker)
        self._predicting = controllers.predicting
        self.predictions = PredictionsPage(state, self._predicting)
        self._pages = QStackedWidget()
        self.data_table = DataTablePage(state, controllers.datasets)
        self.empty = EmptyPage(NO_SAMPLES, add_points_button(state))
        self.playback_controls = PlaybackControls(state, training, playback)
        self.controls = ModelControls(state, training)
        self.sample = SamplePanel(state, training, self.picker)
        self._model_card = card(self.controls)
        self._side = scrolling_column(group(self._model_card, (card(self.sample), 1), spacing=8))
        self._bar = row(self.tabs, None, self.features)
        centre = card(self._bar, (self._pages, 1), self.playback_controls)
        row((centre, 1), self._side, on=self)
        self.setAcceptDrops(True)
        state.view_changed.connect(self._show_page)
        state.changed.connect(self._on_document_changed)
        for signal in (state.presenting_changed, look.changed):
            signal.connect(self._refresh)
        self._show_page()

    # Plots are slow to make, so these pages are built when they are first shown.

    @cached_property
    def importance(self) -> ImportancePanel:
        return ImportancePanel(self._state, self._controllers.training)

    @cached_property
    def gap(self) -> GapPanel:
        training, datasets = self._controllers.training, self._controllers.datasets
        return GapPanel(self._state, training, self.picker, datasets)

    @cached_property
    def feature_comparison(self) -> FeatureComparisonPanel:
        training, datasets = self._controllers.training, self._controllers.datasets
        return FeatureComparisonPanel(self._state, training, self.picker, datasets)

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _unavailable(self) -> set[str]:
        """Name the pages that have nothing to show for this model and data."""
        data, settings = self._state.document.data, self._state.document.settings
        kind, pictures = learner(settings.model), data.images is not None
        applies = {
            "data": not pictures,
            "templates": kind.has_weights,
            "importance": importance.applies(data),
            "mistakes": True,
            "why": True,
            "gap": pictures,
            "features": pictures,
        }
        return {name for name in applies if not (applies[name] and data.samples)}

    def _on_document_changed(self) -> None:
        if self._unavailable() != self._hidden:
            self._show_page()

    def _show_page(self) -> None:
        """Show the view's page, or the neighbours while that page does not apply.

        The pages were connected to the state first, so by now they know of any new data.
        """
        hidden = self._hidden = self._unavailable()
        page = self._state.view.page
        if page in hidden or page not in (*self.tabs.buttons, "features"):
            page = "sample"
        hide_tabs(self.tabs, hidden)
        self.tabs.show_value("sample" if page == "features" else page)  # it has no tab of its own
        if page == "sample" and not self._state.document.data.samples:
            page = "empty"
        self._page, widget = page, getattr(self, _WIDGETS.get(page, page))
        if self._pages.indexOf(widget) < 0:
            self._pages.addWidget(widget)
        show_page(self._pages, self._pages.indexOf(widget))
        # The gap's pictures and sliders would shrink to nothing before the page scrolled.
        self._pages.setMinimumSize(*((540, 320) if page == "gap" else (0, 0)))
        self._refresh()

    @property
    def _on_predictions_page(self) -> bool:
        return self.tabs.value == "predictions"

    def _refresh(self) -> None:
        page = self._page
        needs_height = page in ("gap", "features") and self._state.presenting
        follows_model = page not in ("data", "predictions", "empty")
        follows_step = follows_model and page != "importance"
        self.playback_controls.setVisible(follows_step and not needs_height)
        self._side.setVisible(follows_model)
        self._model_card.setVisible(self.controls.isVisibleTo(self._model_card))
        narrow = self.window().width() < 940
        stack_if(self._bar, narrow)
        least = look.px(310 if self._state.presenting else 344 if narrow else 372)
        self._side.setFixedWidth(max(least, min(self.width() * 29 // 100, look.px(520))))

    def _dropped_path(self, event: QDropEvent) -> Path | None:
        """Return the dropped path if Inspect handles it: a picture or, on Predictions, any data.

        The window opens anything else.
        """
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if self._on_predictions_page and paths:
            is_data = paths[0].suffix.lower() != SUFFIX and not begins_as_model(paths[0])
            return paths[0] if is_data else None
        wanted = self._state.document.data.images is not None
        return paths[0] if wanted and paths and is_picture(paths[0].name) else None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self._dropped_path(event) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := self._dropped_path(event):
            event.acceptProposedAction()
            if self._on_predictions_page:
                self._detecting.photographs.check_for_scene(
                    path, partial(self._predicting.apply, path)
                )
            else:
                self.picker.open_picture(path)
