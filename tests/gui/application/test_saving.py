"""The real window loses no work, and replaces no file that the user did not choose."""

import json
import os
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from lcgui.core import project
from lcgui.core.base.tasks import Progress, finish
from lcgui.core.canvas import lines
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits
from lcgui.core.document.view import View
from lcgui.core.project import Lesson, Project, Step
from lcgui.gui import preferences
from lcgui.gui.controllers.crop_adding import CropAdding
from lcgui.gui.controllers.lessons import bundled_lessons
from tests.gui_support import answer, click, dialogs, drop, pick_file, press

TABLE = "a,b,c,class\n1,5,2,x\n4,2,9,y\n2,6,1,x\n5,1,7,y\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "t.csv"


def draw(window):
    click(window.explore.canvas, (40, 40))
    window.wait_until_idle()


def keys(window, shortcut):
    press(window, shortcut)
    window.wait_until_idle()


def saved(path):
    return finish(project.load(path)).project


@pytest.fixture
def mine(window, tmp_path):
    """An open, saved project with one point that the user added."""
    draw(window)
    keys(window, "Ctrl+S")
    pick_file(window, tmp_path / "mine")
    return tmp_path / "mine.lcgui"


@pytest.fixture
def handout(window, tmp_path):
    steps = tuple(Step(Document.example(Recipe(name)), View(), name) for name in ("moons", "xor"))
    finish(project.save(Project.handout(Lesson("Sheet", steps)), tmp_path / "sheet.lcgui"))
    drop(window, tmp_path / "sheet.lcgui")
    return tmp_path / "sheet.lcgui"


@pytest.fixture
def slowly(monkeypatch):
    """Return `hold`, which makes a task wait until the event that `hold` returns is set."""

    def hold(module, name):
        go, real = threading.Event(), getattr(module, name)

        def held(*arguments, **options):
            while not go.wait(0.005):
                yield Progress(0, 0)
            return (yield from real(*arguments, **options))

        monkeypatch.setattr(module, name, held)
        return go

    return hold


