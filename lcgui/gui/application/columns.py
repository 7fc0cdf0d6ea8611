"""The data table: a summary of each column, the first rows, and the choice of label and columns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QDialog, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.glossary import explained
from lcgui.core.data.choices import Dates
from lcgui.core.data.dataset import ReadOptions
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.widgets.basic import (
    Choice,
    Segmented,
    button,
    column,
    described,
    label,
    plain_tip,
    row,
)
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look

Checked, Unchecked = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_HEADER = {"column": 0.19, "used as": 0.34, "type": 0.1, "range or values": 0.27, "missing": 0.07}
"""Each column's title, with its share of the width."""
_ROLE = 1
_DATES = {
    "auto": "dates: automatic",
    "day-first": "dates: day first",
    "month-first": "dates: month first",
    "text": "dates: as text",
}


class ColumnsDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        source: Path | str,
        options: ReadOptions,
        reason: str,
        accept: Callable[[ReadOptions], object],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("lcgui: the data table")
        self._options, self._reason = options, reason
        self._items: dict[formats.ColumnRole, QTreeWidgetItem] = {}
        self.summary = label("Reading the table…", wrap=True)
        self.label = Choice("Label", "The column that holds each sample's class.")
        self.label.setPlaceholderText("Choose the column that holds the classes…")
        self.label.chosen.connect(self._read_with_label)
        self.list = described(
            QTreeWidget(),
            "Columns",
            explained("label feature", "Tick the columns to use as features."),
        )
        self.list.setHeaderLabels(list(_HEADER))
        self.list.setRootIsDecorated(False)
        self.list.setWordWrap(True)
        self.rows = TextTable("First rows", "The first rows, as the file has them.")
        self.dates = Choice("Dates", "How a date such as 01/02/2024 is read.", _DATES)
        self.dates.show_value(options.dates)
        self.dates.chosen.connect(self._read_dates)
        self.dates.hide()
        pages = QStackedWidget()
        pages.addWidget(self.list)
        pages.addWidget(self.rows)
        self.tabs = Segmented(
            "show",
            {"columns": "Columns", "rows": "First rows"},
            "Show a summary of the columns, or the first rows.",
        )
        self.tabs.show_value("columns")
        self.tabs.chosen.connect(lambda name: pages.setCurrentIndex(int(name == "rows")))
        self.open_button = button(
            "Use these columns", "Read the table with these columns.", self.accept, "primary"
        )
        self.open_button.setEnabled(False)
        self.open_button.setDefault(True)
        cancel = button("Cancel", "Keep the current work.", self.reject)
        chooser = row(label("Label", "strong"), (self.label, 2), (self.dates, 1), None, self.tabs)
        column(
            self.summary, chooser, pages, row(None, cancel, self.open_button), on=self, margin=14
        )
        self.resize(min(look.px(960), parent.width()), min(look.px(540), parent.height()))
        self._source, self._reading = source, JobRunner(self)
        self._preview: formats.Preview | None = None
        self.list.itemChanged.connect(self._show_roles)
        self.list.header().sectionResized.connect(self._show_roles)
        self.accepted.connect(lambda: accept(self._chosen_options()))
        self._read_dates(options.dates)

    def _read_dates(self, order: Dates) -> None:
        self._options = replace(self._options, dates=order)
        self.open_button.setEnabled(False)
        self._read()

    def _read_with_label(self) -> None:
        """Read the table again, since the label decides which other columns are left out."""
        self._options = self._chosen_options()
        self._show_roles()
        self._read()

    def _read(self) -> None:
        self.list.setEnabled(False)
        work = partial(formats.preview, self._source, self._options)
        self._reading.submit(work, self._show_preview, failed=self._on_failed)

    def _on_failed(self, error: LcguiError) -> None:
        self.summary.setText(str(error))
        self.list.setEnabled(True)

    def _show_preview(self, preview: formats.Preview) -> None:
        self._preview, self._items, chosen = preview, {}, self.label.value
        self.summary.setText(preview.summary(self._reason))
        self.dates.setVisible(preview.has_dates or self._options.dates != "auto")
        self.list.setEnabled(True)
        self.list.clear()
        for place, share in enumerate(_HEADER.values()):
            self.list.setColumnWidth(place, round(share * self.list.viewport().width()))
        self.list.blockSignals(True)
        for each in preview.listed.values():
            texts = [each.name, "", each.type, each.values, f"{each.gaps:,}" * bool(each.gaps)]
            item = self._items[each] = QTreeWidgetItem(texts)
            self.list.addTopLevelItem(item)
            item.setCheckState(0, Checked if each.in_use else Unchecked)
            tip = plain_tip(explained(each.detail, f"{each.name}: {each.values}\n{each.detail}"))
            for place in range(len(texts)):
                item.setToolTip(place, tip)
        names, rows = preview.first_rows
        self.rows.show_rows(names, rows, user_names=names)
        self.label.offer(preview.label_choices)
        only = preview.candidates[0] if len(preview.candidates) == 1 else None
        self.label.show_value(chosen or preview.label or only)
        self._show_roles()

    def _show_roles(self) -> None:
        self.list.blockSignals(True)
        metrics, room = self.fontMetrics(), QRect(0, 0, self.list.columnWidth(_ROLE) - 16, 0)
        for each, item in self._items.items():
            is_label = each.name == self.label.value
            item.setText(_ROLE, each.role_text(is_label, item.checkState(0) == Checked))
            font = item.font(0)
            font.setBold(is_label)
            for place in (0, _ROLE):
                item.setFont(place, font)
            wrapped = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, item.text(_ROLE))
            item.setSizeHint(_ROLE, wrapped.size() + QSize(0, look.px(6)))
        self.list.blockSignals(False)
        self.open_button.setEnabled(self.label.value is not None)

    def _chosen_options(self) -> ReadOptions:
        assert self._preview is not None
        used = {each.name for each, item in self._items.items() if item.checkState(0) == Checked}
        return self._preview.chosen(self._options, self.label.value, used)
