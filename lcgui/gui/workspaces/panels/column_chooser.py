"""A table's columns and first rows, with the choice of label, columns and types."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from lcgui.core.base.glossary import explained
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats import ColumnRole, Preview
from lcgui.gui.widgets.basic import (
    Choice,
    Segmented,
    column,
    described,
    group,
    label,
    plain_tip,
    row,
)
from lcgui.gui.widgets.printing import TableData
from lcgui.gui.widgets.table import ItemRole, TextTable
from lcgui.gui.widgets.theme import look

Checked, Unchecked = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_HEADER = {
    "column": 19, "used as": 27, "type": 12, "range or values": 27, "missing": 9,
    "by class": 17, "AUC alone": 12,
}  # fmt: skip
"""Each column's title, with its part of the width."""
NAME, ROLE, TYPE, VALUES, MISSING, PLOT, AUC = range(len(_HEADER))
_DATES = {
    "auto": "dates: automatic",
    "day-first": "dates: day first",
    "month-first": "dates: month first",
    "text": "dates: as text",
}
_TYPES = {"number": "numbers", "categories": "categories", "text": "text"}


class ColumnChooser(QWidget):
    chosen = Signal(object)
    """Sent with the `ReadOptions` after each change that the user makes."""
    picked = Signal()
    """Sent when another column is selected."""

    def __init__(self, *hidden: int) -> None:
        """Build the list, without the `hidden` ones of its columns."""
        super().__init__()
        self.setAccessibleName("Columns")
        self.options = ReadOptions()
        self._preview: Preview | None = None
        self._items: dict[str, tuple[ColumnRole, QTreeWidgetItem]] = {}
        self._types: dict[str, Any] = {}
        self.label = Choice("Label", "The column that holds each sample's class.")
        self.label.setPlaceholderText("Choose the column of classes…")
        self.dates = Choice("Dates", "How a date such as 01/02/2024 is read.", _DATES)
        tip = "How the selected column is read. Text becomes word counts."
        self.type = Choice("Read as", tip)
        self.type.chosen.connect(lambda kind: self._types.update({self.selected or "": kind}))
        for choice in (self.label, self.dates, self.type):
            choice.chosen.connect(self._choose)
        tip = explained("label feature AUC", "Tick the columns to use as features.")
        self.list = described(QTreeWidget(), "Columns", tip)
        self.list.setHeaderLabels(list(_HEADER))
        self.list.setRootIsDecorated(False)
        self.list.setWordWrap(True)
        self.list.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.list.setSortingEnabled(True)
        for place in hidden:
            self.list.hideColumn(place)
        self.list.itemChanged.connect(self._choose, Qt.ConnectionType.QueuedConnection)
        self.list.currentItemChanged.connect(self._on_picked)
        self.list.header().sectionResized.connect(self._show_roles)
        self.rows = TextTable("First rows", "The first rows, as the file has them.")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.list)
        self._pages.addWidget(self.rows)
        tip = "Show a summary of the columns, or the first rows."
        self.tabs = Segmented("show", {"columns": "Columns", "rows": "First rows"}, tip)
        self.tabs.show_value("columns")
        self.tabs.chosen.connect(lambda name: self._pages.setCurrentIndex(int(name == "rows")))
        self._bar = QWidget()
        self._typing = group(row(label("Read selected as", "muted"), (self.type, 1)))
        choices = (self.label, 5), (self._typing, 6), (self.dates, 4)
        row(label("Label", "strong"), *choices, self.tabs, on=self._bar)
        column(self._bar, (self._pages, 1), on=self)
        self.show_preview(None, self.options)

    @property
    def selected(self) -> str | None:
        item = self.list.currentItem()
        return item.text(NAME) if item else None

    def select(self, name: str | None) -> None:
        if name in self._items:
            self.list.setCurrentItem(self._items[name][1])

    def role_of(self, name: str) -> ColumnRole:
        return self._items[name][0]

    def show_preview(self, preview: Preview | None, options: ReadOptions) -> None:
        """List the columns, as `options` read them. Without first rows, none can be changed."""
        selected, scrolled = self.selected, self.list.verticalScrollBar().value()
        with QSignalBlocker(self.list):
            self.list.setCurrentIndex(QModelIndex())  # or Qt moves it on as each item goes
            self._preview, self.options, self._items, self._types = preview, options, {}, {}
            self.list.clear()
        self._bar.setVisible(editable := bool(preview and preview.rows))
        self._pages.setCurrentIndex(int(editable and self.tabs.value == "rows"))
        for each in preview.listed.values() if preview else ():
            item = QTreeWidgetItem([each.name, "", _TYPES.get(each.type, "dates"), each.values])
            item.setData(MISSING, ItemRole.DisplayRole, each.gaps or None)
            if editable:
                item.setCheckState(NAME, Checked if each.in_use else Unchecked)
            tip = plain_tip(explained(each.detail, f"{each.name}: {each.values}\n{each.detail}"))
            for place in range(len(_HEADER)):
                item.setToolTip(place, tip)
            self._items[each.name] = each, item
            self.list.addTopLevelItem(item)
        names, rows = preview.first_rows if preview else ([], [])
        self.rows.show_rows(names, rows, user_names=names)
        if preview:
            self.dates.setVisible(preview.has_dates or options.dates != "auto")
            self.dates.show_value(options.dates)
            self.label.offer(preview.label_choices)
            only = preview.candidates[0] if len(preview.candidates) == 1 else None
            self.label.show_value(preview.label or only)
        self._show_roles()
        self.select(selected)
        self.list.verticalScrollBar().setValue(scrolled)
        self._on_picked()

    def show_scores(self, scores: Mapping[str, str]) -> None:
        with QSignalBlocker(self.list):
            for name, (_, item) in self._items.items():
                item.setText(AUC, scores.get(name, ""))

    def tables(self) -> Callable[[], list[TableData]] | None:
        places = [at for at in range(len(_HEADER)) if at != PLOT]
        rows = [[item.text(at) for at in places] for _, item in self._items.values()]
        table = [list(_HEADER)[at] for at in places], rows
        return partial(list, [table]) if rows and self.list.isVisible() else None

    def resizeEvent(self, event: object) -> None:
        shown = {at: x for at, x in enumerate(_HEADER.values()) if not self.list.isColumnHidden(at)}
        for place, part in shown.items():
            self.list.setColumnWidth(place, part * (self.width() - 16) // sum(shown.values()))

    def _on_picked(self) -> None:
        name = self.selected
        self._typing.setVisible(name in self._items and name != self.label.value)
        if name in self._items:
            kind = self.role_of(name).type
            self.type.offer(_TYPES | {"date": "dates"} if kind == "date" else _TYPES)
            self.type.show_value(self._types.get(name, kind))
        self.picked.emit()

    def _show_roles(self) -> None:
        metrics, room = self.fontMetrics(), QRect(0, 0, self.list.columnWidth(ROLE) - 16, 0)
        with QSignalBlocker(self.list):
            for each, item in self._items.values():
                if is_label := each.name == self.label.value:
                    item.setCheckState(NAME, Checked)  # the label cannot be left out
                item.setText(ROLE, each.role_text(is_label, self._is_used(item)))
                font = item.font(NAME)
                font.setBold(is_label)
                for place in (NAME, ROLE):
                    item.setFont(place, font)
                wrapped = metrics.boundingRect(
                    room, Qt.TextFlag.TextWordWrap, item.text(ROLE)
                ).size()
                item.setSizeHint(
                    ROLE, QSize(0, look.px(30)).expandedTo(wrapped + QSize(0, look.px(6)))
                )

    @staticmethod
    def _is_used(item: QTreeWidgetItem) -> bool:
        return item.data(NAME, ItemRole.CheckStateRole) is None or item.checkState(NAME) == Checked

    def _choose(self) -> None:
        self._show_roles()
        if self._preview is not None:
            types = {name: kind for name, kind in self._types.items() if kind in _TYPES}
            used = {name for name, (_, item) in self._items.items() if self._is_used(item)}
            options = self._preview.chosen(self.options, self.label.value, {*used, *types}, types)
            self.chosen.emit(replace(options, dates=self.dates.value))
