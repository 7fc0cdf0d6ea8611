"""Exporting and copying: figures, tables, a GIF, a web page, points, a report, a script."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats.table_text import MARKUPS
from lcgui.core.project import SUFFIX
from lcgui.core.reports.script import script
from lcgui.gui.controllers.jobs import executor
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.files import choose_target
from lcgui.gui.widgets.printing import Exportable, Tabular
from lcgui.gui.workspaces.canvas.widget import Canvas

if TYPE_CHECKING:
    from lcgui.core.reports.web_page import Page

PICTURES = {"png": "PNG picture", "svg": "SVG drawing"}


class Exporting(QObject):
    report_started, report_ended = Signal(), Signal()
    report_written = Signal(object)
    """Sent after `report_ended` if the report was written, with its path."""

    def __init__(
        self, window: QWidget, state: State, training: Training, canvas: Canvas, writes: Writes
    ) -> None:
        super().__init__(window)
        self._window, self._state, self._training, self._canvas = window, state, training, canvas
        self._writes, self._copying = writes, state.new_activity()

    def figures(self) -> list[QWidget]:
        """Return the visible widgets that can be exported as figures."""
        return [
            widget
            for widget in self._window.findChildren(QWidget)
            if widget.isVisible()
            and (widget is self._canvas or (isinstance(widget, Exportable) and widget.figure()))
        ]

    def figure_of(self, widget: QWidget) -> QWidget | None:
        """Return the figure that a widget is part of. On the canvas, a right-click deletes."""
        around = (x for x in self.figures() if x is not self._canvas and x.isAncestorOf(widget))
        return next(around, None)

    def tables(self) -> list[QWidget]:
        """Return the visible widgets that have tables."""
        shown = (each for each in self._window.findChildren(QWidget) if each.isVisible())
        return [each for each in shown if isinstance(each, Tabular) and each.tables()]

    def table_of(self, widget: QWidget | None = None) -> Tabular | None:
        """Return the table that a widget is part of.

        With no widget, return the main visible one.
        """
        if widget is None:
            widget = next(iter(self.tables()), None)
        while widget and not (isinstance(widget, Tabular) and widget.tables()):
            widget = widget.parentWidget()
        return widget if isinstance(widget, Tabular) else None

    def add_table_actions(self, menu: QMenu, widget: QWidget | None = None) -> None:
        table = self.table_of(widget)
        for markup in MARKUPS if table or widget is None else ():
            action = menu.addAction(
                f"Copy table as {markup}", partial(self.copy_table, markup, table)
            )
            action.setEnabled(table is not None)

    def fill_context_menu(self, menu: QMenu, widget: QWidget) -> None:
        if figure := self.figure_of(widget):
            menu.addAction("Copy", partial(self.copy_figure, figure))
            menu.addAction("Export…", partial(self.save_figure, figure))
        self.add_table_actions(menu, widget)

    def copy_table(self, markup: str, table: Tabular | None) -> None:
        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._state.status_message.emit(f"The table is on the clipboard, as {markup}.")

        if make := table and table.tables():
            write = MARKUPS[markup]
            self._copying.start("Copying", lambda: "\n".join(write(*x) for x in make()), done)

    def save_figure(self, widget: QWidget) -> None:
        name = "regions" if widget is self._canvas else "plot"
        choose_target(self._window, "Export", name, PICTURES, partial(self.write_figure, widget))

    def write_figure(self, widget: QWidget, path: Path) -> None:
        from lcgui.gui.workspaces.canvas import figures

        drawing = self.drawing(widget, svg=path.suffix.lower() == ".svg")

        def work() -> Task[Path]:
            figures.is_svg(path)
            return figures.write((yield from drawing()), path)

        self._writes.start(path, work)

    def copy_figure(self, widget: QWidget | None = None) -> None:
        def done(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._state.status_message.emit("The picture is on the clipboard.")

        if widget := widget or next(iter(self.figures()), None):
            self._copying.start("Drawing", self.drawing(widget, svg=False), done)

    def drawing(
        self, widget: QWidget, svg: bool, ratio: float | None = None
    ) -> Callable[[], Task[QImage | bytes]]:
        """Return a job that gives a widget's figure, by default with enough pixels for print."""
        from lcgui.gui.workspaces.canvas import figures

        size, renderer = (widget.width(), widget.height()), self._canvas.renderer
        if widget is self._canvas and (scene := renderer.scene):
            scene = replace(scene, size=size, ratio=ratio or figures.print_ratio(size))
            return partial(figures.canvas_figure, scene, svg, renderer.probes)
        shown = widget.figure() if isinstance(widget, Exportable) else None
        # Only this thread may paint a widget.
        figure = figures.picture_of(shown, svg, ratio) if shown else None

        def ready() -> Task[QImage | bytes]:
            yield from ()
            if figure is None:
                raise LcguiError("There is no figure to export any more.")
            return figure

        return ready

    def save_animation(self, panel: bool = False) -> None:
        write = partial(self.write_animation, panel=panel)
        choose_target(self._window, "Export the run", "run", {"gif": "Animated GIF"}, write)

    def write_animation(self, path: Path, panel: bool = False) -> None:
        from lcgui.gui.application.panel_renderer import PanelRenderer
        from lcgui.gui.workspaces.canvas import figures

        scene, run = self._canvas.renderer.scene, self._training.run
        if scene is None or run is None:
            self._state.status_message.emit("There is no run to export yet.")
            return
        scene = replace(scene, size=(self._canvas.width(), self._canvas.height()))
        work = partial(figures.write_animation, scene, run, path)
        if not panel:
            self._writes.start(path, work)
        elif self._training.finished:
            panel_renderer = PanelRenderer(self, self._state, run)
            self._writes.start(
                path, partial(work, panel_renderer.picture), cleanup=panel_renderer.close
            )
        else:
            self._state.status_message.emit("Wait for the run to finish.")

    def save_figure_page(self) -> None:
        from lcgui.gui.application.page_dialog import PageDialog

        PageDialog(self._window, self._state, self._save_page).open()

    def save_lesson_page(self) -> None:
        from lcgui.core.reports.web_page import Page

        if lesson := self._state.work.lesson:
            try:
                self._save_page(Page.of_lesson(lesson))
            except LcguiError as error:
                executor().unhandled_error.emit(str(error))

    def _save_page(self, page: "Page") -> None:
        from lcgui.gui.application.page_writing import write_page

        def write(path: Path) -> None:
            self._writes.start(path, partial(write_page, page, path))

        choose_target(self._window, "Export a web page", page.title, {"html": "Web page"}, write)

    def save_points(self) -> None:
        choose_target(
            self._window, "Export the points", "points", {"csv": "CSV table"}, self.write_points
        )

    def write_points(self, path: Path) -> None:
        data = self._state.document.data
        if not self._state.document.planar:  # other data arrived while the file was being chosen
            self._state.status_message.emit(f"{data.name} has more than two features.")
            return

        def work() -> Path:
            from lcgui.core.formats import export

            export.write_points(path, data)
            return path

        self._writes.start(path, work)

    def save_report(self, parent: QWidget) -> None:
        name = f"{self._state.work.name} report".strip()
        choose_target(parent, "Save the report", name, {"html": "Web page"}, self.write_report)

    def write_report(self, path: Path) -> None:
        project, name = self._state.work.project, (self._state.work.name or "project") + SUFFIX

        def work() -> Task[None]:
            from lcgui.core.reports import project_page
            from lcgui.core.reports.commands import ProjectFile

            return project_page.write(path, project, ProjectFile(name, project.document))

        def done(_: None) -> None:
            self._state.status_message.emit(f"Wrote {path}.")
            self.report_written.emit(path)

        self.report_started.emit()
        self._writes.start(path, work, done, cleanup=self.report_ended.emit)

    def copy_script(self) -> None:
        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._state.status_message.emit("The script is on the clipboard.")

        def failed(error: LcguiError) -> None:
            self._state.status_message.emit(str(error))

        run, step = self._training.run, self._training.step
        if run is None or step is None or not self._training.finished:
            self._state.status_message.emit("Wait for the run to finish.")
        else:
            work = partial(script, self._state.document, run, step)
            self._copying.start("Writing the script", work, done, failed)
