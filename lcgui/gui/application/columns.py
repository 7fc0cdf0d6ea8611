"""The dialog for a table that cannot be opened until its label is chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.data.dataset import ReadOptions
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.widgets.basic import button, column, label, row, set_role
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.panels.column_chooser import AUC, PLOT, ColumnChooser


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
        self.setWindowTitle("lcgui: choose the label")
        self._source, self._options, self._reason = source, options, reason
        self._reading = JobRunner(self)
        self.summary = label("Reading the table…", wrap=True)
        self.columns = ColumnChooser(PLOT, AUC)
        self.columns.chosen.connect(self._read)
        self.open_button = button(
            "Use these columns", "Read the table with these columns.", self.accept, "primary"
        )
        self.open_button.setDefault(True)
        buttons = row(
            None, button("Cancel", "Keep the current work.", self.reject), self.open_button
        )
        column(self.summary, (self.columns, 1), buttons, on=self, margin=14)
        self.resize(min(look.px(960), parent.width()), min(look.px(540), parent.height()))
        self.accepted.connect(
            lambda: accept(replace(self._options, label=self.columns.label.value))
        )
        self._read(options)

    def _read(self, options: ReadOptions) -> None:
        """Read the table again, since the label decides which other columns are left out."""
        self._options = options
        self.open_button.setEnabled(self.columns.label.value is not None)
        self._reading.cancel()
        work = partial(formats.preview, self._source, options)
        self._reading.submit(work, self._show_preview, failed=self._on_failed)

    def _on_failed(self, error: LcguiError) -> None:
        self.summary.setText(str(error))
        set_role(self.summary, "warning")

    def _show_preview(self, preview: formats.Preview) -> None:
        self.summary.setText(preview.summary(self._reason))
        set_role(self.summary, "")
        self.columns.show_preview(preview, self._options)
        self.open_button.setEnabled(self.columns.label.value is not None)
