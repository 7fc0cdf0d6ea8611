"""The Features panel: a check box for each feature, and a plot of the points in feature space."""

from functools import partial

from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from lcgui.core.features.terms import TERMS, captions
from lcgui.core.linear.feature_space import FeatureSpace, feature_space, terms_in_use
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import button, column, described, label
from lcgui.gui.widgets.plot import Dot, Dots, Line, Plot
from lcgui.gui.widgets.theme import class_colour, look

MOVE_MS = 1100
_IN_A_ROW = 5
_TIPS = {
    "r": "the distance from (0, 0)",
    "theta": "the angle about (0, 0), in radians from −π to π",
}


class _FeaturePlot(Plot):
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Ignore the pointer, since the boundary has no value to show."""
        event.ignore()


class FeatureSpacePanel(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self._space: Query[FeatureSpace] = Query(self, lambda error: self._show_message(str(error)))
        self._terms: list[str] | None = None
        """The terms of the last animation."""
        self._choices, self.check_boxes = QWidget(), {}
        grid = QGridLayout(self._choices)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for place, (term, caption) in enumerate(zip(TERMS, captions(TERMS), strict=True)):
            tip = f"Use {_TIPS.get(term, caption)} as a feature. x is across, and y is up."
            box = self.check_boxes[term] = described(QCheckBox(caption), f"Feature {caption}", tip)
            box.clicked.connect(self._on_box_clicked)
            grid.addWidget(box, *divmod(place, _IN_A_ROW))
        self.replay_button = button(
            "Replay", "Show again how the points move to their new features.", self._replay
        )
        grid.addWidget(self.replay_button, *divmod(len(TERMS), _IN_A_ROW))
        self.plot = _FeaturePlot(
            "Features", "The points, plotted by their features. Hollow ones are validation points."
        )
        self.plot.item.showGrid(y=False)
        self._dots = Dots()
        self.plot.item.addItem(self._dots, ignoreBounds=True)
        self.caption = label(wrap=True)
        column(self._choices, (self.plot, 100), self.caption, None, on=self, spacing=3)
        self.animation = QVariantAnimation(self)
        self.animation.setDuration(MOVE_MS)
        self.animation.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.animation.setKeyValues([(0.0, 0.0), (0.1, 0.0), (1.0, 1.0)])
        self.animation.valueChanged.connect(self._draw)
        for signal in (
            state.changed,
            state.class_picked,
            training.model_changed,
            training.run_changed,
        ):
            signal.connect(self._refresh)
        look.changed.connect(self._draw)

    @property
    def space(self) -> FeatureSpace | None:
        return self._space.value

    def showEvent(self, event: object) -> None:
        self._refresh()

    def hideEvent(self, event: object) -> None:
        self.animation.stop()
        self._space.clear()
        self._terms = None

    def _on_box_clicked(self) -> None:
        if chosen := [term for term, box in self.check_boxes.items() if box.isChecked()]:
            self._state.set_settings(terms=chosen)
        else:
            self._state.status_message.emit("The model needs a feature: tick another one first.")
        self._refresh()

    def _replay(self) -> None:
        self.animation.stop()
        self.animation.start()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document, run, model = self._state.document, self._training.model_run, self._training.model
        for term, box in self.check_boxes.items():
            box.setChecked(term in terms_in_use(document.settings))
        if run is None or model is None:
            self._show_message(self._training.hint)
        else:
            code = self._state.view.picked_class
            self._space.ask(
                (model, code), partial(feature_space, model, run.problem, code), self._show_space
            )

    def _show_message(self, text: str) -> None:
        self._space.clear()
        self._terms = None
        self.caption.setText(text)
        self._draw()

    def _show_space(self, space: FeatureSpace) -> None:
        self.caption.setText(space.story)
        if space.terms != self._terms and space.seen.names != space.plane.names:
            self._replay()
        self._terms = space.terms
        self._draw()

    def _draw(self) -> None:
        space = self.space
        self.plot.setVisible(space is not None)
        self.replay_button.setEnabled(space is not None and space.seen.names != space.plane.names)
        if space is None:
            return
        moving = self.animation.state() == QVariantAnimation.State.Running
        share = self.animation.currentValue() if moving else 1.0
        points, ((left, bottom), (right, top)) = space.between(share)
        across, up = (space.plane if share < 0.5 else space.seen).names
        self.plot.name_axes(across, up)
        self.plot.set_axes((left, right), (bottom, top))
        pieces = space.boundary if share == 1 else []
        self.plot.show_lines(
            [Line(x, y, look.colours.ink, label="boundary") for x, y in (ends.T for ends in pieces)]
        )
        marks = zip(points.tolist(), space.codes.tolist(), space.validates.tolist(), strict=True)
        self._dots.show_dots(
            [Dot(x, y, class_colour(code), 3, code, held) for (x, y), code, held in marks]
        )
