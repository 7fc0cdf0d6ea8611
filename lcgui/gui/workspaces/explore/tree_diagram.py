"""A tree as a diagram. Pointing at a node or moving with the arrow keys picks it out."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
)
from PySide6.QtWidgets import QWidget

from lcgui.core.explaining.tree_layout import Place, layout, parent_of
from lcgui.core.trees.model import TreeModel
from lcgui.core.trees.nodes import Trees
from lcgui.gui.widgets.basic import described
from lcgui.gui.widgets.theme import class_colour, look

Key = Qt.Key
_ROW, _INDENT, _WIDEST = 19, 34, 220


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
        names = self.model.feature_names
        longest = max((names[at] for at in np.unique(tree.feature)[:200]), key=len) if names else ""
        width = min(
            self._metrics().horizontalAdvance(f"{longest} ≤ −0.0000 ›") + 4, look.px(_WIDEST)
        )
        spare, row = size.width() - width - 4, look.px(_ROW)
        columns = max(int(spare) // look.px(_INDENT) + 1, 2)
        places = layout(self.model, tree, self.root, columns, int(size.height()) // row)
        across = min(spare / max(*(x.column for x in places.values()), 1), width + look.px(16))
        down = min(size.height() / len(places), 2 * row)
        height = min(down - 1, 1.4 * row)
        return {
            node: (
                QRectF(2 + x.column * across, (x.row + 0.5) * down - height / 2, width, height),
                x,
            )
            for node, x in places.items()
        }

    def _font(self) -> QFont:
        font = self.font()
        font.setPixelSize(look.px(12))
        return font

    def _metrics(self) -> QFontMetrics:
        return QFontMetrics(self._font())

    def draw(self, painter: QPainter, size: QSizeF) -> None:
        boxes, colours = self.boxes(size), look.colours
        painter.setFont(self._font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node, (box, place) in boxes.items():
            if place.parent is not None:
                before, lit = boxes[place.parent][0], node in self.path
                start = QPointF(before.left() + look.px(12), before.center().y())
                end = QPointF(box.left(), box.center().y())
                branch = QPainterPath(start)
                branch.quadTo(QPointF(start.x(), end.y()), end)
                pen = QPen(QColor(colours.ink if lit else colours.faint), look.px(3 if lit else 1))
                painter.strokePath(branch, pen)
                if place.parent == self.root:
                    painter.setPen(QColor(colours.muted))
                    above = end.y() < start.y()
                    at = QPointF(start.x() - look.px(6), end.y() + look.px(-4 if above else 13))
                    painter.drawText(at, "yes" if above else "no")
        for node, (box, _) in boxes.items():
            self._draw_node(painter, node, box, self._is_cut(node, boxes))

    @property
    def is_cut(self) -> bool:
        """Whether some of the nodes do not fit."""
        return self.tree is not None and len(self.boxes(QSizeF(self.size()))) < len(self.tree.sizes)

    def _is_cut(self, node: int, boxes: dict[int, tuple[QRectF, Place]]) -> bool:
        return self.tree is not None and int(self.tree.children[node, 0]) not in boxes

    def _draw_node(self, painter: QPainter, node: int, box: QRectF, cut: bool) -> None:
        assert self.model is not None and self.tree is not None
        colours, shape = look.colours, QPainterPath()
        shape.addRoundedRect(box, 4, 4)
        lit = node == self.highlighted
        painter.fillPath(shape, QColor(colours.surface))
        text, shares = self.model.node_label(self.tree, node, self.names)
        strip = box if self.tree.is_leaf[node] else box.adjusted(0, box.height() - look.px(3), 0, 0)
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
        edge = colours.accent if lit else colours.ink if on_path else colours.faint
        pen = QPen(QColor(edge), 3.5 if lit else 2 if on_path else 1)
        painter.strokePath(shape, pen)
        text = "‹ " * (node == self.root > 0) + text + " ›" * cut
        text = self._metrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()) - 2)
        painter.setPen(QColor(colours.ink))
        inside = box if strip is box else box.adjusted(0, 0, 0, -look.px(2))
        painter.drawText(inside, Qt.AlignmentFlag.AlignCenter, text)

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
        if (
            tree is None
            or self.model is None
            or key not in (Key.Key_Up, Key.Key_Down, Key.Key_Left)
        ):
            event.ignore()
            return
        if node is None:
            node = self.root
        elif key == Key.Key_Left:
            node = parent_of(tree, node)
        else:
            node = self.model.branches(tree, node)[key == Key.Key_Down]
        if node not in self.boxes(QSizeF(self.size())):
            self.root = min(node, self.highlighted or 0)
        self.highlight(node)

    def leaveEvent(self, event: object) -> None:
        self.highlight(None)

    focusOutEvent = hideEvent = leaveEvent
