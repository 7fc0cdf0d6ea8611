"""A tree as a diagram. Pointing at a node or moving with the arrow keys picks it out."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QWidget

from lcgui.core.explaining.tree_layout import Place, layout, parent_of
from lcgui.core.trees.model import TreeModel
from lcgui.core.trees.nodes import Trees
from lcgui.gui.widgets.basic import described
from lcgui.gui.widgets.theme import class_colour, look
from lcgui.gui.workspaces.canvas.overlays import HIGHLIGHT

Key = Qt.Key
_ROW, _GAP, _WIDEST = 21, 6, 130


class TreeDiagram(QWidget):
    highlight_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        described(self, "Tree", "")
        self.model: TreeModel | None = None
        self.tree: Trees | None = None
        self.names: list[str] = []
        self.path: Sequence[int] = ()
        """The nodes through which the probe goes."""
        self.root = 0
        """The node on the far left. A click on a node that is cut short makes it the root."""
        self.highlighted: int | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_tree(self, model: TreeModel | None, tree: Trees | None, names: list[str]) -> None:
        if not (tree and self.tree and np.array_equal(tree.children, self.tree.children)):
            self.root, self.highlighted = 0, None
        self.model, self.tree, self.names = model, tree, names
        self.update()

    def boxes(self, size: QSizeF) -> dict[int, tuple[QRectF, Place]]:
        """Lay out the nodes that fit."""
        if self.model is None or (tree := self.tree) is None:
            return {}
        gap, row = look.px(_GAP), look.px(_ROW)
        short = max(map(len, self.model.feature_names[:3]), default=9) < 3
        columns = max(int(size.width() + gap) // look.px(69 if short else 118), 2)
        places = layout(tree, self.root, columns, max(int(size.height()) // row, 2))
        across = (size.width() - 2 + gap) / (max(x.column for x in places.values()) + 1)
        down = min(size.height() / (max(x.row for x in places.values()) + 1), 2.4 * row)
        width, height = min(across - gap, look.px(_WIDEST)), min(down - 2, 1.3 * row)
        return {
            node: (
                QRectF(1 + x.column * across, (x.row + 0.5) * down - height / 2, width, height),
                x,
            )
            for node, x in places.items()
        }

    def draw(self, painter: QPainter, size: QSizeF) -> None:
        boxes, colours = self.boxes(size), look.colours
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node, (box, place) in boxes.items():
            if place.parent is not None:
                before, lit = boxes[place.parent][0], node in self.path
                start, end = before.center(), QPointF(box.left(), box.center().y())
                branch = QPainterPath(start)
                branch.quadTo(QPointF(start.x(), end.y()), end)
                pen = QPen(QColor(colours.ink if lit else colours.faint), look.px(3 if lit else 1))
                painter.strokePath(branch, pen)
        for node, (box, _) in boxes.items():
            self._draw_node(painter, node, box, self._is_cut(node, boxes))

    def _is_cut(self, node: int, boxes: dict[int, tuple[QRectF, Place]]) -> bool:
        return self.tree is not None and int(self.tree.children[node, 0]) not in boxes

    def _draw_node(self, painter: QPainter, node: int, box: QRectF, cut: bool) -> None:
        assert self.model is not None and self.tree is not None
        colours, shape = look.colours, QPainterPath()
        shape.addRoundedRect(box, 4, 4)
        lit = node == self.highlighted
        painter.fillPath(shape, QColor(HIGHLIGHT if lit else colours.surface))
        text, shares = self.model.node_label(self.tree, node, self.names)
        strip = box if self.tree.is_leaf[node] else box.adjusted(0, box.height() - look.px(4), 0, 0)
        painter.save()
        painter.setClipPath(
            shape,
            Qt.ClipOperation.IntersectClip
            if painter.hasClipping()
            else Qt.ClipOperation.ReplaceClip,
        )
        painter.setOpacity(0.4 if strip is box else 1)
        left = strip.left()
        for code, share in shares:
            part = QRectF(left, strip.top(), share * strip.width(), strip.height())
            painter.fillRect(part, class_colour(code))
            left = part.right()
        painter.restore()
        on_path = node in self.path
        pen = QPen(QColor(colours.ink if on_path or lit else colours.faint), 2 if on_path else 1)
        painter.strokePath(shape, pen)
        text = self._fitted(
            painter, "‹ " * (node == self.root > 0) + text + " ›" * cut, box.width()
        )
        painter.setPen(QColor("black" if lit else colours.ink))
        inside = box if strip is box else box.adjusted(0, 0, 0, -look.px(3))
        painter.drawText(inside, Qt.AlignmentFlag.AlignCenter, text)

    def _fitted(self, painter: QPainter, text: str, width: float) -> str:
        """Choose the painter's font, and return the text as it fits: smaller, closer, or cut."""
        font, close = self.font(), text.replace(" ≤ ", "≤").replace(" ›", "›")
        for pixels, tried in ((12, text), (10, text), (10, close), (9, close)):
            font.setPixelSize(look.px(pixels))
            painter.setFont(font)
            if painter.fontMetrics().horizontalAdvance(tried) <= width - 3:
                return tried
        return painter.fontMetrics().elidedText(close, Qt.TextElideMode.ElideMiddle, int(width) - 3)

    def paintEvent(self, event: object) -> None:
        with QPainter(self) as painter:
            self.draw(painter, QSizeF(self.size()))

    def highlight(self, node: int | None) -> None:
        if node != self.highlighted:
            self.highlighted = node
            self.update()
            self.highlight_changed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        boxes = self.boxes(QSizeF(self.size())).items()
        self.highlight(next((x for x, (box, _) in boxes if box.contains(event.position())), None))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self.tree is not None and (node := self.highlighted) is not None:
            if node == self.root:
                self.root = 0
            elif self._is_cut(node, self.boxes(QSizeF(self.size()))):
                self.root = node
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up follows "yes", Down follows "no", and Left goes back."""
        tree, node, key = self.tree, self.highlighted, event.key()
        if tree is None or key not in (Key.Key_Up, Key.Key_Down, Key.Key_Left):
            event.ignore()
            return
        if node is None:
            node = self.root
        elif key == Key.Key_Left:
            node = parent_of(tree, node)
        else:
            node = int(tree.children[node, int(key == Key.Key_Down)])
        if node not in self.boxes(QSizeF(self.size())):
            self.root = min(node, self.highlighted or 0)
        self.highlight(node)

    def leaveEvent(self, event: object) -> None:
        self.highlight(None)

    focusOutEvent = hideEvent = leaveEvent
