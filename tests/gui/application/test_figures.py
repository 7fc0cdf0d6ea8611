"""Exported figures stand alone, and tables copy as text."""

import xml.etree.ElementTree as ET

from PySide6.QtWidgets import QApplication, QMenu

from lcgui.core.data.examples import Recipe
from lcgui.gui.widgets.confusion import ConfusionMatrix
from lcgui.gui.widgets.gallery import Gallery
from lcgui.gui.workspaces.compare.threshold import ThresholdPanel
from lcgui.gui.workspaces.explore.curves import CurvesPanel
from lcgui.gui.workspaces.explore.surface import LossSurfacePanel
from lcgui.gui.workspaces.explore.why import ProbePanel
from tests.gui_support import pick_file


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
    gallery = next(x for x in window.findChildren(Gallery) if x.isVisible() and x.count)
    assert gallery.tile(0).captions[0].text in words(exported(window, gallery, tmp_path))
    svg = exported(window, matrix, tmp_path)
    assert {"true", "predicted", "0%", "100%"} <= words(svg)
    matrix.choose((0, 1))
    assert exported(window, matrix, tmp_path) == svg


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
        window.menus.commands["Save report"].trigger()
        pick_file(window, tmp_path / name)
        window.wait_until_idle()
        assert expected in (tmp_path / f"{name}.html").read_text("utf-8")
        window.datasets.clear()
        window.wait_until_idle()
