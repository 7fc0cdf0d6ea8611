"""An explanation's tables, and its story under them."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from lcgui.core.learning.explanation import Explanation
from lcgui.gui.widgets.basic import column, label
from lcgui.gui.widgets.printing import Figure, TableData, paragraph, stacked
from lcgui.gui.widgets.table import TextTable


class ExplanationView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = label(wrap=True)
        self.setAccessibleName("Why")
        self.steps = (
            TextTable("First step", "The first step towards the prediction."),
            TextTable("Second step", "The second step towards the prediction."),
        )
        self.steps[0].wrap_last_column()
        for table in self.steps:
            table.fit_height_to_rows()
        column(*((table, 100) for table in self.steps), self.caption, None, on=self, spacing=4)

    def figure(self) -> Figure | None:
        if not (shown := [table.printed() for table in self.steps if not table.isHidden()]):
            return None
        width = max(table.size[0] for table in shown)
        return stacked(*shown, paragraph(self.caption.text(), self.font(), width))

    def tables(self) -> Callable[[], list[TableData]] | None:
        makers = [table.tables() for table in self.steps if not table.isHidden()]
        return (lambda: [x for make in filter(None, makers) for x in make()]) if makers else None

    def show_explanation(self, explanation: Explanation | None, hint: str = "") -> None:
        tables = explanation.tables if explanation else ()
        for index, table in enumerate(self.steps):
            table.setVisible(index < len(tables))
            if index < len(tables):
                shown = tables[index]
                table.show_rows(shown.header, shown.rows, shown.codes, shown.bold)
        self.caption.setText(explanation.story if explanation else hint)
