"""The Why panel, which shows the arithmetic of the prediction at the probe."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import column, label
from lcgui.gui.widgets.printing import Figure, TableData, paragraph, stacked
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer


class ProbePanel(QWidget):
    def __init__(self, state: State, renderer: CanvasRenderer) -> None:
        super().__init__()
        self._renderer = renderer
        self.caption = label(wrap=True)
        self.setAccessibleName("Why")
        self.steps = (
            TextTable("First step", "The neighbours, the rounds, or each class's score."),
            TextTable("Second step", "From scores to probabilities or margins."),
        )
        self.steps[0].wrap_last_column()
        for table in self.steps:
            table.fit_height_to_rows()
        column(*((table, 100) for table in self.steps), self.caption, None, on=self, spacing=4)
        for signal in (renderer.probes_changed, state.changed):
            signal.connect(self._refresh)
        self._refresh()

    def figure(self) -> Figure | None:
        if not (shown := [table.printed() for table in self.steps if not table.isHidden()]):
            return None
        width = max(table.size[0] for table in shown)
        return stacked(*shown, paragraph(self.caption.text(), self.font(), width))

    def tables(self) -> Callable[[], list[TableData]] | None:
        makers = [table.tables() for table in self.steps if not table.isHidden()]
        return (lambda: [x for make in filter(None, makers) for x in make()]) if makers else None

    def _refresh(self) -> None:
        explanation = self._renderer.probes[-1] if self._renderer.probes else None
        tables = explanation.tables if explanation else ()
        for index, table in enumerate(self.steps):
            table.setVisible(index < len(tables))
            if index < len(tables):
                shown = tables[index]
                table.show_rows(shown.header, shown.rows, shown.codes, shown.bold)
        hint = "Choose the Probe tool, and click a place on the canvas."
        self.caption.setText(explanation.story if explanation else hint)
