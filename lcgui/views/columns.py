"""Choosing a table's label and the columns in use, with a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QWidget

from lcgui.core import formats
from lcgui.core.dataset import ReadOptions
from lcgui.core.errors import LcguiError
from lcgui.jobs import Lane
from lcgui.theme import look
from lcgui.widgets.basic import Choice, button, column, described, label, row

MOST_LISTED = 600
"""Of a wider table, the first and the last columns are listed."""
Checked, Unchecked = Qt.CheckState.Checked, Qt.CheckState.Unchecked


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
        self.setWindowTitle("lcgui: choose the columns")
        self._options, self._reason = options, reason
        self._roles: dict[str, str] = {}
        self.summary = label("Reading the table…", wrap=True)
        self.label = Choice("Label", "The column that holds each sample's class.")
        self.label.setPlaceholderText("Choose the column that holds the classes…")
        self.label.chosen.connect(self._mark_label)
        self.list = described(QTreeWidget(), "Columns", "Tick the columns to use as features.")
        self.list.setHeaderLabels(["Column", "First rows", "Read as"])
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.open_button = button(
            "Open", "Read the table with these columns.", self.accept, "primary"
        )
        self.open_button.setEnabled(False)
        self.open_button.setDefault(True)
        cancel = button("Cancel", "Keep the current work.", self.reject)
        chooser = row(label("Label", "strong"), (self.label, 1))
        column(
            self.summary,
            chooser,
            self.list,
            row(None, cancel, self.open_button),
            on=self,
            margin=14,
        )
        self.resize(min(look.px(800), parent.width()), min(look.px(500), parent.height()))
        self.accepted.connect(lambda: accept(self._chosen()))
        Lane(self).submit(partial(formats.preview, source, options), self._fill, failed=self._fail)

    def _fail(self, error: LcguiError) -> None:
        self.summary.setText(str(error))

    def _fill(self, preview: formats.Preview) -> None:
        count = len(preview.columns)
        places = [at for at in range(count) if min(at, count - 1 - at) < MOST_LISTED // 2]
        text = (
            f"{preview.name} has {preview.total_rows:,} rows and {count:,} columns. {self._reason}"
        )
        if len(places) < count:
            text += f" The first and last {MOST_LISTED // 2} are listed."
        self.summary.setText(text)
        for at in places:
            each = preview.columns[at]
            sample = ",  ".join(cells[at][:20] or "–" for cells in preview.rows[:6])
            self.list.addTopLevelItem(item := QTreeWidgetItem([each.name, sample, each.detail]))
            item.setCheckState(0, Unchecked if each.role == "left out" else Checked)
            self._roles[each.name] = each.role
        for place, share in enumerate((0.25, 0.45)):
            self.list.setColumnWidth(place, round(share * self.list.width()))
        likely = {name: f"{name} (likely)" for name in preview.candidates}
        self.label.offer(likely | {name: name for name in self._roles if name not in likely})
        self.label.show_value(next((n for n, role in self._roles.items() if role == "label"), None))
        self._mark_label()

    def _items(self) -> list[QTreeWidgetItem]:
        return list(filter(None, map(self.list.topLevelItem, range(self.list.topLevelItemCount()))))

    def _mark_label(self) -> None:
        for item in self._items():
            item.setDisabled(item.text(0) == self.label.value)
        self.open_button.setEnabled(self.label.value is not None)

    def _chosen(self) -> ReadOptions:
        drop, keep = set(self._options.drop), set(self._options.keep)
        for item in self._items():
            name, used = item.text(0), item.checkState(0) == Checked
            if name == self.label.value:
                drop, keep = drop - {name}, keep - {name}
            elif not used:
                drop, keep = (
                    drop | ({name} if self._roles[name] != "left out" else set()),
                    keep - {name},
                )
            elif self._roles[name] == "left out":
                drop, keep = drop - {name}, keep | {name}
        return replace(
            self._options,
            label=self.label.value,
            drop=tuple(sorted(drop)),
            keep=tuple(sorted(keep)),
        )
