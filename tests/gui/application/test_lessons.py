"""Every bundled lesson plays and its claims are true, and a lecturer can make another."""

import re

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QWidget,
)

from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.project import captions
from lcgui.gui.application.controls_menu import CONTROLS
from lcgui.gui.application.help import ShortcutsDialog
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.widgets.theme import DARK, look
from tests.gui.application.lesson_claims import CLAIMS
from tests.gui_support import answer, choose_model, click, dialogs, press, shown_codes

SCORE = r"(training|validation) (\w+) is (\d+\.\d+)"
WORKED = r"\$.*?\$|\(−?\d, −?\d\)"
"""Matches formulas and points, which the lessons' tests in tests/core/project check."""
SETTINGS = {
    "k": r"k = (\d+)",
    "lam": r"lambda = ([\d.]*\d)",
    "step_size": r"step size of ([\d.]*\d)",
    "degree": r"degree (\d+)",
    "max_depth": r"depth (\d+)",
    "gamma": r"gamma = ([\d.]*\d)",
    "c": r"C = ([\d.]*\d)",
}


def regions(window):
    return shown_codes(window)[0]


def at_first_point(window):
    return window.training.model.predict(window.state.document.data.X[:1])[0]


def spread(window):
    deviations = window.state.document.data.X.std(0)
    return deviations.max() / deviations.min()


WORDS = {
    "the whole region around it": lambda w: at_first_point(w) == 1,
    "region is gone": lambda w: at_first_point(w) == 0,
    "no place is predicted as triangle": lambda w: not regions(w).any(),
    "never predicts triangle": lambda w: w.training.run.curves["recall"][-1, TRAIN] == 0,
    "Nine points in ten": lambda w: w.state.document.data.counts.tolist() == [360, 40],
    "the loss goes up and down": lambda w: w.training.run.status == "unstable",
    "over a thousand times": lambda w: spread(w) > 1000,
    "always gives the highest": lambda w: w.training.run.curves["accuracy"][0, TRAIN] == 1,
    **CLAIMS,
    "their predictions differ": lambda w: w.explore.renderer.frame.disagreement > 0.01,
}


def test_there_are_enough_lessons_and_each_checked_phrase_is_in_one():
    text = "".join(path.read_text("utf-8") for path in bundled_lessons().values())
    assert len(bundled_lessons()) >= 10
    assert [phrase for phrase in WORDS if phrase not in text] == []


@pytest.mark.parametrize("title", bundled_lessons())
def test_a_lesson_plays_and_its_numbers_are_true(window, title):
    window.opening.open(bundled_lessons()[title])
    window.wait_until_idle()
    press(window, "F11")
    assert window.lessons.lesson.title == window.lesson_bar.title.text() == title
    for step in (steps := window.lessons.lesson.steps):
        window.wait_until_idle()
        run, say = window.training.run, step.say
        shown = window.lesson_bar.say_caption.text()
        assert shown == say or not captions.is_plain(say)
        assert (shown.count("<img"), shown.count("$")) == (say.count("$") / 2, 0)
        assert window.state.document.same_as(step.document)
        assert step.ask
        assert set(step.view.controls) <= set(CONTROLS)
        for part, name, figure in re.findall(SCORE, say):
            column = TRAIN if part == "training" else VALIDATION
            actual = run.curves[name.lower()][run.at(window.training.step), column]
            assert actual == pytest.approx(float(figure), abs=0.0051), say
        for name, pattern in SETTINGS.items():
            assert all(
                float(figure) == getattr(run.settings, name) for figure in re.findall(pattern, say)
            )
        assert [x for x, holds in WORDS.items() if x in say + step.ask and not holds(window)] == []
        unchecked = re.sub("|".join([SCORE, *SETTINGS.values(), "[LF][12]", WORKED]), "", say)
        assert not re.search(r"\d", unchecked), say
        close_up = step.view.window is not None and step.view.window.width <= 1
        if step.view.workspace == "explore" and step.document.planar and not close_up:
            scene = window.explore.renderer.scene
            pixels = scene.viewport.to_pixels(scene.plane.points)
            size = scene.viewport.width, scene.viewport.height
            assert min(pixels.min(), (size - pixels).min()) >= scene.radius, say
        needs = window.minimumSizeHint()
        assert (needs.width() <= 1280, needs.height() <= 720) == (True, True), say
        if step is not steps[-1]:
            press(window, "PgDown")


def test_page_down_runs_on_into_the_next_lesson(window):
    window.opening.open(bundled_lessons()["Choosing k"])
    window.wait_until_idle()
    for _ in window.lessons.lesson.steps:
        press(window, "PgDown")
    window.wait_until_idle()
    assert (window.lessons.lesson.title, window.lessons.index) == ("L1 against L2", 0)
    press(window, "PgUp")
    window.wait_until_idle()
    assert window.lessons.lesson.title == "Choosing k"
    assert window.lessons.index == len(window.lessons.lesson.steps) - 1


def test_the_dial_stays_under_the_pointer_when_it_is_first_turned(window):
    window.opening.open(bundled_lessons()["L1 against L2"])
    window.wait_until_idle()
    window.lessons.go_to_step(2)
    window.wait_until_idle()
    dial = window.explore.sidebar.rotation_dial.dial
    before = dial.mapTo(window, dial.rect().center())
    dial.setValue(20)
    window.wait_until_idle()
    assert window.state.document.recipe is None
    assert dial.mapTo(window, dial.rect().center()) == before


