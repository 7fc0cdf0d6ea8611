"""The sortable table of kept runs."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPixmap, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView

from lcgui.core.base.glossary import explained
from lcgui.core.base.path_names import folder_prefix
from lcgui.core.base.platforms import key_names
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data import scores
from lcgui.core.document import Document
from lcgui.core.learning import settings_text
from lcgui.core.learning.convergence import WORDS
from lcgui.gui.widgets.basic import described, plain_tip
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.page import series_colour

Role = Qt.ItemDataRole
_HEADER = ("run", "model", "settings", "data", "note", "accuracy", "precision", "recall", "F1")
_MORE_HEADER = ("AUC", "AP", "final test", "training\ntime", "prediction\ntime")
_SETTINGS, _NOTE, _TEST = 2, 4, 11
_WITH_TERMS = (1, _SETTINGS, _NOTE)
_LONGEST_NAME = 20
_NOTES = WORDS | {"converged": ""}


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 8]}…{name[-7:]}"


def _swatch(index: int) -> QIcon:
    pixmap = QPixmap(48, 12)
    pixmap.fill(series_colour(index))
    swatch = QIcon(pixmap)
    swatch.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return swatch


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if column <= _NOTE else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


class RunsTable(QTableView):
    """The table of kept runs.

    A run's index is that in `State.kept`, however the rows are sorted.
    """

    picked = Signal()
    opened = Signal()
    deleted = Signal()
    renamed = Signal()

    def __init__(self) -> None:
        super().__init__()
        described(
            self,
            "Kept runs",
            key_names("Ctrl+click selects several runs. Double-click opens one in Explore."),
        )
        self.items = QStandardItemModel(self)
        self.items.setSortRole(Role.UserRole)
        self.items.setHorizontalHeaderLabels([*_HEADER, *_MORE_HEADER])
        for column in range(self.items.columnCount()):
            item = self.items.horizontalHeaderItem(column)
            item.setTextAlignment(_alignment(column))
            item.setToolTip(plain_tip(explained(item.text(), "Click to sort by this column.")))
        self.setModel(self.items)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setStyleSheet("QTableView::item, QHeaderView::section { padding: 2px 4px; }")
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_SETTINGS, QHeaderView.ResizeMode.Stretch)
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self._filling = False
        self.selectionModel().selectionChanged.connect(self._selected)
        self.doubleClicked.connect(self.opened)

    @property
    def chosen(self) -> list[int]:
        """The selected runs, with the one that has the cursor first."""
        rows = [index.row() for index in self.selectionModel().selectedRows()]
        rows.sort(key=lambda row: row != self.currentIndex().row())
        return [self.items.item(row).data(Role.UserRole) for row in rows]

    def show_runs(
        self,
        runs: Sequence[KeptRun],
        current: Document,
        chosen: Sequence[int],
        finals: Sequence[FinalScore | None],
    ) -> None:
        self._filling, scrolled = True, self.verticalScrollBar().value()
        self.items.setRowCount(0)
        paths = [current.data.path, *(run.document.data.path for run in runs)]
        for index, run in enumerate(runs):
            folder, remark = folder_prefix(run.document.data.path, paths), run.data_remark(current)
            self.items.appendRow(_row(index, run, folder, remark, finals[index]))
        header = self.horizontalHeader()
        self.items.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.verticalHeader().setDefaultSectionSize(look.px(24))
        header.setMinimumSectionSize(look.px(48))
        for column in (_NOTE, _TEST):
            texts = (self.items.item(row, column).text() for row in range(len(runs)))
            self.setColumnHidden(column, not any(texts))
        self.verticalScrollBar().setValue(scrolled)
        rows = {self.items.item(row).data(Role.UserRole): row for row in range(len(runs))}
        flag, selection = QItemSelectionModel.SelectionFlag, self.selectionModel()
        for index in reversed(chosen):
            selection.setCurrentIndex(self.items.index(rows[index], 0), flag.Select | flag.Rows)
        self._filling = False

    def _selected(self, *_: QItemSelection) -> None:
        if not self._filling:
            self.picked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):  # a Mac's delete key
            self.deleted.emit()
        elif event.key() == Qt.Key.Key_F2:
            self.renamed.emit()
        elif event.key() == Qt.Key.Key_O and not event.modifiers():
            header, column = self.horizontalHeader(), self.currentIndex().column()
            down = Qt.SortOrder.DescendingOrder
            again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (column, down)
            self.sortByColumn(max(column, 0), Qt.SortOrder.AscendingOrder if again else down)
        else:
            super().keyPressEvent(event)


def _row(
    index: int, run: KeptRun, folder: str, data_remark: str, final: FinalScore | None
) -> list[QStandardItem]:
    result, name = run.result, run.document.data.name
    notes = [
        data_remark and f"{data_remark} data",
        "" if result.held_out else "on training data",
        _NOTES[result.status],
    ]
    texts = (
        settings_text.value_text("model", result.settings.model),
        settings_text.summary(result.settings),
        ", ".join(filter(None, [_shortened(folder) + _shortened(name), run.features])),
        ", ".join(filter(None, notes)),
    )
    cells: list[tuple[str, Any]] = [(f"{index + 1} {_shortened(run.name)}".strip(), index)]
    cells += [(text, text) for text in texts]
    for value in result.scores.values():
        cells.append((scores.shown(value), -1.0 if math.isnan(value) else value))
    main, tested = scores.main_score(run.document.data.counts), ""
    if final:
        figure = f"{scores.TITLES[main]} {scores.shown(final.scores[main])}"
        cells.append((figure, -1.0 if math.isnan(final.scores[main]) else final.scores[main]))
        tested = f"Final test: {figure}, 95% interval {final.interval(main) or 'undefined'}.\n"
    else:
        cells.append(("", -1.0))
    cells += [
        (_duration(time), float(time)) for time in (result.seconds, result.evaluation.seconds)
    ]
    tip = (
        f"{run.name}{': ' * bool(run.name)}"
        f"{settings_text.title(result.settings)} on {folder}{name}. {result.message}\n"
        f"All scores except accuracy are {result.evaluation.averaging}.\n"
        f"{tested}"
        f"{key_names('Ctrl+click')} selects several runs. O sorts by the cursor's column. "
        "Enter opens the run in Explore."
    )
    items = []
    for column, (text, key) in enumerate(cells):
        item = QStandardItem(text)
        item.setData(key, Role.UserRole)
        item.setTextAlignment(_alignment(column))
        item.setToolTip(plain_tip(explained(text, tip) if column in _WITH_TERMS else tip))
        if data_remark:
            item.setForeground(QColor(look.colours.muted))
        items.append(item)
    items[0].setIcon(_swatch(index))
    items[_NOTE].setForeground(QColor(look.colours.warning))
    return items
