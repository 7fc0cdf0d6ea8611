"""A table of text, cheap to refill however many rows it has."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from lcgui.core.base.glossary import explained
from lcgui.gui.widgets.basic import described, plain_tip
from lcgui.gui.widgets.printing import Figure, TableData, paragraph, stacked
from lcgui.gui.widgets.theme import class_icon, look

ModelIndex = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
MOST_PRINTED = 60
"""The most rows of a table, or tiles of a gallery, in an exported figure."""
_LEAST_ROWS = 3
_NUMBER_KEYS = frozenset("0123456789+-.,")


class LazyRows(Sequence):
    """A sequence with a value for each of some rows. Each value is made when it is read."""

    def __init__(self, rows: Sequence[int] | np.ndarray, make: Callable[[int], Any]) -> None:
        self._rows, self._make = rows, make

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self._make(int(each)) for each in self._rows[at]]
        return self._make(int(self._rows[at]))


class _TextModel(QAbstractTableModel):
    typed = Signal(int, int, str)
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    codes: Sequence[int | None] = ()
    bold: Sequence[int] = ()
    editable: Sequence[int] = ()
    user_names: tuple[str, ...] = ()
    left_aligned = False

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        if role == ItemRole.TextAlignmentRole:
            return _alignment(section, self.left_aligned)
        if role == ItemRole.ToolTipRole:
            return plain_tip(explained(self.header[section], names=self.user_names))
        return self.header[section] if role == ItemRole.DisplayRole else None

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        line, place = index.row(), index.column()
        if role in (ItemRole.DisplayRole, ItemRole.EditRole):
            return self.rows[line][place]
        if role == ItemRole.TextAlignmentRole:
            return _alignment(place, self.left_aligned)
        if role == ItemRole.DecorationRole and place == 0 and line < len(self.codes):
            code = self.codes[line]
            return None if code is None else class_icon(code)
        if role == ItemRole.FontRole and line in self.bold:
            font = QFont()
            font.setBold(True)
            return font
        return None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in self.editable else flags

    def setData(self, index: ModelIndex, value: Any, role: int = 0) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True


def _alignment(column: int, left: bool = False) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if left or not column else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


class TextTable(QTableView):
    """A table with names in the first column, and numbers in the others.

    A name may have a class's marker.
    """

    typed = Signal(int, int, str)
    """Sent with the row, the column and the text when the user edits a cell."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(self, name, tip)
        self._cells, self._fits_height, self._wraps = _TextModel(self), False, False
        self._cells.typed.connect(self.typed, Qt.ConnectionType.QueuedConnection)
        self.setModel(self._cells)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long names often differ at the end
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(10)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        look.changed.connect(self._fit)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._cells.rows

    def align_left(self) -> None:
        """Show every column as text. The table then scrolls, and does not shorten its names."""
        self._cells.left_aligned = True

    def let_edit(self, columns: Sequence[int]) -> None:
        self._cells.editable = columns

    def event(self, event: QEvent) -> bool:
        """Let a typed number start editing a cell, even though the digit keys are shortcuts."""
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.text() in _NUMBER_KEYS
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
            and self.editTriggers() & QTableView.EditTrigger.AnyKeyPressed
            and self.currentIndex().column() in self._cells.editable
        ):
            event.accept()
            return True
        return super().event(event)

    def show_rows(
        self,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        codes: Sequence[int | None] = (),
        bold: Sequence[int] = (),
        user_names: Sequence[str] = (),
    ) -> None:
        """Fill the table. Where the header has one of `user_names`, that is no glossary term."""
        cells = self._cells
        cells.user_names = tuple(user_names)
        if (header, rows, codes, bold) == (cells.header, cells.rows, cells.codes, cells.bold):
            return
        reshaped = (len(header), len(rows)) != (len(cells.header), len(cells.rows))
        if reshaped:
            cells.beginResetModel()
        cells.header, cells.rows, cells.codes, cells.bold = header, rows, codes, bold
        if reshaped:
            cells.endResetModel()
        self._fit()
        self.viewport().update()
        self.horizontalHeader().viewport().update()

    def tables(self) -> Callable[[], list[TableData]] | None:
        table = self._cells.header, self._cells.rows
        return (lambda: [table]) if self.rows else None

    def printed(self) -> Figure:
        """Return the table as a figure, with every column as wide as its text."""
        cells, font, bold = self._cells, self.font(), self.font()
        bold.setBold(True)
        lines, row_height = [cells.header, *cells.rows[:MOST_PRINTED]], look.px(23)
        measure, marker = QFontMetrics(bold).horizontalAdvance, look.px(20) * bool(cells.codes)
        widths = [max(map(measure, texts)) + look.px(18) for texts in zip(*lines, strict=True)]
        width = marker + sum(widths)

        def draw(painter: QPainter, _: float) -> None:
            painter.setPen(look.colours.edge)
            painter.drawLine(0, row_height, width, row_height)
            for line, texts in enumerate(lines, -1):
                box = QRect(marker, (line + 1) * row_height, 0, row_height)
                if 0 <= line < len(cells.codes) and (code := cells.codes[line]) is not None:
                    class_icon(code).paint(painter, 0, box.y(), marker - 4, row_height)
                painter.setFont(bold if line in cells.bold else font)
                painter.setPen(look.colours.muted if line < 0 else look.colours.ink)
                for place, text in enumerate(texts):
                    box.setWidth(widths[place])
                    painter.drawText(box, _alignment(place) | Qt.TextFlag.TextSingleLine, text)
                    box.translate(widths[place], 0)

        cut = f"The first {MOST_PRINTED} of {len(cells.rows):,} rows."
        note = paragraph(cut * (len(cells.rows) > MOST_PRINTED), font, width)
        return stacked(Figure((width, row_height * len(lines)), draw), note)

    def fit_height_to_rows(self) -> None:
        """Limit the table's height to what its rows need, from now on."""
        self._fits_height = True
        self._fit()

    def wrap_last_column(self) -> None:
        """Wrap the text in the second of two columns if it does not fit, from now on."""
        self._wraps = True
        self.setWordWrap(True)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Size the rows and columns.

        Numbers get the width that they need. Names get the rest, and are shortened if they do not
        fit.
        """
        cells = self._cells
        if not cells.header:
            return
        font = self.font()
        font.setBold(bool(cells.bold))
        plain, bold = self.fontMetrics().horizontalAdvance, QFontMetrics(font).horizontalAdvance
        lines = enumerate([cells.header, *cells.rows[:100]], -1)
        measured = (map(bold if line in cells.bold else plain, texts) for line, texts in lines)
        widths = [max(column) + look.px(12) for column in zip(*measured, strict=True)]
        widths[0] += 24 * bool(cells.codes)
        spare = self.viewport().width() - sum(widths)
        share = max(spare, 0) // len(widths) if len(widths) > 2 else 0
        rest = [width + share for width in widths[1:]]
        least = look.px(200 if cells.left_aligned else 70)
        first = max(self.viewport().width() - sum(rest), min(widths[0], least))
        row_height = look.px(23)
        heights = [row_height] * min(len(cells.rows), 100) * self._wraps
        if self._wraps and len(rest) == 1 and first + rest[0] > self.viewport().width():
            rest = [self.viewport().width() - first]
            box, wrap = QRect(0, 0, rest[0] - look.px(12), 0), Qt.TextFlag.TextWordWrap
            boxes = (QFontMetrics(font).boundingRect(box, wrap, row[1]) for row in cells.rows[:100])
            heights = [max(each.height() + look.px(6), row_height) for each in boxes]
        self.verticalHeader().setDefaultSectionSize(row_height)
        for line, height in enumerate(heights):
            self.setRowHeight(line, height)
        for place, width in enumerate([first, *rest]):
            self.setColumnWidth(place, width)
        if self._fits_height:
            scroll_bar = 12 * (first + sum(rest) > self.viewport().width())
            self.horizontalHeader().setFixedHeight(look.px(25))
            frame = look.px(25) + scroll_bar + 3
            heights += [row_height] * (len(cells.rows) - len(heights))
            self.setMinimumHeight(sum(heights[:_LEAST_ROWS]) + frame)
            self.setMaximumHeight(sum(heights) + frame)
