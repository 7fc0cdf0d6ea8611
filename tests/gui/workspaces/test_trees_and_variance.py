"""Explore with the models that scikit-learn trains, and the boundaries of resamples."""

import time

import numpy as np
from PySide6.QtCore import QSizeF, Qt
from PySide6.QtTest import QTest

from lcgui.core.base.tasks import Progress
from lcgui.core.canvas.resampling import RESAMPLES
from lcgui.core.document import edits
from tests.gui_support import click, press


def centre(diagram, node):
    return diagram.boxes(QSizeF(diagram.size()))[node][0].center().toPoint()


def test_a_node_lights_its_rectangle_and_the_probe_its_path(window):
    state, panel, renderer = window.state, window.explore.tree, window.explore.renderer
    state.set_settings(model="tree", max_depth=None)
    state.set_view(panel="trees", probe=(0.1, -0.3))
    window.wait_until_idle()
    diagram, run = panel.diagram, window.training.run
    tree, X = run.model.trees, run.problem.data.X[run.problem.train]
    assert diagram.path[-1] == tree.leaves(np.array([[0.1, -0.3]]))[0, 0]
    node = int(tree.children[0, 1])
    QTest.mouseMove(diagram, centre(diagram, node))
    low, high = renderer.highlighted_box.T
    inside = ((low < X) & (high >= X)).all(1).sum()
    assert panel.caption.text().startswith(f"{inside} samples: ")

    boxes = diagram.boxes(QSizeF(diagram.size()))
    cut = next(node for node in boxes if tree.children[node, 0] not in boxes)
    click(diagram, centre(diagram, cut).toTuple())
    assert tree.children[cut, 0] in diagram.boxes(QSizeF(diagram.size()))
    QTest.keyClick(diagram, Qt.Key.Key_Down)
    assert diagram.highlighted == tree.children[cut, 1]

    window.playback.seek(1)
    window.wait_until_idle()
    assert len(diagram.boxes(QSizeF(diagram.size()))) == 3


def test_a_model_with_no_axis_is_plotted_against_a_setting(window):
    state, plot = window.state, window.explore.curves.top
    state.set_settings(model="rbf_svm")
    window.wait_until_idle()
    before = dict(zip(plot.lines[1].x, plot.lines[1].y, strict=True))
    plot.picked.emit(28.0)
    window.wait_until_idle()
    assert state.document.settings.gamma == 30
    assert window.training.run.curves["accuracy"][0, 1] == before[30]


def test_the_depth_slider_ends_at_no_limit(window):
    window.state.set_settings(model="tree")
    control = window.explore.controls.controls["max_depth"]
    control.slider.setValue(control.slider.maximum())
    assert (window.state.document.settings.max_depth, control.field.text()) == (None, "none")


def test_variance_follows_the_points_and_is_higher_for_one_neighbour(window):
    state, renderer = window.state, window.explore.renderer
    state.edit(state.document.tuned(k=1).split().tuned(k=25))
    press(window, "Shift+V")
    window.wait_until_idle()
    left, right = (layer.resampled for layer in renderer.frame.layers)
    assert len(left.models) == len(right.models) == RESAMPLES
    predicted = np.array([model.predict(state.document.data.X) for model in left.models])
    assert f"disagree on {np.mean(np.ptp(predicted, axis=0) > 0):.0%} of" in left.key
    assert left.disputed.mean() > right.disputed.mean()
    state.edit(edits.add(state.document, np.zeros((1, 2)), 3))
    window.wait_until_idle()
    assert all(3 in model.classes for model in renderer.frame.layers[0].resampled.models)
    press(window, "Shift+V")
    window.wait_until_idle()
    assert renderer.frame.layers[0].resampled is None


def test_a_slow_fit_is_cancelled_by_escape_and_started_again_by_space(window, qtbot, monkeypatch):
    def endless(*_):
        while True:
            time.sleep(0.005)
            yield Progress(1, 2, "Training")

    with monkeypatch.context() as patch:
        patch.setattr("lcgui.core.learning.library.whole", endless)
        window.state.set_settings(model="rbf_svm")
        qtbot.waitUntil(lambda: window.training.progress is not None)
        press(window, "Space")  # there is no Play to pause
        assert not window.playback.playing
        press(window, "Esc")
        window.wait_until_idle()
    assert window.training.model is None and "cancelled" in window.training.hint
    press(window, "Space")
    window.wait_until_idle()
    assert window.training.finished and not window.training.hint
