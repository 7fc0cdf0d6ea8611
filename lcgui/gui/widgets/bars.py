"""Named horizontal bars, in one column or several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QScrollArea, QWidget

from lcgui.gui.widgets.basic import described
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


class _BarArea(QWidget):
    names: Sequence[TileCaption] = ()
    columns: Sequence[BarColumn] = ()
    fixed_name_width = 0
    """The width of the names in pixels, or 0 to derive it from the widget's width."""

    def name_width(self) -> int:
        if self.fixed_name_width:
            return self.fixed_name_width
        measure = self.fontMetrics().horizontalAdvance
        widest = max((measure(name.text) for name in self.names), default=0)
        most = look.px(200 if self.width() > look.px(500) else 110)
        spare = self.width() - look.px(170) * len(self.columns)
        return min(widest + look.px(26), max(most, spare))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.columns or not self.names:
            return
        head, left = self.fontMetrics().height() + 4, self.name_width()
        row_height = min((self.height() - head) // len(self.names), look.px(36))
        width = (self.width() - left) // len(self.columns)
        area = event.rect()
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
                    self._draw_column(painter, column, box, rows)

    def _draw_column(self, painter: QPainter, column: BarColumn, first: QRect, rows: range) -> None:
        low, high = column.span
        # Around a middle axis a number goes opposite its bar; otherwise numbers have the far end.
        middle, measure = low == -high, painter.fontMetrics().horizontalAdvance
        numbers = 0 if middle else max(measure(column.texts[row]) for row in [0, *rows]) + 5
        available, span = first.width() - (numbers and max(numbers, look.px(41))), high - low or 1
        zero = first.center().x() if middle else first.x() - low / span * available
        row_height = first.height()
        for row in rows:
            box, value = first.translated(0, row * row_height), column.values[row]
            bar = QRectF(
                zero, box.y() + 0.18 * row_height, value / span * available, 0.64 * row_height
            )
            code = self.names[row].code if column.heading.code is None else column.heading.code
            painter.fillRect(bar.normalized(), class_colour(code or 0))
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

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(self, name, tip)
        self._area = _BarArea()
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
            area.fixed_name_width + look.px(130 + 190 * len(area.columns)),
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
        width = look.px(104) * len(area.columns) + (len(area.columns) > 2) * look.px(200)
        area.setMinimumSize(width, line * len(area.names) + line + 4)
        area.update()
