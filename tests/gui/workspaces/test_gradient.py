"""The views of loss and gradient, driven as a lecturer would."""

import numpy as np

from lcgui.core.data.examples import Recipe
from lcgui.core.explaining.setting_curve import LAMBDAS
from tests.gui_support import click, press


def show(window, panel, **settings):
    window.datasets.example(Recipe("moons"))
    window.state.set_settings(**{"model": "logistic", "iterations": 20, **settings})
    window.menus.commands[panel].trigger()
    window.wait_until_idle()


def tick(window, box):
    click(box, (8, box.height() // 2))
    window.wait_until_idle()


def test_a_batch_is_lit_and_its_update_gives_the_next_weights(window):
    show(window, "Weights", solver="sgd", batch_size=64)
    explore, training = window.explore, window.training
    tick(window, explore.weights.gradient)
    tick(window, explore.playback_controls.by_batch)
    lit = []
    for _ in range(window.playback.batches):
        lit += explore.renderer.frame.layers[0].emphasis.lit.tolist()
        promised = [float(row[-1].replace("−", "-")) for row in explore.weights.updates.rows]
        press(window, ".")
        window.wait_until_idle()
        model = training.model
        np.testing.assert_allclose([*model.weights[0], *model.bias], promised, rtol=6e-4)
    assert sorted(lit) == sorted(training.run.problem.train)
    assert (training.step, training.batch) == (1, 0)
    window.state.set_settings(solver="bgd")
    window.wait_until_idle()
    assert explore.playback_controls.by_batch.isHidden()
    assert explore.renderer.frame.layers[0].emphasis.lit is None


def test_a_click_on_the_curve_sets_lambda_and_traces_nothing_anew(window):
    panel = window.explore.lambda_panel
    assert window.explore.tabs.buttons["lambda"].isHidden()
    show(window, "Lambda")
    curve = panel.curve
    assert [line.name for line in panel.plot.lines] == ["training", "validation"]
    click(panel.plot, (panel.plot.width() - 16, panel.plot.height() // 2))
    window.wait_until_idle()
    assert window.state.document.settings.lam == LAMBDAS[-1]
    assert panel.curve is curve
    assert (curve.curves["accuracy"][-1] == window.training.run.curves["accuracy"][-1]).all()


def test_a_slow_curve_waits_to_be_asked(window, monkeypatch):
    monkeypatch.setattr("lcgui.core.explaining.setting_curve._QUICK_SECONDS", 0)
    show(window, "Lambda")
    panel = window.explore.lambda_panel
    assert panel.curve is None
    click(panel.trace)
    window.wait_until_idle()
    assert np.isfinite(panel.curve.curves["accuracy"]).all()


def test_the_svm_has_margins_and_no_number_for_a_step_that_shrinks(window):
    show(window, "Loss surface", model="svm")
    assert window.explore.controls.controls["step_size"].field.text() == "auto"
    assert len(window.explore.renderer.frame.layers[0].emphasis.margins) == 2
    tick(window, window.explore.surface.solver_boxes["adam"])
    assert list(window.explore.surface.surface.paths) == ["bgd", "sgd", "momentum"]
