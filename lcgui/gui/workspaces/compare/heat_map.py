"""A grid of shaded, captioned cells, for a sweep's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from lcgui.gui.widgets.basic import described, plain_tip
from lcgui.gui.widgets.printing import Figure, Scale, paragraph, stacked
from lcgui.gui.widgets.theme import look

_CENTRE = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True, eq=False)
class HeatMapData:
    strength: np.ndarray
    """Each cell's shade from 0 to 1, or NaN for an empty cell, as a (rows, columns) array."""
    rows: Sequence[str]
    columns: Sequence[str]
    row_title: str
    column_title: str
    caption: Callable[[int, int], str]
    """Returns the text of the cell at a row and a column. A second line is shown if it fits."""
    detail: Callable[[int, int], str]
    ringed: tuple[int, int] | None = None
    heading: str = ""
    meaning: str = ""
    ends: tuple[float, float] = (0, 1)
    """The numbers at strengths 0 and 1. Any lower number has strength 0 too."""


class HeatMap(QWidget):
    def __init__(self, title: str, tip: str) -> None:
        super().__init__()
        described(self, title, tip)
        self.data: HeatMapData | None = None
        self.setMinimumSize(120, 80)

    def show_data(self, data: HeatMapData | None) -> None:
        self.data = data
        self.update()

    def _grid(self, data: HeatMapData, size: QSize) -> QRectF:
        metrics = self.fontMetrics()
        line = metrics.height() + 3
        names = max(map(metrics.horizontalAdvance, data.rows[:100]))
        left = line * bool(data.row_title) + min(names, size.width() / 4) + 7
        width = min(size.width() - left - 2, len(data.columns) * look.px(190))
        height = min(size.height() - 2 * line - 2, len(data.rows) * look.px(120))
        x, y = (size.width() - left - width) / 2, (size.height() - 2 * line - height) / 2
        return QRectF(x + left, y + 2 * line, width, height)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.data:
            grid, (rows, columns) = self._grid(self.data, self.size()), self.data.strength.shape
            at = QPointF(event.pos()) - grid.topLeft()
            if 0 <= at.x() < grid.width() and 0 <= at.y() < grid.height():
                cell = int(at.y() / grid.height() * rows), int(at.x() / grid.width() * columns)
                QToolTip.showText(event.globalPos(), plain_tip(self.data.detail(*cell)), self)
                return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.data is not None and self.data.strength.size:
            with QPainter(self) as painter:
                self._draw(painter, self.data, self.size())

    def figure(self) -> Figure | None:
        if (data := self.data) is None or not data.strength.size:
            return None
        font, (low, high), (rows, columns) = self.font(), data.ends, data.strength.shape
        width = look.px(min(max(140 + 70 * columns, 560), 1400))
        height = look.px(min(44 + 56 * rows, 1000))
        scale = Scale(
            data.meaning + "; the best is outlined" * bool(data.ringed),
            _colours(np.linspace(0, 1, 50)[None]),
            [(0, f"≤ {low:.3f}"), (0.5, f"{(low + high) / 2:.3f}"), (1, f"{high:.3f}")],
        )
        return stacked(
            paragraph(data.heading, font, width, heading=True),
            Figure((width, height), lambda on, _: self._draw(on, data, QSize(width, height))),
            scale.figure(font, width),
        )

    def _draw(self, painter: QPainter, data: HeatMapData, size: QSize) -> None:
        grid, (rows, columns) = self._grid(data, size), data.strength.shape
        width, height = grid.width() / columns, grid.height() / rows

        def cell(row: int, column: int) -> QRectF:
            corner = QRectF(grid.x() + column * width, grid.y() + row * height, width, height)
            return corner.adjusted(1, 1, -1, -1)

        painter.setFont(self.font())
        self._paint_names(painter, data, grid, size.width() / 4)
        colours = _colours(data.strength)
        if min(width, height) < 9:
            painter.drawImage(
                grid, QImage(colours.data, columns, rows, QImage.Format.Format_RGBX8888)
            )
        else:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place in np.ndindex(rows, columns):
                colour = QColor(*colours[place].tolist())
                self._paint_cell(painter, cell(*place), colour, data.caption(*place))
        if data.ringed:
            painter.setPen(QPen(QColor(look.colours.ink), look.px(3)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(cell(*data.ringed), 4, 4)

    def _paint_cell(self, painter: QPainter, box: QRectF, colour: QColor, text: str) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(box, 4, 4)
        font = self.font()
        font.setPixelSize(int(np.clip(min(box.height() / 1.4, box.width() / 3), 9, look.px(16))))
        painter.setFont(font)
        metrics = painter.fontMetrics()
        lines = text.split("\n")[: int((box.height() + 4) / metrics.height())]
        lines = [line for line in lines if metrics.horizontalAdvance(line) <= box.width()]
        if lines and text.startswith(lines[0]):
            brightness = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF()
            painter.setPen(QColor("#10141c" if brightness > 0.52 else "#ffffff"))
            painter.drawText(box, _CENTRE, "\n".join(lines))

    def _paint_names(self, painter: QPainter, data: HeatMapData, grid: QRectF, most: float) -> None:
        metrics = self.fontMetrics()
        line = metrics.height() + 3

        def write(box: QRectF, align: Qt.AlignmentFlag, text: str) -> None:
            short = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()) + 1)
            painter.drawText(box, align, short)

        width, height = grid.width() / len(data.columns), grid.height() / len(data.rows)
        room = min(max(map(metrics.horizontalAdvance, data.rows[:100])), most) + 1
        painter.setPen(look.colours.ink)
        # Where names would overlap, only every nth is written.
        every = int(metrics.horizontalAdvance("00") // width) + 1
        for at in range(0, len(data.columns), every):
            middle = grid.x() + (at + 0.5) * width
            box = QRectF(middle - every * width / 2, grid.y() - line, every * width, line)
            write(box, _CENTRE, data.columns[at])
        for at in range(0, len(data.rows), int(0.7 * metrics.height() // max(height, 0.01)) + 1):
            middle = grid.y() + (at + 0.5) * height
            write(QRectF(grid.x() - room - 5, middle - line / 2, room, line), _RIGHT, data.rows[at])
        painter.setPen(look.colours.muted)
        write(QRectF(grid.x(), grid.y() - 2 * line, grid.width(), line), _CENTRE, data.column_title)
        painter.save()
        painter.translate(grid.x() - room - 6 - line, grid.bottom())
        painter.rotate(-90)
        write(QRectF(0, 0, grid.height(), line), _CENTRE, data.row_title)
        painter.restore()


def _colours(strength: np.ndarray) -> np.ndarray:
    """Return a (rows, columns, 4) array of bytes, shading from the panel's colour to the accent."""
    weak, strong, empty = (
        np.array(QColor(colour).getRgb(), np.float32)
        for colour in (look.colours.surface, look.colours.accent, look.colours.window)
    )
    share = (0.07 + 0.93 * strength[..., None]).astype(np.float32)
    colours = np.where(np.isnan(share), empty, weak + share * (strong - weak))
    return colours.round().astype(np.uint8, order="C")  # Qt reads row by row
