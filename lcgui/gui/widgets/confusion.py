"""A confusion matrix whose cells can be chosen, by mouse or by keyboard."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from lcgui.gui.widgets.basic import described, plain_tip
from lcgui.gui.widgets.gallery import TileCaption, draw_caption
from lcgui.gui.widgets.printing import Figure, Scale, TableData, stacked
from lcgui.gui.widgets.theme import look, rgb

_SMALLEST_NUMBERED = 17
"""The smallest cell that shows its count, in pixels."""
_ROOMY_CELL = 26
"""Long names are shown in full as long as the cells stay this large, in pixels."""
_SMALLEST_NAMED = 0.6
"""The smallest cell whose row and column are named, in lines of text."""
_ARROWS = {
    Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}  # fmt: skip


def _shades(shares: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return an RGB shade for each share: the accent colour if right, else the warning colour."""
    colours = look.colours
    base, full = (
        np.array(rgb(colours.window)),
        np.where(right[..., None], rgb(colours.accent), rgb(colours.warning)),
    )
    shades = base + 0.55 * np.sqrt(shares)[..., None] * (full - base)  # pale enough for any text
    return shades.astype(np.uint8, order="C")


class ConfusionMatrix(QWidget):
    """A confusion matrix, with a row for each true class and a column for each predicted one."""

    chosen = Signal(object)
    """Sent with the (true, predicted) codes when the user selects a cell, or None for no cell."""

    def __init__(self) -> None:
        super().__init__()
        tip = "Click a cell, or use the arrow keys, to see its samples."
        described(self, "Confusion matrix", tip).setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.counts = np.zeros((0, 0), int)
        self.cell: tuple[int, int] | None = None
        self._codes: list[int] = []
        self._names: Sequence[str] = ()
        look.changed.connect(self.update)

    def show_counts(self, counts: np.ndarray, codes: Sequence[int], names: Sequence[str]) -> None:
        """Show the rows and columns of `codes`. `counts` and `names` cover every class."""
        self._codes, self._names = list(map(int, codes)), names
        self.counts = counts[np.ix_(self._codes, self._codes)]
        if self.cell is not None and not set(self.cell) <= set(self._codes):
            self.cell = None
        self.update()

    def choose(self, cell: tuple[int, int] | None) -> None:
        self.cell = cell
        self.setAccessibleDescription(self._describe(cell) if cell else "")
        self.update()
        self.chosen.emit(cell)

    def rect_of(self, actual: int, predicted: int) -> QRectF:
        grid = self._grid()
        side = grid.width() / len(self._codes)
        row, column = self._codes.index(actual), self._codes.index(predicted)
        return QRectF(grid.x() + column * side, grid.y() + row * side, side, side)

    def _name_width(self, size: QSize) -> int:
        metrics = self.fontMetrics()
        widest = max(metrics.horizontalAdvance(self._names[code]) for code in self._codes)
        cells = len(self._codes) * look.px(_ROOMY_CELL) + 2 * metrics.height()
        most = max(min(size.width(), size.height()) - cells, min(look.px(104), size.width() // 3))
        return min(widest + metrics.height() + 8, most)

    def _grid(self, size: QSize | None = None) -> QRectF:
        size = size or self.size()
        count, line, names = (
            len(self._codes),
            self.fontMetrics().height() + 4,
            self._name_width(size),
        )
        side = min(size.width() - line - names - 2, look.px(150) * count)
        top = line + (line if side / count >= names - 8 else names)
        side = min(side, size.height() - top - 2)
        if side / count < _SMALLEST_NAMED * line:
            side, names, top = min(size.width(), size.height()) - line - 2, 0, line
        return QRectF(line + names, top, max(side, 1), max(side, 1))

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        if not self._codes or not (grid := self._grid()).contains(position):
            return None
        offset, last = (
            (position - grid.topLeft()) * len(self._codes) / grid.width(),
            len(self._codes) - 1,
        )
        return self._codes[min(int(offset.y()), last)], self._codes[min(int(offset.x()), last)]

    def _describe(self, cell: tuple[int, int]) -> str:
        count = self.counts[self._codes.index(cell[0]), self._codes.index(cell[1])]
        return f"{count:,} of class {self._names[cell[0]]} predicted as {self._names[cell[1]]}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        self.choose(None if cell == self.cell else cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, codes = Qt.Key(event.key()), self._codes
        if key in _ARROWS and codes:
            moves = zip(self.cell, _ARROWS[key], strict=True) if self.cell else [(codes[0], 0)] * 2
            actual, predicted = (codes[(codes.index(code) + by) % len(codes)] for code, by in moves)
            self.choose((actual, predicted))
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            cell = self._cell_at(QPointF(event.pos()))
            if cell:
                QToolTip.showText(event.globalPos(), plain_tip(self._describe(cell)), self)
                return True
        return super().event(event)

    def paintEvent(self, event: object) -> None:
        if not self._codes:
            return
        with QPainter(self) as painter:
            self._draw(painter, self.size())
            if self.cell or self.hasFocus():
                painter.setPen(QPen(QColor(look.colours.ink), 2 if self.cell else 1))
                painter.drawRect(self.rect_of(*self.cell) if self.cell else self._grid())

    def figure(self) -> Figure | None:
        if not self._codes:
            return None
        size = QSize(1, 1) * look.px(min(max(44 * len(self._codes), 380), 1400))
        corner = self._grid(size).bottomRight().toPoint()
        width, height = corner.x() + 2, corner.y() + 2
        shares = np.linspace(0, 1, 50)
        scale = Scale(
            "share of the true class: correct (above) and wrong (below)",
            _shades(np.array([shares, shares]), np.array([[True], [False]])),
            [(share, f"{share:.0%}") for share in (0, 0.5, 1)],
        )
        matrix = Figure((width, height), lambda painter, _: self._draw(painter, size))
        return stacked(matrix, scale.figure(self.font(), width))

    def tables(self) -> Callable[[], list[TableData]] | None:
        names = [self._names[code] for code in self._codes]
        rows = [[name, *row] for name, row in zip(names, self.counts.tolist(), strict=True)]
        header = ["true class", *(f"predicted {name}" for name in names)]
        return (lambda: [(header, rows)]) if rows else None

    def _draw(self, painter: QPainter, size: QSize) -> None:
        grid, count = self._grid(size), len(self._codes)
        shares = self.counts / self.counts.sum(1, keepdims=True).clip(1)
        shades = _shades(shares, np.eye(count, dtype=bool))
        painter.setFont(self.font())
        painter.drawImage(
            grid, QImage(shades.data, count, count, 3 * count, QImage.Format.Format_RGB888)
        )
        self._draw_headings(painter, grid, self._name_width(size))
        if grid.width() / count >= _SMALLEST_NUMBERED:
            self._draw_counts(painter, grid)

    def _draw_counts(self, painter: QPainter, grid: QRectF) -> None:
        font, side = painter.font(), grid.width() / len(self._codes)
        digits = len(str(self.counts.max()))
        font.setPixelSize(
            max(min(int(max(side / 2.3, 12)), int(1.5 * side / digits), look.px(22)), 7)
        )
        painter.setFont(font)
        for (row, column), count in np.ndenumerate(self.counts):
            box = QRectF(grid.x() + column * side, grid.y() + row * side, side, side)
            painter.setPen(look.colours.surface)
            painter.drawRect(box)
            painter.setPen(look.colours.ink if count else look.colours.faint)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(count))

    def _draw_headings(self, painter: QPainter, grid: QRectF, name_width: int) -> None:
        line = self.fontMetrics().height() + 4
        left, top, size = int(grid.x()), int(grid.y()), int(grid.width())
        side = grid.width() / len(self._codes)
        named = left > line
        captions = [TileCaption(self._names[code], code) for code in self._codes] if named else []
        draw_caption(painter, TileCaption("predicted", colour="muted"), QRect(left, 0, size, line))
        upright = top == 2 * line
        for place, caption in enumerate(captions):
            at = int(place * side)
            draw_caption(painter, caption, QRect(line, top + at, name_width - 4, int(side)), False)
            # A turned marker would pass for another class's, so only the name is turned.
            heading = caption if upright else TileCaption("", caption.code)
            draw_caption(painter, heading, QRect(left + at, top - line, int(side), line))
        painter.save()
        painter.rotate(-90)
        draw_caption(
            painter, TileCaption("true", colour="muted"), QRect(-top - size, 0, size, line)
        )
        for place, caption in enumerate([] if upright else captions):
            box = QRect(line - top, left + int(place * side), name_width - line, int(side))
            draw_caption(painter, TileCaption(caption.text), box, False)
        painter.restore()
