"""The window: it makes the state, its controllers and the views, and puts them together."""

from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QStackedWidget, QWidget

from lcgui import jobs
from lcgui.core import sources
from lcgui.core.document import Document
from lcgui.core.evaluation import FinalTest
from lcgui.core.presets import Recipe
from lcgui.judge import Judge
from lcgui.keeper import Keeper
from lcgui.opener import Opener
from lcgui.playback import Playback
from lcgui.session import Session
from lcgui.state import State
from lcgui.teacher import Teacher
from lcgui.theme import look, presenting_scale
from lcgui.views.explore.workspace import ExploreWorkspace
from lcgui.views.exporting import Exporting
from lcgui.views.filing import Filing
from lcgui.views.final_test import FinalTestDialog
from lcgui.views.lessons.bar import LessonBar
from lcgui.views.lessons.editor import LessonEditor
from lcgui.views.menus import Menus
from lcgui.views.status import Status
from lcgui.widgets.basic import Segmented, button, column, row

_WORKSPACES = {
    "explore": "Edit data, pick a model, and watch it (Ctrl+1).",
    "compare": "Kept runs side by side, sweeps and the pedestrian study (Ctrl+2).",
    "inspect": "Templates, neighbours, mistakes and disturbed images (Ctrl+3).",
}


class MainWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        look.changed.connect(self._restyle)
        self._restyle()
        state = self.state = State(Document.example(Recipe()), self)
        self.session = Session(state)
        self.playback = Playback(state, self.session)
        self.opener, self.teacher = Opener(state), Teacher(state)
        self.keeper, self.judge = Keeper(state, self.teacher), Judge(state, self.session)
        self.filing = Filing(self, state, self.opener, self.keeper)

        self.explore = ExploreWorkspace(state, self.session, self.playback, self.opener)
        self.workspaces: dict[str, QWidget] = {"explore": self.explore}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.explore)
        self.exporting = Exporting(self, state, self.session, self.explore.canvas)
        self.menus = Menus(self)
        self.tabs = Segmented("workspace", {key: key.title() for key in _WORKSPACES}, _WORKSPACES)
        self.tabs.chosen.connect(lambda name: state.look(workspace=name))
        self.status = Status(state, self.session)
        self.keep = button("Keep run", "Keep this run for Compare (Ctrl+K).", self.judge.keep)
        self.test = button(
            "Final test",
            "Refit on all training rows, and score the test set once (Ctrl+T).",
            self.judge.final_test,
            "primary",
        )
        self.lesson_bar = LessonBar(self.teacher, self.filing.close_lesson)
        self.lesson_editor = LessonEditor(state, self.teacher, self.filing.save_lesson)
        self._header = QWidget()
        row(self.menus, None, self.tabs, on=self._header)
        footer = row((self.status, 1), self.keep, self.test)
        footer.setContentsMargins(6, 0, 0, 0)
        parts = (self._header, self.lesson_bar, self.lesson_editor, (self._stack, 1), footer)
        column(*parts, on=self, spacing=5).setContentsMargins(8, 5, 8, 5)

        self.setMinimumSize(900, 560)  # explicit, so that no panel can push it past the screen
        self.setAcceptDrops(True)
        self.explore.canvas.setFocus()
        self._closing = False
        self._before_presenting = self.windowState()
        jobs.courier().unhandled.connect(self.filing.complain)
        self.judge.tested.connect(self._show_test)
        state.presenting_changed.connect(self._present)
        self.teacher.changed.connect(self._rest_focus)
        state.view_changed.connect(self._switch)
        for signal in (state.changed, state.view_changed, self.keeper.changed):
            signal.connect(self._refresh)
        self._refresh()

    def escape(self) -> None:
        """Back out of the innermost thing: a job, the probe, then presenting."""
        if self.status.activity is not None:
            self.status.stop()
        elif self.state.view.probe is not None and self.teacher.lesson is None:
            panel = self.state.view.panel
            self.state.look(probe=None, panel="curves" if panel == "why" else panel)
        else:
            self.state.present(False)

    def _switch(self) -> None:
        """Only once the view has changed: by then every page has heard of any new data."""
        state = self.state
        name = state.view.workspace
        if name not in self.workspaces:  # built on first use, so that the window starts sooner
            module = import_module(f"lcgui.views.{name}.workspace")
            self.workspaces[name] = getattr(module, f"{name.title()}Workspace")(state, self.session)
            self._stack.addWidget(self.workspaces[name])
        if self._stack.currentWidget() is not self.workspaces[name]:
            self._stack.setCurrentWidget(self.workspaces[name])
            self._rest_focus()

    def _refresh(self) -> None:
        state = self.state
        name = state.view.workspace
        self.tabs.show_value(name)
        self._header.setVisible(not (state.presenting and self.teacher.lesson))
        self.menus.setVisible(not state.presenting)
        testable = sources.has_test(state.document)
        self.keep.setVisible(name == "explore" and state.needs("keep"))
        self.test.setVisible(name == "explore" and state.needs("test") and testable)
        lesson, path = self.teacher.lesson, self.keeper.path
        title = lesson.title if lesson else path.stem if path else state.document.data.name
        self.setWindowTitle(f"{title.replace('[*]', '')}{' •' * self.keeper.unsaved} – lcgui")

    def _restyle(self) -> None:
        self.setStyleSheet(look.style_sheet())

    def _present(self) -> None:
        presenting = self.state.presenting
        if presenting:
            self._before_presenting = self.windowState()
        look.choose(scale=presenting_scale(self.screen().size()) if presenting else 1)
        self._refresh()
        self.setWindowState(
            Qt.WindowState.WindowFullScreen if presenting else self._before_presenting
        )
        self._rest_focus()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Qt hands the focus of a hidden control to the next button, where Space would press it."""
        old = self.focusWidget()
        if old is not None and not (old.isVisible() and old.isEnabled()):
            self._rest_focus()
        return self.focusWidget() is not old or super().focusNextPrevChild(forwards)

    def _rest_focus(self) -> None:
        if not self.teacher.editing:
            (self.explore.canvas if self.explore.isVisible() else self._stack).setFocus()

    def event(self, event: QEvent) -> bool:
        """Space plays, unless the user has tabbed to a button, which it then presses."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            on_button = isinstance(self.focusWidget(), QAbstractButton)
            event.setAccepted(on_button and event.key() == Qt.Key.Key_Space)
            return True
        return super().event(event)

    def _show_test(self, result: FinalTest) -> None:
        FinalTestDialog(self, result, self.state.test_looks).open()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """A right-click on a plot offers to export it. On the canvas it deletes a point."""
        for figure in self.exporting.figures():
            inside = figure.rect().translated(figure.mapTo(self, QPoint())).contains(event.pos())
            if inside and figure is not self.explore.canvas:
                menu = QMenu(self)
                menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
                menu.addAction("Copy", partial(self.exporting.copy_figure, figure))
                menu.addAction("Export…", partial(self.exporting.save_figure, figure))
                menu.popup(event.globalPos())
                return

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            self.filing.open(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if (self.keeper.unsaved or self.keeper.displaced) and not self._closing:
            event.ignore()
            self.filing.settle(self.close_unasked)
            return
        self.playback.pause()
        self.session.stop()
        jobs.stop_all()
        self.keeper.finish()

    def close_unasked(self) -> None:
        self._closing = True
        self.close()
