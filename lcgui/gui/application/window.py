"""The main window. It makes the controllers, and passes them to its menus and workspaces."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QStackedWidget, QWidget

from lcgui.core.base.platforms import key_names
from lcgui.core.base.words import escape_undecodable
from lcgui.core.comparing import test_sets
from lcgui.gui.application.exporting import Exporting
from lcgui.gui.application.lesson_bar import LessonBar
from lcgui.gui.application.lesson_editor import LessonEditor
from lcgui.gui.application.marking import Marking
from lcgui.gui.application.menus import Menus
from lcgui.gui.application.opening import Opening
from lcgui.gui.application.report_adding import ReportAdding
from lcgui.gui.application.saving import Saving
from lcgui.gui.application.status import StatusBar
from lcgui.gui.controllers import jobs
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import ask, button, column, row
from lcgui.gui.widgets.scrolling import scrolling_page
from lcgui.gui.widgets.theme import look, presenting_scale
from lcgui.gui.workspaces.declaration import Tab, tabs
from lcgui.gui.workspaces.explore.workspace import ExploreWorkspace
from lcgui.gui.workspaces.listing import WORKSPACES
from lcgui.gui.workspaces.panels.final_test import FinalTestDialog


class MainWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        look.changed.connect(self._restyle)
        self._restyle()
        controllers = self._controllers = Controllers(self)
        state = self.state = controllers.state
        self.training = controllers.training
        self.playback = controllers.playback
        self.scoring = controllers.scoring
        self.datasets = controllers.datasets
        self.lessons = controllers.lessons
        self.writes = controllers.writes
        self.projects, self.recovery = controllers.projects, controllers.recovery
        self.predicting, self.detecting = controllers.predicting, controllers.detecting
        self.keeping, self.photographs = controllers.keeping, controllers.photographs
        self.crop_adding = controllers.crop_adding
        self.saving = Saving(self, state, self.projects, self.writes, self.lessons)
        self.opening = Opening(
            self, state, self.datasets, self.projects, self.recovery, self.saving, self.predicting
        )

        self.explore = ExploreWorkspace(controllers, WORKSPACES["explore"].pages)
        self.workspaces: dict[str, QWidget] = {"explore": self.explore}
        self._stack = QStackedWidget()
        self._stack.addWidget(scrolling_page(self.explore))
        self.exporting = Exporting(self, state, self.training, self.explore.canvas, self.writes)
        self.marking = Marking(self, state, self.writes)
        self.report_adding = ReportAdding(self, state, self.exporting)
        self.menus = Menus(
            self, controllers, self.opening, self.saving, self.exporting, self.report_adding,
            self.marking, self.explore, self.escape,
        )  # fmt: skip
        named = {
            key: Tab(x.title, key_names(f"{x.tip} ({x.shortcut})."))
            for key, x in WORKSPACES.items()
        }
        self.tabs = tabs("workspace", named)
        self.tabs.chosen.connect(lambda name: state.set_view(workspace=name))
        self.status = StatusBar(state, self.training)
        self.keep = button(
            "Keep for Compare",
            key_names("Save this model and its scores in Compare (Ctrl+K)."),
            self.keeping.keep,
        )
        self.test = button(
            "Final test",
            key_names("Train on all the other samples, and score the test set (Ctrl+T)."),
            self.scoring.final_test,
            "primary",
        )
        self.lesson_bar = LessonBar(state, self.lessons, self.saving)
        self.lesson_editor = LessonEditor(state, self.lessons, self.saving.save_handout)
        self._header = QWidget()
        row(self.menus, None, self.tabs, on=self._header)
        footer = row((self.status, 1), self.test, self.keep)
        footer.setContentsMargins(6, 0, 0, 0)
        parts = (self._header, self.lesson_bar, self.lesson_editor, (self._stack, 1), footer)
        column(*parts, on=self, spacing=5).setContentsMargins(8, 5, 8, 5)

        self.setMinimumSize(760, 420)  # explicit, so that no panel can push it past the screen
        self.setAcceptDrops(True)
        self.explore.canvas.setFocus()
        self._closing = False
        self._before_presenting = self.windowState()
        jobs.executor().unhandled_error.connect(self.opening.show_error)
        state.refused.connect(self.opening.show_error)
        jobs.executor().weights_needed.connect(self.opening.ask_for_weights)
        self.photographs.scene_found.connect(self._offer_detect)
        self.scoring.tested.connect(self._show_test)
        state.presenting_changed.connect(self._on_presenting_changed)
        self.lessons.changed.connect(self._focus_workspace)
        self.lessons.passed_end.connect(self.opening.open_neighbouring_lesson)
        state.view_changed.connect(self._show_workspace)
        for signal in (
            state.changed, state.view_changed, state.kept_changed, state.results_changed,
            state.report_changed, self.lessons.changed, self.lessons.answered, self.projects.saved,
        ):  # fmt: skip
            signal.connect(self._refresh)
        self._refresh()

    def escape(self) -> None:
        """Handle Escape: cancel a job, or else remove the probe, or else stop presenting."""
        # A lecturer who presses it while a model trains wants to keep that run.
        if self.status.activity is not None or (self.status.can_stop and not self.state.presenting):
            self.status.stop()
        elif self.state.view.probe is not None and self.lessons.lesson is None:
            panel = self.state.view.panel
            self.state.set_view(probe=None, panel="curves" if panel == "why" else panel)
        else:
            self.state.set_presenting(False)

    def _show_workspace(self) -> None:
        """Show the view's workspace.

        This runs on `view_changed`, since by then every page knows of any new data.
        """
        state = self.state
        name = state.view.workspace
        if name not in self.workspaces:
            self.workspaces[name] = WORKSPACES[name].build(self._controllers)
            self._stack.addWidget(scrolling_page(self.workspaces[name]))
        if self._stack.currentIndex() != (place := list(self.workspaces).index(name)):
            self._stack.setCurrentIndex(place)
            self._focus_workspace()

    def _refresh(self) -> None:
        state = self.state
        name = state.view.workspace
        self.tabs.show_value(name)
        self._header.setVisible(not (state.presenting and self.lessons.lesson))
        self.menus.setVisible(not state.presenting)
        testable = test_sets.has_test(state.document)
        self.keep.setVisible(name == "explore" and state.shows_control("keep"))
        self.test.setVisible(name == "explore" and state.shows_control("test") and testable)
        lesson, file = self.lessons.lesson, state.work.target
        title = lesson.title if lesson else file.path.stem if file else state.document.data.name
        mark = " •" * bool(state.work.unsaved)
        self.setWindowTitle(f"{escape_undecodable(title).replace('[*]', '')}{mark} – lcgui")

    def _restyle(self) -> None:
        self.setStyleSheet(look.style_sheet())

    def _on_presenting_changed(self) -> None:
        presenting = self.state.presenting
        if presenting:
            self._before_presenting = self.windowState()
        look.choose(scale=presenting_scale(self.screen().size()) if presenting else 1)
        self._refresh()
        self.setWindowState(
            Qt.WindowState.WindowFullScreen if presenting else self._before_presenting
        )
        self._focus_workspace()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Move the focus, but from a hidden or disabled control back to the workspace.

        Qt would move it to the next button, where Space would press that button.
        """
        old = self.focusWidget()
        if old is not None and not (old.isVisible() and old.isEnabled()):
            self._focus_workspace()
        return self.focusWidget() is not old or super().focusNextPrevChild(forwards)

    def _focus_workspace(self) -> None:
        if not self.lessons.editing:
            (self.explore.canvas if self.explore.isVisible() else self._stack).setFocus()

    def event(self, event: QEvent) -> bool:
        """Let Space press a button that the user has tabbed to. Elsewhere it plays or pauses."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            on_button = isinstance(self.focusWidget(), QAbstractButton)
            event.setAccepted(on_button and event.key() == Qt.Key.Key_Space)
            return True
        return super().event(event)

    def _show_test(self, result: test_sets.FinalScore) -> None:
        if (self.state.view.workspace, self.state.view.page) != ("compare", "test"):
            FinalTestDialog(self, result).open()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        clicked = self.childAt(event.pos()) or self
        self.exporting.fill_context_menu(menu, clicked)
        self.report_adding.fill_context_menu(menu, clicked)
        if self.explore.curves.isAncestorOf(clicked):
            menu.addAction(self.menus.commands["Linear axis"])
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(event.globalPos())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files and self.detecting.accepts_drop(path := Path(files[0])):
            self.photographs.open(path)
        elif files:
            self.photographs.check_for_scene(
                path, partial(self.opening.open, path), can_classify=False
            )

    def _offer_detect(self, path: Path, classify: Callable[[], object] | None) -> None:
        height, width, _ = self.state.document.data.layout.image_shape or (0, 0, 0)
        name = escape_undecodable(path.name)
        text = (
            f"{name} has a very different size or shape from the training pictures "
            f"({width} x {height} pixels). Look for “{self.detecting.class_name}” in it?"
        )
        whole = {"Classify it whole": classify} if classify else {}
        ask(self, text, {"Detect": partial(self.photographs.open, path), **whole, "Cancel": None})

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            event.ignore()
            self.saving.before_closing_project(
                lambda: QTimer.singleShot(0, self, self.close_without_asking)
            )
            return
        self.playback.pause()
        self.report_adding.cancel()
        self.training.stop()
        jobs.stop_all()
        self.recovery.discard_all()

    def close_without_asking(self) -> None:
        self._closing = True
        self.close()
