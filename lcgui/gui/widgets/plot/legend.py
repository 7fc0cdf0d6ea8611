"""A plot's heading and legend."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.gui.widgets.plot.marks import Line
from lcgui.gui.widgets.printing import Figure
from lcgui.gui.widgets.theme import look

Entries = Sequence[tuple[Line, str]]
_GAP = 3


def _entry_positions(
    entries: Entries, metrics: QFontMetrics, available: int
) -> list[tuple[int, float]]:
    """Return the line number and the left edge of each entry."""
    positions, line, x = [], 0, 0.0
    for _, text in entries:
        width = look.px(20) + metrics.horizontalAdvance(text)
        if x and x + width > available:
            line, x = line + 1, 0
        positions.append((line, x))
        x += width + look.px(9)
    return positions


def legend_figure(entries: Entries, font: QFont, width: int) -> Figure:
    metrics = QFontMetrics(font)
    height, positions = metrics.height() + 1, _entry_positions(entries, metrics, width)

    def draw(painter: QPainter, _: float) -> None:
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (line, text), (number, x) in zip(entries, positions, strict=True):
            top = number * height
            pen = line.pen()
            pen.setCosmetic(False)
            painter.setPen(pen)
            painter.drawLine(QLineF(x + 1, top + height / 2, x + look.px(15), top + height / 2))
            painter.setPen(look.colours.ink)
            short = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width - look.px(18))
            painter.drawText(QPointF(x + look.px(20), top + metrics.ascent()), short)

    return Figure((width, height * (positions[-1][0] + 1 if positions else 0)), draw)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.remark = "", ""
        self.entries: list[tuple[Line, str]] = []
        self.control: QWidget | None = None
        """A control that takes the place of the remark."""
        self._lines = 1
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, (1 + self._lines) * (self.fontMetrics().height() + 1) + _GAP)

    def refresh(self) -> None:
        positions = _entry_positions(self.entries, self.fontMetrics(), self.width())
        lines = 1 + max((line for line, _ in positions), default=-1)
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
        self.update()

    def text_at(self, point: QPoint) -> str:
        """Return the heading with its remark, or the entry that is under a point."""
        line = (point.y() - _GAP) // (self.fontMetrics().height() + 1) - 1
        positions = _entry_positions(self.entries, self.fontMetrics(), self.width())
        texts = [f"{self.title} {self.remark}"]
        for (_, text), (number, left) in zip(self.entries, positions, strict=True):
            if number == line and left <= point.x():
                texts.append(text)
        return texts[-1]

    def resizeEvent(self, event: object) -> None:
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        height = metrics.height() + 1
        painter.translate(0, height + _GAP)
        legend_figure(self.entries, self.font(), self.width()).draw(painter, 1)
        painter.translate(0, -height - _GAP)
        font = painter.font()
        font.setWeight(font.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(look.colours.ink)
        taken = self.control.width() if self.control and self.control.isVisible() else 0
        title = painter.fontMetrics().elidedText(
            self.title, Qt.TextElideMode.ElideRight, self.width() - taken
        )
        painter.drawText(QPointF(0, metrics.ascent()), title)
        available = self.width() - painter.fontMetrics().horizontalAdvance(title) - 10
        painter.setFont(self.font())
        painter.setPen(look.colours.muted)
        remark = metrics.elidedText(
            self.remark * (not taken), Qt.TextElideMode.ElideRight, available
        )
        painter.drawText(QRectF(0, 0, self.width(), height), Qt.AlignmentFlag.AlignRight, remark)