def add_a_point(window):
    window.state.edit(edits.add(window.state.document, np.array([[0.1, 0.2]]), 0))
    window.wait_until_idle()
    return window.state.document


def test_changes_to_a_step_are_set_aside_so_that_no_question_stops_a_talk(window):
    window.opening.open(bundled_lessons()["Choosing k"])
    window.wait_until_idle()
    changed = add_a_point(window)
    for _ in window.lessons.lesson.steps:
        press(window, "PgDown")
    window.wait_until_idle()
    assert window.lessons.lesson.title == "L1 against L2"
    assert window.state.work.aside == [changed] == window.state.work.recovery[0].documents
    window.opening.new()
    answer(window, "Go back to it")
    assert (window.lessons.lesson, window.state.document) == (None, changed)


def test_earlier_work_comes_back_outside_a_lesson_unless_it_is_of_a_step(window, tmp_path):
    drawing = add_a_point(window)
    window.state.open(Document.example(Recipe("moons")))
    window.lessons.edit()
    window.lessons.capture()
    window.projects.save(tmp_path / "draft.lcgui")
    window.lessons.edit(False)
    window.wait_until_idle()
    of_step = add_a_point(window)
    window.lessons.restart()
    window.lessons.go_to_step(0)
    window.saving.restore_set_aside(of_step)
    assert (window.lessons.index, window.state.document) == (1, of_step)
    window.saving.restore_set_aside(drawing)
    window.wait_until_idle()
    assert (window.lessons.lesson, window.state.document) == (None, drawing)
    assert window.state.work.target is None
    assert window.state.work.aside == [of_step]


def test_a_lecturer_captures_steps_and_hands_out_one_file(window, tmp_path):
    editor = window.lesson_editor
    window.menus.commands["Make or edit a lesson"].trigger()
    QTest.keyClicks(editor.say_field, "First")
    click(window.explore.canvas, (50, 50))
    window.state.set_settings(k=15)
    click(editor.capture)
    QTest.keyClicks(editor.say_field, "<i>Second</i>")
    window.lessons.limit_controls(("k",))
    X = window.state.document.data.X
    assert window.state.work.unsaved == ["the lesson “New lesson”"]
    window.wait_until_idle()
    window.keeping.keep()
    window.wait_until_idle()
    window.projects.save_handout(tmp_path / "mine.lcgui")
    window.wait_until_idle()
    window.opening.new()
    answer(window, "Discard")  # the kept run, which is not in the lesson
    window.opening.open(tmp_path / "mine.lcgui")
    window.wait_until_idle()
    assert (window.lesson_bar.say_caption.text(), window.state.document.settings.k) == ("First", 7)
    press(window, "F11")
    press(window, "PgDown")
    assert (window.lesson_bar.say_caption.text(), window.state.document.settings.k) == (
        "<i>Second</i>",
        15,
    )
    assert np.array_equal(window.state.document.data.X, X)
    controls = window.explore.controls.controls
    assert [name for name in controls if controls[name].isVisible()] == ["k"]
    assert (window.explore.sidebar.isVisible(), window.state.kept) == (False, ())
    press(window, "Esc")
    assert (look.scale, window.explore.sidebar.isVisible()) == (1, True)


def test_every_control_has_a_name_a_tooltip_and_a_place_in_the_tab_order(window):
    for workspace in ("compare", "inspect"):
        window.state.set_view(workspace=workspace)
    kinds = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)
    controls = [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, kinds)
        and not isinstance(widget, QScrollBar)
        and not widget.objectName().startswith("qt_")
        and widget.metaObject().className() != "QTableCornerButton"
    ]
    assert len(controls) > 100
    tab = window.explore.canvas.focusPolicy().TabFocus.value
    lacking = [
        (w.parent(), w.accessibleName())
        for w in controls
        if not (w.accessibleName() and w.toolTip() and w.focusPolicy().value & tab)
    ]
    assert lacking == []


def test_space_presses_a_button_that_was_tabbed_to(window):
    window.explore.controls.controls["metric"].buttons["l1"].setFocus()
    press(window, "Space")
    assert (window.state.document.settings.metric, window.playback.playing) == ("l1", False)


def test_space_still_plays_after_the_control_in_use_has_gone(window):
    window.explore.controls.controls["k"].slider.setFocus()
    choose_model(window.explore.controls, "softmax")
    window.wait_until_idle()
    press(window, "Space")
    assert (window.playback.playing, window.state.kept) == (True, ())


def test_a_key_lists_the_shortcuts_and_the_theme_can_be_chosen(window):
    window.menus.commands["Dark"].trigger()
    window.wait_until_idle()
    assert window.explore.renderer.frame.scene.colours is DARK
    press(window, "Ctrl+/")
    (listing,) = dialogs(window, ShortcutsDialog)
    assert {("Present", "F11"), ("Play or pause", "Space")} <= set(listing.rows)


def test_a_lesson_gives_no_advice_unless_its_step_names_it(window):
    window.resize(1280, 720)
    window.opening.open(bundled_lessons()["A first network"])
    window.wait_until_idle()
    window.lessons.go_to_step(3)
    window.wait_until_idle()
    controls, advice = window.explore.controls, window.explore.advice
    assert advice.diagnosis and not advice.isVisible()
    window.state.set_view(controls=("lam", "advice"))
    window.wait_until_idle()
    assert advice.isVisible()
    assert controls.height() >= controls.minimumSizeHint().height()
