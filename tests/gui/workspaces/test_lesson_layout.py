"""A lesson's step leaves space for its panel, and its choices may hold formulas."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from lcgui.core.project.questions import Question
from lcgui.gui.controllers.lessons import Lessons, bundled_lessons
from lcgui.gui.widgets.plot import Plot
from tests.gui_support import click, press


def open_lesson(window, title):
    window.opening.open(bundled_lessons()[title])
    window.wait_until_idle()


def test_a_step_shows_the_settings_that_it_names_and_more_shows_the_rest(window):
    open_lesson(window, "Momentum and Adam")
    press(window, "PgDown")
    window.wait_until_idle()
    controls = window.explore.controls
    momentum, lam = controls.controls["momentum"], controls.controls["lam"]
    assert (momentum.isVisible(), lam.isVisible()) == (True, False)
    click(controls.more)
    assert (momentum.isVisible(), lam.isVisible()) == (True, True)


@pytest.mark.parametrize(
    "title", ["Precision, recall and imbalance", "A first network", "Homework sheet"]
)
def test_plots_are_whole_and_tall_under_the_longest_captions(window, title):
    window.resize(1350, 720)
    open_lesson(window, title)
    heights = []
    for place in range(len(window.lessons.lesson.steps)):
        window.lessons.go_to_step(place)
        window.wait_until_idle()
        for plot in filter(Plot.isVisible, window.findChildren(Plot)):
            assert plot.visibleRegion().boundingRect() == plot.rect()
            heights.append(plot.height())
    assert min(heights) >= 170


def test_a_step_can_show_the_starting_weights(window):
    window.state.set_settings(model="logistic")
    window.lessons.edit()
    window.lesson_editor.controls_menu.aboutToShow.emit()
    window.lesson_editor.controls_menu.boxes["init"].click()
    window.wait_until_idle()
    assert window.lessons.step.view.controls == ("init",)
    assert window.explore.controls.controls["init"].isVisible()


def test_choices_with_formulas_are_typeset_and_other_text_stays_text(window, monkeypatch):
    open_lesson(window, "Homework sheet")
    question = Question("choice", 0, choices=("$x^2$", "<b>none"))
    monkeypatch.setattr(Lessons, "step", replace(window.lessons.step, question=question))
    window.lessons.marked.emit()
    window.wait_until_idle()
    choices = window.lesson_bar.answer_row.choices
    formula, words = choices.findChildren(QLabel)
    assert ("<img" in formula.text(), words.text()) == (True, "<b>none")
    assert words.textFormat() == Qt.TextFormat.PlainText
    click(words)
    assert (window.lessons.given_answer, choices.buttons[1].isChecked()) == ("1", True)
