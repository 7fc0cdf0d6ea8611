"""A lesson's step leaves space for its panel, and its choices may hold formulas."""

from dataclasses import replace

from lcgui.core.project.questions import Question
from lcgui.gui.controllers.lessons import Lessons, bundled_lessons
from tests.gui_support import click, press


def open_lesson(window, title):
    window.opening.open(bundled_lessons()[title])
    window.wait_until_idle()


def test_a_step_shows_the_settings_that_it_names_and_more_shows_the_rest(window):
    open_lesson(window, "Momentum and Adam")
    press(window, "PgDown")
    controls = window.explore.controls
    momentum, lam = controls.controls["momentum"], controls.controls["lam"]
    assert (momentum.isVisible(), lam.isVisible()) == (True, False)
    click(controls.more)
    assert (momentum.isVisible(), lam.isVisible()) == (True, True)


def test_choices_with_formulas_are_set_and_listed_by_letter(window, monkeypatch):
    open_lesson(window, "Homework sheet")
    question = Question("choice", 0, choices=("$x^2$", "<b>none"))
    monkeypatch.setattr(Lessons, "step", replace(window.lessons.step, question=question))
    window.lessons.marked.emit()
    window.wait_until_idle()
    answer_row = window.lesson_bar.answer_row
    assert [answer_row.choice.itemText(at) for at in range(2)] == ["A", "B"]
    assert "<img" in answer_row.lettered_choices.text()
    assert "&lt;b&gt;none" in answer_row.lettered_choices.text()
