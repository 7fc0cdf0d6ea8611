"""Cases that once crashed the window, or filled it with error boxes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtWidgets import QStackedWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.document.view import Window
from lcgui.core.learning import memory
from lcgui.gui.application.crashes import CrashReporter
from lcgui.gui.controllers import jobs
from lcgui.gui.widgets.theme import class_shape, look
from lcgui.gui.workspaces.compare.heat_map import HeatMap, HeatMapData
from tests.gui_support import answer, dialogs


@pytest.mark.parametrize(
    ("workspace", "first", "second"),
    [("compare", "runs", "sweep"), ("inspect", "sample", "mistakes")],
)
def test_a_page_is_notified_of_new_data_before_it_is_shown(window, workspace, first, second):
    state, events = window.state, []
    for page in (second, first):
        state.set_view(workspace=workspace, page=page)
    window.wait_until_idle()
    stack = window.workspaces[workspace].findChild(QStackedWidget)
    stack.currentChanged.connect(lambda _: events.append("shown"))
    state.changed.connect(lambda _: events.append("all notified"))
    state.open(Document.example(Recipe(seed=5)), replace(state.view, page=second))
    assert events == ["all notified", "shown"]


def test_threads_share_no_marker():
    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(class_shape, 3).result()
    ours = class_shape(3)
    assert ours == theirs
    assert ours is not theirs
    assert ours is class_shape(3)


def test_a_heat_map_of_small_cells_shows_each_in_its_place(qtbot):
    strength = np.zeros((100, 3))  # as a sweep gives it: the first parameter runs across
    strength[50:, 0] = 1
    names = [str(number) for number in range(100)]
    data = HeatMapData(strength.T, names[:3], names, "a", "b", lambda *_: "", lambda *_: "")
    qtbot.addWidget(heat := HeatMap("map", "tip"))
    heat.resize(500, 300)
    heat.show_data(data)
    picture = heat.grab().toImage()
    strong = [
        picture.pixelColor(x, y).name() == look.colours.accent
        for y in (80, 250)
        for x in (100, 450)
    ]
    assert strong == [False, True, False, False]


@pytest.mark.parametrize("model", ["softmax", "svm", "boosted", "knn"])
def test_zooming_far_out_raises_no_box(window, model):
    canvas, renderer = window.explore.canvas, window.explore.renderer
    window.state.set_settings(model=model, degree=5, iterations=20, rounds=2)
    window.state.set_view(lines=True)
    for _ in range(12):
        canvas.zoom(1e-10)
        corner = renderer.scene.viewport.to_data(np.array([5, 5]))
        renderer.hover(corner)
        window.state.set_view(probe=tuple(corner.tolist()))
        window.wait_until_idle()
        canvas.repaint()
    assert not dialogs(window)
    assert ("Zoom in" in renderer.frame.layers[-1].error) == (model != "knn")
    window.state.set_view(window=Window())
    window.wait_until_idle()
    assert renderer.frame.layers[0].drawn
    assert not renderer.frame.layers[-1].error


def test_a_repeated_error_makes_one_box(window, capsys):
    def fail():
        raise LcguiError("Out of range.")

    for _ in range(3):
        jobs.JobRunner(window).submit(fail, print)
    window.wait_until_idle()
    assert answer(window, "OK") == "Out of range."
    reporter = CrashReporter(window)
    for number in range(3):
        reporter.report(ValueError, ValueError(number), None)
    window.wait_until_idle()
    assert "unexpected" in answer(window, "Close")
    assert not dialogs(window)


def test_every_figure_is_valid_svg_whatever_the_names(window, tmp_path):
    state, names = window.state, ["a\x01<b>", "c\x1b&\uffff", "d\udc80\x00"]
    state.open(replace(state.document, data=replace(state.document.data, classes=names)))
    window.wait_until_idle()
    window.keeping.keep()
    texts = []
    for workspace, page in (("explore", ""), ("compare", "runs"), ("inspect", "mistakes")):
        state.set_view(workspace=workspace, page=page)
        window.wait_until_idle()
        for figure in window.exporting.figures():
            window.exporting.write_figure(figure, tmp_path / "figure.svg")
            window.wait_until_idle()
            texts += ElementTree.parse(tmp_path / "figure.svg").getroot().itertext()
    assert "a\ufffd<b>" in texts


def test_a_large_run_is_freed_before_the_next_one_trains(window, monkeypatch):
    monkeypatch.setattr(memory, "LARGE_VALUES", 1)
    window.state.set_settings(model="softmax")
    window.wait_until_idle()
    window.state.set_settings(degree=2)
    assert window.training.run is window.training.model is None
    window.wait_until_idle()
    assert window.training.previous is None
    assert window.explore.renderer.frame.layers[0].drawn[0].preprocessor.degree == 2
