"""The Weights panel for a network: each unit as a small map of the canvas.

Hovering over a unit shows its line on the canvas.
"""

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
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import column, described, label
from lcgui.gui.widgets.printing import Figure, TableData, paragraph, stacked
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.explore.diagram import NetworkDiagram, Unit

_LEGEND = "Each map is a unit's output, red where negative."
_HINT = " Thick lines are large weights. Point at a unit to see its formula."
_WEIGHTS = " Thick lines are large weights, and dashed lines are negative weights."
_NO_PLANE = "With products of more than two features, the units have no map on the canvas."
_MOST_WRITTEN = 3
_ARROWS = {
    Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0),
}  # fmt: skip


class _UnitArea(QWidget):
    highlight_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        described(self, "Network", "")
        self.layers: list[Layer] = []
        self.codes: list[int] = []
        self.highlighted: Unit | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def diagram(self, size: QSizeF | None = None) -> NetworkDiagram:
        return NetworkDiagram(self.layers, self.codes, size or QSizeF(self.size()), self.font())

    def highlight(self, unit: Unit | None) -> None:
        if unit != self.highlighted:
            self.highlighted = unit
            self.update()
            self.highlight_changed.emit()

    def paintEvent(self, event: object) -> None:
        if self.layers:
            with QPainter(self) as painter:
                self.diagram().draw(painter, self.highlighted)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.highlight(self.diagram().unit_at(event.position()) if self.layers else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.layers or (move := _ARROWS.get(Qt.Key(event.key()))) is None:
            event.ignore()
            return
        depth, place = np.add(self.highlighted, move).tolist() if self.highlighted else (1, 0)
        depth %= len(self.layers)
        self.highlight((depth, place % len(self.layers[depth].units)))

    def leaveEvent(self, event: object) -> None:
        self.highlight(None)

    focusOutEvent = hideEvent = leaveEvent


class NetworkPanel(QWidget):
    def __init__(
        self, state: State, training: Training, renderer: CanvasRenderer, interactive: bool = True
    ) -> None:
        super().__init__()
        self._ending = _HINT if interactive else _WEIGHTS
        self._state, self._training, self._renderer = state, training, renderer
        self.setAccessibleName("Network")
        self.area, self.caption = _UnitArea(), label(role="muted", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        column((self.area, 1), self.caption, on=self, spacing=2)
        self._model: Layered | None = None
        """The model that the maps show, restricted to the canvas's two axes."""
        self._query: Query = Query(self, self._show_error)
        self._line_runner = JobRunner(self)
        self.area.highlight_changed.connect(self._show_highlighted)
        for signal in (training.model_changed, renderer.scene_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: object) -> None:
        self._refresh()

    def figure(self) -> Figure | None:
        if not (layers := self.area.layers):
            return None
        size = look.px(720), look.px(150 * len(layers) - 70)
        diagram = self.area.diagram(QSizeF(*size))
        return stacked(
            paragraph("The network's units and weights", self.font(), size[0], heading=True),
            Figure(size, lambda painter, _: diagram.draw(painter)),
            paragraph(self._legend() + _WEIGHTS, self.font(), size[0]),
        )

    def tables(self) -> Callable[[], list[TableData]] | None:
        layers = self.area.layers

        def table(before: Layer, layer: Layer) -> TableData:
            rows = zip(layer.names, layer.weights.tolist(), layer.bias.tolist(), strict=True)
            return ["unit", *before.names, "bias"], [[name, *w, b] for name, w, b in rows]

        return (lambda: list(map(table, layers, layers[1:]))) if layers else None

    def _refresh(self) -> None:
        model, run = self._training.model, self._training.model_run
        if not self.isVisible() or (scene := self._renderer.scene) is None:
            return
        plane = None if scene.plane.basis is None else scene.plane
        if not isinstance(model, Layered) or run is None:
            self._query.clear()
            self._show_error(self._training.hint)
            return

        def work() -> tuple[Layered, list[Layer]] | None:
            drawn, last = scene.plane.restrict(model), scene.plane.restrict(run.model)
            if not (isinstance(drawn, Layered) and isinstance(last, Layered)):
                return None
            bounds = Viewport(scene.window, 1, 1).bounds
            return drawn, shown_layers(drawn, last, run.problem.data, bounds)

        self._query.ask(
            (model, scene.window, plane, look.colours, look.scale), work, self._show_layers
        )

    def _show_error(self, reason: object) -> None:
        self.area.highlight(None)
        self.area.layers = []
        self.area.update()
        self.caption.setText(str(reason))

    def _show_layers(self, found: tuple[Layered, list[Layer]] | None) -> None:
        if found is None:
            self._show_error(_NO_PLANE)
            return
        area, (model, layers) = self.area, found
        if [len(each.units) for each in layers] != [len(each.units) for each in area.layers]:
            area.highlight(None)
        self._model, area.layers, area.codes = model, layers, model.classes.tolist()
        area.setMinimumHeight(look.px(44 * len(layers) + 4))
        self.caption.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        area.update()
        self._show_highlighted()

    def _legend(self, ending: str = "") -> str:
        cut = [layer.title for layer in self.area.layers if layer.title]
        return _LEGEND + (f" The strongest: {', '.join(dict.fromkeys(cut))}." if cut else ending)

    def _show_highlighted(self) -> None:
        highlighted, layers, scene = self.area.highlighted, self.area.layers, self._renderer.scene
        if highlighted is None or not highlighted[0] or scene is None or self._model is None:
            self._line_runner.cancel()
            self._renderer.highlight_line(None)
            self.caption.setText(self._legend(self._ending))
            return
        depth, place = highlighted
        self.caption.setText(_describe_unit(self._model, layers, depth, place))
        unit = depth - 1, layers[depth].units[place]
        work = partial(line_of, self._model, *unit, scene.viewport.bounds)
        self._line_runner.submit(
            work,
            self._renderer.highlight_line,
            failed=lambda _: self._renderer.highlight_line(None),
        )


def _describe_unit(model: Layered, layers: list[Layer], depth: int, place: int) -> str:
    layer, inputs = layers[depth], layers[depth - 1]
    name, count = layer.names[place], model.layers()[depth - 1][0].shape[1]
    parts = [f"{number(w)} {x}" for w, x in zip(layer.weights[place], inputs.names, strict=True)]
    if count > _MOST_WRITTEN:
        parts = [f"{count:,} weighted inputs"]
    total = " + ".join([*parts, number(layer.bias[place])]).replace("+ −", "− ")
    if layer.kind == "classes":
        return f"The score for {name} is {total}. It becomes the highest at the line on the canvas."
    given = f"max(0, {total})" if model.activation == "relu" else f"tanh({total})"
    scaled = depth == 1 and (model.preprocessor.scale != 1).any()
    return f"{name} = {given}{', standardised' * bool(scaled)}. On its line, the sum is 0."
