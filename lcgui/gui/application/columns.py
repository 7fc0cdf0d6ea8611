"""Choosing a table's label and the columns in use, with a preview."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QWidget

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.data.dataset import ReadOptions
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.widgets.basic import Choice, button, column, described, label, row
from lcgui.gui.widgets.theme import look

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
        self._options, self._reason, self._open = options, reason, accept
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
        Lane(self).submit(partial(formats.preview, source, options), self._fill, failed=self._fail)

    def _fail(self, error: LcguiError) -> None:
        self.summary.setText(str(error))

    def _fill(self, preview: formats.Preview) -> None:
        self.summary.setText(preview.summary(self._reason))
        for at, each in preview.listed.items():
            item = QTreeWidgetItem([each.name, preview.first_cells(at), each.detail])
            self.list.addTopLevelItem(item)
            item.setCheckState(0, Checked if each.role in ("label", "feature") else Unchecked)
        for place, share in enumerate((0.25, 0.45)):
            self.list.setColumnWidth(place, round(share * self.list.width()))
        self.label.offer(preview.label_choices)
        self.label.show_value(preview.label)
        self.accepted.connect(partial(self._hand_over, preview))
        self._mark_label()

    def _items(self) -> list[QTreeWidgetItem]:
        return list(filter(None, map(self.list.topLevelItem, range(self.list.topLevelItemCount()))))

    def _mark_label(self) -> None:
        for item in self._items():
            item.setDisabled(item.text(0) == self.label.value)
        self.open_button.setEnabled(self.label.value is not None)

    def _hand_over(self, preview: formats.Preview) -> None:
        used = {item.text(0) for item in self._items() if item.checkState(0) == Checked}
        self._open(preview.chosen(self._options, self.label.value, used))
