"""A seeded random user.

In the suite the seed also decides when each job runs, each result arrives and each timer fires,
often several actions late. That finds races, and every run takes the same path. With
LCGUI_RANDOM_ACTIONS the jobs run freely, on a path that depends on timing.
LCGUI_RANDOM_SEED makes another run of either kind.
"""

import gc
import os
import random
import threading
import time

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QDesktopServices, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QWidget,
)

from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.learning import registry
from lcgui.core.linear import updates
from lcgui.gui.application.garbage_collector import Collector
from lcgui.gui.controllers import jobs
from lcgui.gui.controllers.lessons import bundled_lessons
from tests.controlled_jobs import ControlledJobs
from tests.gui_support import click, drag, type_into, wait_until_idle

ACTIONS = int(os.environ.get("LCGUI_RANDOM_ACTIONS", "250"))
CONTROLLED = "LCGUI_RANDOM_ACTIONS" not in os.environ
SEED = int(os.environ.get("LCGUI_RANDOM_SEED", "0"))
TYPED = [
    "0",
    "1",
    "2",
    "7",
    "40",
    "0.5",
    "1e-3",
    "1e300",
    "-1",
    "nan",
    "auto",
    "",
    "<b>&",
    "1, 3, 5",
]
BUTTONS = [Qt.MouseButton.LeftButton] * 6 + [
    Qt.MouseButton.RightButton,
    Qt.MouseButton.MiddleButton,
]
KEYS = [Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Delete, Qt.Key.Key_Tab]


class User:
    def __init__(self, window, folder, jobs):
        self.jobs = jobs
        self.window, self.folder, self.random = window, folder, random.Random(SEED)
        # A slide's job waits for its panel's timers, which `ControlledJobs` may be holding back.
        skipped = ["Quit", *["Export run as GIF for a slide"] * CONTROLLED]
        skipped += [
            "Export as web page",
            "Export lesson as web page",
        ] * CONTROLLED  # a process draws
        self.commands = [
            action for title, action in window.menus.commands.items() if title not in skipped
        ]
        rows = np.random.default_rng(0).integers(0, 9, (60, 4)).tolist()
        for name, text in {
            "two.csv": "a,b,class\n"
            + "".join(f"{a}e6,{b or ''},{'pqr'[c % 3]}\n" for a, b, c, _ in rows),
            "one.csv": "a,class\n" + "".join(f"{a},{'pq'[c % 2]}\n" for a, _, c, _ in rows),
            "unclear.txt": "".join(f"{a % 2} {b}.5 {c}.25 {d % 3}\n" for a, b, c, d in rows),
            "all_train_data": "".join(f"{a % 2} {b}.5 {c}.1 {d}.2\n" for a, b, c, d in rows),
            "test_data": "".join(f"{d % 2} {b}.5 {c}.1 {a}.2\n" for a, b, c, d in rows),
            "mixed.csv": "id,town,note,size,class\n"
            + "".join(
                f"{at},{'kmn'[a % 3] * (b > 0)},we saw w{a} v{c} go by,{d or ''},{'pq'[b % 2]}\n"
                for at, (a, b, c, d) in enumerate(rows)
            ),
            "ragged": "1 2 3\n0 4\n",
        }.items():
            (folder / name).write_text(text)

    def act(self):
        pick = self.random.choice
        if popup := QApplication.activePopupWidget():
            popup.close()
        elif dialog := QApplication.activeModalWidget():
            self.use_dialog(dialog)
        else:
            pick(
                [self.command] * 5
                + [self.control] * 12
                + [self.draw] * 6
                + [self.open, self.resize, self.wait_briefly, self.add_to_report, self.go_to_canvas]
                + [self.homework] * (self.random.random() < 0.5)
            )()
        if CONTROLLED:
            self.window.playback.pause()
            for activity in self.window.state.activities:
                if activity.pending_work:  # it may take minutes
                    activity.cancel()
            for _ in range(self.random.choice([0, 1, 3, 8, 60])):
                QApplication.processEvents()
                if moves := self.jobs.moves:
                    self.random.choice(moves)()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def wait_briefly(self):
        self.wait_for_idle(0.05)

    def wait_for_idle(self, seconds):
        if CONTROLLED:
            self.jobs.finish()
        try:
            wait_until_idle(self.window, timeout=seconds)
        except AssertionError:
            return False
        return True

    def command(self):
        self.random.choice(self.commands).trigger()

    def go_to_canvas(self):
        """Most pages and tables have no regions, and the check of the picture needs some."""
        self.window.state.set_view(workspace="explore")
        if not self.window.state.document.planar:
            self.window.datasets.example(Recipe())

    def homework(self):
        """Few random paths lead to a question, to Hand in, or to marking."""
        window, lessons = self.window, self.window.lessons
        if lessons.lesson is None or not lessons.lesson.questions:
            window.opening.open(bundled_lessons()["Homework sheet"])
            return
        lessons.go_to_step(self.random.choice(list(lessons.lesson.questions)))
        self.random.choice([
            window.lesson_bar.hand_in.click, window.lesson_editor.question.click, lessons.check,
            window.saving.save_handout, window.marking.ask_where, window.saving.close_lesson,
        ])()  # fmt: skip

    def add_to_report(self):
        self.window.report_adding.fill_menu(menu := QMenu(self.window))
        self.random.choice(menu.actions()).trigger()
        menu.deleteLater()

    def open(self):
        self.window.opening.open(self.random.choice(sorted(self.folder.iterdir())))

    def resize(self):
        self.window.resize(self.random.randint(900, 1400), self.random.randint(600, 800))

    def use_dialog(self, dialog):
        if not isinstance(dialog, QFileDialog):
            self.control(dialog)
            if self.random.random() < 0.3:
                dialog.close()
            return
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        path = (
            self.folder / f"out.{dialog.defaultSuffix()}" if saving else self.folder / "test_data"
        )
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.folder
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.random.choice([dialog.accept, dialog.accept, dialog.reject])()

    def place(self, widget):
        return self.random.uniform(1, widget.width()), self.random.uniform(1, widget.height())

    def control(self, within=None):
        widgets = [
            widget
            for widget in (within or self.window).findChildren(QWidget)
            if widget.isVisible() and widget.accessibleName() and widget is not self.window.menus
        ]
        widget = self.random.choice(widgets)
        if not widget.isEnabled():
            return
        if isinstance(widget, QLineEdit):
            type_into(widget, self.random.choice(TYPED))
        elif isinstance(widget, QComboBox):
            QTest.keyClick(
                widget, self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_End])
            )
        elif isinstance(widget, QAbstractButton):
            if not (hasattr(widget, "menu") and widget.menu()):
                click(widget)
        elif isinstance(widget, QAbstractItemView):
            at = QPoint(20, self.random.randint(1, 90))
            QTest.mouseClick(widget.viewport(), Qt.MouseButton.LeftButton, pos=at)
            if self.random.random() < 0.5:
                QTest.mouseDClick(widget.viewport(), Qt.MouseButton.LeftButton, pos=at)
        else:
            drag(
                widget,
                *(self.place(widget) for _ in range(1 + 2 * isinstance(widget, QAbstractSlider))),
            )

    def draw(self):
        canvas, chance = self.window.explore.canvas, self.random.random()
        if not canvas.isVisible():
            self.control()
        elif chance < 0.1:
            at, turn = QPointF(*self.place(canvas)), QPoint(0, self.random.randint(-1500, 1500))
            rest = (
                Qt.MouseButton.NoButton,
                Qt.KeyboardModifier.NoModifier,
                Qt.ScrollPhase.NoScrollPhase,
            )
            QApplication.sendEvent(canvas, QWheelEvent(at, at, QPoint(), turn, *rest, False))
        elif chance < 0.2:
            QTest.keyClick(canvas, self.random.choice(KEYS))
        else:
            button = self.random.choice(BUTTONS)
            QTest.mousePress(canvas, button, pos=QPointF(*self.place(canvas)).toPoint())
            for _ in range(self.random.randrange(3)):
                if self.random.random() < 0.1:
                    self.command()  # in the middle of a drag
                QTest.mouseMove(canvas, QPointF(*self.place(canvas)).toPoint())
            QTest.mouseRelease(canvas, button)
            QTest.mouseMove(canvas, QPointF(*self.place(canvas)).toPoint())


