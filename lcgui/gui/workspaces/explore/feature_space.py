"""Ticks for the features, and the points moving into the space where a line parts them."""

from functools import partial

from PySide6.QtCore import QEasingCurve, Qt, QVariantAnimation
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from lcgui.core.features.terms import TERMS, captions
from lcgui.core.learning.registry import learner, learners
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


class _Scatter(Plot):
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """The boundary has no value to read out."""
        event.ignore()


class Features(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self._space: Query[FeatureSpace] = Query(self, lambda error: self._say(str(error)))
        self._terms: list[str] | None = None
        """Those into which the points last moved."""
        self._choices, self.ticks = QWidget(), {}
        grid = QGridLayout(self._choices)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for place, (term, caption) in enumerate(zip(TERMS, captions(TERMS), strict=True)):
            tip = f"Let the model see {_TIPS.get(term, caption)}. x is across, and y is up."
            box = self.ticks[term] = described(QCheckBox(caption), f"Feature {caption}", tip)
            box.clicked.connect(self._tick)
            grid.addWidget(box, *divmod(place, _IN_A_ROW))
        self.again = button("Replay", "Move the points out of the plane again.", self._replay)
        grid.addWidget(self.again, *divmod(len(TERMS), _IN_A_ROW))
        self.plot = _Scatter("Features", "The points as the model sees them. Hollow ones validate.")
        self.plot.item.showGrid(y=False)
        self._dots = Dots()
        self.plot.item.addItem(self._dots, ignoreBounds=True)
        self.across, self.story = label(role="muted", wrap=True), label(wrap=True)
        self.across.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        column(self._choices, (self.plot, 100), self.across, self.story, None, on=self, spacing=3)
        self.motion = QVariantAnimation(self)
        self.motion.setDuration(MOVE_MS)
        self.motion.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.motion.setKeyValues([(0.0, 0.0), (0.1, 0.0), (1.0, 1.0)])
        self.motion.valueChanged.connect(self._draw)
        for signal in (
            state.changed,
            state.class_picked,
            training.model_changed,
            training.run_changed,
        ):
            signal.connect(self._follow)
        look.changed.connect(self._draw)

    @property
    def space(self) -> FeatureSpace | None:
        return self._space.value

    def showEvent(self, event: object) -> None:
        self._follow()

    def hideEvent(self, event: object) -> None:
        self.motion.stop()
        self._space.clear()
        self._terms = None

    def _tick(self) -> None:
        if chosen := [term for term, box in self.ticks.items() if box.isChecked()]:
            self._state.tune(terms=chosen)
        else:
            self._state.noticed.emit("The model needs a feature: tick another one first.")
        self._follow()

    def _replay(self) -> None:
        self.motion.stop()
        self.motion.start()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        document, run, model = self._state.document, self._training.model_run, self._training.model
        offered = document.planar and "terms" in learner(document.settings.model).params
        self._choices.setVisible(offered)
        for term, box in self.ticks.items():
            box.setChecked(term in terms_in_use(document.settings))
        if not offered:
            *most, last = (kind.title for kind in learners().values() if "terms" in kind.params)
            self._say(f"Features can be chosen for {', '.join(most)} and {last}, on 2-D data.")
        elif run is None or model is None:
            self._say(self._training.hint)
        else:
            code = self._state.view.picked_class
            self._space.ask(
                (model, code), partial(feature_space, model, run.problem, code), self._take
            )

    def _say(self, text: str) -> None:
        self._space.clear()
        self._terms = None
        self.story.setText(text)
        self._draw()

    def _take(self, space: FeatureSpace) -> None:
        self.story.setText(space.story)
        if space.terms != self._terms and space.seen.names != space.plane.names:
            self._replay()
        self._terms = space.terms
        self._draw()

    def _draw(self) -> None:
        space = self.space
        for part in (self.plot, self.across):
            part.setVisible(space is not None)
        self.again.setEnabled(space is not None and space.seen.names != space.plane.names)
        if space is None:
            return
        moving = self.motion.state() == QVariantAnimation.State.Running
        share = self.motion.currentValue() if moving else 1.0
        points, ((left, bottom), (right, top)) = space.between(share)
        across, up = (space.plane if share < 0.5 else space.seen).names
        self.plot.describe(f"↑ {up}")
        self.plot.name_axes(across, up)
        self.across.setText(f"{across} →")
        self.plot.set_axes((left, right), (bottom, top))
        pieces = space.boundary if share == 1 else []
        self.plot.show_lines(
            [Line(x, y, look.colours.ink, label="boundary") for x, y in (ends.T for ends in pieces)]
        )
        marks = zip(points.tolist(), space.codes.tolist(), space.validates.tolist(), strict=True)
        self._dots.show_dots(
            [Dot(x, y, class_colour(code), 3, code, held) for (x, y), code, held in marks]
        )
