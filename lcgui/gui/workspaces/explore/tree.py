"""The Tree panel: a decision tree, or any one tree of a forest or of boosting."""

import numpy as np
from PySide6.QtCore import QSizeF, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.core.learning.registry import learner
from lcgui.core.trees.model import TreeModel
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import ElidedLabel, column, group, label, row
from lcgui.gui.widgets.printing import Figure, paragraph, stacked
from lcgui.gui.widgets.slider import Slider
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.explore.tree_diagram import TreeDiagram

_LEGEND = "Each question's upper branch is yes, and its lower branch is no."
_HINT = " Point at a node to see its samples."
_MORE = " Click one with › to see more of the tree."


class TreePanel(QWidget):
    def __init__(
        self, state: State, training: Training, renderer: CanvasRenderer, interactive: bool = True
    ) -> None:
        super().__init__()
        self._state, self._training, self._renderer = state, training, renderer
        self._interactive = interactive
        self.setAccessibleName("Tree")
        self.which, self.title = Slider("Which tree", "Choose the tree to show."), ElidedLabel()
        self.which.valueChanged.connect(lambda index: state.set_view(tree=index))
        self._chooser = group(row((self.title, 1), (self.which, 1)))
        self.diagram, self.caption = TreeDiagram(), label(wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        column(self._chooser, self.caption, (self.diagram, 1), on=self, spacing=4)
        self.diagram.highlight_changed.connect(self._show_highlighted)
        for signal in (training.model_changed, state.view_changed, look.changed):
            signal.connect(self._refresh)

    def showEvent(self, event: object) -> None:
        self._refresh()

    resizeEvent = showEvent

    def figure(self) -> Figure | None:
        if self.diagram.tree is None:
            return None
        area = QSizeF(look.px(720), look.px(720))
        bottom = max(box.bottom() for box, _ in self.diagram.boxes(area).values())
        size = int(area.width()), int(bottom) + look.px(12)
        return stacked(
            Figure(size, lambda painter, _: self.diagram.draw(painter, area)),
            paragraph(_LEGEND, self.font(), size[0]),
        )

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        model, view = self._training.model, self._state.view
        self.caption.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 2)
        self.diagram.setMinimumHeight(look.px(90))
        run = self._training.model_run
        if not isinstance(model, TreeModel) or run is None:
            self._chooser.hide()
            self.diagram.show_tree(None, None, [])
        else:
            last, names = len(model.trees) - 1, run.problem.data.class_names
            tree = model.tree(index := min(view.tree, last))
            has_many = "trees" in learner(run.settings.model).params
            self._chooser.setVisible(last > 0 or (run.settings.trees > 1 and has_many))
            self.which.show_position(index, last)
            self.title.show_text(model.tree_title(index, names))
            point = self._point()
            fits = point is not None and len(point) == model.preprocessor.features
            self.diagram.path = model.path(tree, point) if point is not None and fits else ()
            self.diagram.show_tree(model, tree, names)
        self._show_highlighted()

    def _point(self) -> np.ndarray | None:
        """The point whose path is bold: the probe or, with more features, the picked sample."""
        view, document = self._state.view, self._state.document
        if document.planar:
            return None if view.probe is None else np.array(view.probe)
        return None if view.sample is None else document.data.X[view.sample]

    def _show_highlighted(self) -> None:
        diagram, box = self.diagram, None
        model, tree, node = diagram.model, diagram.tree, diagram.highlighted
        if model is None or tree is None:
            self.caption.setText(self._training.hint)
        elif node is None:
            hints = _HINT + _MORE * diagram.is_cut if self._interactive else ""
            self.caption.setText(_LEGEND + hints)
        else:
            self.caption.setText(model.node_story(tree, node, diagram.names))
            box = tree.box(node) if self._state.document.planar else None
        self._renderer.highlight_box(box)
