"""The first screen on a small laptop: whole plots, the main sliders, and nothing that is dead."""

from itertools import combinations

import pytest
from PySide6.QtWidgets import QScrollBar

from lcgui.core.base.glossary import define
from lcgui.core.data.examples import Recipe
from lcgui.core.learning.diagnosis import Diagnosis
from lcgui.core.learning.registry import learners
from lcgui.gui.controllers.lessons import bundled_lessons
from tests.gui_support import choose_model, click

LAPTOP = (1350, 720)
"""The window on a screen of 1366 x 768, less its title bar."""
LONG_ADVICE = Diagnosis(
    "overfitting",
    "The model overfits: training accuracy is 1.00, but validation accuracy is only 0.78. A larger "
    "lambda gives a simpler model, which often does better on new samples.",
    "Raise lambda to 0.01",
    {"lam": 0.01},
)


def is_whole(widget):
    return widget.isVisible() and widget.visibleRegion().boundingRect() == widget.rect()


def tabs(window):
    return [name for name, tab in window.explore.tabs.buttons.items() if tab.isVisible()]


@pytest.mark.parametrize("data", ["example", "moons", "wine"])
def test_both_plots_and_the_main_sliders_are_whole_for_every_model(window, monkeypatch, data):
    monkeypatch.setattr("lcgui.gui.workspaces.explore.advice.advise", lambda run: LONG_ADVICE)
    window.resize(*LAPTOP)
    if data == "wine":
        window.datasets.bundled("wine")
    elif data == "moons":  # two classes, which have the most tabs
        window.datasets.example(Recipe(data))
    window.wait_until_idle()
    explore = window.explore
    for name in reversed(learners()):
        choose_model(explore.controls, name)
        window.wait_until_idle()
        assert window.state.document.settings.model == name
        assert is_whole(explore.advice)
        for plot in (explore.curves.top, explore.curves.bottom):
            assert is_whole(plot) and all(plot.axis_names)
            assert plot.item.vb.height() >= 170, name
        main = learners()[name].main
        assert all(is_whole(explore.controls.controls[setting]) for setting in main)
        assert not any(bar.isVisible() for bar in explore._side.findChildren(QScrollBar))


def test_the_lower_plot_has_three_validation_curves_and_the_rest_on_request(window):
    curves = window.explore.curves
    choose_model(window.explore.controls, "softmax")
    window.wait_until_idle()
    assert [name for _, name in curves.bottom.key] == [
        "precision, validation", "recall, validation", "F1, validation",
    ]  # fmt: skip
    click(curves.all_curves, (8, 9))
    window.wait_until_idle()
    assert len(curves.bottom.key) == 8


@pytest.mark.parametrize("model", ["logistic", "softmax", "svm"])
def test_on_the_opening_example_the_scores_climb_over_several_iterations(window, model):
    choose_model(window.explore.controls, model)
    window.wait_until_idle()
    run = window.training.run
    f1 = run.curves["f1"][:, 1]
    assert f1[:3].max() < 0.7 < 0.85 < f1[-1] and run.status == "converged"
    window.state.set_settings(init="zero")
    window.wait_until_idle()
    assert window.training.run.curves["loss"][-1] == pytest.approx(run.curves["loss"][-1], abs=0.01)


def test_only_the_tabs_that_apply_are_shown(window):
    state, explore = window.state, window.explore
    assert tabs(window) == ["curves", "why"]
    state.set_settings(model="logistic")
    assert tabs(window) == ["curves", "why", "weights", "lambda", "features"]
    window.datasets.example(Recipe("moons"))
    window.wait_until_idle()
    click(explore.tabs.buttons["surface"])
    window.wait_until_idle()
    assert explore.surface.plot.isVisible()
    state.set_settings(model="knn")
    assert explore.curves.isVisible() and not explore.surface.isVisible()
    assert not window.menus.commands["Loss surface"].isEnabled()


def test_tabs_that_change_while_explore_is_hidden_do_not_overlap(window):
    window.resize(*LAPTOP)
    window.datasets.example(Recipe("moons"))
    window.state.set_view(workspace="compare")
    window.wait_until_idle()
    window.state.set_settings(model="logistic")
    window.wait_until_idle()
    window.state.set_view(workspace="explore")
    window.wait_until_idle()
    buttons = [window.explore.tabs.buttons[name] for name in tabs(window)]
    assert all(tab.width() >= tab.sizeHint().width() for tab in buttons)
    assert not any(a.geometry().intersects(b.geometry()) for a, b in combinations(buttons, 2))


def test_every_tab_that_is_shown_has_something_in_it(window):
    explore = window.explore
    filled = {
        explore.curves: lambda: explore.curves.bottom.lines,
        explore.why: lambda: explore.why.steps[0].rows,
        explore.weights: lambda: explore.weights.table.isVisible(),
        explore.surface: lambda: explore.surface.surface,
        explore.tree: lambda: explore.tree.diagram.tree,
        explore.lambda_panel: lambda: explore.lambda_panel.plot.lines,
        explore.features: lambda: explore.features.space,
        explore.network: lambda: explore.network.area.layers,
        explore.templates: lambda: explore.templates.bars.figure(),
    }
    seen = set()
    for opening in (
        lambda: window.datasets.example(Recipe("moons", 40)),
        lambda: window.datasets.bundled("iris"),
    ):
        opening()
        window.wait_until_idle()
        for model in learners():
            window.state.set_settings(model=model, iterations=30)
            for name in tabs(window):
                click(explore.tabs.buttons[name])
                window.wait_until_idle()
                (panel,) = (each for each in filled if each.isVisible())
                assert filled[panel](), (model, name)
                seen.add(panel)
    assert seen == set(filled)


def test_the_hint_stays_until_the_first_click_and_is_not_in_lessons(window):
    hint, start = window.explore.first_steps, window.state.work
    window.state.set_settings(k=3)
    assert hint.isVisible()
    window.opening.open(next(iter(bundled_lessons().values())))
    window.wait_until_idle()
    assert not hint.isVisible()
    window.state.begin(start)
    window.wait_until_idle()
    assert hint.isVisible()
    click(window.explore.canvas, (30, 30))  # through the hint
    assert not hint.isVisible() and window.state.document.data.samples == 151


def test_terms_on_the_first_screen_are_defined_in_their_tooltips(window):
    explore = window.explore
    assert define("k") in explore.controls.controls["k"].slider.toolTip()
    assert define("validation") in explore.sidebar.toolbox.buttons["validation"].toolTip()
    assert define("baseline") in window.status.text.toolTip()
