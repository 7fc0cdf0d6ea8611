"""Tests that need the toy model and solver. `test_declarations.py` runs them in a new process."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn.neighbors import NearestCentroid

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.descent import checkpoints
from lcgui.core.learning.settings import Settings
from lcgui.core.linear import fitting
from lcgui.core.project import saved_models
from lcgui.core.reports.script import script
from lcgui.gui.workspaces.listing import WORKSPACES
from tests.gui_support import choose_model, shown_codes, type_into

MODEL = Settings("centroid", shrink=0.25)
SOLVER = Settings("softmax", solver="heavy_ball", inertia=0.5, iterations=60)
each_toy = pytest.mark.parametrize("settings", [MODEL, SOLVER], ids=["model", "solver"])


def trained(settings):
    document = Document.example(Recipe(), settings)
    return document, finish(registry.train(document.problem(), settings))


def visit_everything(window):
    state = window.state
    window.keeping.keep()
    for move in (window.playback.toggle, window.playback.reset, window.playback.advance):
        move()
        window.wait_until_idle()
    for name, workspace in WORKSPACES.items():
        for page in workspace.pages:
            place = {"panel" if name == "explore" else "page": page}
            state.set_view(workspace=name, probe=(0.1, 0.2), sample=3, **place)
            window.wait_until_idle()
            assert not window.grab().isNull()
    state.set_view(workspace="explore", panel="curves")
    window.wait_until_idle()


def test_the_model_in_the_window(window):
    controls = window.explore.controls
    choose_model(controls, "centroid")
    window.wait_until_idle()
    shown = [name for name, each in controls.controls.items() if each.isVisible()]
    assert shown == ["model", "shrink"]

    document = window.state.document
    X, y, held = document.data.X, document.data.codes, document.validates
    truth = NearestCentroid().fit(X[~held], y[~held])
    codes, grid = shown_codes(window)
    assert np.array_equal(codes.ravel()[::97], truth.predict(grid.points()[::97]))
    assert f"accuracy {truth.score(X[held], y[held]):.3f}" in window.status.text.text()
    type_into(controls.controls["shrink"].field, "0.5")
    window.wait_until_idle()
    assert np.allclose(window.training.model.means, truth.centroids_ / 2)
    visit_everything(window)
    assert "has the highest score" in window.explore.why.caption.text()


def test_a_model_without_parameters_in_the_window(window, monkeypatch):
    monkeypatch.setattr(type(registry.learner("centroid")), "own", {})
    window.state.set_settings(model="centroid")
    window.wait_until_idle()
    visit_everything(window)
    assert window.state.kept[0].result.evaluation.scores["accuracy"] > 0.8


def test_the_model_on_pictures_in_the_window(window):
    from lcgui.core.data.dataset import ReadOptions
    from lcgui.core.features import pictures

    images = np.random.default_rng(0).integers(0, 256, (40, 16, 16, 3), np.uint8)
    codes = np.arange(40, dtype=np.int32) % 2
    data = finish(pictures.dataset_from_images(images, codes, [0, 1], ReadOptions()))
    window.state.open(replace(Document.of(data), settings=MODEL))
    window.wait_until_idle()
    visit_everything(window)
    assert window.training.model.means.shape == (2, 16 * 16 * 3)


def test_the_solver_in_the_window(window):
    controls = window.explore.controls
    choose_model(controls, "softmax")
    assert not controls.controls["inertia"].isVisible()
    QTest.keyClick(controls.controls["solver"], Qt.Key.Key_End)
    window.wait_until_idle()
    assert controls.controls["inertia"].isVisible()
    run = window.training.run
    assert (run.settings.solver, run.status) == ("heavy_ball", "converged")
    window.playback.seek(7)
    window.wait_until_idle()
    assert np.array_equal(window.training.model.weights, run.model_at(7).weights)
    window.state.set_settings(iterations=20)  # Four ways trains hundreds of models
    visit_everything(window)


@pytest.mark.parametrize(
    ("options", "name"),
    [([], "shrink"), (["--model", "softmax", "--solver", "heavy_ball"], "inertia")],
)
def test_commands_sweeps_and_saved_models(options, name, tmp_path, capsys):
    def lcgui(*words):
        assert cli.run([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    data = Document.example(Recipe(), MODEL).data
    table, saved = tmp_path / "points.csv", tmp_path / "model"
    np.savetxt(table, np.c_[data.X, data.codes], "%g", ",", header="x,y,label", comments="")
    result = lcgui("train", table, *options, f"--{name}", 0.5, "--save", saved)
    assert result["settings"][name] == 0.5
    assert getattr(saved_models.load(saved).description.settings, name) == 0.5
    assert np.mean(np.array(lcgui("predict", saved, table)["predictions"]) == data.codes) > 0.7
    swept = lcgui("sweep", table, *options, "--vary", f"{name}=0,0.9")["results"]
    assert [cell["params"] for cell in swept] == [{name: 0}, {name: 0.9}]
    assert swept[0]["mean"] > 0.7


@each_toy
def test_saved_files_give_the_same_numbers(settings, tmp_path):
    document, run = trained(settings)
    saved_models.save(tmp_path / "model", run)
    X = document.data.X
    assert np.array_equal(
        saved_models.load(tmp_path / "model").model.scores(X), run.model.scores(X)
    )
    finish(project.save(project.Project(document), tmp_path / "work.lcgui"))
    assert finish(project.load(tmp_path / "work.lcgui")).project.document.settings == settings


@each_toy
def test_the_script_repeats_the_scores(settings, capsys):
    document, run = trained(settings)
    exec(finish(script(document, run, int(run.steps[-1]))), {})
    assert f"validation: accuracy={run.curves['accuracy'][-1, 1]:.3f}" in capsys.readouterr().out


@pytest.mark.parametrize("model", ["softmax", "svm"])
@pytest.mark.parametrize("state_bytes", [0, 1000, 1 << 20])
def test_a_replay_equals_the_first_run(model, state_bytes, monkeypatch):
    _, first = trained(replace(SOLVER, model=model))
    monkeypatch.setattr(checkpoints, "POINT_BYTES", 500)
    monkeypatch.setattr(checkpoints, "STATE_BYTES", state_bytes)
    monkeypatch.setattr(fitting, "_CHUNK_VALUES", 40)
    _, thinned = trained(replace(SOLVER, model=model))
    for step in first.steps:
        assert np.array_equal(thinned.model_at(step).weights, first.model_at(step).weights)


def test_the_solver_has_momentum():
    """The heavy ball's second step is BGD's second step plus half of the first."""
    _, ball = trained(SOLVER)
    _, plain = trained(replace(SOLVER, solver="bgd"))
    expected = plain.model_at(2).weights + 0.5 * plain.model_at(1).weights
    assert np.allclose(ball.model_at(2).weights, expected)
