"""A plot's heading and legend."""

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.gui.widgets.plot.marks import Line
from lcgui.gui.widgets.theme import look


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.remark = "", ""
        self.entries: list[tuple[Line, str]] = []
        self._lines = 1
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, (1 + self._lines) * (self.fontMetrics().height() + 1))

    def refresh(self) -> None:
        lines = 1 + max((line for line, _ in self._places()), default=-1)
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self.refresh()

    def _places(self) -> list[tuple[int, float]]:
        """The line and the left edge of each entry."""
        places, line, x = [], 0, 0.0
        for _, text in self.entries:
            width = look.px(20) + self.fontMetrics().horizontalAdvance(text)
            if x and x + width > self.width():
                line, x = line + 1, 0
            places.append((line, x))
            x += width + look.px(9)
        return places

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        height = metrics.height() + 1
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (line, text), (number, x) in zip(self.entries, self._places(), strict=True):
            top = (number + 1) * height
            pen = line.pen()
            pen.setCosmetic(False)
            painter.setPen(pen)
            painter.drawLine(QLineF(x + 1, top + height / 2, x + look.px(15), top + height / 2))
            painter.setPen(look.colours.ink)
            painter.drawText(QPointF(x + look.px(20), top + metrics.ascent()), text)
        font = painter.font()
        font.setWeight(font.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(look.colours.ink)
        painter.drawText(QPointF(0, metrics.ascent()), self.title)
        room = self.width() - painter.fontMetrics().horizontalAdvance(self.title) - 10
        painter.setFont(self.font())
        painter.setPen(look.colours.muted)
        remark = metrics.elidedText(self.remark, Qt.TextElideMode.ElideRight, room)
        painter.drawText(QRectF(0, 0, self.width(), height), Qt.AlignmentFlag.AlignRight, remark)
