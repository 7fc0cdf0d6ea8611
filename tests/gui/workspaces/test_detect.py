"""Detect, as a user drives it."""

import itertools
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtTest import QTest

from lcgui import cli
from lcgui.core.data.search import PARAMS
from lcgui.core.detection import album_search
from lcgui.core.formats.boxes import geometry
from lcgui.gui.widgets.plot.axis import PlotAxis
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.workspaces.detect.photo import PhotoOverlay
from tests.gui_support import answer, click, dialogs, drag, drop, pick_file, press, type_into
from tests.streets import write_streets


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    return write_streets(tmp_path_factory.mktemp("streets"))


@pytest.fixture
def detect(window, streets):
    drop(window, streets / "crops")
    window.datasets.switch_features("hog")
    window.wait_until_idle()
    drop(window, streets / "photos/a/1.png")
    assert "very different size" in answer(window, "Detect")
    return window.workspaces["detect"]


def shown(window):
    return window.detecting.view.found.above(window.detecting.threshold)


def on_screen(photo, x, y):
    area = photo.area
    return area.x() + x * area.width() / 560, area.y() + y * area.height() / 340


@pytest.mark.parametrize("model", ["knn", "logistic"])
def test_a_false_alarm_is_clicked_away_and_the_saved_model_agrees(
    window, detect, streets, tmp_path, capsys, model
):
    window.state.set_settings(model=model, solver="lbfgs")
    window.wait_until_idle()
    view = window.detecting.view
    clear = np.flatnonzero(~geometry.shared(view.found.boxes, view.truth).any(1))[0]
    false, score = view.found.boxes[clear], view.found.scores[clear]
    type_into(detect.search_controls.sliders["threshold"].field, f"{score - 0.01:.3f}")
    window.wait_until_idle()
    before = shown(window)
    assert len(before) == clear + 1
    click(detect.boxes.photo, on_screen(detect.boxes.photo, *(false[:2] + false[2:]) / 2))
    window.wait_until_idle()
    assert (geometry.overlaps(false[None], shown(window).boxes) < 0.5).all()
    assert "crops that you added to crops" in window.state.work.unsaved[0]

    click(detect.search_controls.save)
    pick_file(window, tmp_path / "m.model")
    cli.run(["detect", str(tmp_path / "m.model"), str(streets / "photos/a/1.png"), "--json"])
    (photo,) = json.loads(capsys.readouterr().out)["photos"]
    assert (photo["boxes"], photo["scores"]) == album_search.rounded(shown(window))
    press(window, "Ctrl+Z")
    window.wait_until_idle()
    assert album_search.rounded(shown(window)) == album_search.rounded(before)

    window.opening.open(tmp_path / "m.model")
    window.wait_until_idle()
    window.state.set_view(workspace="detect")
    window.detecting.use_model(window.state.work.results[-1])
    window.wait_until_idle()
    assert (photo["boxes"], photo["scores"]) == album_search.rounded(shown(window))


