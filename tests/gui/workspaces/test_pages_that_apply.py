"""Outside Explore: no dead tabs, a button on each empty page, and names that can be read."""

from itertools import pairwise

from PySide6.QtWidgets import QPushButton

from lcgui.core.data.examples import Recipe
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.widgets.bars import Bars
from lcgui.gui.widgets.empty_page import EmptyPage
from tests.gui_support import click, data_table, pick_file


def show(window, workspace, page=""):
    window.state.set_view(workspace=workspace, page=page)
    window.wait_until_idle()
    return window.workspaces[workspace]


def tabs(workspace):
    return [name for name, tab in workspace.tabs.buttons.items() if tab.isVisible()]


def offered(workspace):
    """Return the buttons of the empty page that is shown, by their text."""
    (page,) = (each for each in workspace.findChildren(EmptyPage) if each.isVisible())
    return {x.text(): x for x in page.findChildren(QPushButton) if x.isVisible() and x.isEnabled()}


def open_table(window, path, shift=0):
    path.parent.mkdir(exist_ok=True)
    rows = (f"{n % 7 + n % 2 + shift},{n * n % 41 + 0.5},{'ab'[n % 2]}\n" for n in range(60))
    path.write_text("x,y,class\n" + "".join(rows))
    window.datasets.read(path)
    window.wait_until_idle()


def test_inspect_has_only_the_tabs_that_suit_the_model_and_the_data(window):
    inspect = show(window, "inspect", "templates")
    assert tabs(inspect) == ["data", "sample", "importance", "mistakes", "why", "predictions"]
    assert inspect.neighbours.isVisible()
    window.state.set_settings(model="network", iterations=5)
    window.wait_until_idle()
    assert tabs(inspect)[1:4] == ["sample", "templates", "importance"]
    assert inspect.templates.bars.isVisible() and inspect.templates.bars.names == ["x", "y"]
    window.datasets.bundled("digits")
    window.wait_until_idle()
    assert tabs(inspect) == ["sample", "templates", "mistakes", "why", "gap", "predictions"]


def test_a_narrow_panel_shows_the_weights_of_the_positive_class(window, tmp_path):
    rows = (f"{n % 7},{n * n % 41},{n % 5},{n % 2}\n" for n in range(60))
    (path := tmp_path / "t.csv").write_text("a,b,c,class\n" + "".join(rows))
    window.datasets.read(path)
    window.wait_until_idle()
    window.state.set_settings(model="softmax")
    window.state.set_view(panel="weights")
    window.wait_until_idle()
    (bars,) = (x for x in window.explore.findChildren(Bars) if x.isVisible())
    assert [column.heading.text for column in bars.columns] == ["1"]


def test_tabs_that_changed_while_hidden_do_not_overlap(window):
    for workspace, data in (("inspect", "digits"), ("explore", "iris"), ("explore", "digits")):
        window.datasets.bundled(data)
        window.wait_until_idle()
        window.state.set_settings(model="softmax", iterations=2)
        show(window, workspace)
    buttons = show(window, "inspect").tabs.buttons.values()
    boxes = [tab.geometry() for tab in buttons if tab.isVisible()]
    assert all(left.right() < right.left() for left, right in pairwise(boxes))


def test_compare_hides_the_study_and_the_final_test_until_they_apply(window, tmp_path):
    compare = show(window, "compare", "study")
    assert tabs(compare) == ["leaderboard", "runs", "sweep", "learning_curve", "four_ways"]
    assert compare.page.wall.isVisible() and not compare.export.isVisible()
    open_table(window, tmp_path / "a" / "first.csv")
    assert tabs(compare)[5:] == ["study", "test"] and list(offered(compare)) == ["Run the study"]
    open_table(window, tmp_path / "b" / "second.csv", 1)
    show(window, "compare", "test")
    click(offered(compare)["Choose test set…"])
    pick_file(window, tmp_path / "a" / "first.csv")
    click(offered(compare)["Test the current model"])
    window.wait_until_idle()
    window.datasets.example(Recipe())
    window.wait_until_idle()
    assert tabs(compare)[5:] == ["test"] and compare.page.scores_view.isVisible()


def test_with_no_samples_the_pages_lead_to_the_canvas(window):
    window.datasets.clear()
    for name, page in (("inspect", "mistakes"), ("compare", "sweep"), ("compare", "leaderboard")):
        (button,) = offered(show(window, name, page)).values()
        click(button)
        assert window.explore.canvas.isVisible()


def test_detect_shows_only_how_to_start_until_it_can_search(window):
    detect = show(window, "detect")
    assert not (tabs(detect) or detect.controls.isVisible() or detect.playback_controls.isVisible())
    click(offered(detect)["Try synthetic pedestrians"])
    window.wait_until_idle()
    assert len(tabs(detect)) == 5 and detect.boxes.isVisible() and not detect.advice.isVisible()
    assert len(window.detecting.view.found.above(window.detecting.threshold)) == 2


def test_the_detectors_lesson_gives_the_photograph_the_whole_width(window):
    window.opening.open(bundled_lessons()["From classifier to detector"])
    window.wait_until_idle()
    window.state.set_presenting(True)
    window.wait_until_idle()
    detect = window.workspaces["detect"]
    assert detect.sliding.width() > 0.9 * window.width()
    assert detect.search_controls.photographs.isVisible()
    window.state.set_presenting(False)
    window.wait_until_idle()
    assert detect.controls.isVisible() and detect.search_controls.export.isVisible()


def test_files_of_one_name_are_told_apart(window, tmp_path):
    for shift, folder in enumerate(("cats", "dogs")):
        open_table(window, tmp_path / folder / "train.csv", shift)
        window.keeping.keep()
        window.predicting.apply(tmp_path / folder / "train.csv")
        window.wait_until_idle()
    results = window.workspaces["inspect"].predictions.results
    items = show(window, "compare", "runs").page.table.items
    for at, name in enumerate(("cats/train.csv", "dogs/train.csv")):
        assert items.item(at, 3).text() == name and name in results.itemText(at)


def test_the_data_table_wraps_a_long_reason(window, tmp_path):
    rows = (f"{n},{n % 7},{n * n % 41},{'ab'[n % 2]}\n" for n in range(60))
    (tmp_path / "ids.csv").write_text("id,x,y,class\n" + "".join(rows))
    window.datasets.read(tmp_path / "ids.csv")
    window.wait_until_idle()
    listed = data_table(window).columns.list
    listed.setColumnWidth(1, 90)
    reason, short = (listed.visualItemRect(listed.topLevelItem(at)) for at in (0, 1))
    assert reason.height() > short.height()
