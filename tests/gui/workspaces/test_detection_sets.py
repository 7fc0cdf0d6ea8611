"""A detection set in the window."""

import json

import pytest

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.detection import album_search, mining
from lcgui.core.formats.boxes import cutting
from tests.detection_sets import write_set
from tests.gui_support import answer, click, drop


@pytest.fixture
def opened(window, tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "BACKGROUND_CROPS", 240)
    drop(window, write_set(tmp_path / "set", "voc"))
    window.wait_until_idle()
    return window.workspaces["detect"]


def test_the_window_its_project_and_the_command_line_find_the_same(
    window, opened, tmp_path, capsys
):
    detecting = window.detecting
    assert window.state.view.workspace == "detect" and not detecting.view.trained
    shown = album_search.rounded(detecting.view.found.above(detecting.threshold))
    assert len(shown[0]) == 2
    finish(project.save(project.Project(window.state.document), tmp_path / "p.lcgui"))
    cli.run(["train", str(tmp_path / "set"), "--save", str(tmp_path / "m")])
    for saved in ("m", "p.lcgui"):
        capsys.readouterr()
        photograph = tmp_path / "set" / detecting.view.photograph.name
        cli.run(["detect", str(tmp_path / saved), str(photograph), "--json"])
        (photo,) = json.loads(capsys.readouterr().out)["photos"]
        assert (photo["boxes"], photo["scores"]) == shown

    opened.search_controls.kinds.chosen.emit("block")
    window.wait_until_idle()
    assert detecting.class_name == "block" == window.state.document.data.layout.label
    assert len(detecting.view.found.above(detecting.threshold)) == 1


def test_a_click_does_not_train_on_the_test_part(window, opened):
    for index, trains in ((8, False), (7, True)):
        window.detecting.photographs.select(index)
        window.wait_until_idle()
        opened.boxes.photo.drawn.emit(window.detecting.view.truth[0])
        window.wait_until_idle()
        assert bool(window.state.document.data.added) == trains


def test_learning_that_lowers_average_precision_changes_nothing(window, opened, monkeypatch):
    def compared(*_):
        yield from ()
        return mining.Check(2, 0.62, 0.44)

    monkeypatch.setattr(mining, "_compared", compared)
    before = window.state.document
    click(opened.search_controls.learn)
    answer(window, "Learn")
    window.wait_until_idle()
    assert "from 0.620 to 0.440" in answer(window, "OK") and window.state.document is before
