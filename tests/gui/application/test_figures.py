"""Exported figures stand alone, and tables copy as text."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import pytest
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMenu

from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.gui.application.panel_renderer import PanelRenderer
from lcgui.gui.widgets.confusion import ConfusionMatrix
from lcgui.gui.widgets.gallery import Gallery
from lcgui.gui.widgets.printing import Figure
from lcgui.gui.workspaces.canvas import figures
from lcgui.gui.workspaces.canvas.legend import legend
from lcgui.gui.workspaces.compare.threshold import ThresholdPanel
from lcgui.gui.workspaces.explore.curves import CurvesPanel
from lcgui.gui.workspaces.explore.network import NetworkPanel
from lcgui.gui.workspaces.explore.surface import LossSurfacePanel
from lcgui.gui.workspaces.explore.weights import WeightsPanel
from lcgui.gui.workspaces.explore.why import ProbePanel
from lcgui.gui.workspaces.panels.templates import TemplatesPanel
from tests.gui_support import click, dialogs, pick_file


def exported(window, widget, folder):
    assert widget in window.exporting.figures()
    window.exporting.write_figure(widget, folder / "figure.svg")
    window.wait_until_idle()
    return (folder / "figure.svg").read_text("utf-8")


def words(svg):
    return {text.strip() for text in ET.fromstring(svg).itertext()}


def set_view(window, **view):
    window.state.set_view(**view)
    window.wait_until_idle()


def test_a_plot_names_its_axes_and_lines_and_drops_the_last_run(window, tmp_path):
    window.state.set_settings(model="logistic")
    window.wait_until_idle()
    window.state.set_settings(lam=0.1)
    window.wait_until_idle()
    plot = window.findChild(CurvesPanel).top
    assert any(line.faint for line in plot.lines)
    svg = exported(window, plot, tmp_path)
    assert {"iteration (log scale)", "loss (log scale)", "training", "validation"} <= words(svg)
    clipped = ET.fromstring(svg).iterfind(".//*[@clip-path]")
    assert "10" in words(svg) - {text.strip() for part in clipped for text in part.itertext()}
    plot.show_lines([line for line in plot.lines if not line.faint])
    plot.mark(None)
    assert exported(window, plot, tmp_path) == svg


def test_colour_has_a_scale(window, tmp_path):
    window.datasets.example(Recipe("moons"))
    window.wait_until_idle()
    window.state.set_settings(model="logistic")
    set_view(window, panel="surface")
    canvas = words(exported(window, window.explore.canvas, tmp_path))
    assert {"probability of the predicted class", "0.50", "1.00", "x →", "↑ y"} <= canvas
    surface = window.findChild(LossSurfacePanel)
    ends = {f"{end(surface.surface.values.ravel()):.3g}" for end in (min, max)}
    assert ends <= words(exported(window, surface.plot, tmp_path))


@pytest.mark.parametrize(
    ("settings", "titles"),
    [
        ({"model": "svm"}, ["highest score minus the next"]),
        ({"model": "boosted"}, ["highest share of the vote minus the next"]),
        ({"model": "knn"}, []),
        ({"model": "network"}, ["probability of the predicted class"]),
        ({"model": "logistic", "threshold": 0.2}, ["probability of B"]),
        ({"model": "svm", "threshold": 0.2}, ["distance of the score for B from the threshold"]),
    ],
)
def test_the_scale_names_what_the_shades_show(window, tmp_path, settings, titles):
    window.state.open(Document.example(Recipe("moons")).tuned(**settings))
    window.wait_until_idle()
    shown = words(exported(window, window.explore.canvas, tmp_path))
    assert [x for x in shown if re.search("probability|score|share", x)] == titles
    assert ("ringed: a support vector" in shown) == (settings["model"] == "svm")


@pytest.mark.parametrize("model", ["knn", "svm", "boosted"])
def test_the_legend_is_below_the_picture(window, monkeypatch, model):
    window.state.open(Document.example(Recipe("five")).tuned(model=model))
    window.wait_until_idle()
    scene = replace(window.explore.renderer.scene, size=(600, 500), ratio=1)
    whole = finish(figures.canvas_figure(scene, False, caption="round 1"))
    height = legend(scene, "round 1").size[1]
    monkeypatch.setattr(figures, "legend", lambda *_: Figure((600, height), lambda *_: None))
    bare = finish(figures.canvas_figure(scene, False, caption="round 1"))
    picture, band = QRect(0, 0, 600, 500 - height), QRect(0, 500 - height, 600, height)
    assert whole.copy(picture) == bare.copy(picture)
    assert whole.copy(band) != bare.copy(band)


@pytest.mark.parametrize(
    ("model", "panel", "on_table", "expected"),
    [
        ("network", "weights", False, NetworkPanel),
        ("logistic", "weights", False, WeightsPanel),
        ("logistic", "why", False, CurvesPanel),
        ("knn", "weights", False, CurvesPanel),
        ("softmax", "weights", True, TemplatesPanel),
        ("network", "weights", True, TemplatesPanel),
    ],
)
def test_a_slide_has_the_open_panel_and_no_hints(window, model, panel, on_table, expected):
    if on_table:
        window.datasets.bundled("wine")
        window.wait_until_idle()
    window.state.set_settings(model=model)
    set_view(window, panel=panel, lines=True)
    slide = PanelRenderer(window, window.state, window.training.run)
    window.wait_until_idle()
    assert slide._card.findChild(expected).isVisible()
    texts = [x.text() for x in slide._card.findChildren(QLabel) if x.isVisible()]
    hints = [x for x in texts if re.search("point at|click|drag|type a|press", x.lower())]
    buttons = [x.text() for x in slide._card.findChildren(QAbstractButton) if x.isVisible()]
    slide.close()
    assert (hints, buttons) == ([], [])


def test_the_ring_and_the_chosen_cell_stay_on_screen(window, tmp_path):
    window.keeping.keep()
    set_view(window, workspace="compare", page="runs")
    window.exporting.copy_table("Markdown", window.exporting.table_of())
    window.wait_until_idle()
    assert "| 1 | kNN | k = 7" in QApplication.clipboard().text()
    threshold = next(each for each in window.findChildren(ThresholdPanel) if each.isVisible())
    svg = exported(window, threshold.plot, tmp_path)
    assert {"precision", "recall"} <= words(svg)
    assert any(word.startswith("1. kNN (k = 7") for word in words(svg))
    threshold.move_to(0)
    assert exported(window, threshold.plot, tmp_path) == svg

    set_view(window, workspace="inspect", page="mistakes")
    matrix = next(each for each in window.findChildren(ConfusionMatrix) if each.isVisible())
    svg = exported(window, matrix, tmp_path)
    assert {"true", "predicted", "0%", "100%"} <= words(svg)
    matrix.choose((0, 1))
    assert exported(window, matrix, tmp_path) == svg
    set_view(window, page="sample")
    gallery = next(x for x in window.findChildren(Gallery) if x.isVisible() and x.count)
    assert gallery.tile(0).captions[0].text in words(exported(window, gallery, tmp_path))


def test_the_why_table_is_a_figure_and_text(window, tmp_path):
    set_view(window, panel="why", probe=(0.3, 0.2))
    why, menu = window.findChild(ProbePanel), QMenu(window)
    rows = why.steps[0].rows
    assert {cell for row in rows for cell in row} <= words(exported(window, why, tmp_path))
    window.exporting.fill_context_menu(menu, why.steps[0].viewport())
    assert len(menu.actions()) == 4
    for action, between in zip(menu.actions()[2:], (" | ", " & "), strict=True):
        action.trigger()
        window.wait_until_idle()
        assert all(between.join(row) in QApplication.clipboard().text() for row in rows)


def test_a_report_can_be_saved_of_anything(window, tmp_path):
    for name, expected in (("example", "validation samples"), ("empty", "0 samples")):
        window.menus.commands["Report"].trigger()
        (editor,) = dialogs(window)
        click(editor.save)
        pick_file(window, tmp_path / name)
        editor.close()
        assert expected in (tmp_path / f"{name}.html").read_text("utf-8")
        window.datasets.clear()
        window.wait_until_idle()
