"""Explore, driven by mouse and keys."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel
from scipy.spatial.distance import cdist

from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.gui.widgets.plot import Plot
from lcgui.gui.workspaces.canvas.overlays import arrow
from tests.gui_support import choose_model, click, drag, press, shown_codes, type_into


def pixel_of(window, row):
    return window.explore.renderer.scene.viewport.to_pixels(window.state.document.data.X[row])


def choose(window, model):
    choose_model(window.explore.controls, model)
    window.wait_until_idle()


def assert_regions_are_brute_force(window):
    document = window.state.document
    codes, grid = shown_codes(window)
    train = ~document.validates
    metric = {"l1": "cityblock", "l2": "sqeuclidean"}[document.settings.metric]
    distances = cdist(grid.points()[::97], document.data.X[train], metric)
    nearest = document.data.codes[train][
        distances.argsort(1, kind="stable")[:, : document.settings.k]
    ]
    expected = [max(row, key=row.count) for row in nearest.tolist()]
    assert codes.ravel()[::97].tolist() == expected


def test_the_window_opens_coloured_in(window):
    assert "lcgui" in window.windowTitle()
    assert_regions_are_brute_force(window)
    picture = window.explore.canvas.grab().toImage()
    top, left = (QColor(picture.pixel(*at)) for at in ((340, 8), (60, 520)))
    assert top.blue() > top.red()
    assert left.red() > left.blue()


def test_three_clicked_classes_then_k_and_the_metric(window):
    canvas, controls = window.explore.canvas, window.explore.controls.controls
    click(window.explore.sidebar.clear)
    window.wait_until_idle()
    assert "Click on the canvas" in window.training.hint
    for key, x in (("1", 100), ("2", 300), ("0", 500)):
        press(window, key)
        for y in (100, 250, 420):
            click(canvas, (x + y // 9, y))
    window.wait_until_idle()
    assert window.state.document.data.y.tolist() == [*"AAABBBJJJ"]
    assert np.allclose(pixel_of(window, 0), (111, 100))
    slider = controls["k"].slider
    drag(slider, (slider.width() - 1, 5), (slider.width() // 4, 5))
    click(controls["metric"].buttons["l1"])
    window.wait_until_idle()
    assert (window.state.document.settings.k, window.state.document.settings.metric) == (3, "l1")
    assert_regions_are_brute_force(window)
    type_into(controls["k"].field, "50")
    window.wait_until_idle()
    assert "all of them vote" in window.status.text.text()
    assert_regions_are_brute_force(window)


@pytest.mark.parametrize("tool", ["point", "move", "brush", "erase"])
def test_a_gesture_is_one_undo_step(window, tool):
    first, start = window.state.document, pixel_of(window, 0)
    click(window.explore.sidebar.toolbox.buttons[tool])
    drag(window.explore.canvas, start, start + 30, start + 60, start + 90)
    window.wait_until_idle()
    edited = window.state.document
    assert np.sign(edited.data.samples - 150) == {"brush": 1, "erase": -1}.get(tool, 0)
    if tool in ("point", "move"):
        assert np.allclose(pixel_of(window, 0), start + 90, atol=1)
    assert_regions_are_brute_force(window)
    press(window, "Ctrl+Z")
    assert window.state.document is first
    press(window, "Ctrl+Shift+Z")
    assert window.state.document is edited


def test_right_click_deletes_and_the_validation_tool_holds_out(window):
    second = window.state.document.data.X[1]
    click(window.explore.canvas, pixel_of(window, 0), Qt.MouseButton.RightButton)
    assert window.state.document.data.X[0].tolist() == second.tolist()
    press(window, "V")
    click(window.explore.canvas, (30, 30))
    type_into(window.explore.sidebar.share.field, "0")
    window.wait_until_idle()
    assert window.training.run.problem.validation.tolist() == [149]


def test_the_canvas_works_from_the_keyboard(window):
    for keys in ("Right", "Return", "Shift+Up"):
        press(window, keys)
    canvas = window.explore.canvas
    assert np.allclose(pixel_of(window, 150), (canvas.width() / 2 + 10, canvas.height() / 2 - 10))
    press(window, "Del")
    assert window.state.document.data.samples == 150


def test_regions_follow_zoom_pan_and_fit(window):
    before = pixel_of(window, 0)
    drag(window.explore.canvas, (50, 50), (70, 60), (90, 80), button=Qt.MouseButton.MiddleButton)
    assert np.allclose(pixel_of(window, 0) - before, (40, 30))
    for keys in ("+", "F"):
        press(window, keys)
        window.wait_until_idle()
        assert_regions_are_brute_force(window)


def test_hovering_shows_the_neighbours(window):
    QTest.mouseMove(window.explore.canvas, QPoint(300, 310))
    window.wait_until_idle()
    (why,) = window.explore.renderer.hovers
    document = window.state.document
    distances = np.sort(np.hypot(*(document.data.X[~document.validates] - why.point).T))
    assert len(why.neighbourhood.points) == 7
    assert np.allclose(why.neighbourhood.reach, distances[6])


def test_a_class_is_renamed_as_plain_text(window):
    table = window.explore.sidebar.classes.table
    table.model().setData(table.model().index(1, 0), "<b>cats</b>")
    window.wait_until_idle()
    assert window.state.document.data.classes[1] == table.rows[1][0] == "<b>cats</b>"
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }


def test_a_slider_retrains_and_leaves_the_previous_run_faint(window):
    choose(window, "softmax")
    first = window.training.run
    slider = window.explore.controls.controls["lam"].slider
    drag(slider, (slider.width() // 2, 5), (slider.width() * 3 // 4, 5), (slider.width(), 5))
    window.wait_until_idle()
    assert window.training.run.settings.lam == 10
    assert window.training.previous is first
    assert sum(line.faint for line in window.explore.curves.top.lines) == 2
    codes, grid = shown_codes(window)
    assert np.array_equal(codes.ravel(), window.training.run.model.predict(grid.points()))
    click(slider, (0, 5))
    assert window.state.document.settings.lam == 0


def test_reset_step_scrub_and_play(window, qtbot):
    window.state.set_settings(init="zero")
    choose(window, "logistic")
    playback_controls, run = window.explore.playback_controls, window.training.run
    click(playback_controls.reset)
    window.wait_until_idle()
    assert not window.training.model.weights.any()
    assert window.explore.curves.top.read_out[0] == f"training {3 * np.log(2):.3f}"
    click(playback_controls.step)
    click(playback_controls.step)
    window.wait_until_idle()
    assert np.array_equal(window.training.model.weights, run.model_at(2).weights)
    playback_controls.scrubber.setValue(300)
    press(window, "Space")
    assert window.playback.playing
    qtbot.waitUntil(lambda: not window.playback.playing)
    window.wait_until_idle()
    assert window.training.model is run.model


def test_a_click_on_the_plot_sets_k(window):
    plot = window.explore.curves.top
    at = plot.view.mapTo(plot, plot.view.mapFromScene(plot.item.vb.mapViewToScene(QPoint(1, 1))))
    click(plot, (at.x(), at.y() + 20))
    assert window.state.document.settings.k == 10


def test_divergence_keeps_the_last_good_state_and_offers_a_remedy(window):
    window.state.set_settings(model="softmax", step_size=100.0, lam=10.0)
    window.wait_until_idle()
    assert window.training.run.status == "diverged"
    assert np.isfinite(window.training.model.weights).all()
    assert "lambda" in window.explore.advice.sentence.text()
    click(window.explore.advice.remedy)
    window.wait_until_idle()
    assert window.training.run.status == "converged"


@pytest.mark.parametrize("model", ["logistic", "softmax", "svm"])
def test_no_slider_extreme_puts_nan_on_screen(window, model):
    window.state.open(Document.example(Recipe("moons", 12)))
    window.state.set_view(probe=(0.2, 0.1), lines=True)
    ends = itertools.product(("bgd", "sgd"), (1e-5, 100.0), (0.0, 10.0), (1, 10), (False, True))
    for number, (solver, step, lam, degree, standardize) in enumerate(ends):
        window.state.set_settings(
            model=model, solver=solver, step_size=step, lam=lam, degree=degree,
            standardize=standardize, iterations=(1, 10_000)[number % 3 > 0],
            batch_size=(1, 1024)[number % 5 < 2],
        )  # fmt: skip
        window.wait_until_idle(timers=False)
        window.grab()
        texts = [window.status.text.text(), window.explore.why.caption.text(), window.training.hint]
        texts += [text for plot in window.findChildren(Plot) for text in plot.read_out]
        assert "nan" not in " ".join(texts).lower()
        assert np.isfinite(window.training.model.weights).all()


@pytest.mark.parametrize("keys", ["Ctrl+L", "Ctrl+Z"])
def test_a_long_run_never_paints_over_new_data(window, qtbot, keys):
    slow = replace(
        window.state.document.settings, model="softmax", iterations=1_000_000, step_size=1e-4
    )
    window.state.open(Document.example(Recipe("five", 20_000), slow))
    qtbot.waitUntil(lambda: window.training.run is not None, timeout=120_000)
    press(window, "Space")
    paused = window.training.step
    window.wait_until_idle()
    assert window.training.step == paused
    press(window, keys)
    window.wait_until_idle()
    assert not window.training.busy
    if keys == "Ctrl+L":
        assert window.explore.renderer.frame.layers[0].drawn is None
    else:
        assert_regions_are_brute_force(window)


def test_one_class_is_a_hint_for_a_linear_model(window):
    choose(window, "logistic")
    press(window, "Ctrl+L")
    click(window.explore.canvas)
    window.wait_until_idle()
    assert "two classes" in window.training.hint


def test_weights_can_be_typed_and_dragged_and_training_goes_on(window):
    window.datasets.example(Recipe("moons"))
    choose(window, "logistic")
    window.menus.commands["Weights"].trigger()
    window.wait_until_idle()
    cells = window.explore.weights.table.model()
    for column, text in ((1, "2"), (2, "0"), (3, "0")):
        cells.setData(cells.index(0, column), text)
        window.wait_until_idle()
    assert np.allclose(window.training.model.coef, [[2, 0]])
    viewport = window.explore.renderer.scene.viewport
    start, end = viewport.to_pixels(np.array([[0, 0.95], [0.5, 0.95]]))
    drag(window.explore.canvas, start, end)
    window.wait_until_idle()
    assert window.training.model.intercept[0] == pytest.approx(-1, abs=0.01)
    losses = window.training.run.curves["loss"][:, 0]
    assert window.training.step == 0
    assert losses[-1] < losses[0]


def test_the_loss_surface_holds_each_solvers_path(window):
    window.datasets.example(Recipe("moons"))
    choose(window, "logistic")
    window.menus.commands["Loss surface"].trigger()
    window.wait_until_idle()
    lines = {line.name: line for line in window.explore.surface.plot.lines}
    assert set(lines) == {"BGD", "SGD", "Momentum", "Adam", "−gradient"}
    assert np.allclose([lines["BGD"].x[-1], lines["BGD"].y[-1]], window.training.model.weights[0])


def test_a_split_view_marks_where_its_halves_disagree(window):
    press(window, "S")
    window.state.set_settings(metric="l1")
    window.explore.sidebar.rotation_dial.dial.setValue(30)
    window.wait_until_idle()
    (left, _), (right, _) = shown_codes(window, 0), shown_codes(window, 1)
    assert window.explore.renderer.frame.disagreement == (left != right).mean() > 0
    assert_regions_are_brute_force(window)


def test_many_points_are_stamped_where_they_lie(window):
    window.datasets.example(Recipe("circles", 5000, 0.1))
    window.wait_until_idle()
    frame = window.explore.renderer.frame
    x, y = pixel_of(window, np.flatnonzero(~window.state.document.validates)[0]).astype(int)
    pixels = frame.layers[0].pixels
    assert frame.stamped
    assert pixels[y, x] != pixels[2, 2]
    assert_regions_are_brute_force(window)


def test_dragging_an_arrow_turns_its_line_and_keeps_its_steepness(window):
    start = (np.array([[3.0, 0]]), np.zeros(1))
    document = Document.example(Recipe("moons", 6), start=start)
    window.state.open(replace(document, settings=replace(document.settings, model="logistic")))
    window.state.set_view(lines=True, step=0)
    window.wait_until_idle()
    renderer = window.explore.renderer
    tip = arrow(renderer.scene, renderer.frame.layers[0].emphasis.lines[0])[1]
    middle = renderer.scene.viewport.to_pixels(np.zeros(2))
    across, down = tip - middle
    drag(window.explore.canvas, tip, middle + np.array([down, -across]))
    window.wait_until_idle()
    assert np.allclose(window.training.model.coef, [[0, 3]], atol=0.03)


def test_no_view_sees_the_run_of_another_model(window):
    window.state.set_settings(model="boosted")
    window.wait_until_idle()
    window.state.set_view(step=3)
    seen = []
    window.state.view_changed.connect(lambda: seen.append(window.training.run))
    window.state.set_settings(model="svm")
    assert seen == [None]
