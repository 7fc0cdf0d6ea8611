"""The leaderboard's rows, the best first, each with a button that opens it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from lcgui.core.base.glossary import explained
from lcgui.core.comparing.leaderboard.board import Entry, Leaderboard
from lcgui.core.learning import settings_text
from lcgui.gui.widgets.basic import button, described, plain_tip
from lcgui.gui.widgets.theme import look

_SETTINGS, _SCORE, _GAP = 1, 2, 3
_TIPS = {
    _SETTINGS: "The best of the settings that were tried.",
    _SCORE: "The mean over the folds, ± the standard deviation.",
    _GAP: "This model's score minus the best one, and whether chance can explain the gap.",
}


def _alignment(column: int) -> Qt.AlignmentFlag:
    words = column <= _SETTINGS or column == _GAP
    side = Qt.AlignmentFlag.AlignLeft if words else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


class LeaderboardTable(QTableWidget):
    opened = Signal(object)
    """Sent with the `Entry` of the row that the user opens."""

    def __init__(self) -> None:
        super().__init__()
        described(self, "Leaderboard", "Each model at its best settings. Enter opens a row.")
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.setStyleSheet("QTableView::item, QHeaderView::section { padding: 2px 8px; }")
        self._entries: tuple[Entry, ...] = ()
        self._drawn: object = None

    def show_board(self, board: Leaderboard) -> None:
        """Show a leaderboard, unless it is already shown.

        Progress arrives many times a second, and refilling would delete a button during a click.
        """
        if self._drawn == (drawn := (board, look.colours, look.px(32))):
            return
        self._drawn, self._entries = drawn, board.ranked
        titles, rows = board.readable()
        self.setRowCount(0)
        self.setColumnCount(len(titles) + 1)
        self.setRowCount(len(rows))
        for column, title in enumerate((*titles, "")):
            item = QTableWidgetItem(title)
            item.setToolTip(plain_tip(explained(title, _TIPS.get(column, ""))))
            item.setTextAlignment(_alignment(column))
            self.setHorizontalHeaderItem(column, item)
        for place, (entry, texts) in enumerate(zip(board.ranked, rows, strict=True)):
            self._fill(place, entry, texts, entry is board.winner)
        self.verticalHeader().setDefaultSectionSize(look.px(32))
        header = self.horizontalHeader()
        header.setMinimumSectionSize(look.px(84))
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_SETTINGS, QHeaderView.ResizeMode.Stretch)

    def _fill(self, place: int, entry: Entry, texts: list[str], wins: bool) -> None:
        what = settings_text.title(entry.settings) if entry.settings else entry.title
        for column, text in enumerate(texts):
            item = QTableWidgetItem(text)
            item.setTextAlignment(_alignment(column))
            item.setToolTip(plain_tip(explained(text, f"{what}\n{entry.message}".strip())))
            if entry.settings is None:
                item.setForeground(
                    QColor(look.colours.muted if entry.folds else look.colours.warning)
                )
            if wins:
                font = self.font()
                font.setBold(True)
                item.setFont(font)
            self.setItem(place, column, item)
        if entry.settings is not None:
            opening = partial(self.opened.emit, entry)
            tip = f"Open {entry.title} in Explore, with these settings."
            self.setCellWidget(place, len(texts), button("Open", tip, opening))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.currentRow() >= 0 and (entry := self._entries[self.currentRow()]).settings:
            self.opened.emit(entry)
