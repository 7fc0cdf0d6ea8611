"""A network's weights: each unit as a small map of the canvas. Hovering shows a unit's line."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.core.canvas.viewport import Viewport
from lcgui.core.explaining.units import Layer, line_of, shown_layers
from lcgui.core.learning.explanation import number
from lcgui.core.learning.fitted import Layered
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import column, described, label
from lcgui.gui.widgets.printing import Figure, TableData, paragraph, stacked
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.stage import Stage
from lcgui.gui.workspaces.explore.diagram import Diagram, Unit

_KEY = "Each map is a unit's output. Red is below 0."
_HINT = " Thicker lines are larger weights. Point at a unit."
_WEIGHTS = " Thicker lines are larger weights, and dashed ones negative."
_NO_PLANE = "With products of more than two features, the units have no map on the canvas."
_MOST_WRITTEN = 3
_ARROWS = {
    Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0),
}  # fmt: skip


class _UnitArea(QWidget):
    pointed = Signal()

    def __init__(self) -> None:
        super().__init__()
        described(self, "Network", "")
        self.layers: list[Layer] = []
        self.codes: list[int] = []
        self.lit: Unit | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def diagram(self, size: QSizeF | None = None) -> Diagram:
        return Diagram(self.layers, self.codes, size or QSizeF(self.size()), self.font())

    def light(self, unit: Unit | None) -> None:
        if unit != self.lit:
            self.lit = unit
            self.update()
            self.pointed.emit()

    def paintEvent(self, event: object) -> None:
        if self.layers:
            with QPainter(self) as painter:
                self.diagram().draw(painter, self.lit)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.light(self.diagram().unit_at(event.position()) if self.layers else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.layers or (move := _ARROWS.get(Qt.Key(event.key()))) is None:
            event.ignore()
            return
        depth, place = np.add(self.lit, move).tolist() if self.lit else (1, 0)
        depth %= len(self.layers)
        self.light((depth, place % len(self.layers[depth].units)))

    def leaveEvent(self, event: object) -> None:
        self.light(None)

    focusOutEvent = hideEvent = leaveEvent


class Units(QWidget):
    def __init__(self, state: State, training: Training, stage: Stage) -> None:
        super().__init__()
        self._state, self._training, self._stage = state, training, stage
        self.setAccessibleName("Network")
        self.sheet, self.story = _UnitArea(), label(role="muted", wrap=True)
        self.story.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.story.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        column((self.sheet, 1), self.story, on=self, spacing=2)
        self._model: Layered | None = None
        """That of the maps, over the canvas's two axes."""
        self._mapping: Query = Query(self, self._fail)
        self._tracing = Lane(self)
        self.sheet.pointed.connect(self._point)
        for signal in (training.model_changed, stage.moved):
            signal.connect(self._follow)

    def showEvent(self, event: object) -> None:
        self._follow()

    def figure(self) -> Figure | None:
        if not (layers := self.sheet.layers):
            return None
        size = look.px(720), look.px(150 * len(layers) - 70)
        diagram = self.sheet.diagram(QSizeF(*size))
        return stacked(
            paragraph("The network's units and weights", self.font(), size[0], heading=True),
            Figure(size, lambda painter, _: diagram.draw(painter)),
            paragraph(self._key().removesuffix(_HINT) + _WEIGHTS, self.font(), size[0]),
        )

    def tables(self) -> Callable[[], list[TableData]] | None:
        layers = self.sheet.layers

        def table(before: Layer, layer: Layer) -> TableData:
            rows = zip(layer.names, layer.weights.tolist(), layer.bias.tolist(), strict=True)
            return ["unit", *before.names, "bias"], [[name, *w, b] for name, w, b in rows]

        return (lambda: list(map(table, layers, layers[1:]))) if layers else None

    def _follow(self) -> None:
        model, run = self._training.model, self._training.model_run
        if not self.isVisible() or (scene := self._stage.scene) is None:
            return
        plane = None if scene.plane.basis is None else scene.plane
        if not isinstance(model, Layered) or run is None:
            self._mapping.clear()
            self._fail(self._training.hint)
            return

        def work() -> tuple[Layered, list[Layer]] | None:
            drawn, last = scene.plane.restrict(model), scene.plane.restrict(run.model)
            if not (isinstance(drawn, Layered) and isinstance(last, Layered)):
                return None
            bounds = Viewport(scene.window, 1, 1).bounds
            return drawn, shown_layers(drawn, last, run.problem.data, bounds)

        self._mapping.ask((model, scene.window, plane, look.colours, look.scale), work, self._take)

    def _fail(self, reason: object) -> None:
        self.sheet.light(None)
        self.sheet.layers = []
        self.sheet.update()
        self.story.setText(str(reason))

    def _take(self, found: tuple[Layered, list[Layer]] | None) -> None:
        if found is None:
            self._fail(_NO_PLANE)
            return
        sheet, (model, layers) = self.sheet, found
        if [len(each.units) for each in layers] != [len(each.units) for each in sheet.layers]:
            sheet.light(None)
        self._model, sheet.layers, sheet.codes = model, layers, model.classes.tolist()
        sheet.setMinimumHeight(look.px(44 * len(layers) + 4))
        self.story.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        sheet.update()
        self._point()

    def _key(self) -> str:
        cut = [layer.title for layer in self.sheet.layers if layer.title]
        return _KEY + (f" The strongest: {', '.join(dict.fromkeys(cut))}." if cut else _HINT)

    def _point(self) -> None:
        lit, layers, scene = self.sheet.lit, self.sheet.layers, self._stage.scene
        if lit is None or not lit[0] or scene is None or self._model is None:
            self._tracing.cancel()
            self._stage.trace(None)
            self.story.setText(self._key())
            return
        depth, place = lit
        self.story.setText(_account(self._model, layers, depth, place))
        unit = depth - 1, layers[depth].units[place]
        work = partial(line_of, self._model, *unit, scene.viewport.bounds)
        self._tracing.submit(work, self._stage.trace, failed=lambda _: self._stage.trace(None))


def _account(model: Layered, layers: list[Layer], depth: int, place: int) -> str:
    layer, inputs = layers[depth], layers[depth - 1]
    name, count = layer.names[place], model.layers()[depth - 1][0].shape[1]
    parts = [f"{number(w)} {x}" for w, x in zip(layer.weights[place], inputs.names, strict=True)]
    if count > _MOST_WRITTEN:
        parts = [f"{count:,} weighted inputs"]
    total = " + ".join([*parts, number(layer.bias[place])]).replace("+ −", "− ")
    if layer.kind == "classes":
        return f"The score for {name} is {total}. Its line is where it takes the lead."
    given = f"max(0, {total})" if model.activation == "relu" else f"tanh({total})"
    scaled = depth == 1 and (model.preprocessor.scale != 1).any()
    return f"{name} = {given}{', standardised' * bool(scaled)}. Its line is where the sum is 0."
