"""Writing a report in the window."""

import html
import io
import json

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.results.detector_score import DetectorScoreRequest
from lcgui.gui.widgets.theme import DARK, look
from tests.gui_support import answer, click, dialogs, drop, pick_file
from tests.streets import write_streets


def additions(window):
    return [x.subject for x in window.state.work.report.sections if hasattr(x.subject, "png")]


def test_the_editors_work_is_unsaved_recovered_and_used_by_the_command(window, tmp_path):
    work = window.state.work
    window.menus.commands["Report"].trigger()
    (editor,) = dialogs(window)
    assert not work.unsaved
    QTest.keyClicks(editor.title, "Moons <b>")
    click(editor.add)
    QTest.keyClicks(editor.heading, "Aim")
    QTest.keyClicks(editor.text, "Find a *curve*.")
    click(editor.down)
    click(editor.remove)
    assert "cannot be undone" in answer(window, "Cancel")
    method = editor.sections.visualItemRect(editor.sections.topLevelItem(3))
    at = QPoint(method.x() + 10, method.center().y())
    QTest.mouseClick(editor.sections.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert work.unsaved == ["your changes to the report"]
    assert work.recovery[0].report == work.report
    assert "•" in window.windowTitle()
    click(editor.save)
    pick_file(window, tmp_path / "a.html")
    assert editor.browse.isVisible()
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.index("<h2>Data") < page.index("<h2>Aim") < page.index("<em>curve</em>")
    assert "<h1>Moons &lt;b&gt;" in page
    assert "<h2>Method" not in page

    window.projects.save(saved := tmp_path / f"{work.name}.lcgui")
    window.wait_until_idle()
    assert not work.unsaved
    cli.run(["report", str(saved), "-o", str(tmp_path / "b.html")])
    assert (tmp_path / "b.html").read_text("utf-8") == page
    editor.go_to(2)
    click(editor.remove)
    answer(window, "Delete")
    assert not additions(window)
    assert work.unsaved
    editor.close()


def test_a_figure_of_other_data_says_so(window, tmp_path):
    window.report_adding.add_figure(window.explore.canvas)
    window.wait_until_idle()
    for is_other in (False, True):
        window.exporting.write_report(tmp_path / "r.html")
        window.wait_until_idle()
        assert ("figure is of other data" in (tmp_path / "r.html").read_text("utf-8")) == is_other
        window.datasets.bundled("iris")
        window.wait_until_idle()


def test_figures_from_a_dark_window_are_the_light_ones(window):
    menu = QMenu(window)
    for theme in ("light", "dark"):
        look.choose(theme)
        window.wait_until_idle()
        window.report_adding.fill_menu(menu)
        for action in menu.actions():
            action.trigger()
        window.wait_until_idle()
    assert look.colours is DARK
    assert window.updatesEnabled()
    pictures = {}
    for each in filter(lambda x: x.png, additions(window)):
        pictures.setdefault(each.name, []).append(np.asarray(Image.open(io.BytesIO(each.png))))
    assert len(pictures) == 3
    assert all(np.array_equal(*pair) for pair in pictures.values())
    assert any(each.tables for each in additions(window))


def test_a_detectors_score_is_kept_and_reported(window, tmp_path, capsys):
    streets, state = write_streets(tmp_path), window.state

    def report():
        window.exporting.write_report(tmp_path / "r.html")
        window.wait_until_idle()
        return html.unescape((tmp_path / "r.html").read_text("utf-8"))

    def average_precision(name):
        window.projects.save(tmp_path / name)
        window.wait_until_idle()
        cli.run(["detect", str(tmp_path / name), str(streets / "photos/b"), "--json"])
        return json.loads(capsys.readouterr().out)["ap"]

    for crop in sorted((streets / "crops/neg").iterdir())[3:]:
        crop.unlink()  # so that there is something to learn
    drop(window, streets / "crops")
    state.set_settings(model="logistic")
    window.datasets.switch_features("hog")
    window.wait_until_idle()
    before = average_precision("before.lcgui")
    window.photographs.open(streets / "photos")
    window.wait_until_idle()
    window.crop_adding.learn(window.photographs.album.photographs[:3])
    window.wait_until_idle()
    after, page = average_precision("after.lcgui"), report()
    assert before < after
    assert f"{after:.3f} on 3 photographs in photos that it did not learn from" in page
    assert f"it had {before:.3f} on the same ones" in page
    assert "a/0.png" in page.split("<h2>Added crops")[1].split("<h2>")[0]
    assert page.count("data:image/jpeg") == 3

    state.set_view(page="score")
    window.wait_until_idle()
    score = window.workspaces["detect"].score
    for _ in range(2):
        click(score.keep)
        window.wait_until_idle()
    assert [row[3:] for row in score.kept.table.rows] == [[f"{after:.3f}", f"{before:.3f}"]]
    score.kept.table.typed.emit(0, 0, "mined")
    assert state.work.unsaved == ["the score of “mined” on photos"]
    score.kept.table.selectRow(0)
    assert score.precision.lines[-1].name == "mined"
    score.kept.write_csv(tmp_path / "kept.csv")
    assert "<h2>The detector" not in report()
    assert (tmp_path / "kept.csv").read_text("utf-8").splitlines()[1].startswith('"mined",')
    average_precision("kept.lcgui")
    (result,) = finish(project.load(tmp_path / "kept.lcgui")).project.results
    assert result.request == DetectorScoreRequest.of(state.document)
    assert result.value.now.average_precision == after
