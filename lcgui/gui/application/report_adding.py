"""Adds a figure or a table that is on screen to the report, with a caption."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QBuffer, QObject, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractItemView, QMenu, QWidget
from shiboken6 import isValid

from lcgui.core.base.tasks import Task
from lcgui.core.learning import settings_text
from lcgui.core.project import captions
from lcgui.core.project.report_draft import Addition, Section, text_table
from lcgui.gui.application.exporting import Exporting
from lcgui.gui.controllers import jobs
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.printing import Tabular
from lcgui.gui.widgets.theme import DARK, look
from lcgui.gui.workspaces.canvas.widget import Canvas

_REDRAW_MS, _MOST_WAITS = 120, 8
"""How long, and how often at most, to wait for the widgets to take the light colours."""
_PIXEL_RATIO = 2.5


class ReportAdding(QObject):
    """Figures are always light, to suit paper.

    Widgets keep the theme's colours in their lines and pictures. So a dark window turns light for a
    moment, without painting itself.
    """

    def __init__(self, window: QWidget, state: State, exporting: Exporting) -> None:
        super().__init__(window)
        self._window, self._state, self._exporting = window, state, exporting
        self._waiting: list[Callable[[], object]] = []
        self._waits = 0
        self._timer = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._draw_when_light)
        state.project_closing.connect(self.cancel)

    def fill_menu(self, menu: QMenu) -> None:
        """List every figure and table that is on screen."""
        menu.clear()
        for widget in self._exporting.figures():
            title = f"Figure: {_name(widget)}".replace("&", "&&")
            menu.addAction(title, partial(self.add_figure, widget))
        for widget in self._exporting.tables():
            title = f"Table: {_name(widget)}".replace("&", "&&")
            menu.addAction(title, partial(self.add_table, widget))
        if menu.isEmpty():
            menu.addAction("No figure or table is on screen").setEnabled(False)

    def fill_context_menu(self, menu: QMenu, widget: QWidget) -> None:
        figure, table = self._exporting.figure_of(widget), self._exporting.table_of(widget)
        if figure:
            menu.addAction("Add to report", partial(self.add_figure, figure))
        if isinstance(table, QWidget):
            title = "Add to report as a table" if figure else "Add to report"
            menu.addAction(title, partial(self.add_table, table))

    def add_table(self, widget: QWidget) -> None:
        name = _name(widget)
        if make := isinstance(widget, Tabular) and widget.tables():
            self._add(name, lambda: Addition(name, tables=tuple(text_table(*x) for x in make())))

    def add_figure(self, widget: QWidget) -> None:
        if look.colours is not DARK and not self._waiting:
            self._draw(widget)
            return
        self._waiting.append(partial(self._draw, widget))
        self._window.setUpdatesEnabled(False)
        look.use_paper_colours(True)
        self._waits = 0
        self._timer.start()

    def cancel(self) -> None:
        """Drop the figures that wait for the light colours, and go back to the user's theme."""
        if self._waiting:
            self._waiting = []
            self._timer.stop()
            look.use_paper_colours(False)
            self._window.setUpdatesEnabled(True)

    def _draw_when_light(self) -> None:
        self._waits += 1
        if self._waits < _MOST_WAITS and not jobs.idle():
            self._timer.start()
            return
        try:
            for draw in self._waiting:
                draw()
        finally:
            self.cancel()

    def _draw(self, widget: QWidget) -> None:
        if not isValid(widget):
            return
        name, ratio = _name(widget), _PIXEL_RATIO / look.scale
        name = "The samples and the regions" if isinstance(widget, Canvas) else name
        drawing = self._exporting.drawing(widget, svg=False, ratio=ratio)

        def work() -> Task[Addition]:
            image, png = (yield from drawing()), QBuffer()
            assert isinstance(image, QImage)
            image.save(png, "PNG")  # type: ignore[call-overload]
            return Addition(name, bytes(png.data().data()), round(image.width() / _PIXEL_RATIO))

        self._add(name, work)

    def _add(self, name: str, work: Callable[[], Addition | Task[Addition]]) -> None:
        state, activity = self._state, self._state.new_activity()
        caption, project = captions.escaped(self._caption(name)), state.work

        data = state.document.data.identity

        def done(addition: Addition) -> None:
            from lcgui.core.reports import outline

            activity.deleteLater()
            if state.work is project:
                state.set_report(
                    outline.added(
                        project.project, Section(replace(addition, data=data), text=caption)
                    )
                )
                state.status_message.emit("Added to the report. Edit its caption in File > Report.")

        activity.start("Adding to the report", work, done)

    def _caption(self, name: str) -> str:
        """Name the model and the data too, where the page shows those that are open."""
        document, view = self._state.document, self._state.view
        if view.workspace == "compare":
            return f"{name}."
        if (view.workspace, view.page) == ("inspect", "data"):
            return f"{name}, in {document.data.name}."
        return f"{name}: {settings_text.title(document.settings)}, on {document.data.name}."


def _name(widget: QWidget) -> str:
    """Name a widget. A page that has no name takes that of the table in it."""
    inner = (each.accessibleName() for each in widget.findChildren(QAbstractItemView))
    name = (
        widget.accessibleName()
        or getattr(widget, "file_name", "")
        or next(filter(None, inner), "Values")
    )
    return name[:1].upper() + name[1:]
