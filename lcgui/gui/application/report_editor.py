"""The dialog in which the user titles the report, picks and orders its sections, and writes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from lcgui.core.project.report_draft import Addition, Section, Subject
from lcgui.core.reports import outline
from lcgui.core.reports.outline import Part
from lcgui.gui.application.exporting import Exporting
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import ask, button, column, described, label, plain_tip, row
from lcgui.gui.widgets.theme import look

_MARKUP = "A blank line starts a paragraph. You can use *emphasis*, **strong**, `code` and $x^2$."
_KEPT = "Your choices and your text are a part of the project. File > Save keeps them."
_MOST_TITLE_LETTERS = 300


class ReportEditor(QDialog):
    """Every edit goes into the project at once, so closing the dialog loses nothing."""

    def __init__(self, window: QWidget, state: State, exporting: Exporting) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Report")
        self._state, self._parts, self._saved = state, list[Part](), Path()
        self._pictured: Subject | None = None
        self.title = _field("Title", "The report's title.", partial(self._set_field, "title"))
        self.author = _field("Author", "Who wrote it.", partial(self._set_field, "author"))
        self.author.setPlaceholderText("Your name")
        tip = "The ticked sections are in the report, in this order. Click one to write in it."
        self.sections = described(QTreeWidget(), "Sections", tip)
        self.sections.setHeaderHidden(True)
        self.sections.setRootIsDecorated(False)
        self.sections.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sections.setStyleSheet(f"QTreeView::item {{ padding: {look.px(3)}px; }}")
        self.sections.currentItemChanged.connect(self._show_part)
        self.sections.itemChanged.connect(self._on_ticked)
        self.up = button("Up", "Move this section one place earlier.", partial(self._move, -1))
        self.down = button("Down", "Move this section one place later.", partial(self._move, 1))
        self.add = button("New section", "Add a section for your own text.", self._add)
        self.remove = button(
            "Delete…", "Delete this section from the project.", self._ask_to_delete
        )
        tip = "The heading of this section."
        self.heading = _field("Heading", tip, lambda text: self._change(heading=text))
        self.text = described(QPlainTextEdit(), "Your text", _MARKUP)
        self.text.setPlaceholderText("Write your own text here.")
        self.text.setTabChangesFocus(True)
        self.text.textChanged.connect(lambda: self._change(text=self.text.toPlainText()))
        self._about, self._picture = label(wrap=True), label()
        self._picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._note = label(_KEPT, "muted", wrap=True)
        tip = "Open the saved page in your web browser. To get a PDF, print it there."
        self.browse = button("Open in browser", tip, self._browse)
        self.browse.hide()
        save = partial(exporting.save_report, self)
        self.save = button("Save report…", "Write the report as one web page.", save, "primary")
        close = button("Close", "Go back to the window. Nothing is lost.", self.accept)
        left = column(
            label("Sections", "heading"),
            (self.sections, 1),
            row(self.up, self.down, None, self.add, self.remove, spacing=5),
        )
        right = column(
            row(label("Heading"), (self.heading, 1)),
            self._about,
            self._picture,
            (self.text, 1),
            label(_MARKUP, "muted", wrap=True),
        )
        column(
            row(label("Title"), (self.title, 3), label("Author"), (self.author, 2)),
            (row((left, 2), (right, 3), spacing=16), 1),
            row((self._note, 1), self.browse, self.save, close),
            on=self,
            spacing=12,
            margin=14,
        )
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # Enter in a field must not press one
        self.resize(min(look.px(1000), window.width()), min(look.px(620), window.height()))
        for signal in (state.report_changed, state.results_changed, state.kept_changed):
            signal.connect(self._refresh)
        state.changed.connect(self._refresh)
        exporting.report_started.connect(self._on_started)
        exporting.report_ended.connect(self._on_ended)
        exporting.report_written.connect(self._on_saved)
        self._refresh()

    @property
    def place(self) -> int:
        """The position of the section that is being edited."""
        return max(self.sections.currentIndex().row(), 0)

    def go_to(self, place: int) -> None:
        self.sections.setCurrentIndex(self.sections.model().index(place, 0))

    @property
    def _part(self) -> Part:
        return self._parts[self.place]

    def _set_field(self, name: str, text: Any) -> None:
        self._state.set_report(replace(self._state.work.report, **{name: text}))

    def _change(self, **changes: Any) -> None:
        project = self._state.work.project
        self._state.set_report(outline.changed(project, self._part.subject, **changes))

    def _on_ticked(self, item: QTreeWidgetItem) -> None:
        subject = self._parts[self.sections.indexOfTopLevelItem(item)].subject
        shown = item.checkState(0) == Qt.CheckState.Checked
        self._state.set_report(outline.changed(self._state.work.project, subject, shown=shown))

    def _move(self, by: int) -> None:
        self._state.set_report(outline.moved(self._state.work.project, self._part.subject, by))

    def _add(self) -> None:
        section, after = Section(Addition()), self._part.subject
        self._state.set_report(outline.added(self._state.work.project, section, after))
        self.go_to(self.place + 1)
        self.heading.setFocus()

    def _ask_to_delete(self) -> None:
        part = self._part

        def delete() -> None:
            self._state.set_report(outline.removed(self._state.work.project, part.subject))

        text = (
            f"Delete “{part.heading}”, with your text? This cannot be undone. To only leave it out "
            "of the report, untick it."
        )
        if part.kind or part.section.has_words:
            ask(self, text, {"Delete": delete, "Cancel": None}, safe=True)
        else:
            delete()

    def _on_started(self) -> None:
        self._note.setText("Writing the report… It goes on if you close this dialog.")
        self.browse.hide()

    def _on_ended(self) -> None:
        self._note.setText(_KEPT)

    def _on_saved(self, path: Path) -> None:
        self._saved = path
        self._note.setText(f"Wrote {path.name}. To get a PDF, print it from your browser.")
        self.browse.show()

    def _browse(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._saved))

    def _refresh(self, _: object = None) -> None:
        project, listing = self._state.work.project, self.sections
        picked, place = self._parts and self._part.subject, self.place
        self._parts = outline.parts(project)
        subjects = [part.subject for part in self._parts]
        listing.blockSignals(True)
        while listing.topLevelItemCount() > len(subjects):
            listing.takeTopLevelItem(len(subjects))
        for at, part in enumerate(self._parts):
            item = listing.topLevelItem(at) or QTreeWidgetItem(listing)
            item.setText(0, f"{part.kind}: " * bool(part.kind) + part.heading)
            item.setToolTip(0, plain_tip(part.heading))
            item.setCheckState(0, Qt.CheckState.Checked if part.shown else Qt.CheckState.Unchecked)
        place = subjects.index(picked) if picked in subjects else min(place, len(subjects) - 1)
        self.go_to(place)
        listing.blockSignals(False)
        self.title.setPlaceholderText(outline.usual_title(project))
        _show_text(self.title, project.report.title)
        _show_text(self.author, project.report.author)
        self._show_part()

    def _show_part(self, *_: object) -> None:
        part, place = self._part, self.place
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < len(self._parts) - 1)
        self.remove.setEnabled(part.can_be_deleted)
        self.heading.setPlaceholderText("None" if part.kind else part.usual_heading)
        _show_text(self.heading, part.section.heading)
        if self.text.toPlainText() != part.section.text or part.subject != self._pictured:
            self.text.blockSignals(True)
            self.text.setPlainText(part.section.text)  # which also clears its undo steps
            self.text.blockSignals(False)
        about = [part.about, "It is not ticked, so it is left out." * (not part.shown)]
        if isinstance(part.subject, Addition):
            about.append(part.subject.remark(self._state.document.data))
        self._about.setText(" ".join(filter(None, about)))
        if part.subject != self._pictured:
            self._pictured, picture = part.subject, QPixmap()
            if isinstance(part.subject, Addition) and part.subject.png:
                picture.loadFromData(part.subject.png, "PNG")  # type: ignore[call-overload]
            self._show_picture(picture)

    def _show_picture(self, picture: QPixmap) -> None:
        self._picture.setVisible(not picture.isNull())
        if not picture.isNull():
            ratio, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
            width, height = round(self.width() * ratio / 2), round(self.height() * ratio / 2)
            small = picture.scaled(width, height, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            small.setDevicePixelRatio(ratio)
            self._picture.setPixmap(small)


def _field(name: str, tip: str, edited: Callable[[str], object]) -> QLineEdit:
    field = described(QLineEdit(), name, tip)
    field.setMaxLength(_MOST_TITLE_LETTERS)
    field.textEdited.connect(edited)
    return field


def _show_text(field: QLineEdit, text: str) -> None:
    if field.text() != text:
        field.setText(text)
