"""The dialog that asks which settings the sliders of a web page change."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.words import counted
from lcgui.core.learning import settings_text
from lcgui.core.reports.web_page import Page
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import button, column, label, row, set_role
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.parameter_values import ParameterValues

_ABOUT = (
    "The page is one file, which any browser opens without lcgui. It shows this figure and its "
    "scores, with a slider or a switch for each setting that you choose."
)


class PageDialog(QDialog):
    def __init__(self, parent: QWidget, state: State, chosen: Callable[[Page], object]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("lcgui: export as a web page")
        self._document, self._view, self._chosen = state.document, state.view, chosen
        self.first = ParameterValues(self, "First setting")
        self.second = ParameterValues(self, "Second setting", optional=True)
        self.note = label(wrap=True)
        self.export = button("Export…", "Choose where to save the page.", self._export, "primary")
        self.export.setDefault(True)
        rows = []
        for title, each in (("Vary", self.first), ("and", self.second)):
            each.changed.connect(self._refresh)
            each.name.setFixedWidth(look.px(150))
            rows.append(row(heading := label(title), each.name, (each.values, 100), None))
            heading.setFixedWidth(look.px(36))
        buttons = row(None, button("Cancel", "Back to the window.", self.reject), self.export)
        column(label(_ABOUT, wrap=True), *rows, self.note, None, buttons, on=self, margin=14)
        self.resize(look.px(560), look.px(200))
        self._refresh()

    def _refresh(self) -> Page | None:
        """Offer the settings that have an effect. Return the page, unless the values are wrong."""
        document, page = self._document, None
        used = set(settings_text.in_use(document.settings))
        used -= {"threshold"} if document.positive_class is None else set()
        self.first.update_for(document, used.__contains__)
        self.second.update_for(document, (used - {self.first.name.value}).__contains__)
        try:
            axes = self.first.axis() | self.second.axis()
            page = Page.of_figure(document, self._view, axes)
            note = f"lcgui will draw {counted(math.prod(map(len, axes.values())), 'frame')}."
        except LcguiError as error:
            note = str(error)
        self.note.setText(note)
        set_role(self.note, "muted" if page else "warning")
        return page

    def _export(self) -> None:
        self.first.commit_text()
        self.second.commit_text()
        if page := self._refresh():
            self.accept()
            self._chosen(page)
