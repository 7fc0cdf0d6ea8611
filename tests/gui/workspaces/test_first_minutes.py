"""What a newcomer meets first: the window's size, ties, the split, the axis and the probe."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea

from lcgui.core.base.tasks import Progress
from lcgui.core.document import edits
from tests.gui_support import click, type_into


def draw_three_sixes(window):
    document, random = edits.clear(window.state.document), np.random.default_rng(0)
    for code in range(3):
        document = edits.add(document, random.uniform(-0.9, 0.9, (6, 2)), code)
    window.state.open(document)
    window.wait_until_idle()


def test_explore_fits_the_smallest_screen(window):
    window.resize(837, 445)
    window.state.set_settings(model="softmax", solver="sgd")
    window.wait_until_idle()
    assert window.size().toTuple() == (837, 445)
    assert window.rect().contains(window.status.geometry())
    for area in window.findChildren(QScrollArea):
        assert area.widget().minimumSizeHint().width() <= area.viewport().width()
    assert window.explore.tabs.isVisible()


def test_a_perfect_score_by_the_tie_rule_is_marked_and_the_slider_holds_drawn_points_out(window):
    draw_three_sixes(window)
    window.state.set_settings(k=18)
    window.wait_until_idle()
    explore = window.explore
    assert explore.renderer.frame.layers[0].drawn[1].tied.all()
    assert "accuracy 1.000" in window.status.text.text()
    assert "tied votes for 18 of 18 training samples" in window.status.text.text()
    assert explore.curves.top.read_out == ["training 1.000 ○"]
    window.state.set_settings(k=1)
    window.wait_until_idle()
    assert not explore.renderer.frame.layers[0].hatched
    assert "tie" not in window.status.text.text()
    assert explore.curves.top.read_out == ["training 1.000"]

    assert explore.sidebar.held_out.text() == "0 of 18"
    type_into(explore.sidebar.share.field, "33")
    assert explore.sidebar.held_out.text() == "6 of 18"


def test_a_trained_model_has_its_accuracy_over_either_axis(window):
    window.state.set_settings(model="softmax")
    window.state.set_view(all_curves=True)
    window.wait_until_idle()
    plot = window.explore.curves.bottom
    assert plot.read_out[0].startswith("accuracy")
    assert plot.item.viewRange()[0][1] < 5
    click(plot, (plot.width() / 2, plot.height() - 6))
    window.wait_until_idle()
    assert (window.state.view.linear_axis, window.state.view.step) == (True, None)
    assert plot.item.viewRange()[0][1] >= window.training.run.steps[-1]


def test_a_probed_point_is_its_own_truth_and_a_typed_weight_is_no_shortcut(window):
    draw_three_sixes(window)
    state, explore = window.state, window.explore
    W = np.array([[-123.4567, -234.5678], [-123.5678, -234.4567], [-123.3456, -234.6789]])
    state.edit(replace(state.document.tuned(model="softmax"), start=(W, W[:, 0])))
    state.set_view(tool="probe")
    window.wait_until_idle()
    point = state.document.data.X[17]
    click(explore.canvas, explore.renderer.scene.viewport.to_pixels(point) + 1)
    window.wait_until_idle()
    assert state.view.probe == tuple(point)
    assert "true class is C" in explore.why.caption.text()
    assert not explore.why.steps[0].horizontalScrollBar().maximum()

    click(explore.tabs.buttons["weights"])
    window.wait_until_idle()
    table = explore.weights.table
    click(table.viewport(), table.visualRect(table.model().index(0, 1)).center().toTuple())
    for key in (*"-2.5", Qt.Key.Key_Return):
        QTest.keyClick(QApplication.focusWidget(), key)
    window.wait_until_idle()
    assert (state.document.start[0][0, 0], state.view.picked_class) == (-2.5, 0)


def test_the_progress_bar_paints_only_after_a_change_has_reached_every_view(window, qtbot):
    window.training.progress = Progress(1, 2)
    window.state.status_message.emit("")
    assert window.status.bar.value() != 500
    qtbot.waitUntil(lambda: window.status.bar.value() == 500)
