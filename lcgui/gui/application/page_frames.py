"""Draws a web page's frames with the window's own controllers and widgets, which stay hidden.

It runs in a process of its own: see `page_writing`. So it may wait for each frame.
"""

import itertools
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shiboken6
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.canvas.projection import marks_only_validation, mistakes
from lcgui.core.document import Document, panels
from lcgui.core.document.view import View
from lcgui.core.learning.declaration import LazyLearner
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.registry import learner
from lcgui.core.learning.settings import Settings
from lcgui.core.project import Project, Step
from lcgui.core.project.work import Work
from lcgui.core.reports import page_controls, web_page
from lcgui.core.reports.page_controls import Control
from lcgui.core.reports.page_pictures import RATIO, Pixels, compressed
from lcgui.core.reports.web_page import DrawnStep, Frame, Page
from lcgui.gui.application.garbage_collector import Collector
from lcgui.gui.application.panel_renderer import PLOTS, is_settled, open_panel
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import group
from lcgui.gui.widgets.printing import Exportable
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas import figures
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.inspect.workspace import InspectWorkspace
from lcgui.gui.workspaces.listing import WORKSPACES

CANVAS, SPLIT_CANVAS, PANEL, WORKSPACE = (560, 480), (760, 480), (400, 480), (1100, 680)
_CANVAS_NAME = "The samples, and the regions in which the model predicts each class"
_CROP_STEP = 120
"""A panel's height is a multiple of this, so that it seldom changes between frames."""


def draw(page: Page) -> Iterator[DrawnStep | Frame]:
    """Yield each step's controls, and then its frames."""
    app = QApplication(figures.arguments_without_display())
    Collector(app)
    look.choose("light")
    for step in page.steps:
        window = _HiddenWindow(step, page.controls)
        yield DrawnStep(window.controls)
        has_photographs = step.view.workspace != "explore" and step.document.data.images is not None
        drawing = map(window.draw, _all_places(window.controls, step.document))
        for number, pictures in enumerate(compressed(drawing, has_photographs)):
            yield replace(window.frames[number], pictures=pictures)
        window.hide()


def _all_places(controls: Sequence[Control], document: Document) -> list[tuple[int, ...]]:
    """List the frames, so that those of one run follow each other."""
    axis = learner(document.settings.model).axis
    places = list(itertools.product(*(range(len(each.labels)) for each in controls)))
    if controls and controls[0].name in ("play", axis and axis.setting):
        places.sort(key=lambda each: each[1:])
    return places


