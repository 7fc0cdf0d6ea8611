"""The menus, and with them every keyboard shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from lcgui.core.base import platforms
from lcgui.core.comparing import test_sets
from lcgui.core.data.examples import PRESETS, Recipe
from lcgui.core.document import locking, panels
from lcgui.core.formats.bundled import BUNDLED
from lcgui.core.learning.registry import families, learner
from lcgui.core.project.save_state import describe
from lcgui.gui import preferences
from lcgui.gui.application import help as help_
from lcgui.gui.application import manual
from lcgui.gui.application.exporting import Exporting
from lcgui.gui.application.marking import Marking
from lcgui.gui.application.opening import Opening
from lcgui.gui.application.report_adding import ReportAdding
from lcgui.gui.application.saving import Saving
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.explore.toolbox import TOOLS
from lcgui.gui.workspaces.explore.workspace import ExploreWorkspace, show_panel
from lcgui.gui.workspaces.listing import WORKSPACES
from lcgui.gui.workspaces.panels import model_files

Condition = Callable[[], object]
_ROLES = {"&Quit": QAction.MenuRole.QuitRole, "&About lcgui": QAction.MenuRole.AboutRole}
"""The commands that move to a Mac's application menu.

Qt would otherwise guess them from the first word of each title.
"""


class Menus(QMenuBar):
    def __init__(
        self,
        window: QWidget,
        controllers: Controllers,
        opening: Opening,
        saving: Saving,
        exporting: Exporting,
        report_adding: ReportAdding,
        marking: Marking,
        explore: ExploreWorkspace,
        escape: Callable[[], object],
    ) -> None:
        super().__init__()
        self._window, self._controllers, self._state = window, controllers, controllers.state
        self._opening, self._saving, self._exporting = opening, saving, exporting
        self._report_adding, self._explore, self._escape = report_adding, explore, escape
        self._marking = marking
        self.setAccessibleName("Menus")
        self.commands: dict[str, QAction] = {}
        """Each command by its plain title."""
        self._conditions: list[tuple[Callable[[bool], object], Condition]] = []
        for title, fill in (
            ("&File", self._fill_file), ("&Edit", self._fill_edit), ("&Data", self._fill_data),
            ("&Model", self._fill_model), ("&View", self._fill_view),
            ("&Lessons", self._fill_lessons), ("&Help", self._fill_help),
        ):  # fmt: skip
            menu = self.addMenu(title)
            fill(menu)
            menu.aboutToShow.connect(self._refresh)
        state = self._state
        self._undo_step = -1
        state.changed.connect(self._on_document_changed)
        for signal in (
            state.gesture_ended,
            state.view_changed,
            state.presenting_changed,
            controllers.lessons.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _add(
        self,
        menu: QMenu,
        title: str,
        run: Callable[[], object],
        *keys: str,
        when: Condition | None = None,
        checked: Condition | None = None,
    ) -> QAction:
        action = menu.addAction(title)
        action.setMenuRole(_ROLES.get(title, QAction.MenuRole.NoRole))
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: run())
        self._window.addAction(action)  # shortcuts also work while presenting hides the menus
        if when is not None:
            self._conditions.append((action.setEnabled, when))
        if checked is not None:
            action.setCheckable(True)
            action.triggered.connect(self._refresh)
            self._conditions.append((action.setChecked, checked))
        self.commands[title.replace("&", "").rstrip("…")] = action
        return action

    def _on_document_changed(self) -> None:
        """Refresh the menus once for each undo step.

        During a drag, only the first move and the end can change which commands are enabled.
        """
        if self._undo_step != self._state.undo_step_count:
            self._undo_step = self._state.undo_step_count
            self._refresh()

    def _refresh(self) -> None:
        for apply, condition in self._conditions:
            apply(bool(condition()))

    def _planar(self) -> bool:
        return self._state.document.planar

    def _exploring(self) -> bool:
        return self._state.view.workspace == "explore"

    def _fill_file(self, menu: QMenu) -> None:
        opening, exporting, add = self._opening, self._exporting, partial(self._add, menu)
        add("&New", opening.new, "Ctrl+N")
        add("&Open…", opening.open_file, "Ctrl+O")
        add("Open &folder…", opening.open_folder, "Ctrl+Shift+O")
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        earlier = menu.addMenu("Earlier &unsaved work")
        earlier.aboutToShow.connect(partial(self._list_set_aside, earlier))
        self._conditions.append((earlier.menuAction().setEnabled, lambda: self._state.work.aside))
        menu.addSeparator()
        add("&Save", self._saving.save, "Ctrl+S")
        add("Save &as…", self._saving.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        add("Repor&t…", self._edit_report)
        additions = menu.addMenu("A&dd to report")
        additions.aboutToShow.connect(partial(self._report_adding.fill_menu, additions))
        menu.addSeparator()
        figures = menu.addMenu("&Export figure")
        figures.aboutToShow.connect(partial(self._list_figures, figures, exporting.save_figure))
        add("Export run as &GIF…", exporting.save_animation)
        add("Export run as GIF for a s&lide…", partial(exporting.save_animation, True))
        add("Export as &web page…", exporting.save_figure_page)
        add(
            "Export lesson as we&b page…",
            exporting.save_lesson_page,
            when=lambda: self._controllers.lessons.lesson,
        )
        add("Export points as &CSV…", exporting.save_points, when=self._planar)
        menu.addSeparator()
        add("&Prepare pedestrian files…", opening.prepare)
        menu.addSeparator()
        add("&Quit", self._window.close, "Ctrl+Q")

    def _edit_report(self) -> None:
        from lcgui.gui.application.report_editor import ReportEditor

        ReportEditor(self._window, self._state, self._exporting).open()

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in preferences.recent():
            menu.addAction(str(path).replace("&", "&&"), partial(self._opening.open, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def _list_set_aside(self, menu: QMenu) -> None:
        menu.clear()
        for document in reversed(self._state.work.aside):
            title = describe(document).replace("&", "&&")
            restore = partial(self._saving.restore_set_aside, document)
            menu.addAction(title[0].upper() + title[1:], restore)

    def _list_figures(self, menu: QMenu, run: Callable[..., object]) -> None:
        menu.clear()
        for widget in self._exporting.figures():
            menu.addAction(widget.accessibleName().replace("&", "&&"), partial(run, widget))
        if menu.isEmpty():
            menu.addAction("No figure is on screen").setEnabled(False)

    def _list_markups(self, menu: QMenu) -> None:
        menu.clear()
        self._exporting.add_table_actions(menu)

    def _fill_edit(self, menu: QMenu) -> None:
        state, add = self._state, partial(self._add, menu)
        add("&Undo", state.undo, "Ctrl+Z", when=lambda: state.history.can_move(-1))
        add("&Redo", state.redo, "Ctrl+Shift+Z", "Ctrl+Y", when=lambda: state.history.can_move(1))
        menu.addSeparator()
        add("&Copy canvas", self._exporting.copy_figure, "Ctrl+C", when=self._exploring)
        figures = menu.addMenu("Copy &figure")
        figures.aboutToShow.connect(
            partial(self._list_figures, figures, self._exporting.copy_figure)
        )
        tables = menu.addMenu("Copy ta&ble")
        tables.aboutToShow.connect(partial(self._list_markups, tables))
        add("Copy as P&ython", self._exporting.copy_script, "Ctrl+Shift+C")
        add("&Paste a table", self._opening.paste, "Ctrl+V")
        menu.addSeparator()
        tools, classes = menu.addMenu("&Tool"), menu.addMenu("Cl&ass")
        for tool, (name, key, _) in TOOLS.items():
            using = partial(lambda tool: state.tool == tool, tool)
            self._add(
                tools,
                name,
                partial(state.set_view, tool=tool),
                key,
                when=self._planar,
                checked=using,
            )
        for code in range(10):
            pick = partial(state.pick_class, code)
            self._add(classes, f"Class {code + 1}", pick, str((code + 1) % 10), when=self._planar)
        add("Erase a&ll points", self._controllers.datasets.clear, "Ctrl+L")

    def _fill_data(self, menu: QMenu) -> None:
        datasets, add = self._controllers.datasets, partial(self._add, menu)
        examples = menu.addMenu("&Examples")
        for key, preset in PRESETS.items():
            self._add(examples, preset.title, partial(datasets.example, Recipe(key)))
        menu.addSeparator()
        for key, title in BUNDLED.items():
            add(title, partial(datasets.bundled, key))
        menu.addSeparator()
        add(
            "&Data table…",
            datasets.choose_columns,
            when=lambda: self._state.document.data.images is None,
        )
        add("Choose &test set…", self._opening.choose_test)
        state, shares = self._state, menu.addMenu("&Lock away a test share")
        for share in locking.SHARES:
            self._add(
                shares, f"{share:.0%}" if share else "None",
                partial(self._controllers.scoring.lock_away, share),
                when=lambda: locking.can_lock(state.document),
                checked=partial(lambda share: locking.share_of(state.document) == share, share),
            )  # fmt: skip

    def _fill_model(self, menu: QMenu) -> None:
        state, window, add = self._state, self._window, partial(self._add, menu)
        playback, predicting = self._controllers.playback, self._controllers.predicting
        for names in families().values():
            for name in names:
                chosen = partial(lambda name: state.document.settings.model == name, name)
                add(learner(name).title, partial(state.set_settings, model=name), checked=chosen)
        menu.addSeparator()
        add("&Play or pause", playback.toggle, "Space")
        add("Step forward", playback.advance, ".")
        add("Step back", partial(playback.advance, -1), ",")
        add("&Reset", playback.reset, "R")
        menu.addSeparator()
        add("&Keep for Compare", self._controllers.keeping.keep, "Ctrl+K")
        add(
            "Final &test",
            self._controllers.scoring.final_test,
            "Ctrl+T",
            when=lambda: test_sets.has_test(state.document),
        )
        menu.addSeparator()
        add("Save &model…", partial(model_files.save_model, window, state, predicting))
        add("&Open model…", partial(model_files.open_model, window, predicting))
        add("&Apply to a file…", partial(model_files.apply_to_file, window, predicting))
        add("Apply to a &folder…", partial(model_files.apply_to_folder, window, predicting))

    def _fill_view(self, menu: QMenu) -> None:
        state, add = self._state, partial(self._add, menu)
        for name, workspace in WORKSPACES.items():
            showing = partial(lambda name: state.view.workspace == name, name)
            show = partial(state.set_view, workspace=name)
            add(workspace.title, show, workspace.shortcut, checked=showing)
        menu.addSeparator()
        for panel, (title, _) in WORKSPACES["explore"].pages.items():
            showing = partial(lambda panel: state.panel == panel, panel)
            applies = partial(lambda panel: panel in panels.applicable(state.document), panel)
            add(title, partial(show_panel, state, panel), when=applies, checked=showing)
        add(
            "Score &lines",
            lambda: state.set_view(lines=not state.view.lines),
            "L",
            checked=lambda: state.view.lines,
        )
        add(
            "Linear &axis",
            self._explore.curves.switch_axis,
            checked=lambda: state.view.linear_axis,
        )
        menu.addSeparator()
        add("&Split view", self._split, "S", checked=lambda: state.document.held)
        add("S&wap left and right", self._swap, "X", when=lambda: state.document.held)
        add(
            "Va&riance",
            lambda: state.set_view(workspace="explore", resamples=not state.view.resamples),
            "Shift+V",
            when=lambda: state.document.planar,
            checked=lambda: state.view.resamples,
        )
        menu.addSeparator()
        canvas = self._explore.canvas
        add("Zoom &in", partial(canvas.zoom, 1.3), "+", "=", when=self._exploring)
        add("Zoom &out", partial(canvas.zoom, 1 / 1.3), "-", when=self._exploring)
        add("Zoom to &fit", canvas.fit, "F", when=self._exploring)
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for choice in ("system", "light", "dark"):
            chosen = partial(lambda choice: look.choice == choice, choice)
            group.addAction(
                self._add(themes, choice.title(), partial(_choose_theme, choice), checked=chosen)
            )
        add(
            "&Present",
            lambda: state.set_presenting(not state.presenting),
            "Ctrl+Shift+F" if platforms.MAC else "F11",  # on a Mac, F11 shows the desktop
            checked=lambda: state.presenting,
        )
        add("Cancel a job, or remove the probe", self._escape, "Esc")

    def _split(self) -> None:
        self._state.edit(self._state.document.split(self._controllers.training.weights))

    def _swap(self) -> None:
        self._state.edit(self._state.document.swapped(self._controllers.training.weights))

    def _fill_lessons(self, menu: QMenu) -> None:
        lessons, opening, add = self._controllers.lessons, self._opening, partial(self._add, menu)
        for number, (title, path) in enumerate(bundled_lessons().items(), 1):
            add(f"{number}. {title}", partial(opening.open, path))
        menu.addSeparator()
        add("&Next step", partial(lessons.step_by, 1), "PgDown", when=lambda: lessons.lesson)
        add("&Previous step", partial(lessons.step_by, -1), "PgUp", when=lambda: lessons.lesson)
        add(
            "&Start this step again",
            lessons.restart,
            when=lambda: self._state.work.steps.step_changed,
        )
        add("&Close the lesson", self._saving.close_lesson, when=lambda: lessons.lesson)
        menu.addSeparator()
        add("&Make or edit a lesson", lessons.edit)
        add("Mar&k hand-ins…", self._marking.ask_where)

    def _fill_help(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        add("&Manual", partial(manual.show_page, window, "index.md"), "F1")
        add("&Glossary", partial(manual.show_page, window, "glossary.md"))
        add("&Shortcuts", lambda: help_.ShortcutsDialog(window, self.commands).open(), "Ctrl+/")
        add("&About lcgui", partial(help_.about, window))


def _choose_theme(choice: str) -> None:
    look.choose(choice)
    preferences.set_theme(choice)
