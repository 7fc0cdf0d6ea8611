"""The table of the detector scores that the user has kept."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableView, QWidget

from lcgui.core.base.words import counted, shortened
from lcgui.core.detection import kept_score
from lcgui.core.formats.table_text import cell_text
from lcgui.core.results.declaration import Result
from lcgui.core.results.detector_score import DetectorScoreRequest
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import ask, button, column, label, row
from lcgui.gui.widgets.files import choose_target
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look

_HEADER = ("kept score", "learnt from", "scored on", "AP", "AP before learning")


class KeptScores(QWidget):
    picked = Signal()

    def __init__(self, state: State, writes: Writes) -> None:
        super().__init__()
        self._state, self._writes = state, writes
        tip = "Click a score to draw its curves. Double-click its name to change it."
        self.table = TextTable("Kept scores", tip)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.table.let_edit([0])
        self.table.typed.connect(self._rename)
        self.table.selectionModel().selectionChanged.connect(self._on_picked)
        self.note = label(role="muted", wrap=True)
        self.rename = button("Rename", "Give this score a name.", self._edit_name)
        self.remove = button(
            "Remove…", "Take these scores out of the project.", self._ask_to_remove
        )
        csv = {"csv": "CSV table"}
        choose = partial(choose_target, self, "Export the table", "detectors", csv, self.write_csv)
        self.export = button("Export CSV…", "Save the kept scores as a table.", choose)
        actions = row((self.note, 1), self.rename, self.remove, self.export, spacing=5)
        column(self.table, actions, on=self, spacing=4)
        self._listed: list[Result] = []
        for signal in (state.results_changed, look.changed):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def chosen(self) -> list[Result]:
        rows = sorted(index.row() for index in self.table.selectionModel().selectedRows())
        return [self._listed[at] for at in rows if at < len(self._listed)]

    def write_csv(self, path: Path) -> None:
        table = partial(kept_score.table, [result.value for result in self._listed])
        self._writes.start_table(path, table)

    def _refresh(self) -> None:
        kept = self._state.results_of(DetectorScoreRequest)
        self._listed = [result for result in kept if result.value.now]
        rows = [
            [
                score.name,
                counted(score.learnt_from, "photograph"),
                f"{score.now.photographs:,} others in {shortened(score.album, 20)}",
                cell_text(score.now.average_precision),
                cell_text(score.before and score.before.average_precision),
            ]
            for score in (result.value for result in self._listed)
        ]
        self.table.show_rows(_HEADER, rows)
        self.table.setFixedHeight(look.px(23) * min(len(rows), 4) + look.px(30))
        self.setVisible(bool(rows))
        self._on_picked()

    def _on_picked(self) -> None:
        chosen = self.chosen
        self.rename.setEnabled(len(chosen) == 1)
        self.remove.setEnabled(bool(chosen))
        warning = kept_score.comparison_note([result.value for result in self._listed])
        about = f"{chosen[0].value.model}." if len(chosen) == 1 else ""
        self.note.setText(f"{about} {warning}".strip() or "Click a score to draw its curves.")
        self.picked.emit()

    def _edit_name(self) -> None:
        self.table.edit(self.table.currentIndex().siblingAtColumn(0))

    def _rename(self, at: int, _: int, text: str) -> None:
        if (name := " ".join(text.split())) and at < len(self._listed):
            old = self._listed[at]
            self._state.replace_result(old, replace(old, value=replace(old.value, name=name)))

    def _ask_to_remove(self) -> None:
        chosen = self.chosen

        def remove() -> None:
            for result in chosen:
                self._state.remove_result(result)

        text = f"Remove {counted(len(chosen), 'kept score')} from the project?"
        ask(self.window(), text, {"Remove": remove, "Cancel": None}, safe=True)
