"""Named horizontal bars, in one column or several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QScrollArea, QWidget

from lcgui.core.base.glossary import explained
from lcgui.gui.widgets.basic import described, plain_tip
from lcgui.gui.widgets.gallery import TileCaption, draw_caption
from lcgui.gui.widgets.printing import Figure, paragraph, stacked
from lcgui.gui.widgets.table import MOST_PRINTED
from lcgui.gui.widgets.theme import class_colour, look


@dataclass(frozen=True, eq=False)
class BarColumn:
    heading: TileCaption
    values: np.ndarray
    texts: Sequence[str]
    span: tuple[float, float]
    """The values at the two ends of the column. Bars start at 0."""
    spreads: np.ndarray | None = None
    """How far a thin line reaches to each side of each bar's end."""


class _BarArea(QWidget):
    picked = Signal(int)
    names: Sequence[TileCaption] = ()
    columns: Sequence[BarColumn] = ()
    fixed_name_width = 0
    """The width of the names in pixels, or 0 to derive it from the widget's width."""

    def text_width(self) -> int:
        """Return the room that the longest number needs."""
        longest = (max(x.texts, key=len, default="") for x in self.columns[:MOST_PRINTED])
        return max(map(self.fontMetrics().horizontalAdvance, longest), default=0) + look.px(8)

    def column_width(self) -> int:
        """Return the least width of a column, which has room for its numbers and a short bar."""
        numbers = self.text_width()
        return max(look.px(104), numbers + min(numbers + look.px(12), look.px(80)))

    def name_width(self) -> int:
        if self.fixed_name_width:
            return self.fixed_name_width
        measure = self.fontMetrics().horizontalAdvance
        widest = max((measure(name.text) for name in self.names), default=0)
        most = look.px(200 if self.width() > look.px(500) else 110)
        spare = self.width() - self.column_width() * len(self.columns)
        return min(widest + look.px(26), max(most, spare))

    def _heights(self) -> tuple[int, int]:
        """Return the height of the headings, and of a row."""
        head = self.fontMetrics().height() + 4
        return head, max(min((self.height() - head) // max(len(self.names), 1), look.px(36)), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        head, row_height = self._heights()
        if 0 <= (row := int(event.position().y() - head) // row_height) < len(self.names):
            self.picked.emit(row)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.columns or not self.names:
            return
        (head, row_height), left = self._heights(), self.name_width()
        width = (self.width() - left) // len(self.columns)
        area, numbers = event.rect(), self.text_width()
        rows = range(max((area.top() - head) // row_height, 0), area.bottom() // row_height + 1)
        rows = range(rows.start, min(rows.stop, len(self.names)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in rows:
                box = QRect(0, head + row * row_height, left - 6, row_height)
                draw_caption(painter, self.names[row], box, centred=False)
            for place, column in enumerate(self.columns):
                box = QRect(left + place * width, head, width - look.px(12), row_height)
                if box.right() >= area.left() and box.left() <= area.right():
                    draw_caption(painter, column.heading, QRect(box.x(), 0, box.width(), head - 2))
                    self._draw_column(painter, column, box, rows, numbers)

    def _draw_column(
        self, painter: QPainter, column: BarColumn, first: QRect, rows: range, numbers: int
    ) -> None:
        low, high = column.span
        # Around a middle axis, a number goes opposite its bar if it fits. Others go at the right.
        middle = low == -high and 2 * numbers <= first.width()
        available, span = first.width() - (0 if middle else numbers), high - low or 1
        zero = first.center().x() if middle else first.x() - low / span * available
        row_height = first.height()
        for row in rows:
            box, value = first.translated(0, row * row_height), column.values[row]
            bar = QRectF(
                zero, box.y() + 0.18 * row_height, value / span * available, 0.64 * row_height
            )
            code = self.names[row].code if column.heading.code is None else column.heading.code
            plain = look.colours.faint
            painter.fillRect(bar.normalized(), plain if code is None else class_colour(code))
            if column.spreads is not None:
                reach, y = column.spreads[row] / span * available, bar.center().y()
                painter.setPen(look.colours.ink)
                painter.drawLine(QLineF(bar.right() - reach, y, bar.right() + reach, y))
            side = Qt.AlignmentFlag.AlignRight
            if middle and value < 0:
                box.setLeft(int(zero) + 5)
                side = Qt.AlignmentFlag.AlignLeft
            elif middle:
                box.setRight(int(zero) - 5)
            painter.setPen(look.colours.muted)
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, column.texts[row])
        painter.setPen(look.colours.edge)
        painter.drawLine(QLineF(zero, first.y(), zero, first.y() + row_height * len(self.names)))


class Bars(QScrollArea):
    """A scrolling chart of named horizontal bars.

    A bar has the colour of its column's class or, if that has none, of its row's.
    """

    picked = Signal(int)
    """Sent with the row that the user clicked."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(self, name, tip)
        self._tip = explained(name, tip)
        self._area = _BarArea()
        self._area.picked.connect(self.picked)
        self.note = ""
        """The text below an exported figure."""
        self.setWidget(self._area)
        self.setWidgetResizable(True)
        for part in (self._area, self.viewport()):
            part.setAutoFillBackground(False)
        look.changed.connect(self._fit)

    @property
    def names(self) -> list[str]:
        return [name.text for name in self._area.names]

    @property
    def columns(self) -> Sequence[BarColumn]:
        return self._area.columns

    def show_bars(
        self, names: Sequence[TileCaption] = (), columns: Sequence[BarColumn] = ()
    ) -> None:
        self._area.names, self._area.columns = names, columns
        terms = " ".join(x.heading.text for x in columns if x.heading.code is None)
        self.setToolTip(plain_tip(explained(terms, self._tip)))
        self.setAccessibleDescription(
            "; ".join(
                f"{name.text}: {', '.join(column.texts[row] for column in columns[:10])}"
                for row, name in enumerate(names[:30])
            )
        )
        self._fit()

    def figure(self) -> Figure | None:
        names, columns, font = self._area.names, self.columns, self.font()
        if not (names and columns):
            return None
        area = _BarArea()
        area.names, area.columns = names[:MOST_PRINTED], columns[:MOST_PRINTED]
        widest = max(self.fontMetrics().horizontalAdvance(name.text) for name in area.names)
        area.fixed_name_width = min(widest + look.px(40), look.px(480))
        size = (
            area.fixed_name_width
            + look.px(130)
            + (area.column_width() + look.px(86)) * len(area.columns),
            look.px(22) * (len(area.names) + 1),
        )
        area.setFont(font)
        area.resize(*size)

        def draw(painter: QPainter, _: float) -> None:
            area.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)

        part = f": the first {MOST_PRINTED}" * (max(len(names), len(columns)) > MOST_PRINTED)
        heading = paragraph(self.accessibleName() + part, font, size[0], heading=True)
        return stacked(heading, Figure(size, draw), paragraph(self.note, font, size[0]))

    def _fit(self) -> None:
        area, line = self._area, self.fontMetrics().height()
        width = area.column_width() * len(area.columns) + (len(area.columns) > 2) * look.px(200)
        area.setMinimumSize(width, line * len(area.names) + line + 4)
        area.update()