def test_drawing_learning_scoring_and_exporting(window, detect, streets, tmp_path):
    window.state.set_settings(model="logistic", iterations=40)
    drop(window, streets / "photos/b")
    late = window.detecting.view.scan.maps[0]
    window.playback.seek(2)
    window.detecting.set_search(overlap=0.5)
    window.wait_until_idle()
    assert window.training.step == 2 and (window.detecting.view.scan.maps[0] != late).any()
    box = window.detecting.view.truth[0]
    drag(detect.boxes.photo, *(on_screen(detect.boxes.photo, *at) for at in box.reshape(2, 2)))
    window.wait_until_idle()
    data = window.state.document.data
    assert data.codes[120:].tolist() == [1, 1]
    assert (window.training.model.predict(data.X[120:]) == 1).all()
    window.detecting.set_search(threshold=50)
    window.wait_until_idle()
    assert (
        len(window.crop_adding.drawn_boxes) == 1
        and "Still missed: 1" in detect.boxes.caption.text()
    )
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    window.wait_until_idle()
    assert not window.crop_adding.drawn_boxes
    click(detect.search_controls.learn)
    answer(window, "Learn from 2, score on 1")
    for page in ("sliding", "pyramid", "suppression", "score"):
        click(detect.tabs.buttons[page])
        window.wait_until_idle()
        assert not window.grab().isNull() and window.minimumSizeHint().height() <= 720
    assert detect.score.summary.text().startswith("On 1 photograph that the model was not")
    window.detecting.set_search(threshold=-2)
    window.wait_until_idle()
    curve, earlier = window.detecting.score.value.curve, window.detecting.earlier_curve
    right, false = curve.at(-2)
    assert (earlier.photographs, earlier.objects) == (1, curve.objects)
    said = f"precision {right / (right + false):.2f}"
    assert detect.score.precision.read_out == [said, "before learning"]
    assert detect.score.misses.read_out[0] == f"miss rate {1 - right / curve.objects:.2f}"
    (tmp_path / "out").mkdir()
    click(detect.search_controls.export)
    pick_file(window, tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) == 6


def test_logistic_is_offered_and_a_project_reopens_its_photographs(
    window, detect, streets, tmp_path
):
    click(detect.switch)
    window.wait_until_idle()
    assert window.detecting.detector.rescorer is None and not detect.switch.isVisible()
    drop(window, shutil.copytree(streets / "photos/b", tmp_path / "b"))
    window.photographs.select(2)
    name = window.photographs.album.photographs[2].name
    press(window, "Ctrl+S")
    pick_file(window, tmp_path / "p.lcgui")
    drop(window, tmp_path / "p.lcgui")
    assert window.detecting.view.photograph.name == name
    shutil.rmtree(tmp_path / "b")
    messages = []
    window.state.status_message.connect(messages.append)
    drop(window, tmp_path / "p.lcgui")
    assert window.photographs.album is None and not dialogs(window)
    assert "not reopened" in messages[-1]


def test_a_photograph_is_picked_from_the_list(window, detect, streets):
    drop(window, streets / "photos/a")
    QTest.keyClick(window.workspaces["detect"].search_controls.photographs, Qt.Key.Key_End)
    window.wait_until_idle()
    assert window.photographs.index == len(window.photographs.album.photographs) - 1 > 0


def test_it_says_what_it_needs(window, streets, tmp_path):
    press(window, "Ctrl+4")
    drop(window, streets / "photos/a/1.png")
    hint = window.workspaces["detect"].hint
    assert hint.isVisible() and "trained on pictures" in hint.text()
    drop(window, streets / "crops")
    assert window.workspaces["detect"].boxes.isVisible()
    Image.new("RGB", (9, 9)).save(tmp_path / "speck.png")
    drop(window, tmp_path / "speck.png")
    for page in ("sliding", "pyramid", "suppression", "score", "boxes"):
        window.state.set_view(page=page)
        window.wait_until_idle()
        assert not window.grab().isNull() and not dialogs(window)
    assert "smaller than the window" in window.workspaces["detect"].boxes.caption.text()


def test_tags_stay_inside_and_apart_and_numbers_fit(window):
    area, image = QRectF(0, 0, 200, 200), QImage(200, 200, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        overlay = PhotoOverlay(painter, area, (200, 200))
        for left in (170, 180, 190):
            overlay.box(np.array([left, 5, 200, 150]), QColor("red"), "0.6 false")
        tags = overlay.write_tags()
    assert len(tags) == 3 and all(map(area.contains, tags))
    assert not any(a.intersects(b) for a, b in itertools.combinations(tags, 2))
    assert PlotAxis("left").tickStrings([-10000, 0, 5000], 1, 1) == ["-10k", "0", "5k"]
    slider = NumberSlider(PARAMS["overlap"])
    for value, text in ((0.00042, "4.2e-4"), (0.001, "0.001"), (0.00123, "0.0012")):
        slider.show_value(value)
        assert slider.field.text() == text
