"""The list of classes, with their markers, names and sizes. The tools add the chosen class."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.document import edits
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import column, label, row
from lcgui.gui.widgets.table import TextTable


class ClassList(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.table = TextTable(
            "Classes",
            "Click a class, or press its number, to add points of it. Double-click to rename it.",
        )
        self.table.horizontalHeader().hide()
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.table.setEditTriggers(
            TextTable.EditTrigger.DoubleClicked | TextTable.EditTrigger.EditKeyPressed
        )
        self.table.setMinimumHeight(72)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.selectionModel().currentRowChanged.connect(lambda index: self._pick(index.row()))
        self.table.typed.connect(self._rename)
        heading = row(label("Classes", "heading"), None, label("samples", "muted"))
        column(heading, (self.table, 1), on=self, spacing=2)
        self._refreshing = False
        state.changed.connect(self._refresh)
        state.class_picked.connect(self._refresh)
        self._refresh()

    def _pick(self, code: int) -> None:
        if code >= 0 and not self._refreshing:
            self._state.pick_class(code)

    def _rename(self, code: int, _: int, name: str) -> None:
        try:
            if self._state.document.planar:
                self._state.edit(edits.rename(self._state.document, code, name))
        except LcguiError as error:
            self._state.status_message.emit(str(error))

    def _refresh(self) -> None:
        document, current = self._state.document, self._state.view.picked_class
        counts = [f"{count:,}" for count in document.data.counts.tolist()]
        # One row more than is in use, so that a new class is a click away.
        names = edits.class_names(
            document.data, document.planar * max(len(counts) + 1, current + 1)
        )
        counts += ["0"] * (len(names) - len(counts))
        self._refreshing = True
        self.table.let_edit((0,) if document.planar else ())
        self.table.show_rows(
            ("class", "samples"), list(zip(names, counts, strict=True)), range(len(names))
        )
        if not document.planar:
            self.table.clearSelection()
        elif [index.row() for index in self.table.selectionModel().selectedRows()] != [current]:
            self.table.selectRow(current)
        self._refreshing = False
