"""Detect's layout: one page in the middle; the model and the search at the side."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.detection import pyramid
from lcgui.core.results.detector_score import DetectorScoreRequest
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import button, card, group, label, row
from lcgui.gui.widgets.empty_page import EmptyPage
from lcgui.gui.widgets.files import choose_folder
from lcgui.gui.widgets.scrolling import move_to, scrolling_column, show_page
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.declaration import Tab, hide_tabs, tabs
from lcgui.gui.workspaces.detect.boxes import BoxesPage, SuppressionPage
from lcgui.gui.workspaces.detect.levels import PyramidPage
from lcgui.gui.workspaces.detect.score import ScorePage
from lcgui.gui.workspaces.detect.search_controls import OpenButtons, SearchControls
from lcgui.gui.workspaces.detect.sliding import SlidingPage
from lcgui.gui.workspaces.panels.controls import ModelControls
from lcgui.gui.workspaces.panels.features import FeatureSwitch
from lcgui.gui.workspaces.panels.playback_controls import PlaybackControls

DetectPage = BoxesPage | SlidingPage | PyramidPage | SuppressionPage | ScorePage
_CANNOT_SLIDE = (
    "This model is too slow to score every window. A linear model on HOG finds the boxes first, "
    "and this model scores only those."
)


class DetectWorkspace(QWidget):
    def __init__(self, controllers: Controllers, pages: Mapping[str, Tab]) -> None:
        super().__init__()
        state, training, detecting = controllers.state, controllers.training, controllers.detecting
        self._state, self._detecting, self._datasets = state, detecting, controllers.datasets
        self.tabs = tabs("page", pages)
        self.tabs.chosen.connect(lambda page: state.set_view(page=page))
        self.features = FeatureSwitch(state, controllers.datasets)
        self.boxes = BoxesPage(detecting, controllers.crop_adding)
        self.sliding, self.pyramid = SlidingPage(), PyramidPage()
        self.suppression, self.score = SuppressionPage(detecting), ScorePage(controllers)
        self.pyramid.levels.picked.connect(self._slide_over)
        widgets: list[DetectPage] = [
            self.boxes,
            self.sliding,
            self.pyramid,
            self.suppression,
            self.score,
        ]
        self._pages = dict(zip(pages, widgets, strict=True))
        tip = "Open synthetic pedestrians and street scenes, and train Logistic on HOG."
        example = partial(self._datasets.bundled, "pedestrians", self._show_example)
        self.example = button("Try synthetic pedestrians", tip, example, "primary")
        tip = "Open pictures to train on, or photographs with their true boxes."
        choose = partial(choose_folder, self, "Open a folder of crops", self._datasets.read)
        self.open_crops = button("Open a folder of crops…", tip, choose)
        self.open_photographs = OpenButtons(controllers, in_full=True)
        self._empty_view = EmptyPage("", self.example, self.open_crops, self.open_photographs)
        self.hint = self._empty_view.hint
        self._stack = QStackedWidget()
        for page in (self._empty_view, *widgets):
            self._stack.addWidget(page)
        self.playback_controls = PlaybackControls(state, training, controllers.playback)
        self.controls = ModelControls(state, training)
        self.search_controls = SearchControls(controllers)
        self._model_card = card(self.controls)
        self._at_side, self._below = row(self.search_controls), row()
        self._search_card = card(self._at_side)
        self._side = scrolling_column(
            group(self._model_card, (self._search_card, 100), None, spacing=8)
        )
        self.advice = label(_CANNOT_SLIDE, "strong", wrap=True)
        tip = "Switch to a model that is fast enough to score every window."
        self.switch = button("Use Logistic on HOG", tip, self._use_logistic)
        self._advice_row = group(row((self.advice, 1), self.switch))
        self._features = group(self.features)
        self._bar = group(row(self.tabs, None, self._features))
        centre = card(
            self._bar, self._advice_row, (self._stack, 1), self._below, self.playback_controls
        )
        row((centre, 1), self._side, on=self)
        for signal in (detecting.changed, state.presenting_changed, look.changed):
            signal.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _slide_over(self, level: int) -> None:
        self._state.set_view(page="sliding")
        self.sliding.show_level(level)

    def _use_logistic(self, then: Callable[[], object] = lambda: None) -> None:
        self._state.set_settings(model="logistic", degree=1)
        self._datasets.switch_features(pyramid.sliding_features(), then)

    def _show_example(self) -> None:
        self._use_logistic(partial(self._state.set_view, scenes=True))

    def _refresh(self) -> None:
        state, detecting = self._state, self._detecting
        album, obstacle, ready = detecting.photographs.album, detecting.obstacle, detecting.ready
        has_kept = bool(state.results_of(DetectorScoreRequest))
        hidden = () if has_kept or (album and album.annotated) else ("score",)
        name = state.view.page
        name = name if name in self._pages and name not in hidden else "boxes"
        hide_tabs(self.tabs, hidden)
        self.tabs.show_value(name)
        if detecting.view and not detecting.hint:
            self._pages[name].show_view(detecting.view)
            show_page(self._stack, self._stack.indexOf(self._pages[name]))
        elif name == "score" and has_kept:
            self.score.show_view(None)
            show_page(self._stack, self._stack.indexOf(self.score))
        else:
            waiting = f"Open a photograph, or drop one here, to look for “{detecting.class_name}”."
            self.hint.setText((detecting.hint or "Looking…") if ready else obstacle or waiting)
            show_page(self._stack, 0)
        for each in (self.example, self.open_crops):
            each.setVisible(bool(obstacle))
        self.open_photographs.setVisible(not (ready or obstacle))
        self.search_controls.refresh()
        own = ready and detecting.saved_model is None
        rescores = detecting.view is not None and bool(detecting.view.scan.detector.rescorer)
        self._advice_row.setVisible(own and rescores and not detecting.hint)
        self._bar.setVisible(ready or has_kept)
        self._features.setVisible(own)
        self.playback_controls.setVisible(own and state.shows_control("play"))
        in_lesson = state.limits_controls
        move_to(self._below if in_lesson else self._at_side, self.search_controls)
        has_model = own and self.controls.isVisibleTo(self._model_card)
        has_search = not in_lesson and (ready or self.search_controls.models.count() > 1)
        self._model_card.setVisible(has_model)
        self._search_card.setVisible(has_search)
        self._side.setVisible(has_model or has_search)
        least = look.px(290 if state.presenting else 372)
        self._side.setFixedWidth(max(least, min(self.width() * 29 // 100, look.px(520))))