def assert_picture_is_fresh(window):
    """Check that the regions equal those of a model newly trained on the current document."""
    document, training, renderer = window.state.document, window.training, window.explore.renderer
    assert renderer.frame.scene.document.same_split(document)
    drawn = renderer.frame.layers[-1].drawn
    if drawn is None or training.hint:
        assert drawn is None
        assert training.hint
        return
    fresh = finish(registry.train(document.problem(), document.settings, curves=False))
    regions = drawn[1]
    assert regions.grid == renderer.scene.viewport.grid(renderer.scene.ratio)
    model = fresh.model_at(training.step)
    if training.batch:
        model = finish(updates.model_at(fresh, training.step, training.batch))
    expected = model.predict(regions.grid.points()[::499])
    moment = f"{document.settings} at {training.step}, batch {training.batch}"
    assert np.array_equal(regions.codes.ravel()[::499], expected), moment


@pytest.fixture
def collector(window):
    """Collect cycles when the application would, which can be in the middle of any action."""
    yield Collector(window)
    gc.unfreeze()


@pytest.fixture
def controlled_jobs(window, monkeypatch):
    if not CONTROLLED:
        yield None
        return
    control = ControlledJobs(monkeypatch)
    yield control
    jobs.stop_all()
    control.finish()


def test_random_use_breaks_nothing(window, collector, controlled_jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
    (folder := tmp_path / "files").mkdir()
    user, state = User(window, folder, controlled_jobs), window.state
    memory, checks, began = [], 0, time.monotonic()
    for count in range(1, ACTIONS + 1):
        user.act()
        if count % (10 if CONTROLLED else 50 if count <= 1000 else 250) == 0:
            window.playback.pause()
            idle = user.wait_for_idle(1.0) and not window.training.busy
            if idle and state.document.planar and window.explore.isVisible():
                assert_picture_is_fresh(window)
                checks += 1
        if count % 5000 == 0:
            memory.append((psutil.Process().memory_info().rss, len(QApplication.allWidgets())))
            seconds = time.monotonic() - began
            print(
                f"{count} actions, {checks} pictures, {seconds:.0f} s: {memory[-1]}",
                flush=True,
            )
    assert checks
    while state.history.can_move(-1):
        state.undo()
    assert state.document is state.history.first
    assert jobs.stop_all(patience=120)
    assert threading.active_count() <= 4 + os.cpu_count()
    if len(memory) >= 8:  # memory varies with the open data, so compare each half's minimum
        early, late = (np.min(half, axis=0) for half in np.array_split(memory[2:], 2))
        assert (late < 1.25 * early).all()
