"""A lesson's step leaves room for its panel, and its choices may hold formulas."""

from dataclasses import replace

from lcgui.core.project.questions import Question
from lcgui.gui.controllers.lessons import Lessons, bundled_lessons
from tests.gui_support import click, press


def open_lesson(window, title):
    window.opening.open(bundled_lessons()[title])
    window.settle()


def test_a_step_about_a_panel_folds_the_settings_that_it_does_not_name(window):
    open_lesson(window, "Momentum and Adam")
    press(window, "PgDown")
    controls = window.explore.controls
    momentum, lam = controls.controls["momentum"], controls.controls["lam"]
    assert (momentum.isVisible(), lam.isVisible()) == (True, False)
    click(controls.fold)
    assert (momentum.isVisible(), lam.isVisible()) == (True, True)
    click(controls.fold)
    window.lessons.edit()
    assert lam.isVisible()


def test_choices_with_formulas_are_set_and_listed_by_letter(window, monkeypatch):
    open_lesson(window, "Homework sheet")
    question = Question("choice", 0, choices=("$x^2$", "<b>none"))
    monkeypatch.setattr(Lessons, "step", replace(window.lessons.step, question=question))
    window.lessons.marked.emit()
    window.settle()
    answering = window.lesson_bar.answering
    assert [answering.choice.itemText(at) for at in range(2)] == ["A", "B"]
    assert "<img" in answering.listed.text()
    assert "&lt;b&gt;none" in answering.listed.text()