def wait_for(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        QApplication.processEvents()


@pytest.mark.parametrize("other", ["example", "paste", "file", "bundled", "clear"])
def test_save_never_writes_other_data_over_a_project(window, mine, table, other):
    before = mine.read_bytes()
    QApplication.clipboard().setText(TABLE)
    {
        "example": window.menus.commands["Moons"].trigger,
        "paste": window.opening.paste,
        "file": lambda: window.opening.open(table),
        "bundled": lambda: window.datasets.bundled("iris"),
        "clear": window.datasets.clear,
    }[other]()
    window.wait_until_idle()
    keys(window, "Ctrl+S")
    dialogs(window, QFileDialog)[0].reject()
    assert mine.read_bytes() == before
    keys(window, "Ctrl+Z")  # back in the project, whose file it is again
    window.state.set_settings(k=11)
    keys(window, "Ctrl+S")
    assert (saved(mine).document.settings.k, saved(mine).document.data.samples) == (11, 151)


def test_data_that_is_opened_during_a_save_does_not_inherit_its_file(window, table, slowly):
    draw(window)
    go = slowly(project, "save")
    window.projects.save(table.with_name("p.lcgui"))
    window.opening.open(table)
    wait_for(lambda: window.state.document.data.path == table)
    go.set()
    window.wait_until_idle()
    assert (window.state.work.target, window.state.work.aside) == (None, [])


def test_moved_data_is_asked_for_and_going_without_spares_the_file(window, table, monkeypatch):
    monkeypatch.setattr("lcgui.core.project.contents.MOST_HELD_VALUES", 0)
    drop(window, table)
    window.projects.save(path := table.with_name("p.lcgui"))
    window.opening.new()
    window.wait_until_idle()
    moved = table.rename(table.with_name("elsewhere.csv"))
    drop(window, path)
    assert "t.csv" in answer(window, "Open without it")
    assert window.state.work.target is None
    drop(window, path)
    answer(window, "Find the file…")
    pick_file(window, moved)
    assert window.state.work.unsaved == ["where the data now is"]
    keys(window, "Ctrl+S")
    assert (saved(path).document.data.path, window.state.work.unsaved) == (moved, [])


def test_every_drawing_that_other_data_replaced_is_named_and_can_be_had_back(window):
    for example in ("Moons", "XOR"):
        draw(window)
        drawing = window.state.document
        window.menus.commands[example].trigger()
    keys(window, "Ctrl+N")
    question = answer(window, "Go back to it")
    assert "drawing on Blobs (151 points)" in question
    assert "drawing on Moons (151 points)" in question
    assert window.state.document is drawing
    keys(window, "Ctrl+Q")
    assert "Moons" in answer(window, "Discard")
    assert "Blobs" in answer(window, "Cancel")
    assert (window.isVisible(), len(window.state.work.recovery[1])) == (True, 2)


def test_a_students_changes_stay_and_go_to_a_copy_of_their_own(window, handout, tmp_path):
    before = handout.read_bytes()
    draw(window)
    keys(window, "PgDown")
    window.state.set_settings(k=33)
    keys(window, "PgUp")
    assert window.state.document.data.samples == 151
    keys(window, "PgDown")
    keys(window, "Ctrl+N")
    question = answer(window, "Save")
    assert "step 1: your drawing" in question
    assert "step 2: your changes to XOR" in question
    pick_file(window, tmp_path / "mine")
    assert (handout.read_bytes(), window.lessons.lesson) == (before, None)
    drop(window, tmp_path / "mine.lcgui")
    assert (window.lesson_bar.say_caption.text(), window.state.document.settings.k) == ("xor", 33)
    click(window.lesson_bar.restart_button)
    keys(window, "Ctrl+S")
    assert [each.data.samples for each in saved(tmp_path / "mine.lcgui").changes.values()] == [151]


def test_closing_a_lesson_names_what_goes_with_it(window, handout):
    draw(window)
    keys(window, "PgDown")
    window.saving.close_lesson()
    assert "step 1: your drawing" in answer(window, "Discard")
    assert (window.lessons.lesson, window.state.document.data.name) == (None, "XOR")


def test_trying_settings_in_a_bundled_lesson_is_not_work_but_drawing_is(window):
    drop(window, bundled_lessons()["Choosing k"])
    window.state.set_settings(k=9)
    assert not window.state.work.unsaved
    window.state.set_view(tool="point")
    draw(window)
    assert window.state.work.unsaved[0].startswith("step 1: your drawing")


@pytest.mark.parametrize(
    ("title", "place", "action"),
    [
        ("L1 against L2", 2, "dial"),
        ("Nearest neighbour and outliers", 1, "point"),
        ("Hinge loss", 1, "point"),
        ("Hinge loss", 3, "model"),
        ("Wx + b and templates", 0, "line"),
        ("Where lines fail, and features", 0, "line"),
        ("From classifier to detector", 3, "false alarm"),
    ],
)
def test_doing_what_a_bundled_step_asks_is_not_work(window, title, place, action):
    drop(window, bundled_lessons()[title])
    window.lessons.go_to_step(place)
    window.wait_until_idle()
    state, document = window.state, window.state.document
    if action == "dial":
        window.explore.sidebar.rotation_dial.dial.setValue(30)
    elif action == "point":
        state.edit(edits.move(document, 0, np.array([0.1, 0.2])))
    elif action == "model":
        state.set_settings(model="softmax")
    elif action == "line":
        state.edit(lines.with_row(document, window.training.model, 0, np.array([1.0, 2, 3])))
    else:
        box = window.detecting.view.found.above(0).boxes[-1]
        window.findChild(CropAdding).add_false_alarm(*(box[:2] + box[2:]) / 2)
    window.wait_until_idle()
    assert not state.document.same_as(document)
    assert (state.work.unsaved, state.work.aside, state.work.lost_with_lesson) == ([], [], [])
    if document.planar:
        state.edit(edits.add(state.document, np.array([[0.3, 0.3]]), 0))
        assert "your drawing" in state.work.unsaved[0]


def test_a_project_that_changed_on_disk_or_is_read_only_is_asked_about(window, mine):
    theirs = json.dumps(json.loads(mine.read_bytes()), indent=1)
    mine.write_text(theirs)
    draw(window)
    keys(window, "Ctrl+Q")
    answer(window, "Save")
    assert "changed by another" in answer(window, "Cancel")
    assert (mine.read_text(), window.isVisible()) == (theirs, True)
    keys(window, "Ctrl+S")
    answer(window, "Replace it")
    assert (mine.read_text() != theirs, window.state.work.unsaved) == (True, [])
    mine.chmod(0o444)
    keys(window, "Ctrl+S")
    assert "read-only" in answer(window, "Save as…")
    assert dialogs(window, QFileDialog)


@pytest.mark.skipif(sys.platform != "linux", reason="only there may a name be any bytes")
def test_a_name_that_is_not_utf8_is_saved_and_listed(window, tmp_path):
    (table := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text(TABLE)
    window.opening.open(table)
    window.wait_until_idle()
    window.projects.save(path := table.with_suffix(".lcgui"))
    window.wait_until_idle()
    window.state.set_settings(k=2)
    keys(window, "Ctrl+S")
    assert (saved(path).document.settings.k, preferences.recent()) == (2, [path, table])


def test_work_whose_file_was_deleted_is_unsaved_again(window, mine):
    mine.unlink()
    keys(window, "Ctrl+N")
    assert "your drawing" in answer(window, "Save")
    assert saved(mine).document.data.samples == 151


def test_opening_the_file_that_the_question_saves_gives_what_was_saved(window, mine):
    window.state.set_settings(k=21)
    drop(window, mine)
    answer(window, "Save")
    assert (window.state.document.settings.k, window.state.work.unsaved) == (21, [])


def test_neither_copying_nor_saving_nor_quitting_cancels_a_write(window, tmp_path, slowly):
    from lcgui.gui.workspaces.canvas import figures

    gos = slowly(figures, "write_animation"), slowly(project, "save")
    window.exporting.write_animation(tmp_path / "run.gif")
    window.projects.save(tmp_path / "a.lcgui")
    window.projects.save(tmp_path / "b.lcgui")
    press(window, "Ctrl+C")
    press(window, "Ctrl+Q")
    QApplication.processEvents()
    assert window.isVisible()
    for go in gos:
        go.set()
    wait_for(lambda: not window.isVisible())
    assert {path.name for path in tmp_path.glob("*.*")} == {"run.gif", "a.lcgui", "b.lcgui"}


def test_quitting_asks_about_a_job_whose_result_would_be_lost(window, slowly):
    from lcgui.core.comparing import kept

    go = slowly(kept, "keep")
    press(window, "Ctrl+K")
    press(window, "Ctrl+Q")
    (box,) = dialogs(window, QMessageBox)
    assert "being kept" in box.text()
    go.set()
    window.wait_until_idle()
    answer(window, "Stop it")
    assert "1 kept run" in answer(window, "Cancel")


def test_points_are_never_exported_over_their_own_table(window, tmp_path):
    (table := tmp_path / "t.csv").write_text(text := "id,a,b,class\n1,5,2,x\n2,2,9,y\n3,6,1,x\n")
    drop(window, table)
    draw(window)
    window.exporting.write_points(table)
    window.wait_until_idle()
    assert "t.csv" in answer(window, "OK")
    assert table.read_text() == text


def test_a_captured_step_keeps_the_probes_true_class(window, tmp_path):
    window.state.set_settings(model="softmax")
    window.state.set_view(probe=(0.1, 0.2))
    keys(window, "3")
    caption = window.explore.why.caption.text()
    window.lessons.edit()
    window.projects.save_handout(tmp_path / "l.lcgui")
    keys(window, "1")
    assert window.explore.why.caption.text() != caption
    drop(window, tmp_path / "l.lcgui")
    assert window.explore.why.caption.text() == caption


def test_split_view_holds_weights_that_were_set_by_hand(window):
    W = np.array([[1.0, 2], [-3, 0.5], [0, -1]])
    window.state.edit(replace(window.state.document.tuned(model="softmax"), start=(W, np.ones(3))))
    window.wait_until_idle()
    keys(window, "S")
    window.state.edit(replace(window.state.document, start=None))
    window.wait_until_idle()
    assert np.allclose(window.explore.renderer.scene.models[0].coef, W)
    keys(window, "X")
    left, right = window.explore.renderer.scene.models
    assert (np.allclose(left.coef, W), np.allclose(right.coef, W)) == (False, True)
