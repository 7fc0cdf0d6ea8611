"""Opened data gets the same settings, and the same numbers, in the window and in a command."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lcgui import cli
from lcgui.core.base.tasks import Progress
from lcgui.core.data.dataset import Dataset, Layout
from lcgui.core.data.examples import Recipe
from lcgui.core.detection import album_search
from lcgui.core.document import Document, opening
from lcgui.core.learning import settings_text
from lcgui.core.learning.registry import learners
from lcgui.core.learning.run import VALIDATION
from lcgui.core.learning.settings import Settings
from tests.gui_support import answer, choose_model, click, drop, type_into
from tests.streets import write_streets


@pytest.fixture
def command(capsys):
    def run(*words):
        assert cli.run([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    return write_streets(tmp_path_factory.mktemp("streets"))


def write_table(folder, classes=2):
    random = np.random.default_rng(classes)
    codes = np.arange(150) % classes
    X = ((random.normal(size=(150, 3)) + codes[:, None]) * (1, 30, 900)).round(2)
    rows = (f"{a},{b},{c},{'pqr'[code]}\n" for (a, b, c), code in zip(X, codes, strict=True))
    (path := folder / f"{classes}.csv").write_text("a,b,c,class\n" + "".join(rows))
    return path


def assert_agrees(window, printed):
    window.wait_until_idle()
    run = window.training.run
    used = json.loads(json.dumps(settings_text.in_use(run.settings)))
    assert (run.settings.model, used) == (printed["model"], printed["settings"])
    accuracy = run.curves["accuracy"][run.at(window.training.step), VALIDATION]
    assert accuracy == pytest.approx(printed["validation"]["accuracy"])


def test_they_agree_on_tables_under_every_model(window, command, tmp_path):
    for classes in (3, 2):
        drop(window, path := write_table(tmp_path, classes))
        assert_agrees(window, command("train", path))
    for model in (*learners(), "logistic"):
        choose_model(window.explore.controls, model)
        assert_agrees(window, command("train", path, "--model", model))


def test_they_agree_on_pictures_and_on_a_detector_that_learns(window, command, streets, tmp_path):
    def assert_same_boxes(*options):
        printed = command("train", streets / "crops", "--save", tmp_path / "m.model", *options)
        assert_agrees(window, printed)
        photograph = streets / "photos/b" / window.detecting.view.photograph.name
        (found,) = command("detect", tmp_path / "m.model", photograph)["photos"]
        boxes, scores = album_search.rounded(
            window.detecting.view.found.above(window.detecting.threshold)
        )
        assert boxes and found["scores"] == pytest.approx(scores, abs=0.002)
        np.testing.assert_allclose(found["boxes"], boxes, atol=0.2)

    drop(window, streets / "crops")
    window.photographs.open(streets / "photos/b")
    window.wait_until_idle()
    assert_same_boxes()
    click(window.workspaces["detect"].search_controls.learn)
    answer(window, "Learn from all")
    assert_same_boxes("--photos", streets / "photos/b")
    assert window.state.document.data.layout.kind == "hog"


def test_moving_the_step_size_switches_to_bgd_and_auto_switches_back(window, command, tmp_path):
    drop(window, path := write_table(tmp_path))
    click(window.explore.controls.more)
    solver, step = (window.explore.controls.controls[name] for name in ("solver", "step_size"))
    assert (solver.currentText(), step.field.text()) == ("Auto: L-BFGS", "auto")
    QTest.keyClick(step.slider, Qt.Key.Key_Right)
    assert_agrees(window, command("train", path, "--step-size", 0.12))
    assert (solver.currentText(), window.training.run.settings.solver) == ("Auto: BGD", "bgd")
    type_into(step.field, "auto")
    assert_agrees(window, command("train", path))
    assert (solver.currentText(), step.field.text()) == ("Auto: L-BFGS", "auto")
    window.datasets.example(Recipe())
    window.wait_until_idle()
    assert solver.currentText() == "BGD"


def test_pasted_cells_and_bundled_data_start_as_a_file_does(window, tmp_path):
    window.datasets.read(write_table(tmp_path).read_text())
    window.wait_until_idle()
    assert window.state.document.settings == Settings("logistic")
    window.datasets.bundled("iris")
    window.wait_until_idle()
    assert window.state.document.settings == Settings("softmax")


@pytest.mark.parametrize("model", learners())
def test_a_picked_model_stays_for_small_data_only(model):
    def table(rows):
        X = np.broadcast_to(0.0, (rows, 10))
        return Dataset(X, np.arange(rows) % 2, ["p", "q"], "t", Layout("table"))

    old = Document.of(small := table(500), Settings(model, lam=1, k=9))
    assert opening.fresh_settings(old, small) == Settings(model)
    quick = model if model == "softmax" else "logistic"
    assert opening.fresh_settings(old, table(1_000_000)) == Settings(quick)


def test_knn_says_that_it_is_scoring_until_it_has_a_score(window):
    run = window.training.run
    curves = {name: np.full_like(line, np.nan) for name, line in run.curves.items()}
    window.training._on_progress(Progress(1, 9, partial=replace(run, curves=curves)))
    assert window.status.text.text().endswith("scoring…")


def test_the_status_bar_shows_the_time_left(window):
    activity = window.state.new_activity()
    window.state.activities.append(activity)
    for seconds, shown in ((170, "about 3 min left"), (None, "")):
        activity.progress = Progress(1, 9, "Working", seconds_left=seconds)
        window.state.activity_changed.emit()
        assert window.status.time_left.text() == shown
        assert window.status.time_left.isVisible() == bool(shown)
