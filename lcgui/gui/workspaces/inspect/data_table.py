"""The Data table page: every column, how it is read, and how it is spread among the classes."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from lcgui.core.data import columns
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.explaining import data_table
from lcgui.core.formats import Preview
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import Choice, ElidedLabel, column, label, row
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.inspect.column_plot import ColumnPlot, SmallPlots
from lcgui.gui.workspaces.panels.column_chooser import PLOT, VALUES, ColumnChooser


class DataTablePage(QWidget):
    def __init__(self, state: State, datasets: Datasets) -> None:
        super().__init__()
        self._state, self._datasets = state, datasets
        self._origin = state.document.origin
        self._counting: Query[data_table.Overview] = Query(self)
        self._reading: Query[Preview] = Query(self, self._show)
        self.summary, self.copies = label(role="muted", wrap=True), label(wrap=True)
        self.error = label(role="warning", wrap=True)
        self.columns = ColumnChooser(VALUES)
        self._small_plots = SmallPlots(self)
        self.columns.list.setItemDelegateForColumn(PLOT, self._small_plots)
        self.columns.chosen.connect(self._read_again)
        self.columns.picked.connect(self._show_column)
        self.heading, self.caption = ElidedLabel(), label(role="muted", wrap=True)
        self.figure_view = ColumnPlot("Distribution", "The selected column's values, by class.")
        self.against = Choice("Plot against", "Show this column and another on Explore's canvas.")
        self.against.setPlaceholderText("Put on the canvas with…")
        self.against.chosen.connect(self._put_on_canvas)
        left = column((self.columns, 1), self.error, self.copies, self.summary, spacing=4)
        right = column(self.heading, (self.figure_view, 1), self.caption, self.against)
        row((left, 3), (right, 2), on=self, spacing=16)
        state.changed.connect(self.refresh)
        look.changed.connect(self._show)
        for signal in (datasets.failed, datasets.file_changed):
            signal.connect(self._show)  # the tick or the choice did not take effect

    def showEvent(self, event: object) -> None:
        self.refresh()

    def hideEvent(self, event: object) -> None:
        self._counting.stop()
        self._reading.stop()

    def refresh(self) -> None:
        document, source = self._state.document, self._datasets.table_source
        if self._counting.key is not document.data:
            self._counting.clear()
            self._reading.clear()
            self.figure_view.clear()
        if document.origin is not self._origin:  # another table, whose list must not be ticked
            self._origin = document.origin
            self.columns.show_preview(None, document.data.options)
        if self.isVisible():
            self._show_column()  # the positive class may have changed
            work = partial(data_table.overview, document)
            self._counting.ask(document.data, work, self._show)
            if source is not None:
                read = partial(data_table.preview, document, source)
                self._reading.ask(document.data, read, self._show)

    def _show(self, *_: object) -> None:
        if (found := self._counting.value) is None:
            return
        preview = self._reading.value
        # Until the file is read, the last list stays.
        if preview or not (self._reading.busy and self.columns.selected):
            self.columns.show_preview(preview or found.columns, self._state.document.data.options)
        self._small_plots.found = found.distributions
        scores = ((name, each.auc) for name, each in found.distributions.items())
        self.columns.show_scores({name: f"{auc:.2f}" for name, auc in scores if not np.isnan(auc)})
        self.summary.setText(found.summary)
        self.copies.setText(found.near_copies)
        self.error.setText(self._reading.error)
        for each_label in (self.copies, self.error):
            each_label.setVisible(bool(each_label.text()))
        if self.columns.selected is None:
            self.columns.select(found.most_telling)
        self._show_column()

    def _show_column(self) -> None:
        name, document, overview = self.columns.selected, self._state.document, self._counting.value
        found = overview.distributions.get(name or "") if overview else None
        self.against.setVisible(False)
        if name is None or overview is None:
            self.heading.show_text("")
            self.caption.clear()
            return
        role = self.columns.role_of(name)
        self.heading.show_text(f"{name}: {found.values if found else role.values}")
        if found is None:
            self.figure_view.clear()
            is_label = role.role == "label"
            self.caption.setText("This is the label." if is_label else "Tick it to see its plot.")
            return
        self.figure_view.show_distribution(found, document)
        self.caption.setText(found.caption(document.data.class_names, document.positive_class))
        self.figure_view.bars.note = self.caption.text()
        others = [x for x, each in overview.distributions.items() if each.column.words is None]
        self.against.offer({other: other for other in others if other != name})
        self.against.show_value(None)
        self.against.setVisible(name in others and len(others) > 1)

    def _put_on_canvas(self, other: str) -> None:
        document = self._state.document
        starts = {x.name: span.start for x, span in columns.columns_of(document.data).items()}
        axes = None if document.planar else (starts[self.columns.selected or ""], starts[other])
        self.against.show_value(None)
        self._state.set_view(workspace="explore", axes=axes, window=None)

    def _read_again(self, options: ReadOptions) -> None:
        if (source := self._datasets.table_source) is not None:
            self._datasets.read(source, options, rereading=True)