class _HiddenWindow(QWidget):
    """One step, as the window presents it."""

    def __init__(self, step: Step, chosen: tuple[Control, ...] | None) -> None:
        super().__init__()
        self._controllers = controllers = Controllers(self)
        shiboken6.delete(controllers.recovery)  # no frame is work that could be lost
        self._state, self._training = controllers.state, controllers.training
        self._errors: list[BaseException] = []
        sys.excepthook = lambda _, error, __: self._errors.append(error)
        shown = PLOTS if step.view.controls is None else step.view.controls
        self._has_plots = any(name in shown for name in PLOTS)
        plots = tuple(name for name in PLOTS if name in shown) or PLOTS
        self._document, self._view = step.document, replace(step.view, controls=plots)
        self._renderer = CanvasRenderer(self._state, self._training, controllers.held_training)
        self._state.set_presenting(True)
        self._state.begin(Work.given(Project(self._document, self._view)))
        self._panels: dict[str, QWidget] = {}
        self._predicted: dict[Settings, np.ndarray] = {}
        self._workspace: QWidget | None = None
        self.setStyleSheet(look.style_sheet())
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        if step.view.workspace != "explore":
            self._workspace = WORKSPACES[step.view.workspace].build(controllers)
            self._workspace.setParent(self)
            self._workspace.setFixedSize(*WORKSPACE)
        self.show()
        if chosen is None:
            self._show(self._document, self._view)
            run = self._training.run
            chosen = tuple(page_controls.of_step(step.document, step.view, run)) if run else ()
        self.controls = chosen
        self.frames: list[Frame] = []
        """The frames that were drawn, without their pictures."""

    def draw(self, places: tuple[int, ...]) -> Pixels:
        training, values, labels = self._training, {}, {}
        for control, place in zip(self.controls, places, strict=True):
            values[control.name], labels[control.name] = list(control.labels.items())[place]
        if "shift" in values and isinstance(self._workspace, InspectWorkspace):
            self._workspace.gap.disturb("shift", values["shift"])
        self._show(*page_controls.applied(self._document, self._view, values))
        if "play" in labels and training.step is not None:  # a run may end early
            labels["play"] = page_controls.step_text(training.step, training.batch)
        texts = web_page.texts(self._state.document, training.run, training.step, training.batch)
        self.frames.append(Frame(places, (*labels.values(),), {"summary": training.hint} | texts))
        return self._figures() or {_CANVAS_NAME: self._canvas(), **self._panel()}

    def _show(self, document: Document, view: View) -> None:
        """Change the state, and wait for every job and widget to follow."""
        state = self._state
        state.edit(document)
        state.set_view(**vars(view))
        self._training.previous = None  # its faint curves would be those of any other frame
        name = panels.view_name(document, state.panel)
        has_panel = name != "curves" or self._has_plots or self._panels
        if has_panel and self._workspace is None and name not in self._panels:
            self._panels[name] = self._new_panel()
        for key, panel in self._panels.items():
            panel.setVisible(key == name)
        self.setUpdatesEnabled(False)  # or each widget would be painted at every change
        while True:
            for timer in self.findChildren(QTimer):
                if timer.isSingleShot() and timer.interval():  # a delay suits only a person
                    timer.setInterval(0)
            QApplication.processEvents()
            if self._errors:
                raise self._errors[0]
            if is_settled(self):
                break
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        for animation in self.findChildren(QVariantAnimation):
            animation.setCurrentTime(animation.duration())
        self.setUpdatesEnabled(True)

    def _new_panel(self) -> QWidget:
        playback = self._controllers.playback
        panel = open_panel(self._state, self._training, playback, self._renderer)
        for control in (*panel.findChildren(QAbstractButton), *panel.findChildren(QAbstractSlider)):
            control.setMaximumSize(0, 0)  # in a picture, it would do nothing
        holder = group((panel, 1))
        holder.setContentsMargins(9, 9, 9, 9)
        holder.setParent(self)
        holder.setFixedSize(*PANEL)
        return holder

    def _canvas(self) -> np.ndarray:
        if (scene := self._renderer.scene) is None:
            raise LcguiError(self._renderer.error)
        document, model = scene.document, scene.models[-1]
        wrong = None if document.planar or model is None else self._mistakes(model)
        size = CANVAS if document.held is None else SPLIT_CANVAS
        scene = replace(scene, size=size, ratio=RATIO, wrong=wrong)
        return _pixels(finish(figures.canvas_figure(scene, False, self._renderer.probes)))

    def _mistakes(self, model: Model) -> np.ndarray:
        """Find the samples to ring in a projection. For kNN, one search serves every k."""
        document, data = self._state.document, self._state.document.data
        settings, kind = document.settings, learner(document.settings.model)
        varied = {each.name: list(each.labels) for each in self.controls}
        is_usual = settings.threshold is None
        if not (is_usual and isinstance(kind, LazyLearner) and kind.axis.setting in varied):
            return finish(mistakes(model, document))
        ks, train = varied[kind.axis.setting], document.problem().train
        rows = np.flatnonzero(document.validates | (not marks_only_validation(document)))
        if (key := replace(settings, **{kind.axis.setting: 1})) not in self._predicted:
            reached = [min(k, len(train)) for k in ks]
            task = kind.predict_folds(data, [(train, rows)], reached, settings)
            self._predicted = {key: finish(task)[0]}
        wrong = np.zeros(data.samples, bool)
        wrong[rows] = self._predicted[key][ks.index(kind.last_step(settings))] != data.codes[rows]
        return wrong

    def _panel(self) -> Pixels:
        title = WORKSPACES["explore"].pages[self._state.panel].title
        return {f"The {title} panel": _grab(x) for x in self._panels.values() if x.isVisible()}

    def _figures(self) -> Pixels:
        """Draw the figures of another workspace than Explore."""
        found: Pixels = {}
        widgets = self._workspace.findChildren(QWidget) if self._workspace else []
        if isinstance(inspect := self._workspace, InspectWorkspace):
            beside = inspect.neighbours.samples, inspect.sample.bars  # not what the page is about
            widgets = [each for each in widgets if each not in beside]
            if inspect.tabs.value in ("sample", "why"):
                found["The sample"] = _grab(inspect.sample.summary)
        for widget in widgets:
            if widget.isVisible() and isinstance(widget, Exportable) and (shown := widget.figure()):
                name = f"Figure {len(found) + 1}: {widget.accessibleName()}"
                found[name] = _pixels(figures.picture_of(shown, False, RATIO))
        return found


def _pixels(image: QImage | bytes) -> np.ndarray:
    assert isinstance(image, QImage)
    return np.array(image.constBits()).view(np.uint32).reshape(image.height(), -1)


def _grab(widget: QWidget) -> np.ndarray:
    """Draw a widget, without most of the empty space at its bottom."""
    size, flags = (widget.width(), widget.height()), QWidget.RenderFlag.DrawChildren
    image = figures.as_image(
        lambda painter: widget.render(painter, QPoint(), renderFlags=flags),
        size, RATIO, look.colours.surface,
    )  # fmt: skip
    pixels = _pixels(image)
    last = np.flatnonzero((pixels != pixels[-1, -1]).any(1)).max(initial=0)
    return pixels[: ((last + 10) // _CROP_STEP + 1) * _CROP_STEP]
