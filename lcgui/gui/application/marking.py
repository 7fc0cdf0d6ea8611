"""Marks a folder or a ZIP of hand-ins against the open lesson, and shows the marks."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import isValid

from lcgui.core.base.errors import LcguiError
from lcgui.core.project import Lesson, grading
from lcgui.core.project.hand_ins import Site
from lcgui.core.project.marks import Marks
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import ask, button, column, label, row
from lcgui.gui.widgets.files import choose_file, choose_folder, choose_target
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look

_WHERE = (
    "Where are the hand-ins for “{}”?\n\n"
    "Choose the ZIP that Moodle or Canvas gave you, or a folder of the students' files."
)
_SITE_TIPS: dict[Site, str] = {
    "Canvas": "Write a file for Grades > Import in Canvas.",
    "Moodle": "Write a file for the assignment's Upload grading worksheet in Moodle.",
}


class Marking(QObject):
    def __init__(self, window: QWidget, state: State, writes: Writes) -> None:
        super().__init__(window)
        self._window, self._state, self._writes = window, state, writes
        self._activity = state.new_activity()
        self._activity.pending_work = "marking the hand-ins"

    def ask_where(self) -> None:
        try:
            lesson = grading.check_draft(self._state.work.lesson)
        except LcguiError as error:
            ask(self._window, f"{error} Open it with File > Open.", {"OK": None})
            return
        start = partial(self.start, lesson)
        answers = {
            "Choose a ZIP…": partial(choose_file, self._window, "Choose the ZIP", start),
            "Choose a folder…": partial(choose_folder, self._window, "Choose the folder", start),
            "Cancel": None,
        }
        ask(self._window, _WHERE.format(lesson.title), answers)

    def start(self, lesson: Lesson, source: Path) -> None:
        def done(marks: Marks) -> None:
            dialog = MarksDialog(self._window, self._state, self._writes, marks, source)
            dialog.open()
            # Saved at once, under a new name each time, so that no marks are lost or overwritten.
            name = f"{source.stem} marks {time.strftime('%Y-%m-%d %H.%M.%S')}.csv"
            dialog.write(None, source.parent / name)

        work = partial(grading.grade, lesson, source, self._state.work.target)
        self._activity.start("Marking", work, done)


class MarksDialog(QDialog):
    def __init__(
        self, window: QWidget, state: State, writes: Writes, marks: Marks, source: Path
    ) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Marks")
        self._state, self._writes, self._marks = state, writes, marks
        state.work.other_inputs["hand-ins"] = (source,) if source.is_file() else ()
        self.table = TextTable("Marks", "A row for each student. Click one to see their answers.")
        self.table.align_left()
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        header, rows = marks.overview()
        self.table.show_rows(header, rows)
        self.table.selectionModel().currentRowChanged.connect(lambda x: self._show_row(x.row()))
        self.details, self.saved = label(wrap=True), label(role="muted", wrap=True)
        site = marks.site or "Canvas"  # Moodle's worksheet needs its own numbers for the students
        choose = partial(self._choose, site)
        self.save = button(f"Save for {site}…", _SITE_TIPS[site], choose, "primary")
        tip = "Write the marks, with every answer and note, as CSV."
        copy = button("Save a copy…", tip, partial(self._choose, None))
        close = button("Close", "Go back to the window.", self.accept)
        column(
            label(marks.summary, "strong", wrap=True),
            *(label(text, "warning", wrap=True) for text in marks.warnings[:3]),
            (self.table, 1),
            self.details,
            row((self.saved, 1), copy, self.save, close),
            on=self,
            spacing=10,
            margin=14,
        )
        self.resize(min(look.px(1200), window.width()), min(look.px(640), window.height()))
        self.table.selectRow(0)

    def _show_row(self, place: int) -> None:
        self.details.setText(self._marks.details(self._marks.hand_ins[place]))

    def _choose(self, site: Site | None) -> None:
        name = f"{self._marks.title} marks" + f" for {site}" * bool(site)
        choose_target(self, "Save the marks", name, {"csv": "CSV table"}, partial(self.write, site))

    def write(self, site: Site | None, path: Path) -> None:
        def done(_: None) -> None:
            self._state.status_message.emit(f"Wrote {path}.")
            if isValid(self):
                self.saved.setText(f"Saved as {path}.")

        self._writes.start(path, partial(self._marks.write, path, site), done)
